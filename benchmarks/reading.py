"""Reading a frame of text and numbers from each container, beside ``catboost.Pool``."""

import argparse
import time
from typing import Any

import catboost
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from measure import quickest

import tabbyboost
from tabbyboost._input.dataset import Binning

BORDERS = 128


def make_containers(rows: int) -> dict[str, Any]:
    """Return ten text columns of 10 to 100,000 levels and ten numeric ones, in each container."""
    rng = np.random.default_rng(0)
    columns: dict[str, Any] = {f"x{index}": rng.normal(size=rows) for index in range(10)}
    for index, levels in enumerate(np.geomspace(10, 100_000, 10).astype(int)):
        names = np.array([f"level {level}" for level in range(levels)], object)
        columns[f"c{index}"] = pd.Series(names[rng.integers(levels, size=rows)], dtype=object)
    objects = pd.DataFrame(columns)
    text = [name for name in columns if name.startswith("c")]
    strings = objects.astype(dict.fromkeys(text, "string[pyarrow]"))
    return {
        "pandas, object": objects,
        "pandas, string": strings,
        "pandas, category": objects.astype(dict.fromkeys(text, "category")),
        "polars": pl.from_pandas(strings),
        "Arrow": pa.Table.from_pandas(strings),
    }


def our_seconds(table: Any, threads: int) -> tuple[float, float]:
    """Time making a pool, and that with the binning that its first fit does."""

    def read_and_bin() -> None:
        dataset = tabbyboost.Pool(table)._dataset
        dataset.bin(
            dataset.table, None, Binning(dataset.schema, BORDERS, 10, [False] * 20), threads
        )

    return quickest(lambda: tabbyboost.Pool(table)), quickest(read_and_bin)


def catboost_seconds(table: Any, threads: int) -> tuple[float, float] | None:
    """Time making a pool, and that with its quantisation. None if the container is refused."""
    start = time.perf_counter()
    try:
        pool = catboost.Pool(table, cat_features=list(range(10, 20)), thread_count=threads)
    except catboost.CatBoostError, TypeError:
        return None
    read = time.perf_counter() - start
    pool.quantize(border_count=BORDERS)
    return read, time.perf_counter() - start


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    containers = make_containers(arguments.rows)
    theirs = {name: catboost_seconds(x, arguments.threads) for name, x in containers.items()}
    best = min(seconds for seconds in theirs.values() if seconds)
    print("| container | `Pool`, ms | CatBoost's | ratio | with binning, ms | CatBoost's | ratio |")
    print("|---" * 7 + "|")
    for name, table in containers.items():
        pairs = zip(our_seconds(table, arguments.threads), theirs[name] or best, strict=True)
        cells = [
            f"{1e3 * ours:,.1f} | {1e3 * peer:,.0f} | {peer / ours:,.1f}×" for ours, peer in pairs
        ]
        note = "" if theirs[name] else " (against CatBoost's best)"
        print(f"| {name}{note} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
