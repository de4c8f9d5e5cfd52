"""The second pass: binning each partition, and dealing its rows out to the workers at random.

Ordered statistics run through one worker's rows and then the next one's, so which worker has a row
must say nothing of its label. Each row is therefore dealt on its own. Even dealing out neighbours
in turn would leak, since in a sorted table a row's neighbour has its label.
"""

from __future__ import annotations

import functools
import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import dask
import numpy as np
from distributed import Future
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.targets import Floats
from tabbyboost._input.unknown import check_known, refuse_gaps
from tabbyboost._labelled import Labelled
from tabbyboost.dask._channel import accept_messages
from tabbyboost.dask._partitions import (
    Partition,
    Reader,
    count_present,
    in_partition,
    open_partition,
)
from tabbyboost.dask._sketches import Layout
from tabbyboost.dask._watch import Watch

_PIECES_IN_BATCH = 8


class Piece(NamedTuple):
    """The rows of one partition that go to one worker."""

    bins: NDArray[np.uint8]
    targets: Floats
    weights: Floats | None
    baseline: Floats | None


class Deal(NamedTuple):
    """How one table is dealt out."""

    reader: Reader
    parameters: dict[str, Any]
    workers: Sequence[str]
    training_rows: int | None
    """Those of all partitions, or None for an evaluation table."""


class _Receipt(NamedTuple):
    rows: list[int]
    row_sketch: list[int]
    warnings: list[str]


def shuffle_table(
    watch: Watch, partitions: Sequence[Partition], layout: Future[Layout], deal: Deal
) -> tuple[list[list[Future[list[Piece]]]], list[int]]:
    """Return the batches of pieces that each worker holds, and the sketch of the rows."""
    name = deal.reader.name
    cut = dask.delayed(functools.partial(_deal_partition, deal))
    dealt = watch.compute([cut(layout, index, *parts) for index, parts in enumerate(partitions)])
    given = watch.gather(watch.map(_receipt_of, dealt))
    filled = [index for index, receipt in enumerate(given) if receipt]
    receipts: list[_Receipt] = [given[index] for index in filled]
    if not receipts:
        raise CatBoostError(f"{name} has no rows, or the weight of every row is zero")
    sizes = np.sum([receipt.rows for receipt in receipts], axis=0)
    if deal.training_rows not in (None, sizes.sum()):
        raise CatBoostError(
            "X had other rows when it was computed a second time; give its random steps a seed, "
            "or persist it"
        )
    for message in itertools.islice((x for receipt in receipts for x in receipt.warnings), 1):
        warnings.warn(message, stacklevel=4)

    sources = [dealt[index] for index in filled]
    pieces = [watch.map(_piece_of, sources, rank=rank) for rank in range(len(sizes))]
    if not sizes.all():  # Every worker gets all of so small a table, which changes no metric.
        pieces = [list(itertools.chain(*pieces))] * len(sizes)
    batches = []
    for worker, own in zip(deal.workers, pieces, strict=True):
        lists = [own[at : at + _PIECES_IN_BATCH] for at in range(0, len(own), _PIECES_IN_BATCH)]
        batches.append(watch.map(_land, lists, workers=[worker]))
    for future in itertools.chain(dealt, *pieces):
        future.release()  # Left to the garbage collector, they would hold every row a second time.
    return batches, np.sum([receipt.row_sketch for receipt in receipts], axis=0, dtype=int).tolist()


def _deal_partition(
    deal: Deal, layout: Layout, index: int, *partition: object
) -> tuple[_Receipt | None, list[Piece]]:
    reader, parameters, workers, training_rows = deal
    with in_partition(index):
        if (rows := open_partition(partition)) is None or (data := reader.read(rows)) is None:
            return None, []
        if parameters["nan_mode"] == "Forbidden":
            refuse_gaps(reader.schema, data.table, reader.name)
        notes = [] if training_rows else _check_known(deal, layout, data)
        ranks = _draw_ranks(count_present(data), len(workers), parameters["random_state"], index)
        sizes = np.bincount(ranks, minlength=len(workers))
        hands = np.split(ranks.argsort(kind="stable"), sizes.cumsum()[:-1])
        bins, row_sketch = _core.cut_pieces(layout.empty_table, data, hands, training_rows)
    if data.weights is not None:
        present = np.flatnonzero(data.weights)
        hands = [present[hand] for hand in hands]
    pieces = [
        Piece(
            own,
            data.targets[hand],
            *(x if x is None else x[hand] for x in (data.weights, data.baseline)),
        )
        for own, hand in zip(bins, hands, strict=True)
    ]
    return _Receipt(sizes.tolist(), row_sketch, notes), pieces


def _draw_ranks(rows: int, workers: int, seed: int | None, partition: int) -> NDArray[np.uint16]:
    return np.random.default_rng([seed or 0, partition]).integers(
        workers, size=rows, dtype=np.uint16
    )


def _check_known(deal: Deal, layout: Layout, data: Labelled) -> list[str]:
    """Return the warning that the caller would not see from here, if there is one."""
    policy = deal.parameters["unknown_categories"]
    try:
        strict = "error" if policy == "warn" else policy
        check_known(layout.empty_table, deal.reader.schema, data.table, strict, deal.reader.name)
    except CatBoostError as error:
        if policy == "error":
            raise
        return [str(error)]
    return []


def _receipt_of(dealt: tuple[_Receipt | None, list[Piece]]) -> _Receipt | None:
    return dealt[0]


def _piece_of(dealt: tuple[_Receipt | None, list[Piece]], rank: int) -> Piece:
    return dealt[1][rank]


def _land(pieces: list[Piece]) -> list[Piece]:
    """Hold pieces on their worker, so that Dask can drop the copies that they came from."""
    accept_messages()
    return list(pieces)


def join_share(
    layout: Layout, tables: Sequence[Sequence[list[Piece]]]
) -> tuple[_core.BinnedRows, list[Labelled]]:
    """Join a worker's batches of each table. They are emptied, so that no row is held twice."""
    labelled = list(map(_join_labels, tables))

    def take_bins() -> Iterator[NDArray[np.uint8]]:
        for batch in itertools.chain(*tables):
            while batch:
                yield batch.pop(0).bins

    sizes = [data.table.rows for data in labelled]
    return _core.join_pieces(layout.empty_table, take_bins(), sizes[0], sum(sizes)), labelled


def _join_labels(batches: Sequence[list[Piece]]) -> Labelled:
    _, *fields = zip(*itertools.chain(*batches), strict=True)
    targets = np.concatenate(fields[0])
    weights, baseline = (
        None if parts[0] is None else np.concatenate(parts) for parts in fields[1:]
    )
    return Labelled(_core.Table(len(targets), 0), targets, weights, baseline, None)
