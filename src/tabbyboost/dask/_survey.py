"""The first pass over the training partitions, which finds their columns and classes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import dask
import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.class_weights import find_class_weights
from tabbyboost._input.columns import Array
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.labels import LabelledTable, has_probability_labels, read_labelled
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats, check_classes, read_labels, read_weights
from tabbyboost._model.metadata import Task
from tabbyboost._training.config import FitConfig
from tabbyboost.dask._monitor import Monitor
from tabbyboost.dask._partitions import Partition, Reader, in_partition, open_partition
from tabbyboost.dask._sketches import Sketch, merge_column_sketches, settle_schema, sketch_columns

_MERGED_AT_ONCE = 16


class Survey(NamedTuple):
    """What some partitions hold, counting only the rows that have weight."""

    rows: int
    schema: Schema
    sketches: list[Sketch]
    no_targets: Floats
    """An array with no rows, and the targets' other dimension if they have one."""
    labels: tuple[Array, Floats] | None
    """A classifier's distinct labels and their weights, unless they are probabilities."""


def survey_table(
    monitor: Monitor, partitions: Sequence[Partition], config: FitConfig
) -> tuple[Survey, Reader]:
    """Return the survey of the whole table, and the way to read it."""
    survey = _survey(monitor, partitions, config, functools.partial(_look_at, config))
    classes = by_class = None
    if survey.labels is not None:
        classes, totals = survey.labels
        check_classes(classes, survey.rows)
        indices = np.arange(len(classes), dtype=float)
        by_class = find_class_weights(config.parameters, classes, indices, totals)
    else:
        find_class_weights(config.parameters, None, survey.no_targets, None)  # To refuse them.
    reader = Reader("X", settle_schema(survey.schema, survey.sketches), classes, by_class)
    lacks_a_class = by_class is not None and not by_class.all()
    if lacks_a_class or any(sketch.is_disputed for sketch in survey.sketches):
        survey = _survey(monitor, partitions, config, functools.partial(_look_again, reader))
    return survey, reader


_Look = tuple[Schema, LabelledTable | None, tuple[Array, Floats] | None]


def _look_at(config: FitConfig, dataset: Dataset) -> _Look:
    parameters = config.parameters
    schema, table = dataset.learn(parameters["cat_features"], parameters["ignored_features"])
    if config.task is not Task.CLASSIFICATION or has_probability_labels(dataset, config.loss):
        return schema, read_labelled(dataset, table, None, ""), None
    labels, indices = read_labels(dataset.label, table.rows)
    weights = read_weights(dataset.weight, table.rows)
    data = LabelledTable(table, np.empty(0), weights, None, None)
    return schema, data, _weigh_labels(labels, indices, weights)


def _look_again(reader: Reader, dataset: Dataset) -> _Look:
    if (data := reader.read(dataset)) is not None:
        data = data._replace(weights=dataset.border_weights(data.weights))
    return reader.schema, data, None


def _weigh_labels(labels: Array, indices: Array, weights: Floats | None) -> tuple[Array, Floats]:
    totals = np.bincount(indices, weights).astype(float)
    if np.count_nonzero(totals) > _core.MAX_CLASSES:
        check_classes(labels[totals > 0], len(indices))
    return labels[totals > 0], totals[totals > 0]


def _survey(
    monitor: Monitor,
    partitions: Sequence[Partition],
    config: FitConfig,
    look: Callable[[Dataset], _Look],
) -> Survey:
    border_count = config.parameters["border_count"]
    one = dask.delayed(functools.partial(_survey_partition, look, border_count, len(partitions)))
    merge = dask.delayed(functools.partial(_merge_surveys, border_count))
    surveys = [one(index, *partition) for index, partition in enumerate(partitions)]
    while len(surveys) > 1:
        firsts = range(0, len(surveys), _MERGED_AT_ONCE)
        surveys = [merge(*surveys[first : first + _MERGED_AT_ONCE]) for first in firsts]
    survey: Survey | None = monitor.gather(monitor.compute(surveys))[0]
    if survey is None:
        raise CatBoostError("X has no rows, or the weight of every row is zero")
    return survey


def _survey_partition(
    look: Callable[[Dataset], _Look], border_count: int, count: int, index: int, *partition: object
) -> Survey | None:
    with in_partition(index):
        if (dataset := open_partition(partition)) is None:
            return None
        schema, data, labels = look(dataset)
        if data is None:
            return None
        sketches = sketch_columns(schema, data, border_count, count)
        return Survey(data.count_present(), schema, sketches, data.targets[:0].copy(), labels)


def _merge_surveys(border_count: int, *given: Survey | None) -> Survey | None:
    if not (surveys := [survey for survey in given if survey is not None]):
        return None
    first = surveys[0]
    for survey in surveys:
        if survey.schema.names != first.schema.names:
            raise CatBoostError(
                f"the partitions of X have different columns: {list(first.schema.names)} and "
                f"{list(survey.schema.names)}"
            )
    by_column = zip(*(survey.sketches for survey in surveys), strict=True)
    return first._replace(
        rows=sum(survey.rows for survey in surveys),
        sketches=[merge_column_sketches(sketches, border_count) for sketches in by_column],
        labels=first.labels and _merge_labels([x.labels for x in surveys if x.labels]),
    )


def _merge_labels(parts: Sequence[tuple[Array, Floats]]) -> tuple[Array, Floats]:
    kinds = {labels.dtype.kind for labels, _ in parts}
    dtype = None if len(kinds) == 1 or kinds <= set("iuf") else object
    joined = np.concatenate([labels for labels, _ in parts], dtype=dtype)
    weights = np.concatenate([totals for _, totals in parts])
    return _weigh_labels(*read_labels(joined, len(joined)), weights)
