"""How rows are related: their groups, their order in time, and the caller's own splits."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array, TableColumn, as_values, infer
from tabbyboost._input.containers import is_single_value, open_column
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.detection import detect
from tabbyboost._input.evidence import evidence_of_values
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats, read_labels

Ids = NDArray[np.uint32]
Split = tuple[Array, Array]
"""The positions of the training rows and of the test rows."""


def read_groups(dataset: Dataset, weights: Floats | None, owner: str = "") -> Ids | None:
    """Return ids in the order that the groups first appear with weight, whatever their spelling."""
    if dataset.group_id is None:
        return None
    groups = read_labels(dataset.group_id, dataset.rows, f"{owner}group_id")[1]
    present_first = groups if weights is None else groups[np.argsort(weights == 0, kind="stable")]
    return _ranks(np.unique(present_first, return_index=True)[1])[groups]


def read_times(dataset: Dataset, schema: Schema | None = None) -> Ids | None:
    """Return each row's rank among the distinct timestamps, or None if those give no order.

    A timestamp that names a column is spelled as the `schema` says, or else as the dataset's does.
    """
    if dataset.timestamp is None:
        return None
    times = _as_times(_open_timestamp(dataset), _timestamp_reading(dataset, schema))
    if times.shape != (dataset.rows,):
        raise CatBoostError(f"timestamp has the shape {times.shape}, but X has {dataset.rows} rows")
    if (missing := np.isnan(times)).any():
        raise CatBoostError(f"timestamp is missing in row {missing.argmax()}")
    ranks = _ranks(times)
    return ranks if ranks.any() else None


def in_time_order(groups: Ids | None, times: Ids) -> Ids:
    """Return the groups' ids in the order of time. With none, the rows of each time make one."""
    if groups is None:
        return times
    time_of = np.empty(groups.max() + 1, np.int64)
    time_of[groups] = times
    if (differs := time_of[groups] != times).any():
        raise CatBoostError(
            f"the group of row {differs.argmax()} has more than one timestamp, so groups and times "
            "give different orders. To predict later times, give only timestamp; to predict new "
            "groups, give only group_id"
        )
    return _ranks(time_of * len(time_of) + np.arange(len(time_of)))[groups]


def list_splits(dataset: Dataset, splits: Any, argument: str, most: int) -> list[Split]:
    """Return, checked, the splits that a splitter makes or an iterable holds."""
    if hasattr(splits, "split"):
        X = dataset.data if hasattr(dataset.data, "shape") else np.empty((dataset.rows, 0))
        labels = None if dataset.label is None else np.asarray(dataset.label)
        splits = splits.split(X, labels, dataset.group_id)
    rows, listed = np.arange(dataset.rows), list(itertools.islice(splits, most + 1))
    if not 0 < len(listed) <= most:
        raise CatBoostError(
            f"{argument} holds " + (f"over {most} splits" if listed else "no split")
        )
    try:
        return [(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in listed]
    except (IndexError, TypeError, ValueError) as error:
        raise CatBoostError(
            f"each split of {argument} must be a pair of lists of rows of X: {error}"
        ) from None


def _ranks(values: Array) -> Ids:
    return np.unique(values, return_inverse=True)[1].astype(np.uint32)


def _open_timestamp(dataset: Dataset) -> TableColumn:
    if not is_single_value(dataset.timestamp):
        return open_column(dataset.timestamp)
    names = list(map(str, dataset.container.labels or ()))
    if str(dataset.timestamp) not in names:
        raise CatBoostError(f"timestamp={dataset.timestamp!r} is not the name of a column of X")
    return dataset.container.column(names.index(str(dataset.timestamp)))


def _timestamp_reading(dataset: Dataset, schema: Schema | None) -> _core.Reading | None:
    schema = schema or getattr(dataset, "schema", None)
    if schema is None or not is_single_value(dataset.timestamp):
        return None
    reading = dict(zip(schema.names, schema.readings, strict=True)).get(str(dataset.timestamp))
    return reading if reading is not None and reading.holds_times else None


def _as_times(column: TableColumn, reading: _core.Reading | None) -> Array:
    """Read numbers, or dates of any spelling, as numbers that keep their order."""
    if isinstance(column, np.ndarray) and column.ndim != 1:
        return column
    column = infer(column) if isinstance(column, np.ndarray) else column
    try:
        if reading is None:
            reading = detect(evidence_of_values(column), None, finds_text=False).reading
        return as_values(column).read_as(reading, False).numbers(centred=True)
    except CatBoostError as error:
        raise CatBoostError(f"timestamp takes numbers, dates or ISO 8601 text: {error}") from None
