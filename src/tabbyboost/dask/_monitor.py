"""Waiting for a fit's tasks, and ending the fit with an error if a worker is lost or stuck."""

import asyncio
import contextlib
import time
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, Future, get_worker, secede, wait

PATIENCE_SECONDS = 45.0
SECONDS_BETWEEN_CHECKS = 0.5
_SECONDS_BETWEEN_HOLDS = 0.05


def lost_worker(address: str, fault: str) -> RuntimeError:
    """Return the error that ends a fit when one of its workers is gone."""
    return RuntimeError(
        f"the Dask worker {address} {fault}, and the fit cannot go on without its rows. Its log "
        "may tell why. Fit again; with snapshot_file, the fit resumes from the saved trees"
    )


class Monitor:
    """Starts the tasks of one fit, and follows the workers that they need."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._started: weakref.WeakSet[Future[Any]] = weakref.WeakSet()
        self._needed: Sequence[str] = ()
        self._holds: list[Future[Any]] = []
        self._heartbeats: dict[str, tuple[Any, float]] = {}
        self._checked_at = self._could_work_at = time.monotonic()

    def choose_workers(self, most: int) -> list[str]:
        """Return running workers, whose loss from now on ends the fit."""
        while not (running := [x for x, info in self._workers().items() if _is_running(info)]):
            self._check_workers()
            time.sleep(SECONDS_BETWEEN_CHECKS)
        self._needed = sorted(running)[:most]
        for address in self._needed:
            self._holds += self.map(_hold_worker, [address], workers=[address])
        return list(self._needed)

    def compute(self, delayed: Sequence[Any]) -> list[Future[Any]]:
        """Start delayed tasks."""
        return self._keep(self.client.compute(delayed))

    def map(self, function: Callable[..., Any], *lists: Any, **named: Any) -> list[Future[Any]]:
        """Start a task for each item of the lists."""
        return self._keep(self.client.map(function, *lists, pure=False, **named))

    def scatter(self, value: Any) -> Future[Any]:
        """Put a value on one of the chosen workers."""
        return self._keep(self.client.scatter([value], self._needed, hash=False))[0]

    def close(self) -> None:
        """End whatever still runs, and free the workers' memory even if a traceback lives on."""
        for future in list(self._started):
            future.release()

    def gather(self, futures: Sequence[Future[Any]]) -> list[Any]:
        """Do as `wait`, and return the results."""
        self.wait(futures)
        return list(self.client.gather(futures))

    def wait(self, futures: Sequence[Future[Any]]) -> None:
        """Wait for all the tasks, and raise the first error."""
        while pending := self.check(futures):
            with (
                contextlib.suppress(asyncio.TimeoutError, CancelledError),
                self.client.as_current(),
            ):
                wait(pending, SECONDS_BETWEEN_CHECKS)

    def check(self, futures: Sequence[Future[Any]]) -> list[Future[Any]]:
        """Return the tasks that are not done, or raise if some never will be."""
        failed = [future for future in futures if future.status in ("error", "cancelled")]
        # A lost worker comes first, since it would be the cause of the other errors.
        if failed or time.monotonic() - self._checked_at >= SECONDS_BETWEEN_CHECKS:
            self._check_workers()
        for future in sorted(failed, key=lambda x: x.status == "cancelled"):
            if future.status == "cancelled":
                raise RuntimeError(
                    "Dask cancelled a task of the fit. If the client is still connected, persisted "
                    "partitions may be lost; see whether the input itself can be computed"
                )
            future.result()
        return [future for future in futures if future.status != "finished"]

    def _keep(self, futures: list[Future[Any]]) -> list[Future[Any]]:
        self._started.update(futures)
        return futures

    def _workers(self) -> dict[str, dict[str, Any]]:
        workers: dict[str, dict[str, Any]] = self.client.scheduler_info(n_workers=-1)["workers"]
        return workers

    def _check_workers(self) -> None:
        workers = self._workers()
        now = self._checked_at = time.monotonic()
        for address in self._needed:
            if address not in workers:
                raise lost_worker(address, "has left the cluster")
        # A machine that freezes or loses power closes no connection, so only its silence tells.
        for address in self._needed or workers:
            beat = workers[address]["last_seen"]
            if self._heartbeats.get(address, (None,))[0] != beat:
                self._heartbeats[address] = beat, now
            elif now - self._heartbeats[address][1] > PATIENCE_SECONDS:
                raise lost_worker(address, f"has been silent for {PATIENCE_SECONDS:.0f} s")
        stuck = [
            x for x in self._needed if not _is_running(workers[x]) and not _is_busy(workers[x])
        ]
        is_staffed = not stuck and any(_is_running(x) or _is_busy(x) for x in workers.values())
        if is_staffed:
            self._could_work_at = now
        elif now - self._could_work_at > PATIENCE_SECONDS:
            raise RuntimeError(
                f"the Dask worker {stuck[0]} is paused, which means that it is short of memory"
                if stuck
                else "the Dask cluster has no running worker; any paused ones are short of memory"
            )


def _hold_worker(_: str) -> None:
    """Run until the fit releases this. An adaptive cluster retires no worker with such a task."""
    secede()
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    while task.state in ("executing", "long-running") and worker.status.name in (
        "running",
        "paused",
    ):
        time.sleep(_SECONDS_BETWEEN_HOLDS)


def _is_running(worker: dict[str, Any]) -> bool:
    return bool(worker["status"] == "running")


def _is_busy(worker: dict[str, Any]) -> bool:
    """Tell whether a worker has tasks beside its hold, which go on even if it is paused."""
    counts = worker["metrics"].get("task_counts", {})
    return bool(counts.get("executing") or counts.get("long-running", 0) > 1)
