"""One fit across workers: survey the table, shuffle it, and run the core on each share."""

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
from tabbyboost._model.metadata import Task
from tabbyboost._model.predictor import Predictor
from tabbyboost._parameters.kinds import is_code
from tabbyboost._training.callbacks import reporters
from tabbyboost._training.config import FitConfig
from tabbyboost._training.run import DataSummary, Run, describe_overfit, eval_set_names, warn_about
from tabbyboost.dask._monitor import Monitor
from tabbyboost.dask._partitions import Partition
from tabbyboost.dask._progress import ProgressRelay
from tabbyboost.dask._shuffle import Piece, ShufflePlan, join_share, shuffle_table
from tabbyboost.dask._sketches import Layout
from tabbyboost.dask._survey import survey_table
from tabbyboost.dask._transport import Transport

_LEAST_ROWS_FOR_A_WORKER = 200  # So that chance leaves none with too few.


class _Orders(NamedTuple):
    """What every worker is told."""

    fit: str
    version: str
    run: Run
    workers: list[str]
    row_sketch: list[int]
    snapshot: bytes
    saves_snapshots: bool
    seconds_spent: float


def fit_on_cluster(
    monitor: Monitor, config: FitConfig, tables: Sequence[Sequence[Partition]]
) -> Predictor:
    """Train on the first table, and evaluate on the others."""
    began, parameters = time.perf_counter(), config.parameters
    listeners, config = config.listeners, config._replace(listeners=())  # They stay here.
    _refuse_what_needs_all_rows(config)
    config = config.overridden(group_copies=False)
    survey, reader = survey_table(monitor, tables[0], config)
    classes = reader.hard_classes
    if classes is None and config.task is Task.CLASSIFICATION:
        classes = np.arange((*survey.no_targets.shape, 2)[1])
    summary = DataSummary(reader.schema, classes, reader.class_weights, False, len(tables) - 1)
    run = Run(config, summary, survey.no_targets)
    run.check_distributed()  # Before the shuffle, which takes long.
    snapshot, save_snapshot = run.open_snapshot()

    workers = monitor.choose_workers(max(survey.rows // _LEAST_ROWS_FOR_A_WORKER, 1))
    layout = monitor.scatter(Layout(reader.schema, survey.sketches, parameters))
    plans = [ShufflePlan(reader, parameters, workers, survey.rows)] + [
        ShufflePlan(reader._replace(name=name), parameters, workers, None)
        for name in eval_set_names(len(tables) - 1)
    ]
    shuffled = [
        shuffle_table(monitor, x, layout, plan) for x, plan in zip(tables, plans, strict=True)
    ]
    shares = [[batches[rank] for batches, _ in shuffled] for rank in range(len(workers))]
    monitor.wait([batch for share in shares for batch in itertools.chain(*share)])

    orders = _Orders(
        uuid.uuid4().hex,
        tabbyboost.__version__,
        run,
        workers,
        shuffled[0][1],
        snapshot,
        save_snapshot is not None,
        time.perf_counter() - began,
    )
    with reporters(parameters["verbose"]) as shown, contextlib.ExitStack() as cleanup:
        after_tree = run.after_tree([*shown, *listeners])
        relay = None
        if after_tree or save_snapshot:
            relay = ProgressRelay(monitor, after_tree is not None, bool(listeners))
            cleanup.callback(relay.close)
        tasks = []
        for rank, (worker, share) in enumerate(zip(workers, shares, strict=True)):
            train = functools.partial(_train_share, orders, rank, None if rank else relay)
            tasks += monitor.map(train, [layout], [share], workers=[worker])
        if relay is not None:
            relay.follow(monitor, tasks, after_tree, save_snapshot)
        outcome: tuple[Predictor, str | None] = monitor.gather(tasks)[0]
    warn_about(*outcome)
    return outcome[0]


def _refuse_what_needs_all_rows(config: FitConfig) -> None:
    parameters = config.parameters
    metrics = [parameters["eval_metric"], *(parameters["custom_metric"] or ())]
    refusals = {
        "boosting_type='Ordered'": parameters["boosting_type"] == "Ordered",
        "has_time=True": parameters["has_time"],
        "validation with your own folds": parameters["validation"] not in (None, "random"),
        "text_features": parameters["text_features"],
        "embedding_features": parameters["embedding_features"],
        "group_copies=True": parameters["group_copies"],
        "class_names or classes_count": parameters["class_names"] or parameters["classes_count"],
        "allow_const_label": parameters["allow_const_label"],
        "init_model": config.init_model is not None,
        "a custom loss_function": is_code(parameters["loss_function"]),
        "a custom eval_metric or custom_metric": any(map(is_code, metrics)),
    }
    for name, is_asked in refusals.items():
        if is_asked:
            raise CatBoostError(f"{name} needs all rows in one place, so it cannot go with Dask")


def _train_share(
    orders: _Orders,
    rank: int,
    relay: ProgressRelay | None,
    layout: Layout,
    share: Sequence[Sequence[list[Piece]]],
) -> tuple[Predictor, str | None] | None:
    """Run on each worker. The first returns the model, and the guard's warning if there is one."""
    if orders.version != tabbyboost.__version__:
        raise RuntimeError(
            f"a worker has tabbyboost {tabbyboost.__version__}, and the client {orders.version}"
        )
    secede()  # Else two fits could each hold the thread that the other waits for.
    options = orders.run.options()
    options.thread_count = options.thread_count or get_worker().state.nthreads
    if options.time_limit is not None:
        options.time_limit -= orders.seconds_spent
    binned, tables = join_share(layout, share)
    with contextlib.ExitStack() as cleanup:
        transport = cleanup.enter_context(
            contextlib.closing(Transport(orders.fit, rank, orders.workers))
        )
        if relay is not None:
            cleanup.callback(relay.close)

        def after_tree(*progress: Any) -> bool:
            transport.check()
            return relay is None or relay.report_tree(transport.check, *progress)

        def save_snapshot(content: bytes) -> None:
            if relay is not None:
                relay.report_snapshot(content)

        result = orders.run.train(
            options,
            tables,
            binned=binned,
            keeps_binned=False,
            after_tree=after_tree,
            save_snapshot=save_snapshot if orders.saves_snapshots else None,
            snapshot=orders.snapshot,
            transport=_core.Transport(rank, len(orders.workers), transport.swap),
            row_sketch=orders.row_sketch,
        )
    return (orders.run.finish(options, result), describe_overfit(result)) if rank == 0 else None
