"""The second pass: binning each partition, and sending each of its rows to a random worker.

Ordered statistics run through one worker's rows and then the next one's, so which worker has a row
must say nothing of its label. Each row is therefore drawn on its own. Even sending neighbours to
the workers in turn would leak, since in a sorted table a row's neighbour has its label.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import dask
import numpy as np
from distributed import Future
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input.labels import LabelledTable
from tabbyboost._input.targets import Floats
from tabbyboost._input.unknown import check_known, refuse_missing
from tabbyboost.dask._monitor import Monitor
from tabbyboost.dask._partitions import Partition, Reader, in_partition, open_partition
from tabbyboost.dask._sketches import Layout
from tabbyboost.dask._transport import accept_messages

_PIECES_IN_BATCH = 8


class Piece(NamedTuple):
    """The rows of one partition that go to one worker."""

    bins: NDArray[np.uint8]
    targets: Floats
    weights: Floats | None
    baseline: Floats | None


class ShufflePlan(NamedTuple):
    """How one dataset is divided among the workers."""

    reader: Reader
    parameters: dict[str, Any]
    workers: Sequence[str]
    training_rows: int | None
    """Those of all partitions, or None for an ``eval_set``."""


class _Receipt(NamedTuple):
    rows: list[int]
    row_sketch: list[int]
    warnings: list[str]


def shuffle_table(
    monitor: Monitor, partitions: Sequence[Partition], layout: Future[Layout], plan: ShufflePlan
) -> tuple[list[list[Future[list[Piece]]]], list[int]]:
    """Return the batches of pieces that each worker holds, and the sketch of the rows."""
    name = plan.reader.name
    cut = dask.delayed(functools.partial(_cut_partition, plan))
    cuts = monitor.compute([cut(layout, index, *parts) for index, parts in enumerate(partitions)])
    given = monitor.gather(monitor.map(_receipt_of, cuts))
    filled = [index for index, receipt in enumerate(given) if receipt]
    receipts: list[_Receipt] = [given[index] for index in filled]
    if not receipts:
        raise CatBoostError(f"{name} has no rows, or the weight of every row is zero")
    sizes = np.sum([receipt.rows for receipt in receipts], axis=0)
    if plan.training_rows not in (None, sizes.sum()):
        raise CatBoostError(
            "X had other rows when it was computed a second time; give its random steps a seed, "
            "or persist it"
        )
    for message in itertools.islice((x for receipt in receipts for x in receipt.warnings), 1):
        warn(message)

    sources = [cuts[index] for index in filled]
    pieces = [monitor.map(_piece_of, sources, rank=rank) for rank in range(len(sizes))]
    if not sizes.all():  # Every worker gets all of so small a table, which changes no metric.
        pieces = [list(itertools.chain(*pieces))] * len(sizes)
    batches = []
    for worker, own in zip(plan.workers, pieces, strict=True):
        lists = [own[at : at + _PIECES_IN_BATCH] for at in range(0, len(own), _PIECES_IN_BATCH)]
        batches.append(monitor.map(_land, lists, workers=[worker]))
    for future in itertools.chain(cuts, *pieces):
        future.release()  # Left to the garbage collector, they would hold every row a second time.
    return batches, np.sum([receipt.row_sketch for receipt in receipts], axis=0, dtype=int).tolist()


def _cut_partition(
    plan: ShufflePlan, layout: Layout, index: int, *partition: object
) -> tuple[_Receipt | None, list[Piece]]:
    reader, parameters, workers, training_rows = plan
    with in_partition(index):
        if (dataset := open_partition(partition)) is None or (data := reader.read(dataset)) is None:
            return None, []
        if parameters["nan_mode"] == "Forbidden":
            refuse_missing(reader.schema, data.table, reader.name)
        notes = [] if training_rows else _check_known(plan, layout, data)
        ranks = _draw_ranks(data.count_present(), len(workers), parameters["random_state"], index)
        sizes = np.bincount(ranks, minlength=len(workers))
        rows_by_worker = np.split(ranks.argsort(kind="stable"), sizes.cumsum()[:-1])
        bins, row_sketch = _core.cut_pieces(layout.empty_table, data, rows_by_worker, training_rows)
    if data.weights is not None:
        present = np.flatnonzero(data.weights)
        rows_by_worker = [present[own_rows] for own_rows in rows_by_worker]
    pieces = [
        Piece(
            own,
            data.targets[own_rows],
            *(x if x is None else x[own_rows] for x in (data.weights, data.baseline)),
        )
        for own, own_rows in zip(bins, rows_by_worker, strict=True)
    ]
    return _Receipt(sizes.tolist(), row_sketch, notes), pieces


def _draw_ranks(rows: int, workers: int, seed: int | None, partition: int) -> NDArray[np.uint16]:
    return np.random.default_rng([seed or 0, partition]).integers(
        workers, size=rows, dtype=np.uint16
    )


def _check_known(plan: ShufflePlan, layout: Layout, data: LabelledTable) -> list[str]:
    """Return the warning that the caller would not see from here, if there is one."""
    policy = plan.parameters["unknown_categories"]
    try:
        strict = "error" if policy == "warn" else policy
        check_known(layout.empty_table, plan.reader.schema, data.table, strict, plan.reader.name)
    except CatBoostError as error:
        if policy == "error":
            raise
        return [str(error)]
    return []


def _receipt_of(cut: tuple[_Receipt | None, list[Piece]]) -> _Receipt | None:
    return cut[0]


def _piece_of(cut: tuple[_Receipt | None, list[Piece]], rank: int) -> Piece:
    return cut[1][rank]


def _land(pieces: list[Piece]) -> list[Piece]:
    """Hold pieces on their worker, so that Dask can drop the copies that they came from."""
    accept_messages()
    return list(pieces)


def join_share(
    layout: Layout, tables: Sequence[Sequence[list[Piece]]]
) -> tuple[_core.BinnedRows, list[LabelledTable]]:
    """Join a worker's batches of each table. They are emptied, so that no row is held twice."""
    labelled = list(map(_join_labels, tables))

    def take_bins() -> Iterator[NDArray[np.uint8]]:
        for batch in itertools.chain(*tables):
            while batch:
                yield batch.pop(0).bins

    sizes = [data.table.rows for data in labelled]
    return _core.join_pieces(layout.empty_table, take_bins(), sizes[0], sum(sizes)), labelled


def _join_labels(batches: Sequence[list[Piece]]) -> LabelledTable:
    _, *fields = zip(*itertools.chain(*batches), strict=True)
    targets = np.concatenate(fields[0])
    weights, baseline = (
        None if parts[0] is None else np.concatenate(parts) for parts in fields[1:]
    )
    return LabelledTable(_core.Table(len(targets), 0), targets, weights, baseline, None)
