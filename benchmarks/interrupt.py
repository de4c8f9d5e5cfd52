"""How long Ctrl-C takes to end a fit, the finishing of its model included."""

import argparse
import os
import signal
import threading
import time

import tables

from tabbyboost import CatBoostClassifier

TABLES = ("binary:1000000x28", "binary:300000x4+6x1000", "classes100:20000x20")


def seconds_to_stop(table: tables.Table, delay: float) -> float:
    """Interrupt a long fit after this delay."""
    sent = []

    def interrupt() -> None:
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Timer(delay, interrupt).start()
    try:
        CatBoostClassifier(100_000, learning_rate=0.05).fit(table.train, table.train_target)
    except KeyboardInterrupt:
        return time.perf_counter() - sent[0]
    raise RuntimeError("the fit ended before it was interrupted")


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, help="generated tables")
    for name in parser.parse_args().tables:
        table = tables.load(name, None)
        slowest = max(seconds_to_stop(table, delay) for delay in (0.1, 0.5, 1, 2))
        print(f"{name}: at most {1e3 * slowest:.0f} ms", flush=True)


if __name__ == "__main__":
    main()
