"""One fit on this machine: from the caller's datasets to a model."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._compat.arguments import listed_classes
from tabbyboost._errors import CatBoostError
from tabbyboost._input.class_weights import find_class_weights
from tabbyboost._input.columns import Array
from tabbyboost._input.dataset import Binning, CachedDataset, Dataset
from tabbyboost._input.groups import Split, in_time_order, list_splits, read_times
from tabbyboost._input.labels import (
    LabelledTable,
    has_probability_labels,
    learn_classifier_labels,
    read_labelled,
)
from tabbyboost._input.learning import Declarations
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats
from tabbyboost._input.unknown import check_known, refuse_missing
from tabbyboost._model.metadata import Task
from tabbyboost._model.predictor import Predictor
from tabbyboost._training.callbacks import reporters
from tabbyboost._training.config import FitConfig
from tabbyboost._training.run import DataSummary, Run, describe_overfit, eval_set_names, warn_about

_MOST_VALIDATION_FOLDS = 100  # The pilot holds a copy of the rows for each.


class FitInterrupted(KeyboardInterrupt):
    """Ctrl-C ended a fit, whose trees so far make `model`."""

    model: Predictor


def fit_model(
    config: FitConfig,
    training: Dataset,
    evaluation: Sequence[Dataset],
    classes: Array | None = None,
) -> Predictor:
    """Train a model. A classifier's `classes` are learned from the rows unless they are given."""
    began, parameters = time.perf_counter(), config.parameters
    named = dict(zip(eval_set_names(len(evaluation)), evaluation, strict=True))
    summary, tables = _read_datasets(config, training, named, classes)
    if (times := read_times(training, summary.schema)) is not None:
        config = config.overridden(has_time=True)
        summary = summary._replace(groups_are_implicit=tables[0].groups is None)
        tables[0] = tables[0]._replace(groups=in_time_order(tables[0].groups, times))
    folds = _validation_folds(parameters["validation"], training, tables[0].weights)
    run = Run(config, summary, tables[0].targets)
    options = run.options()
    binning = _binning(config, summary.schema)
    binned = training.bin(tables[0].table, tables[0].weights, binning, options.thread_count)
    for name, data in zip(named, tables[1:], strict=True):
        check_known(binned, summary.schema, data.table, parameters["unknown_categories"], name)

    snapshot, save_snapshot = run.open_snapshot()
    if options.time_limit is not None:
        options.time_limit -= time.perf_counter() - began
    with reporters(parameters["verbose"]) as listeners:
        result = run.train(
            options,
            tables,
            binned=binned,
            keeps_binned=isinstance(training, CachedDataset),
            after_tree=run.after_tree([*listeners, *config.listeners]),
            save_snapshot=save_snapshot,
            snapshot=snapshot,
            folds=folds,
        )
    model = run.finish(options, result)
    warn_about(model, describe_overfit(result))
    if result.was_interrupted:
        interruption = FitInterrupted()
        interruption.model = model
        raise interruption
    return model


def _read_training_table(config: FitConfig, training: Dataset) -> tuple[Schema, _core.Table]:
    declared, init_model = Declarations.among(config.parameters), config.init_model
    if init_model is None:
        return training.learn(declared)
    if (task := init_model.metadata.task) is not config.task:
        raise CatBoostError(f"init_model is a {task.value}, not a {config.task.value}")
    known = init_model.schema
    listed = known.positions(declared.cat_features, "cat_features")
    for index in sorted(listed.difference(known.categorical_positions())):
        if known.is_read[index]:
            kind = "text or vectors" if known.readings[index].is_scored else "numeric"
            raise CatBoostError(f"cat_features has {known.names[index]!r}, {kind} in init_model")
    schema, table = training.learn(declared._replace(ignored_features=None), known)
    for index, name in enumerate(known.names):
        if known.is_read[index] and schema.readings[index] != known.readings[index]:
            raise CatBoostError(
                f"init_model reads column {name!r} otherwise than text_features, "
                "embedding_features or column_formats say"
            )
    return schema, table


def _read_datasets(
    config: FitConfig, training: Dataset, evaluation: dict[str, Dataset], classes: Array | None
) -> tuple[DataSummary, list[LabelledTable]]:
    schema, table = _read_training_table(config, training)
    if config.init_model is not None:
        classes = config.init_model.classes
    elif (
        listed := listed_classes(
            config.parameters, training.label, config.task is Task.CLASSIFICATION
        )
    ) is not None:
        classes = listed
    targets = None
    if classes is None and config.task is Task.CLASSIFICATION:
        classes, targets = learn_classifier_labels(training, config.loss)
    if config.task is Task.RANKING and training.group_id is None:
        raise CatBoostError("CatBoostRanker needs group_id")
    hard_classes = None if has_probability_labels(training, config.loss) else classes
    first = read_labelled(training, table, hard_classes, "", targets)
    tables = {"X": first}
    for name, dataset in evaluation.items():
        table = dataset.read(schema, f"{name}'s X", config.task.value)
        if table.rows == 0:
            raise CatBoostError(f"{name} has no rows")
        tables[name] = read_labelled(dataset, table, hard_classes, f"{name}'s ")
        if (tables[name].baseline is None) != (first.baseline is None):
            raise CatBoostError(f"X and {name} must both have a baseline, or neither; use a Pool")
    weights = find_class_weights(config.parameters, hard_classes, first.targets, first.weights)
    for name, data in tables.items():
        tables[name] = data.with_class_weights(weights, name)
        if config.parameters["nan_mode"] == "Forbidden":
            refuse_missing(schema, data.table, name)
    summary = DataSummary(schema, classes, weights, first.groups is not None, len(evaluation))
    return summary, list(tables.values())


def _validation_folds(validation: Any, dataset: Dataset, weights: Floats | None) -> list[Split]:
    """Return the caller's splits, as positions among the rows that have weight."""
    if validation in (None, "random"):
        return []
    is_present = np.ones(dataset.rows, bool) if weights is None else weights > 0
    places, folds = np.cumsum(is_present) - 1, []
    for train, test in list_splits(dataset, validation, "validation", _MOST_VALIDATION_FOLDS):
        if len(shared := np.intersect1d(train, test)):
            raise CatBoostError(f"a split of validation has row {shared[0]} on both sides")
        folds.append((places[train[is_present[train]]], places[test[is_present[test]]]))
    return folds


def _binning(config: FitConfig, schema: Schema) -> Binning:
    are_numbers = [False] * len(schema.names)
    if config.init_model is not None:
        are_numbers = [x.levels_are_numbers for x in config.init_model.evaluator.parts.features]
    parameters = config.parameters
    sizes = parameters["border_count"], parameters["one_hot_max_size"]
    return Binning(schema, *sizes, parameters["date_parts"], are_numbers[: len(schema.names)])
