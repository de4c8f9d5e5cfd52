"""Dask collections as partitions of rows, and reading one partition."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np

from tabbyboost._class_weights import times_class_weights
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats, read_targets
from tabbyboost._labelled import Labelled, read_labelled
from tabbyboost._pool import Rows

Partition = Sequence[Any]
"""Some rows of X, y, the weights and the baseline, each delayed or in memory, or else None."""


def split_table(X: Any) -> list[Any]:
    """Return a table's partitions, delayed. A table in memory is one partition."""
    if not dask.is_dask_collection(X):
        return [dask.delayed(X, traverse=False)]
    if isinstance(X, da.Array):
        X = X.rechunk(dict.fromkeys(range(1, X.ndim), -1)) if X.npartitions > X.numblocks[0] else X
    # Optimised one by one, X and y could be shuffled or fused differently, and no longer line up.
    return list(np.ravel(X.to_delayed(optimize_graph=False)))


def split_rows(X: Any, columns: dict[str, Any], owner: str = "") -> list[Partition]:
    """Return the partitions of a table together with its y, weights and baseline."""
    if columns["y"] is None:
        raise CatBoostError(f"fit requires {owner}y to be passed, but the target y is None")
    parts = [split_table(X)]
    for name, column in columns.items():
        if column is not None and isinstance(X, da.Array) and not np.isnan(X.shape[0]):
            column = _chunked_like(X, column, owner + name)
        parts.append([None] * len(parts[0]) if column is None else split_table(column))
        if len(parts[-1]) != len(parts[0]) and not dask.is_dask_collection(column):
            raise TypeError(
                f"{owner}{name} must be a Dask collection as {owner}X is, such as a column of the "
                f"same frame, not {type(column).__name__}"
            )
        if len(parts[-1]) != len(parts[0]):
            raise CatBoostError(
                f"{owner}{name} has {len(parts[-1])} partition(s) and {owner}X has "
                f"{len(parts[0])}; give both as columns of one Dask frame, or as arrays "
                "with the same chunks"
            )
    return list(zip(*parts, strict=True))


def _chunked_like(X: da.Array, column: Any, name: str) -> Any:
    array = column if dask.is_dask_collection(column) else da.from_array(np.asarray(column))
    if not isinstance(array, da.Array) or np.isnan(array.shape[0]):
        return array
    if array.shape[0] != X.shape[0]:
        raise CatBoostError(f"{name} has {array.shape[0]} rows, but its table has {X.shape[0]}")
    return array.rechunk({0: X.chunks[0]})


@contextlib.contextmanager
def in_partition(index: int) -> Iterator[None]:
    """Say in an error which partition its row numbers count in."""
    try:
        yield
    except (CatBoostError, TypeError) as error:
        raise type(error)(f"in partition {index}: {error}") from None


def open_partition(partition: Partition) -> Rows | None:
    """Return the rows, or None if none of them has weight."""
    rows = Rows(*partition)
    count = rows._container.rows
    if count == 0 and len(rows._label) > 0:
        raise CatBoostError(f"y has {len(rows._label)} rows, but its table has none")
    if count == 0:
        return None
    has_weight = rows._weight is None or read_targets(rows._weight, count, "sample_weight").any()
    return rows if has_weight else None


class Reader(NamedTuple):
    """How the partitions of one table are read, once the survey has settled that."""

    name: str
    schema: Schema
    hard_classes: Array | None
    class_weights: Floats | None

    def read(self, rows: Rows) -> Labelled | None:
        """Return the rows with their labels, or None if none of them has weight."""
        owner = "" if self.name == "X" else f"{self.name}'s "
        table = rows._read(self.schema, f"{owner}X", "the model")
        data = read_labelled(rows, table, self.hard_classes, owner)
        if self.class_weights is None:
            return data
        weights = times_class_weights(data.weights, data.targets, self.class_weights)
        return data._replace(weights=weights) if weights.any() else None


def count_present(data: Labelled) -> int:
    """Return the number of rows that have weight."""
    return data.table.rows if data.weights is None else int(np.count_nonzero(data.weights))
