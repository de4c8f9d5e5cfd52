"""Training across Dask workers: accuracy, speed, memory and traffic. See docs/scaling.md."""

import argparse
import contextlib
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import tables
from distributed import Client, LocalCluster, wait
from sklearn.metrics import log_loss, root_mean_squared_error

from tabbyboost import CatBoostClassifier, CatBoostRegressor
from tabbyboost.dask import DaskCatBoostClassifier, DaskCatBoostRegressor

COLUMNS = 28
PARTITION_ROWS = 500_000


@contextlib.contextmanager
def cluster(workers: int) -> Iterator[Client]:
    """Start worker processes of one thread each, on loopback."""
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=workers, memory_limit=0, **settings) as own, Client(own) as client:
        yield client


def timed(call: Callable[..., object], *arguments: object) -> float:
    """Return the seconds that a call takes."""
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def loss_of(model: CatBoostClassifier | CatBoostRegressor, table: tables.Table) -> float:
    """Return the test loss."""
    if table.task == "regression":
        return root_mean_squared_error(table.test_target, model.predict(table.test))
    return log_loss(table.test_target, model.predict_proba(table.test))


def spread(table: tables.Table, by_label: bool = False) -> tuple[dd.DataFrame, dd.Series]:
    """Persist the training rows on the cluster, in eight partitions."""
    frame = pd.DataFrame(table.train).rename(columns=str).assign(target=table.train_target)
    frame = frame.sort_values("target", kind="stable") if by_label else frame
    lazy = dd.from_pandas(frame.reset_index(drop=True), npartitions=8).persist()
    wait(lazy)
    return lazy.drop(columns="target"), lazy["target"]


def accuracy(arguments: argparse.Namespace) -> None:
    """Compare the test loss of 300 trees with that of the local fit."""
    names = arguments.tables or ["flights", "amazon", "movielens", "covertype_15k"]
    loaded = {name: tables.load(name, arguments.data) for name in names}
    local = {}
    for name, table in loaded.items():
        kind = CatBoostRegressor if table.task == "regression" else CatBoostClassifier
        model = kind(300, boosting_type="Plain")
        seconds = timed(model.fit, table.train, table.train_target)
        local[name] = loss_of(model, table)
        print(f"{name:14} local              {local[name]:.5f}         {seconds:5.1f} s")
    for workers in (1, 2, 4):
        with cluster(workers):
            for name, table in loaded.items():
                is_regression = table.task == "regression"
                for by_label in (False, True):
                    model = (DaskCatBoostRegressor if is_regression else DaskCatBoostClassifier)(
                        300
                    )
                    seconds = timed(model.fit, *spread(table, by_label))
                    loss = loss_of(model, table)
                    print(
                        f"{name:14} {workers} workers {'sorted' if by_label else '':8} {loss:.5f} "
                        f"{loss / local[name] - 1:+7.2%} {seconds:5.1f} s",
                        flush=True,
                    )


def make_partition(seed: int) -> np.ndarray:
    """Generate rows of one binary task, with the label in the last column."""
    rng = np.random.default_rng(seed)
    rows = rng.standard_normal((PARTITION_ROWS, COLUMNS + 1), dtype=np.float32)
    signal = rows[:, :20] @ np.linspace(-0.6, 0.6, 20) + np.sin(2 * rows[:, 0]) * rows[:, 1]
    rows[:, -1] = signal + rng.logistic(size=PARTITION_ROWS) > 0
    return rows


def speed(_: argparse.Namespace) -> None:
    """Time 100 trees on 10 million rows: locally, and with each library's Dask estimator."""
    import lightgbm
    import xgboost.dask

    test = make_partition(1000)
    common = {"n_estimators": 100, "max_depth": 6, "learning_rate": 0.1}

    def report(name: str, model: object, seconds: float) -> None:
        loss = log_loss(test[:, -1], model.predict_proba(test[:, :-1]))
        print(f"{name:22} {seconds:6.1f} s  loss {loss:.5f}", flush=True)

    rows = np.concatenate([make_partition(seed) for seed in range(20)])
    X, y = np.ascontiguousarray(rows[:, :-1]), rows[:, -1].astype(int)
    local = CatBoostClassifier(**common, thread_count=2)
    report("local, two threads", local, timed(local.fit, X, y))
    del rows, X, y

    with cluster(2) as client:
        shape = PARTITION_ROWS, COLUMNS + 1
        parts = [da.from_delayed(dask.delayed(make_partition)(x), shape, "f4") for x in range(20)]
        rows = da.concatenate(parts)
        X, y = client.persist(
            [rows[:, :-1].map_blocks(np.ascontiguousarray), rows[:, -1].astype(int)]
        )
        wait([X, y])
        model = DaskCatBoostClassifier(**common)
        report("tabbyboost.dask", model, timed(model.fit, X, y))
        model = lightgbm.DaskLGBMClassifier(**common, num_leaves=64, max_bin=128, verbose=-1)
        seconds = timed(model.fit, X, y)
        report("lightgbm.dask", model.to_local(), seconds)
        model = xgboost.dask.DaskXGBClassifier(**common, max_bin=128)
        seconds = timed(model.fit, X, y)
        plain = xgboost.XGBClassifier()
        plain.load_model(model.get_booster().save_raw())
        report("xgboost.dask", plain, seconds)


def write_partition(folder: str, seed: int) -> None:
    """Write one Parquet file."""
    frame = pd.DataFrame(make_partition(seed), columns=[*map(str, range(COLUMNS)), "target"])
    frame.to_parquet(Path(folder, f"{seed:03}.parquet"), compression=None, use_dictionary=False)


def memory(_: argparse.Namespace) -> None:
    """Train 20 trees on 50 million rows of Parquet, and follow the memory of all processes."""
    partitions, peak, is_done = 100, 0, threading.Event()

    def follow() -> None:
        nonlocal peak
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        while not is_done.wait(0.02):
            peak = max(peak, sum(process.memory_info().rss for process in processes))

    with tempfile.TemporaryDirectory() as folder:
        with cluster(2) as client:
            client.gather(client.map(write_partition, [folder] * partitions, range(partitions)))
        with cluster(2):
            frame = dd.read_parquet(folder)
            follower = threading.Thread(target=follow)
            follower.start()
            model = DaskCatBoostClassifier(20)
            seconds = timed(model.fit, frame.drop(columns="target"), frame["target"])
            is_done.set()
            follower.join()
    test = make_partition(1000)
    print(
        f"{seconds:.0f} s, peak {peak / 1e9:.2f} GB against "
        f"{partitions * PARTITION_ROWS * COLUMNS * 4 / 1e9:.2f} GB as float32, "
        f"loss {log_loss(test[:, -1], model.predict_proba(test[:, :-1])):.5f}"
    )


def traffic(arguments: argparse.Namespace) -> None:
    """Count what a worker sends for each tree, as the difference between 20 trees and 60."""
    names = arguments.tables or ["binary:20000x28", "binary:1000000x28", "amazon", "flights"]
    for workers in (2, 4, 8):
        with cluster(workers) as client:
            for name in names:
                X, y = spread(tables.load(name, arguments.data))
                DaskCatBoostClassifier(1).fit(X, y)  # The workers import the package.
                totals = []
                for trees in (20, 60):
                    seconds = timed(DaskCatBoostClassifier(trees).fit, X, y)
                    time.sleep(0.2)  # Events arrive in batches.
                    sent = [event for _, event in client.get_events("tabbyboost")[-workers:]]
                    size = np.mean([event["bytes_sent"] for event in sent])
                    totals.append([sent[0]["messages"], size, seconds])
                messages, size, seconds = np.diff(totals, axis=0)[0] / 40
                print(
                    f"{name:20} {workers} workers: {messages:5.1f} messages, {size / 1e6:6.2f} MB, "
                    f"{seconds * 1000:5.1f} ms",
                    flush=True,
                )


def main() -> None:
    """Run one of the measurements."""
    parts = {part.__name__: part for part in (accuracy, speed, memory, traffic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--data", type=Path, help="the folder of the real tables")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
