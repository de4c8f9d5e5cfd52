"""One fit across workers: survey the table, shuffle it, and run the core on each share."""

from __future__ import annotations

import contextlib
import functools
import itertools
import time
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from distributed import get_worker, secede

import tabbyboost
from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.targets import Floats
from tabbyboost._labelled import Labelled
from tabbyboost._model import Model
from tabbyboost._progress import Listener, reporters
from tabbyboost._record import is_code
from tabbyboost._training import Findings, Settings, Training, eval_set_names, plan_training
from tabbyboost.dask._channel import Channel
from tabbyboost.dask._news import News
from tabbyboost.dask._partitions import Partition
from tabbyboost.dask._shuffle import Deal, Piece, join_share, shuffle_table
from tabbyboost.dask._sketches import Layout
from tabbyboost.dask._survey import survey_table
from tabbyboost.dask._watch import Watch

_LEAST_ROWS_FOR_A_WORKER = 200  # So that chance leaves none with too few.


class _Orders(NamedTuple):
    """What every worker is told."""

    fit: str
    version: str
    training: Training
    workers: list[str]
    row_sketch: list[int]
    snapshot: bytes
    saves_snapshots: bool
    seconds_spent: float


def fit_on_cluster(
    watch: Watch,
    settings: Settings,
    tables: Sequence[Sequence[Partition]],
    listeners: Sequence[Listener],
) -> Model:
    """Train on the first table, and evaluate on the others."""
    began, parameters = time.perf_counter(), settings.parameters
    _refuse_what_needs_all_rows(settings)
    survey, reader = survey_table(watch, tables[0], settings)
    classes = reader.hard_classes
    if classes is None and settings.estimator == "CatBoostClassifier":
        classes = np.arange((*survey.no_targets.shape, 2)[1])
    findings = Findings(reader.schema, classes, reader.class_weights, False, len(tables) - 1)
    training = plan_training(settings, findings, survey.no_targets)
    _rehearse(training, survey.no_targets)
    snapshot, save_snapshot = training.open_snapshot()

    workers = watch.choose_workers(max(survey.rows // _LEAST_ROWS_FOR_A_WORKER, 1))
    sizes = parameters["border_count"], parameters["one_hot_max_size"]
    layout = watch.scatter(Layout(reader.schema, survey.sketches, sizes))
    deals = [Deal(reader, parameters, workers, survey.rows)] + [
        Deal(reader._replace(name=name), parameters, workers, None)
        for name in eval_set_names(len(tables) - 1)
    ]
    shuffled = [
        shuffle_table(watch, x, layout, deal) for x, deal in zip(tables, deals, strict=True)
    ]
    shares = [[batches[rank] for batches, _ in shuffled] for rank in range(len(workers))]
    watch.wait([batch for share in shares for batch in itertools.chain(*share)])

    orders = _Orders(
        uuid.uuid4().hex,
        tabbyboost.__version__,
        training,
        workers,
        shuffled[0][1],
        snapshot,
        save_snapshot is not None,
        time.perf_counter() - began,
    )
    with reporters(parameters["verbose"]) as shown, contextlib.ExitStack() as cleanup:
        after_tree = training.after_tree([*shown, *listeners])
        news = None
        if after_tree or save_snapshot:
            news = News(watch, after_tree is not None, bool(listeners))
            cleanup.callback(news.close)
        tasks = []
        for rank, (worker, share) in enumerate(zip(workers, shares, strict=True)):
            train = functools.partial(
                _train_share,
                orders,
                rank,
                None if rank else news,
            )
            tasks += watch.map(train, [layout], [share], workers=[worker])
        if news is not None:
            news.follow(watch, tasks, after_tree, save_snapshot)
        model: Model = watch.gather(tasks)[0]
    return model


def _refuse_what_needs_all_rows(settings: Settings) -> None:
    parameters = settings.parameters
    metrics = [parameters["eval_metric"], *(parameters["custom_metric"] or ())]
    refusals = {
        "boosting_type='Ordered'": parameters["boosting_type"] == "Ordered",
        "has_time=True": parameters["has_time"],
        "init_model": settings.earlier is not None,
        "a custom loss_function": is_code(parameters["loss_function"]),
        "a custom eval_metric or custom_metric": any(map(is_code, metrics)),
    }
    for name, is_asked in refusals.items():
        if is_asked:
            raise CatBoostError(f"{name} needs all rows in one place, so it cannot go with Dask")


def _rehearse(training: Training, no_targets: Floats) -> None:
    """Raise the core's refusals before the shuffle."""
    classes = training.findings.classes
    _core.validate_distributed(
        training.options(),
        0 if classes is None else len(classes),
        int(np.prod(no_targets.shape[1:])),
        list(training.metrics.values()),
    )


def _train_share(
    orders: _Orders,
    rank: int,
    news: News | None,
    layout: Layout,
    share: Sequence[Sequence[list[Piece]]],
) -> Model | None:
    """Run on each worker. The first returns the model."""
    if orders.version != tabbyboost.__version__:
        raise RuntimeError(
            f"a worker has tabbyboost {tabbyboost.__version__}, and the client {orders.version}"
        )
    secede()  # Else two fits could each hold the thread that the other waits for.
    options = orders.training.options()
    options.thread_count = options.thread_count or get_worker().state.nthreads
    if options.time_limit is not None:
        options.time_limit -= orders.seconds_spent
    binned, tables = join_share(layout, share)
    with contextlib.ExitStack() as cleanup:
        channel = cleanup.enter_context(
            contextlib.closing(Channel(orders.fit, rank, orders.workers))
        )
        if news is not None:
            cleanup.callback(news.close)

        def after_tree(*progress: Any) -> bool:
            channel.check()
            return news is None or news.report_tree(channel.check, *progress)

        def save_snapshot(content: bytes) -> None:
            if news is not None:
                news.report_snapshot(content)

        result = orders.training.run(
            options,
            tables,
            binned=binned,
            keeps_binned=False,
            after_tree=after_tree,
            save_snapshot=save_snapshot if orders.saves_snapshots else None,
            snapshot=orders.snapshot,
            transport=_core.Transport(rank, len(orders.workers), channel.swap),
            row_sketch=orders.row_sketch,
        )
    return orders.training.finish(options, result) if rank == 0 else None
