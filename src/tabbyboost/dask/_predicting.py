"""Lazy predictions, and scores, a partition at a time."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._estimator import Estimator
from tabbyboost._input.columns import Array
from tabbyboost._model import Request
from tabbyboost.dask._partitions import Partition, in_partition, open_partition, split_table


def predict_lazily(local: Estimator, X: Any, kind: str | None, *rest: Any) -> Any:
    """Return the array of what `predict` gives each partition with these arguments."""
    model = local.model_
    no_rows = _core.Table(0, len(model.feature_names))
    like = model._predict(Request(no_rows, None, model._tree_range(*rest[:2]), 1), kind)
    shared = dask.delayed(local, traverse=False)
    predict = dask.delayed(functools.partial(_predict_partition, like, kind, *rest))
    partitions = split_table(X)
    sizes = X.chunks[0] if isinstance(X, da.Array) else [np.nan] * len(partitions)
    blocks = [
        da.from_delayed(predict(shared, index, partition), (size, *like.shape[1:]), meta=like)
        for index, (partition, size) in enumerate(zip(partitions, sizes, strict=True))
    ]
    return da.concatenate(blocks)


def _predict_partition(
    like: Array,
    kind: str | None,
    first: int,
    end: int,
    threads: int | None,
    local: Estimator,
    index: int,
    partition: Any,
) -> Array:
    # Dask runs partitions side by side, so each takes one thread unless the caller asks for more.
    with in_partition(index):
        return (
            like
            if len(partition) == 0
            else local.predict(partition, kind, first, end, threads or 1)
        )


def summarise_partitions(
    local: Estimator, partitions: Sequence[Partition], summarise: Callable[..., Any], client: Any
) -> list[Any]:
    """Return ``summarise(local, rows)`` for each partition that has rows with weight."""
    shared = dask.delayed(local, traverse=False)
    task = dask.delayed(functools.partial(_summarise_partition, summarise))
    tasks = [task(shared, index, *partition) for index, partition in enumerate(partitions)]
    if summaries := [x for x in dask.compute(*tasks, scheduler=client) if x is not None]:
        return summaries
    raise CatBoostError("X has no rows, or the weight of every row is zero")


def _summarise_partition(
    summarise: Callable[..., Any], local: Estimator, index: int, *partition: object
) -> Any:
    with in_partition(index):
        rows = open_partition(partition)
        return None if rows is None else summarise(local, rows)
