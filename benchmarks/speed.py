"""Training speed and memory at equal work: the tables and the chart of docs/performance.md."""

import argparse
import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import tables
from libraries import EQUAL_WORK
from measure import Job, Result, measure, measure_together

MILLION = "binary:1000000x28"
FIVE_MILLION = "binary:5000000x28"
MANY_LEVELS = "binary:2000000x0+10x1000000"
GENERATED_NUMERIC = {"binary:2000x20": 2000, "regression:200000x50": 200_000, MILLION: 10**6}
ONE_HOT_LEVELS = 10
GROWTH = {
    "rows, numeric": ("binary:100000x28", MILLION),
    "rows, categorical": ("binary:30000x4+6x1000", "binary:300000x4+6x1000"),
    "columns, numeric": ("regression:50000x100", "regression:50000x1000"),
    "columns, categorical": ("binary:30000x0+6x1000", "binary:30000x0+60x1000"),
    "levels": ("binary:300000x4+6x1000", "binary:300000x4+6x10000"),
}
VARIATIONS: dict[str, dict[str, Any]] = {
    "Depth 4": {"depth": 4},
    "Depth 8": {"depth": 8},
    "Depth 10": {"depth": 10},
    "Sample weights": {"weights": True},
    "An `eval_set`": {"eval_set": True},
}


class Suite:
    """Measures each job once, and keeps a log of the results."""

    def __init__(self, folder: str, log: Path) -> None:
        self.folder, self.log = folder, log
        self.index = tables.read_index(Path(folder))
        lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
        self.results: dict[str, Result] = dict(map(json.loads, lines))

    def job(self, table: str, library: str = "tabbyboost", **changes: Any) -> Job:
        """Describe equal work. The changes are to the job's fields or to its parameters."""
        trees = 50 if table in (FIVE_MILLION, MANY_LEVELS) else 300
        parameters = {**EQUAL_WORK, "iterations": trees, "boosting_type": "Plain"}
        parameters |= {name: changes.pop(name) for name in parameters.keys() & changes.keys()}
        return Job(library, table, self.folder, parameters, **changes)

    def run(self, table: str, library: str = "tabbyboost", **changes: Any) -> Result:
        """Return the result of a job."""
        job = self.job(table, library, **changes)
        key = json.dumps(asdict(replace(job, folder=None)), sort_keys=True)
        if key not in self.results:
            self.results[key] = measure(job)
            with self.log.open("a", encoding="utf-8") as log:
                print(json.dumps([key, self.results[key]]), file=log)
        return self.results[key]

    def versus(
        self, title: str, names: Iterable[str], peers: Iterable[str] = ("catboost",), **changes: Any
    ) -> dict[str, float]:
        """Print a row that compares us with the faster peer, and return the speed-up by table."""
        fit, avx2, predict, loss = {}, [], [], {}
        for name in names:
            ours = self.run(name, **changes)
            peer = min((self.run(name, x, **changes) for x in peers), key=lambda x: x["fit"])
            fit[name] = peer["fit"] / ours["fit"]
            predict.append(peer["predict"] / ours["predict"])
            loss[name] = ours["loss"] / peer["loss"]
            if has_avx512():
                avx2.append(peer["fit"] / self.run(name, simd="avx2", **changes)["fit"])
        slowest, worst = min(fit, key=fit.__getitem__), max(loss, key=loss.__getitem__)
        capped = f" ({geometric_mean(avx2):.1f}× with AVX2)" if avx2 else ""
        print(
            f"| {title} | {len(fit)} | {geometric_mean(fit.values()):.2f}×{capped} "
            f"| {fit[slowest]:.1f}× `{slowest}` | {geometric_mean(loss.values()) - 1:+.2%} "
            f"| {loss[worst] - 1:+.1%} `{worst}` | {geometric_mean(predict):.1f}× |",
            flush=True,
        )
        return fit


def has_avx512() -> bool:
    """Tell whether capping the instruction set at AVX2 would change anything."""
    return "avx512bw" in Path("/proc/cpuinfo").read_text(encoding="utf-8")


def compare_kinds(suite: Suite, peer: str, most_rows: int) -> dict[str, dict[str, float]]:
    """Print the main table, and return the speed-ups to chart.

    Tables whose categories are all one-hot for us are left out, since CatBoost does more on them.
    """
    index = {name: entry for name, entry in suite.index.items() if entry["rows"] <= most_rows}
    categorical = [name for name in index if index[name]["max_cardinality"] > ONE_HOT_LEVELS]
    multiclass = [name for name in categorical if index[name]["task"] == "multiclass"]
    others = [name for name in categorical if name not in multiclass]
    numeric = [name for name in index if not index[name]["categorical"]]
    generated = [name for name, rows in GENERATED_NUMERIC.items() if rows <= most_rows]
    kinds = {
        "Categorical, Plain": (others, "Plain"),
        "Categorical, Ordered": (others, "Ordered"),
        "Categorical, multiclass": (multiclass, "Plain"),
        "Numeric": (numeric + generated, "Plain"),
    }
    print("| work | tables | fit | least | test loss | worst | predict |\n" + "|---" * 7 + "|")
    return {
        title: suite.versus(title, names, [peer], boosting_type=mode)
        for title, (names, mode) in kinds.items()
    }


def compare_variations(suite: Suite) -> None:
    """Print further rows of the main table."""
    for title, changes in VARIATIONS.items():
        suite.versus(title, ["amazon", "diamonds", "protein_casp"], **changes)
    suite.versus(
        "Numeric from 100,000 rows, against the faster of LightGBM and XGBoost",
        ["kdd04_protein", "regression:200000x50", MILLION, FIVE_MILLION],
        ("lightgbm", "xgboost"),
    )


def measure_memory(suite: Suite) -> None:
    """Print the peak memory above the input."""
    print("\n| table | tabbyboost | CatBoost | share |\n" + "|---" * 4 + "|")
    for name in (FIVE_MILLION, MANY_LEVELS):
        ours, peer = (suite.run(name, library)["memory"] for library in ("tabbyboost", "catboost"))
        print(f"| `{name}` | {ours:,.0f} MB | {peer:,.0f} MB | {ours / peer:.0%} |", flush=True)


def measure_growth(suite: Suite) -> None:
    """Print what ten times the size costs."""
    print("\n| ten times the | from | time | memory |\n" + "|---" * 4 + "|")
    for title, names in GROWTH.items():
        small, large = map(suite.run, names)
        fit, memory = (large[figure] / small[figure] for figure in ("fit", "memory"))
        print(f"| {title} | `{names[0]}` | {fit:.1f}× | {memory:.1f}× |", flush=True)


def measure_threads(suite: Suite) -> None:
    """Print the gain from a second thread, and the cost of too many, for a two-core machine."""
    print("\n| table | 2 threads against 1 | 16 threads | two fits at once |")
    print("|---" * 4 + "|")
    for name in ("binary:100000x28", "kdd04_protein", "flights", "binary:300000x4+6x1000", MILLION):
        one, two, many = (suite.run(name, threads=count)["fit"] for count in (1, 2, 16))
        together = max(result["fit"] for result in measure_together([suite.job(name)] * 2))
        print(
            f"| `{name}` | {one / two:.2f}× | {many / two:.2f}× | {together / (2 * two):.2f}× |",
            flush=True,
        )


def draw_chart(speed_ups: dict[str, dict[str, float]], path: Path) -> None:
    """Draw each table's speed-up over CatBoost, by kind of work."""
    from matplotlib.figure import Figure

    figure = Figure((8, 2.9), layout="constrained")
    axes = figure.subplots()
    for row, ratios in enumerate(speed_ups.values()):
        mean = geometric_mean(ratios.values())
        axes.scatter(list(ratios.values()), [row] * len(ratios), 45, "#3b76af", alpha=0.6, lw=0)
        axes.plot([mean, mean], [row - 0.2, row + 0.2], color="black")
        axes.annotate(f"{mean:.1f}×", (mean, row - 0.24), ha="center", va="bottom")
    axes.set(xscale="log", ylim=(len(speed_ups) - 0.5, -0.65))
    axes.set_xticks(ticks := [1, 2, 5, 10, 20, 50, 100, 200], [f"{tick}×" for tick in ticks])
    axes.set_yticks(range(len(speed_ups)), list(speed_ups))
    axes.set_xlabel("CatBoost's fit time over ours. A dot is a table; a bar is the geometric mean.")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="the folder of tables")
    parser.add_argument(
        "--log", type=Path, required=True, help="every result; a run resumes from it"
    )
    parser.add_argument("--chart", type=Path, help="where to draw the chart")
    parser.add_argument("--peer", default="catboost", help="or the folder of another build")
    parser.add_argument("--most-rows", type=int, default=10**6, help="leaves out larger tables")
    parser.add_argument("--everything", action="store_true", help="also memory, growth and threads")
    arguments = parser.parse_args()
    suite = Suite(arguments.data, arguments.log)
    speed_ups = compare_kinds(suite, arguments.peer, arguments.most_rows)
    if arguments.everything:
        for part in (compare_variations, measure_growth, measure_threads, measure_memory):
            part(suite)
    if arguments.chart:
        draw_chart(speed_ups, arguments.chart)


if __name__ == "__main__":
    main()
