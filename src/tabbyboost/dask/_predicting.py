"""Lazy predictions, and scores, a partition at a time."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.array as da
import pandas as pd

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._estimator import Estimator
from tabbyboost._input.columns import Array
from tabbyboost._model import Request
from tabbyboost.dask._partitions import Partition, in_partition, open_partition


def predict_lazily(
    local: Estimator, X: Any, kind: str | None, first: int, end: int, threads: int | None
) -> Any:
    """Return the collection of what `predict` gives each partition with these arguments."""
    model = local.model_
    no_rows = _core.Table(0, len(model.feature_names))
    like = model._predict(Request(no_rows, None, model._tree_range(first, end), 1), kind)
    shared = dask.delayed(local, traverse=False)
    predict = functools.partial(_predict_partition, like, kind, first, end, threads)
    if not isinstance(X, da.Array):
        # With its index, a prediction can be assigned to the frame however Dask repartitions it.
        return X.map_partitions(
            lambda part, own, partition_info: _with_index(
                predict(part, own, partition_info["number"]), part
            ),
            shared,
            meta=_with_index(like, X._meta),
            enforce_metadata=False,
        )
    if X.ndim != 2:
        raise CatBoostError(f"expected rows and columns, but the shape is {X.shape}")
    return X.rechunk({1: -1}).map_blocks(
        lambda block, own, block_id: predict(block, own, block_id[0]),
        shared,
        meta=like,
        chunks=(X.chunks[0], *like.shape[1:]),
        drop_axis=[1] if like.ndim == 1 else [],
    )


def _with_index(predictions: Array, frame: Any) -> Any:
    kind = pd.Series if predictions.ndim == 1 else pd.DataFrame
    return kind(predictions, index=frame.index, dtype=predictions.dtype)


def _predict_partition(
    like: Array,
    kind: str | None,
    first: int,
    end: int,
    threads: int | None,
    partition: Any,
    local: Estimator,
    index: int,
) -> Array:
    if partition.shape[0] == 0:
        return like
    with in_partition(index):
        # Dask runs partitions side by side, so each takes one thread unless asked for more.
        predictions: Array = local.predict(partition, kind, first, end, threads or 1)
    return predictions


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
