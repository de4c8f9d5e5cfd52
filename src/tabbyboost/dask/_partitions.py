"""Dask collections as partitions of rows, and reading one partition."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.containers import is_single_value, take_rows
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.labels import LabelledTable, read_labelled
from tabbyboost._input.libraries import is_instance
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats, read_targets

COLUMNS = ("y", "sample_weight", "baseline")

Partition = Sequence[Any]
"""Some rows of X, y, the weights and the baseline, each delayed or in memory, or else None."""


def is_lazy(data: Any) -> bool:
    """Tell a Dask frame, series or array from data in memory."""
    if isinstance(data, da.Array) or is_instance(
        data, "dask.dataframe", "DataFrame", "Series", "Index"
    ):
        return True
    if dask.is_dask_collection(data):
        raise TypeError(f"expected a Dask frame or array, not a {type(data).__name__}")
    return False


def _split_table(X: Any) -> list[Any]:
    if isinstance(X, da.Array):
        X = X.rechunk(dict.fromkeys(range(1, X.ndim), -1)) if X.npartitions > X.numblocks[0] else X
    # Optimised one by one, X and y could be shuffled or fused differently, and no longer line up.
    return list(np.ravel(X.to_delayed(optimize_graph=False)))


def split_rows(X: Any, columns: dict[str, Any], owner: str = "") -> list[Partition]:
    """Return the partitions of a table together with its y, weights and baseline."""
    if columns["y"] is None:
        raise CatBoostError(f"fit requires {owner}y to be passed, but the target y is None")
    if not is_lazy(X):
        refuse_lazy(columns, owner)
        # As in a local fit, only positions count.
        whole = [x.reset_index(drop=True) if _is_pandas(x) else x for x in (X, *columns.values())]
        return [[None if x is None else dask.delayed(x, traverse=False) for x in whole]]
    parts = [_split_table(X)]
    for name, column in columns.items():
        parts.append(
            [None] * len(parts[0]) if column is None else _split_like(X, column, name, owner)
        )
        if len(parts[-1]) != len(parts[0]):
            raise CatBoostError(
                f"{owner}{name} has {len(parts[-1])} partition(s) and {owner}X has "
                f"{len(parts[0])}; give both as columns of one Dask frame, or as arrays "
                "with the same chunks. To keep a frame in memory, persist it before taking columns"
            )
    return list(zip(*parts, strict=True))


def refuse_lazy(columns: dict[str, Any], owner: str = "") -> None:
    """Check what comes with a table in memory. Dask may have put its own rows in another order."""
    if lazy := [name for name, column in columns.items() if is_lazy(column)]:
        raise TypeError(f"{owner}{lazy[0]} must be in memory as {owner}X is, not a Dask collection")


def _split_like(X: Any, column: Any, name: str, owner: str) -> list[Any]:
    has_sizes = isinstance(X, da.Array) and not np.isnan(X.shape[0])
    if not is_lazy(column) and (not has_sizes or is_single_value(column)):
        raise TypeError(
            f"{owner}{name} must be a Dask collection as {owner}X is, such as a column of the "
            f"same frame, not {type(column).__name__}"
        )
    is_sized = not is_lazy(column) or (
        isinstance(column, da.Array) and not np.isnan(column.shape[0])
    )
    if not (has_sizes and is_sized):
        return _split_table(column)
    if len(column) != len(X):
        raise CatBoostError(f"{owner}{name} has {len(column)} rows, but its table has {len(X)}")
    if is_lazy(column):
        return _split_table(column.rechunk({0: X.chunks[0]}))
    chunks = np.split(np.arange(len(X)), np.cumsum(X.chunks[0])[:-1])
    return [dask.delayed(take_rows(column, rows), traverse=False) for rows in chunks]


def _is_pandas(data: Any) -> bool:
    return is_instance(data, "pandas", "DataFrame", "Series")


@contextlib.contextmanager
def in_partition(index: int) -> Iterator[None]:
    """Say in an error which partition its row numbers count in."""
    try:
        yield
    except (CatBoostError, TypeError) as error:
        raise type(error)(f"in partition {index}: {error}") from None


def open_partition(partition: Partition, *, needs_weight: bool = True) -> Dataset | None:
    """Return the rows, or None if there are none, or none that has the weight it needs."""
    dataset = Dataset(*partition)
    count = dataset.rows
    if count == 0 and len(dataset.label) > 0:
        raise CatBoostError(f"y has {len(dataset.label)} rows, but its table has none")
    if count == 0:
        return None
    X, *columns = partition
    for name, column in zip(COLUMNS, columns, strict=False):
        if (
            _is_pandas(X)
            and _is_pandas(column)
            and len(column) == count
            and not column.index.equals(X.index)
        ):
            raise CatBoostError(
                f"{name} has another index than X, so their rows may not belong together; take "
                "both from one Dask frame, since from_pandas sorts each by its index"
            )
    return dataset if not needs_weight or has_weight(dataset) else None


def has_weight(dataset: Dataset) -> bool:
    """Tell whether any row's weight is positive."""
    weight = dataset.weight
    return weight is None or bool(read_targets(weight, dataset.rows, "sample_weight").any())


class Reader(NamedTuple):
    """How the partitions of one table are read, once the survey has settled that."""

    name: str
    schema: Schema
    hard_classes: Array | None
    class_weights: Floats | None

    def read(self, dataset: Dataset) -> LabelledTable | None:
        """Return the rows with their labels, or None if none of them has weight."""
        owner = "" if self.name == "X" else f"{self.name}'s "
        table = dataset.read(self.schema, f"{owner}X", "the model")
        data = read_labelled(dataset, table, self.hard_classes, owner)
        data = data.with_class_weights(self.class_weights)
        return data if data.count_present() else None
