"""Cross-validation, in the shape of CatBoost's."""

import importlib.util
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tabbyboost._classifier import CatBoostClassifier
from tabbyboost._errors import CatBoostError
from tabbyboost._estimator import Estimator
from tabbyboost._input.columns import Array
from tabbyboost._input.targets import read_labels
from tabbyboost._labelled import are_chances, learn_classifier_labels
from tabbyboost._losses import LOSSES, loss_name
from tabbyboost._parameters import resolve_parameters
from tabbyboost._parameters.kinds import Choice, Integer
from tabbyboost._parameters.parameter import Parameter
from tabbyboost._pool import Pool
from tabbyboost._ranker import CatBoostRanker
from tabbyboost._regressor import CatBoostRegressor

Split = tuple[Array, Array]

_FOLD_COUNT = Parameter("fold_count", Integer(2, 10_000), 3, "")
_TYPE = Parameter("type", Choice("Classical", "Inverted", "TimeSeries"), "Classical", "")


def cv(
    pool: Pool | None = None,
    params: Mapping[str, Any] | None = None,
    dtrain: Pool | None = None,
    iterations: int | None = None,
    num_boost_round: int | None = None,
    fold_count: int | None = None,
    nfold: int | None = None,
    inverted: bool = False,
    partition_random_seed: int = 0,
    seed: int | None = None,
    shuffle: bool = True,
    *,
    stratified: bool | None = None,
    folds: Any = None,
    type: str = "Classical",
    as_pandas: bool = True,
    return_models: bool = False,
    **fit_arguments: Any,
) -> Any:
    """Fit a model on each fold, and return the metrics after each tree.

    Parameters
    ----------
    pool, dtrain : Pool
        The labelled rows, under either name. Groups are kept whole.
    params : dict
        An estimator's parameters, of which ``loss_function`` chooses its class. A tree count or
        rate that is left out is chosen on the first fold, and then used for all.
    iterations, num_boost_round : int, optional
        Override the tree count.
    fold_count, nfold : int, default 3
    inverted : bool, default False
        The same as ``type="Inverted"``.
    partition_random_seed, seed : int, default 0
    shuffle : bool, default True
        Whether rows are dealt to folds at random. It is off for time series.
    stratified : bool, optional
        Whether folds get the same mix of classes. By default, they do in a classification.
    folds : splitter or iterable of (train, test) positions, optional
        Replaces the rules above.
    type : {"Classical", "Inverted", "TimeSeries"}
        Whether a fold is tested on, trained on, or tested on after training on all earlier ones.
    as_pandas : bool, default True
        Whether to return a frame, where pandas is installed.
    return_models : bool, default False
    **fit_arguments
        Passed to each ``fit``, such as ``early_stopping_rounds`` or ``verbose``.

    Returns
    -------
    DataFrame or dict
        ``iterations``, and ``test-NAME-mean``, ``test-NAME-std`` and the same for ``train``, for
        each metric. A fold that stopped early repeats its last value. With `return_models`, this
        comes in a pair with the fitted estimators.
    """
    pool = dtrain if pool is None else pool
    if not isinstance(pool, Pool):
        raise TypeError(f"pool must be a Pool, not {pool.__class__.__name__}")
    estimator = _estimator_for(dict(params or {}), iterations or num_boost_round)
    if folds is None:
        folds = make_splits(
            pool,
            _FOLD_COUNT.check(fold_count or nfold or 3),
            "Inverted" if inverted else _TYPE.check(type),
            (partition_random_seed if seed is None else seed) if shuffle else None,
            stratified=has_classes(estimator, pool) if stratified is None else stratified,
        )
    models = fit_folds(estimator, pool, list_splits(pool, folds), fit_arguments)
    table: Any = summarise(models)
    if as_pandas and importlib.util.find_spec("pandas"):
        table = importlib.import_module("pandas").DataFrame(table)
    return (table, models) if return_models else table


def has_classes(estimator: Estimator, pool: Pool) -> bool:
    """Tell whether each row is of one class."""
    loss = resolve_parameters(vars(estimator))["loss_function"]
    return isinstance(estimator, CatBoostClassifier) and not are_chances(pool, loss)


def make_splits(
    pool: Pool, count: int, kind: str, seed: int | None, *, stratified: bool
) -> list[Split]:
    """Deal the rows, or their groups, to folds: at random unless the seed is None."""
    rows = np.arange(pool.num_row())
    group = (
        rows if pool._group_id is None else read_labels(pool._group_id, len(rows), "group_id")[1]
    )
    first_rows = np.unique(group, return_index=True)[1]
    parts = count + (kind == "TimeSeries")
    if len(first_rows) < parts:
        raise CatBoostError(f"{len(first_rows)} rows or groups are too few for {count} folds")
    order = np.argsort(first_rows)
    if seed is not None and kind != "TimeSeries":
        order = np.random.default_rng(seed).permutation(order)
    ranks, fold_of = np.arange(len(order)), np.empty(len(order), int)
    if stratified and kind != "TimeSeries":
        labels = read_labels(pool._label, len(rows))[1][first_rows]
        fold_of[order[np.argsort(labels[order], kind="stable")]] = ranks % parts
    else:
        fold_of[order] = ranks * parts // len(order)
    fold = fold_of[group]
    if kind == "TimeSeries":
        return [(rows[fold < part], rows[fold == part]) for part in range(1, parts)]
    splits = [(rows[fold != part], rows[fold == part]) for part in range(parts)]
    return [(test, train) for train, test in splits] if kind == "Inverted" else splits


def list_splits(pool: Pool, folds: Any) -> list[Split]:
    """Return the splits that a splitter makes or an iterable holds."""
    if hasattr(folds, "split"):
        folds = folds.split(np.empty((pool.num_row(), 0)), pool.get_label(), pool._group_id)
    return list(folds)


def fit_folds(
    estimator: Estimator, pool: Pool, splits: Iterable[Split], fit_arguments: Mapping[str, Any]
) -> list[Estimator]:
    """Fit a copy of the estimator on each split, with its test rows as the ``eval_set``."""
    parameters, classes = resolve_parameters(vars(estimator)), None
    if isinstance(estimator, CatBoostClassifier):  # A fold's training rows may lack a rare class.
        classes = learn_classifier_labels(pool, parameters["loss_function"])[0]
    if parameters["snapshot_file"] or {"snapshot_file", "eval_set"} & fit_arguments.keys():
        raise CatBoostError("cross-validation takes no snapshot_file or eval_set")
    parameters["use_best_model"] = False
    models = []
    for train, test in splits:
        model = estimator.__class__(**parameters)
        model._fit(pool.slice(train), [pool.slice(test)], dict(fit_arguments), classes)
        parameters |= {key: model.get_all_params()[key] for key in ("iterations", "learning_rate")}
        models.append(model)
    if not models:
        raise CatBoostError("folds holds no split")
    return models


def summarise(models: list[Estimator]) -> dict[str, Array]:
    """Return the mean and the deviation over the folds of each metric."""
    results = [model.evals_result_ for model in models]
    built = [model.model_._record["built_trees"] for model in models]  # Not an init_model's.
    trees = max(built)
    period = models[0].get_all_params()["metric_period"]
    shown = np.unique(np.r_[0:trees:period, trees - 1])
    table = {"iterations": shown}
    for metric in results[0]["validation"]:
        for title, name in (("test", "validation"), ("train", "learn")):
            curves = []
            for count, result in zip(built, results, strict=True):
                values = np.array(result[name][metric])
                places = shown if len(values) == count else np.arange(len(shown))
                curves.append(values[np.minimum(places, len(values) - 1)])
            if len(results[0][name][metric]) > 1 or len(shown) == 1 or title == "test":
                table[f"{title}-{metric}-mean"] = np.mean(curves, axis=0)
                table[f"{title}-{metric}-std"] = np.std(curves, axis=0, ddof=len(curves) > 1)
    return table


def _estimator_for(params: dict[str, Any], iterations: int | None) -> Estimator:
    loss = params.get("loss_function") or params.get("objective")
    for kind in (CatBoostClassifier, CatBoostRegressor, CatBoostRanker):
        if loss_name(loss) in LOSSES[kind._NAME]:
            parameters = resolve_parameters(vars(kind(**params)))
            parameters["iterations"] = iterations or parameters["iterations"]
            return kind(**parameters)
    raise CatBoostError(f"params needs a loss_function that says what the task is, not {loss!r}")
