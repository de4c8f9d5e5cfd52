"""Compare tabbyboost with its peers on real or generated tables.

Generated tables are named TASK:ROWSxNUMERIC[+CATEGORICALxLEVELS], where TASK is binary, regression
or classesK: for example binary:1000000x28, or classes5:20000x4+10x1000.
"""

import argparse
import ast
import contextlib
import json
import statistics
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

import tables
from libraries import EQUAL_WORK, LIBRARIES
from measure import Job, Result, measure

HEADER = (
    f"{'table':32}{'library':12}{'loss':>12}{'fit s':>9}{'predict ms':>12}{'peak MB':>9}"
    f"{'our loss':>10}{'our fit':>9}{'our predict':>13}"
)


def measure_or_recall(job: Job, cache: Path | None) -> Result:
    """Measure a job. A peer's result may come from the cache; ours never does."""
    if cache is None or job.library == "tabbyboost":
        return measure(job)
    known = json.loads(cache.read_text(encoding="utf-8")) if cache.exists() else {}
    key = json.dumps(asdict(job), sort_keys=True)
    if key not in known:
        known[key] = measure(job)
        cache.write_text(json.dumps(known, indent=1), encoding="utf-8")
    return dict(known[key])


def compare(job: Job, peers: Iterable[str], cache: Path | None = None) -> dict[str, Result]:
    """Run a job with tabbyboost and then with each peer, and print a line for each."""
    results = {}
    for library in ("tabbyboost", *peers):
        result = results[library] = measure_or_recall(replace(job, library=library), cache)
        line = (
            f"{job.table:32}{library:12}{result['loss']:12.6g}{result['fit']:9.2f}"
            f"{1000 * result['predict']:12.1f}{result['memory']:9.0f}"
        )
        if library != "tabbyboost":
            line += format_ratios([results], library)
        print(line, flush=True)
    return results


def ratios(comparisons: Iterable[dict[str, Result]], peer: str, figure: str) -> list[float]:
    """Return the peer's figure over ours, for each comparison."""
    return [results[peer][figure] / results["tabbyboost"][figure] for results in comparisons]


def format_ratios(comparisons: list[dict[str, Result]], peer: str) -> str:
    """Give our change in loss and our speed-ups against a peer, as geometric means."""
    loss, fit, predict = (
        statistics.geometric_mean(ratios(comparisons, peer, figure))
        for figure in ("loss", "fit", "predict")
    )
    return f"{1 / loss - 1:+10.2%}{fit:8.1f}x{predict:12.1f}x"


def parse_setting(text: str) -> tuple[str, object]:
    """Read NAME=VALUE, where the value is a Python literal or plain text."""
    name, value = text.split("=", 1)
    with contextlib.suppress(ValueError):
        return name, ast.literal_eval(value)
    return name, value


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="by default, all that the folder has")
    parser.add_argument("--data", help="a folder of NAME.parquet files with an index.json")
    peers = [library for library in LIBRARIES if library != "tabbyboost"]
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    parser.add_argument("--equal-work", action="store_true", help=f"use {EQUAL_WORK}")
    parser.add_argument("--set", nargs="+", type=parse_setting, default=[], metavar="NAME=VALUE")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--inner-split", type=int, metavar="SEED", help="for tuning: no test rows")
    parser.add_argument("--cache", type=Path, help="a file that keeps the peers' results")
    arguments = parser.parse_args()
    if not arguments.tables and not arguments.data:
        parser.error("name some tables, or give --data")

    parameters = (EQUAL_WORK if arguments.equal_work else {}) | dict(arguments.set)
    job = Job("", "", arguments.data, parameters, arguments.threads)
    job.inner_split = arguments.inner_split
    print(HEADER)
    comparisons = [
        compare(replace(job, table=name), arguments.peers, arguments.cache)
        for name in arguments.tables or tables.read_index(Path(arguments.data))
    ]
    for peer in arguments.peers:
        print(f"{'geometric mean':32}{peer:54}{format_ratios(comparisons, peer)}")


if __name__ == "__main__":
    main()
