"""Measure one library on one table, in a process of its own."""

import contextlib
import io
import multiprocessing
import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import tables
from libraries import LIBRARIES, Parameters
from sklearn.metrics import log_loss, root_mean_squared_error

# Short calls are repeated until this much time has passed, and the quickest one counts.
FIT_SECONDS = 0.5
PREDICT_SECONDS = 0.1
ROWS_TO_TIME = 1000

Result = dict[str, float]


@dataclass
class Job:
    """Everything that decides a measurement."""

    library: str
    """A name, or a folder in which ``pip install --target`` has put another build of ours."""
    table: str
    folder: str | None = None
    parameters: Parameters = field(default_factory=dict)
    threads: int = 2
    weights: bool = False
    eval_set: bool = False
    inner_split: int | None = None
    simd: str | None = None


def measure(job: Job) -> Result:
    """Return the test loss, the fit and predict seconds, and the fit's peak memory in MB."""
    return measure_together([job])[0]


def measure_together(jobs: list[Job]) -> list[Result]:
    """Measure jobs that all run at once."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pandas", "pyarrow.parquet", "sklearn.metrics"])
    with ProcessPoolExecutor(len(jobs), context) as pool:
        return list(pool.map(_measure_here, jobs))


def _memory_mb(counter: str) -> float:
    status = Path("/proc/self/status").read_text(encoding="ascii")
    return int(re.findall(rf"{counter}:\s+(\d+)", status)[0]) / 1024


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def quickest(call: Callable[[], object], seconds: float = 0.5, first: float | None = None) -> float:
    """Repeat a call for about this long, counting a `first` time, and return its least."""
    times = [_seconds(call) if first is None else first]
    end = time.perf_counter() + seconds - times[0]
    while time.perf_counter() < end:
        times.append(_seconds(call))
    return min(times)


def seconds_and_memory(call: Callable[[], object]) -> tuple[float, float]:
    """Return a call's time, and the MB by which it raised the process's memory at its peak."""
    Path("/proc/self/clear_refs").write_text("5", encoding="ascii")  # Resets the peak.
    before = _memory_mb("VmRSS")
    return _seconds(call), _memory_mb("VmHWM") - before


def held_out_loss(table: tables.Table, predictions: np.ndarray) -> float:
    """Return the RMSE, or the log loss of probabilities, on the test rows."""
    if table.task == "regression":
        return float(root_mean_squared_error(table.test_target, predictions))
    probabilities = predictions / predictions.sum(axis=1, keepdims=True, dtype=np.float64)
    return float(log_loss(table.test_target, probabilities, labels=np.unique(table.train_target)))


def _measure_here(job: Job) -> Result:
    if job.simd:
        os.environ["TABBYBOOST_SIMD"] = job.simd
    table = tables.load(job.table, Path(job.folder) if job.folder else None, job.inner_split)
    if job.library not in LIBRARIES:
        sys.path.insert(0, job.library)
    contender = LIBRARIES.get(job.library, LIBRARIES["tabbyboost"])(
        table, job.parameters, job.threads
    )
    table, estimator, arguments = contender.table, contender.estimator, contender.fit_arguments
    if job.weights:
        arguments["sample_weight"] = np.random.default_rng(0).uniform(0.5, 2, len(table.train))
    if job.eval_set:
        arguments["eval_set"] = [(table.test, table.test_target)]

    def fit() -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            estimator.fit(table.train, table.train_target, **arguments)

    def predict() -> np.ndarray:
        method = estimator.predict if table.task == "regression" else estimator.predict_proba
        return method(table.test, **contender.predict_arguments)

    first_fit, memory = seconds_and_memory(fit)
    fit_seconds = quickest(fit, FIT_SECONDS, first_fit)
    predict_seconds = quickest(predict, PREDICT_SECONDS)
    loss = held_out_loss(table, predict())
    result = {"loss": loss, "fit": fit_seconds, "predict": predict_seconds, "memory": memory}
    if "effort" in job.parameters:
        rows = table.test[:ROWS_TO_TIME].to_numpy(object).tolist()
        seconds = quickest(lambda: list(map(estimator.model_.predict_one, rows)), PREDICT_SECONDS)
        result["row"] = seconds / len(rows)
    return result
