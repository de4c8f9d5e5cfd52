"""Lazy predictions, and scores, a partition at a time."""

import functools
from collections.abc import Sequence
from typing import Any

import dask
import dask.array as da
import pandas as pd

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._estimators.scores import Score
from tabbyboost._input.columns import Array
from tabbyboost._input.dataset import Dataset
from tabbyboost._model.predictor import Predictor, Request
from tabbyboost.dask._partitions import Partition, in_partition, open_partition


def predict_lazily(
    model: Predictor, X: Any, kind: str | None, first: int, end: int, threads: int | None
) -> Any:
    """Return the collection of what `predict` gives each partition with these arguments."""
    no_rows = Dataset({}), _core.Table(0, len(model.schema.names))
    like = model.predict(Request(*no_rows, model.tree_range(first, end), 1), kind)
    shared = dask.delayed(model, traverse=False)
    predict = functools.partial(_predict_partition, like, kind, first, end, threads)
    if not isinstance(X, da.Array):
        # With its index, a prediction can be assigned to the frame however Dask repartitions it.
        return X.map_partitions(
            lambda part, own, partition_info: _with_index(
                predict(part, own, partition_info["number"]), part
            ),
            shared,
            meta=_with_index(like, X._meta),  # noqa: SLF001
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
    model: Predictor,
    index: int,
) -> Array:
    if partition.shape[0] == 0:
        return like
    with in_partition(index):
        # Dask runs partitions side by side, so each takes one thread unless asked for more.
        return model.predict(model.request(partition, threads or 1, first, end), kind)


def score_partitions(
    model: Predictor, score: Score, partitions: Sequence[Partition], client: Any
) -> float:
    """Return the score of all the rows that have weight."""
    shared = dask.delayed(model, traverse=False)
    task = dask.delayed(functools.partial(_score_partition, score))
    tasks = [task(shared, index, *partition) for index, partition in enumerate(partitions)]
    if terms := [x for x in dask.compute(*tasks, scheduler=client) if x is not None]:
        return score.combine(model, terms)
    raise CatBoostError("X has no rows, or the weight of every row is zero")


def _score_partition(score: Score, model: Predictor, index: int, *partition: object) -> Any:
    with in_partition(index):
        dataset = open_partition(partition)
        return None if dataset is None else score.terms(model, model.request(dataset, 1))
