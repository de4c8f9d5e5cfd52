"""Cross-validation: dividing the rows into folds, fitting on each, and summarising the metrics."""

from collections.abc import Iterable, Sequence

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.groups import Split, in_time_order, read_groups, read_times
from tabbyboost._input.labels import has_probability_labels, learn_classifier_labels
from tabbyboost._input.targets import read_labels
from tabbyboost._model.metadata import Task
from tabbyboost._model.predictor import Predictor
from tabbyboost._parameters.kinds import ListedSplits
from tabbyboost._training.config import FitConfig
from tabbyboost._training.local import fit_model

MOST_FOLDS = 10_000
_CHOSEN_FROM_DATA = (
    *("iterations", "learning_rate", "boosting_type", "permutation_count"),
    *("leaf_estimation_iterations", "subsample", "group_copies", "members", "derived_features"),
)


def has_classes(config: FitConfig, dataset: Dataset) -> bool:
    """Tell whether each row is of one class."""
    return config.task is Task.CLASSIFICATION and not has_probability_labels(dataset, config.loss)


def make_splits(
    dataset: Dataset, count: int, kind: str | None, seed: int | None, *, stratified: bool
) -> list[Split]:
    """Assign the rows, or their groups, to folds: at random unless the seed is None.

    With no `kind`, a dataset that has times is split as a time series.
    """
    rows, groups, times = np.arange(dataset.rows), read_groups(dataset, None), read_times(dataset)
    if times is not None and kind in (None, "TimeSeries"):
        kind, groups = "TimeSeries", in_time_order(groups, times)
    group = rows if groups is None else groups
    first_rows = np.unique(group, return_index=True)[1]
    parts = count + (kind == "TimeSeries")
    if len(first_rows) < parts:
        raise CatBoostError(
            f"{len(first_rows)} rows, groups or times are too few for {count} folds"
        )
    order = np.arange(len(first_rows))
    if seed is not None and kind != "TimeSeries":
        order = np.random.default_rng(seed).permutation(order)
    ranks, fold_of = np.arange(len(order)), np.empty(len(order), int)
    if stratified and kind != "TimeSeries":
        labels = read_labels(dataset.label, len(rows))[1][first_rows]
        fold_of[order[np.argsort(labels[order], kind="stable")]] = ranks % parts
    else:
        fold_of[order] = ranks * parts // len(order)
    fold = fold_of[group]
    if kind == "TimeSeries":
        return [(rows[fold < part], rows[fold == part]) for part in range(1, parts)]
    splits = [(rows[fold != part], rows[fold == part]) for part in range(parts)]
    return [(test, train) for train, test in splits] if kind == "Inverted" else splits


def fit_folds(
    config: FitConfig, dataset: Dataset, splits: Iterable[Split]
) -> tuple[list[Predictor], FitConfig]:
    """Fit on each split, measuring on its test rows. Return the models and their configuration."""
    classes = None
    if config.task is Task.CLASSIFICATION:  # A fold's training rows may lack a rare class.
        classes = learn_classifier_labels(dataset, config.loss)[0]
    if config.parameters["snapshot_file"]:
        raise CatBoostError("cross-validation takes no snapshot_file")
    if isinstance(config.parameters["validation"], ListedSplits):
        raise CatBoostError("a list of splits as validation fits no fold's rows; give a splitter")
    config = config._replace(given={**config.given, "use_best_model": False})
    models: list[Predictor] = []
    for train, test in splits:
        models.append(fit_model(config, dataset.take(train), [dataset.take(test)], classes))
        chosen = {name: models[0].parameters[name] for name in _CHOSEN_FROM_DATA}
        chosen["validation"] = None
        config = config._replace(given={**config.given, **chosen}).overridden(**chosen)
    return models, config


def summarise(models: Sequence[Predictor]) -> dict[str, Array]:
    """Return the mean and the deviation over the folds of each metric."""
    results = [model.metadata.evals_result for model in models]
    built = [model.metadata.built_trees for model in models]  # Without an init model's.
    shown = np.unique(np.r_[0 : max(built) : models[0].parameters["metric_period"], max(built) - 1])
    columns = {"iterations": shown}
    for metric in results[0]["validation"]:
        for title, name in (("test", "validation"), ("train", "learn")):
            curves = []
            for count, result in zip(built, results, strict=True):
                values = np.array(result[name][metric])
                places = shown if len(values) == count else np.arange(len(shown))
                curves.append(values[np.minimum(places, len(values) - 1)])
            if len(results[0][name][metric]) > 1 or len(shown) == 1 or title == "test":
                columns[f"{title}-{metric}-mean"] = np.mean(curves, axis=0)
                columns[f"{title}-{metric}-std"] = np.std(curves, axis=0, ddof=len(curves) > 1)
    return columns
