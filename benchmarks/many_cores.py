"""Simulated speed-ups on many cores, for docs/performance.md.

A real fit is planned for P threads, and runs on one, which records the time of every task. The
record is then replayed on P threads. That ignores memory bandwidth and the traffic between caches.
"""

import argparse
import heapq
import math
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import tables
from libraries import EQUAL_WORK, LIBRARIES
from measure import quickest

from tabbyboost import _core

PLAIN = EQUAL_WORK | {"boosting_type": "Plain"}
FITS = {
    "binary:1000000x28": PLAIN,
    "binary:1000000x0+10x100000": PLAIN | {"iterations": 100},
    "adult": {"members": [{}]},
}
LOOPS = 100_000


def replay_loop(tasks: list[float], threads: int) -> float:
    """Return the time of a loop in which each task goes to the first thread that is free."""
    if len(tasks) <= threads:
        return max(tasks)
    ends = [0.0] * threads
    for task in tasks:
        heapq.heapreplace(ends, ends[0] + task)
    return max(ends)


def simulate(fit: Callable[[], object], threads: int, loop_seconds: float) -> float:
    """Return the time that a fit which was planned for these threads would take on them."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "schedule"
        with mock.patch.dict(os.environ, TABBYBOOST_SCHEDULE=str(path)):
            seconds = quickest(fit, 0)
        numbers, place = np.fromfile(path).tolist(), 0
    while place < len(numbers):
        tasks = numbers[place + 1 : place + 1 + int(numbers[place])]
        # Starting and ending a loop is taken to cost as much again for each doubling of threads.
        seconds += replay_loop(tasks, threads) + loop_seconds * math.log2(threads) - sum(tasks)
        place += 1 + len(tasks)
    return seconds


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(FITS))
    parser.add_argument("--data", type=Path, required=True, help="the folder of tables")
    parser.add_argument("--threads", type=int, nargs="+", default=[4, 16, 64])
    arguments = parser.parse_args()
    loop_seconds = quickest(partial(_core.run_empty_loops, 2, LOOPS)) / LOOPS
    print(f"A loop on two threads costs {1e6 * loop_seconds:.2f} µs.")
    titles = ["table", "1 thread, s", "2, real", "2", *map(str, arguments.threads)]
    print(f"| {' | '.join(titles)} |\n" + "|---" * len(titles) + "|")
    for name in arguments.tables:
        table = tables.load(name, arguments.data)

        def fit_on(threads: int, name: str = name, table: tables.Table = table) -> Callable:
            model = LIBRARIES["tabbyboost"](table, FITS.get(name, {}), threads).estimator
            return partial(model.fit, table.train, table.train_target)

        one, two = (quickest(fit_on(threads), 0) for threads in (1, 2))
        times = [two, *(simulate(fit_on(x), x, loop_seconds) for x in (2, *arguments.threads))]
        print(
            f"| `{name}` | {one:.1f} | {' | '.join(f'{one / x:.2f}×' for x in times)} |", flush=True
        )


if __name__ == "__main__":
    main()
