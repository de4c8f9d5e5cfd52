"""Prediction with the very same model in each library: the tables of docs/serving.md."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lignum
import numpy as np
import pandas as pd
import tables
from libraries import LIBRARIES
from measure import quickest

import tabbyboost

NUMERIC = "binary:20000x28"
BATCH_ROWS = 100_000
SECONDS = 0.3


class Trio:
    """A model that CatBoost trained, as each library loads it."""

    def __init__(self, name: str, arguments: argparse.Namespace, depth: int = 6) -> None:
        parameters = {"iterations": 1000, "depth": depth}
        contender = LIBRARIES["catboost"](tables.load(name, arguments.data), parameters, 2)
        self.table, self.catboost = contender.table, contender.estimator
        self.path = arguments.models / f"{name.replace(':', '-')}-{depth}.cbm"
        if not self.path.exists():
            self.catboost.fit(self.table.train, self.table.train_target, **contender.fit_arguments)
            self.catboost.save_model(str(self.path))
        self.catboost.load_model(str(self.path))
        self.ours = tabbyboost.load_model(self.path)
        self.lignum = lignum.load(str(self.path))

    def batch(self, title: str, X: Any) -> None:
        """Print the row of a batch, after checking that the libraries agree."""
        np.testing.assert_allclose(
            self.ours.predict_proba(X), self.catboost.predict_proba(X), atol=1e-5
        )
        cells = [
            compare(
                lambda threads=threads: self.ours.predict_proba(X, thread_count=threads),
                lambda threads=threads: self.catboost.predict_proba(X, thread_count=threads),
                lambda threads=threads: self.lignum.predict(X, n_jobs=threads),
            )
            for threads in (1, 2)
        ]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)

    def row(self, title: str, ours: Callable[[], object], theirs: Any) -> None:
        """Print the row of a single prediction."""
        cells = compare(
            ours,
            lambda: self.catboost.predict(theirs, thread_count=1),
            lambda: self.lignum.predict(theirs, n_jobs=1),
        )
        print(f"| {title} | {cells} |", flush=True)


def seconds_a_call(call: Callable[[], object]) -> float:
    """Time a call, in loops that are long enough for the clock."""
    repeats = max(1, int(1e-3 / quickest(call, 0.001)))
    return quickest(lambda: [call() for _ in range(repeats)], SECONDS) / repeats


def compare(*calls: Callable[[], object]) -> str:
    """Give our time, and each peer's over it."""
    ours, *peers = map(seconds_a_call, calls)
    time_taken = f"{1e3 * ours:.1f} ms" if ours > 1e-3 else f"{1e6 * ours:.1f} µs"
    return " | ".join([time_taken, *(f"{peer / ours:.1f}×" for peer in peers)])


def time_batches(numeric: Trio, real: dict[str, Trio], arguments: argparse.Namespace) -> None:
    """Print the table of batches."""
    print("| batch | 1 thread | CatBoost | pylignum | 2 threads | CatBoost | pylignum |")
    print("|---" * 7 + "|")
    X = np.random.default_rng(1).standard_normal((BATCH_ROWS, 28))
    for dtype in ("float32", "float64"):
        for order in "CF":
            numeric.batch(
                f"100,000 rows, {dtype}, {order} order", np.asarray(X, dtype, order=order)
            )
    for rows in (10, 100, 1000):
        numeric.batch(f"{rows:,} rows", X[:rows].astype(np.float32))
    for depth in (8, 10):
        Trio(NUMERIC, arguments, depth).batch(f"Depth {depth}", X.astype(np.float32))
    Trio("classes7:20000x28", arguments).batch("7 classes", X.astype(np.float32))
    for name, trio in real.items():
        for dtype in ("category", "string[pyarrow]", "object"):
            frame = trio.table.test.astype(dict.fromkeys(trio.table.categorical, dtype))
            trio.batch(f"`{name}`, {len(frame):,} rows, {dtype.partition('[')[0]}", frame)
    for rows in (10, 100, 1000):
        real["adult"].batch(f"`adult`, {rows:,} rows, category", real["adult"].table.test[:rows])


def time_rows(numeric: Trio, real: dict[str, Trio]) -> None:
    """Print the table of single rows."""
    print("\n| one row | time | CatBoost | pylignum |\n" + "|---" * 4 + "|")
    array = numeric.table.test[:1].astype(np.float64)
    vector, values, frame = array[0], array[0].tolist(), pd.DataFrame(array)
    numeric.row("Numeric list, `predict_one`", lambda: numeric.ours.predict_one(values), values)
    numeric.row("Numeric array, `predict_one`", lambda: numeric.ours.predict_one(vector), vector)
    numeric.row("Numeric array, `predict`", lambda: numeric.ours.predict(array), array)
    numeric.row("Numeric frame, `predict`", lambda: numeric.ours.predict(frame), frame)
    for name, trio in real.items():
        first = trio.table.test[:1].astype(dict.fromkeys(trio.table.categorical, str))
        row = first.to_dict("records")[0]
        trio.row(
            f"`{name}` dict, `predict_one`",
            lambda t=trio, x=row: t.ours.predict_one(x),
            [*row.values()],
        )
        trio.row(f"`{name}` frame, `predict`", lambda t=trio, x=first: t.ours.predict(x), first)


def seconds_in_new_process(statement: str, setup: str = "pass") -> float:
    """Return the least time that a statement takes, over several fresh interpreters."""
    script = (
        f"{setup}; from time import perf_counter as now; t = now(); {statement}; print(now()-t)"
    )
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5))


def print_loading(title: str, path: Path, loader: str) -> None:
    """Print the row of a file. `loader` defines the function `load`."""
    load = f"load({str(path)!r})"
    setups = loader, f"{loader}; {load}; {load}"
    first, again = (1e3 * seconds_in_new_process(f"model = {load}", setup) for setup in setups)
    print(f"| {title} | {path.stat().st_size / 1e6:.1f} | {first:.1f} | {again:.1f} |")


def time_loading(amazon: Trio) -> None:
    """Print the sizes of files, and the times to load them and to import the package."""
    rate = amazon.catboost.get_all_params()["learning_rate"]
    trained = tabbyboost.CatBoostClassifier(1000, 6, rate, border_count=254, boosting_type="Plain")
    trained.fit(amazon.table.train, amazon.table.train_target)
    print("\n| `amazon`, 1,000 trees | MB | first load, ms | again, ms |\n" + "|---" * 4 + "|")
    loader = "from catboost import CatBoost; load = lambda path: CatBoost().load_model(path)"
    print_loading("CatBoost's", amazon.path, loader)
    path = amazon.path.with_suffix(".tbm")
    for title, model in (("The same, imported", amazon.ours), ("Ours, at equal settings", trained)):
        model.save_model(path)
        print_loading(title, path, "from tabbyboost import Model; load = Model.load")
    ours, base = map(seconds_in_new_process, ("from tabbyboost import Model", "import numpy"))
    print(f"\nImporting `Model` takes {1e3 * ours:.0f} ms, {ours / base:.2f}× NumPy's time.")


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of tables")
    parser.add_argument("--models", type=Path, required=True, help="keeps CatBoost's models")
    arguments = parser.parse_args()
    arguments.models.mkdir(exist_ok=True)
    numeric = Trio(NUMERIC, arguments)
    real = {name: Trio(name, arguments) for name in ("adult", "amazon", "kick")}
    time_batches(numeric, real, arguments)
    time_rows(numeric, real)
    time_loading(real["amazon"])


if __name__ == "__main__":
    main()
