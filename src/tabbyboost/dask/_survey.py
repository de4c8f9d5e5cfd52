"""The first pass over the training partitions, which finds their columns and classes."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import dask
import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input.class_weights import find_class_weights
from tabbyboost._input.columns import Array
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.detection import PLAIN
from tabbyboost._input.evidence import Evidence, merge_evidence
from tabbyboost._input.labels import LabelledTable, has_probability_labels, read_labelled
from tabbyboost._input.learning import Declarations, SchemaLearner, blank_schema
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats, check_classes, read_labels, read_targets, read_weights
from tabbyboost._model.metadata import Task
from tabbyboost._training.config import FitConfig
from tabbyboost.dask._monitor import Monitor
from tabbyboost.dask._partitions import Partition, Reader, has_weight, in_partition, open_partition
from tabbyboost.dask._sketches import Sketch, merge_column_sketches, sketch_columns

_MERGED_AT_ONCE = 16


class Survey(NamedTuple):
    """What some partitions hold, counting only the rows that have weight."""

    rows: int
    schema: Schema
    """The first partition's."""
    evidence: dict[int, Evidence]
    sketches: list[Sketch]
    """By feature. There are none if partitions were read in different ways."""
    no_targets: Floats
    """An array with no rows, and the targets' other dimension if they have one."""


_Labels = tuple[Array, Floats]
"""A classifier's distinct labels, even those of rows with no weight, and their weights."""

_Findings = tuple[Survey | None, _Labels | None]
_Sight = tuple[Schema, dict[int, Evidence], LabelledTable | None]
_Look = Callable[[Dataset], _Sight]


def survey_table(
    monitor: Monitor, partitions: Sequence[Partition], config: FitConfig
) -> tuple[Survey, Reader]:
    """Return the survey of the whole table, and the way to read it."""
    survey, labels = _survey(monitor, partitions, config, functools.partial(_look_at, config))
    classes = by_class = None
    if labels is not None:
        classes, totals = labels
        check_classes(classes, survey.rows)
        indices = np.arange(len(classes), dtype=float)
        by_class = find_class_weights(config.parameters, classes, indices, totals)
    else:
        find_class_weights(config.parameters, None, survey.no_targets, None)  # To refuse them.
    reader = Reader("X", _settle_schema(survey, config), classes, by_class)
    lacks_a_class = by_class is not None and not by_class.all()
    if lacks_a_class or not survey.sketches or reader.schema != survey.schema:
        survey, _ = _survey(monitor, partitions, config, functools.partial(_look_again, reader))
    return survey, reader


def _settle_schema(survey: Survey, config: FitConfig) -> Schema:
    """Return the schema of the whole table, which is the one that a local fit would learn."""
    declared = Declarations.among(config.parameters)
    schema = SchemaLearner(survey.schema, declared).settle(survey.evidence)
    if texts := schema.positions_holding(_core.Content.TEXT):
        warn(
            f"the columns {[schema.names[index] for index in texts]} hold free text, but "
            "text_features cannot go with Dask, so they are taken as categorical. To say that this "
            "is meant, list them in cat_features"
        )
        readings = (PLAIN if index in texts else x for index, x in enumerate(schema.readings))
        kinds = (x or index in texts for index, x in enumerate(schema.is_categorical))
        schema = schema._replace(is_categorical=tuple(kinds), readings=tuple(readings))
    return schema


def _has_classes(config: FitConfig, dataset: Dataset) -> bool:
    return config.task is Task.CLASSIFICATION and not has_probability_labels(dataset, config.loss)


def _look_at(config: FitConfig, dataset: Dataset) -> _Sight:
    declared = Declarations.among(config.parameters)._replace(text_features=[])
    learner = SchemaLearner(blank_schema(dataset.container), declared)
    evidence, container = learner.survey(dataset.container)
    schema = learner.settle(evidence, is_final=False)
    table = schema.read(container)
    if not _has_classes(config, dataset):
        return schema, evidence, read_labelled(dataset, table, None, "")
    weights = read_weights(dataset.weight, table.rows)
    return schema, evidence, LabelledTable(table, np.empty(0), weights, None, None)


def _look_again(reader: Reader, dataset: Dataset) -> _Sight:
    if (data := reader.read(dataset)) is not None:
        data = data._replace(weights=dataset.border_weights(data.weights))
    return reader.schema, {}, data


def _weigh_labels(y: object, rows: int, weights: Floats | None) -> _Labels:
    labels, indices = read_labels(y, rows)
    if len(labels) > _core.MAX_CLASSES:
        check_classes(labels, rows)
    return labels, np.bincount(indices, weights).astype(float)


def _survey(
    monitor: Monitor, partitions: Sequence[Partition], config: FitConfig, look: _Look
) -> tuple[Survey, _Labels | None]:
    one = dask.delayed(functools.partial(_survey_partition, look, config, len(partitions)))
    merge = dask.delayed(functools.partial(_merge_findings, config.parameters["border_count"]))
    surveys = [one(index, *partition) for index, partition in enumerate(partitions)]
    while len(surveys) > 1:
        firsts = range(0, len(surveys), _MERGED_AT_ONCE)
        surveys = [merge(*surveys[first : first + _MERGED_AT_ONCE]) for first in firsts]
    survey, labels = monitor.gather(monitor.compute(surveys))[0]
    if survey is None:
        raise CatBoostError("X has no rows, or the weight of every row is zero")
    return survey, labels


def _survey_partition(
    look: _Look, config: FitConfig, count: int, index: int, *partition: object
) -> _Findings:
    with in_partition(index):
        if (dataset := open_partition(partition, needs_weight=False)) is None:
            return None, None
        labels = None
        if _has_classes(config, dataset):
            rows, weight = dataset.rows, dataset.weight
            weights = None if weight is None else read_targets(weight, rows, "sample_weight")
            labels = _weigh_labels(dataset.label, rows, weights)
        if not has_weight(dataset):
            return None, labels
        schema, evidence, data = look(dataset)
        if data is None:
            return None, labels
        features = schema.features(has_date_parts=config.parameters["date_parts"])
        sketches = sketch_columns(features, data, config.parameters["border_count"], count)
        return Survey(
            data.count_present(), schema, evidence, sketches, data.targets[:0].copy()
        ), labels


def _merge_findings(border_count: int, *findings: _Findings) -> _Findings:
    surveys = [survey for survey, _ in findings if survey is not None]
    labels = [labels for _, labels in findings if labels is not None]
    return (
        _merge_surveys(border_count, surveys) if surveys else None,
        _merge_labels(labels) if labels else None,
    )


def _merge_surveys(border_count: int, surveys: Sequence[Survey]) -> Survey:
    first = surveys[0]
    for survey in surveys:
        if survey.schema.names != first.schema.names:
            raise CatBoostError(
                f"the partitions of X have different columns: {list(first.schema.names)} and "
                f"{list(survey.schema.names)}"
            )
    are_alike = all(survey.sketches and survey.schema == first.schema for survey in surveys)
    by_column = zip(*(survey.sketches for survey in surveys if are_alike), strict=True)
    return first._replace(
        rows=sum(survey.rows for survey in surveys),
        evidence={i: merge_evidence([x.evidence[i] for x in surveys]) for i in first.evidence},
        sketches=[merge_column_sketches(sketches, border_count) for sketches in by_column],
    )


def _merge_labels(parts: Sequence[_Labels]) -> _Labels:
    kinds = {labels.dtype.kind for labels, _ in parts}
    dtype = None if len(kinds) == 1 or kinds <= set("iuf") else object
    joined = np.concatenate([labels for labels, _ in parts], dtype=dtype)
    weights = np.concatenate([totals for _, totals in parts])
    return _weigh_labels(joined, len(joined), weights)
