"""Defaults against defaults, at each effort: the tables and the chart of docs/accuracy.md."""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean, median

import tables
from measure import Job, Result, measure

EFFORTS = {"fast": "fast", "default": None, "best": "best"}
PEERS = {"catboost": "CatBoost", "lightgbm": "LightGBM", "xgboost": "XGBoost"}
CAP = 0.1

Results = dict[str, dict[str, Result]]
"""By contender, then table."""


def capped_change(ours: dict[str, Result], theirs: dict[str, Result]) -> float:
    """Compare losses over the shared tables, of which none may count for more than the cap."""
    ratios = ratios_of("loss", ours, theirs)
    return geometric_mean(min(max(x, 1 - CAP), 1 + CAP) for x in ratios.values()) - 1


def ratios_of(key: str, ours: dict[str, Result], theirs: dict[str, Result]) -> dict[str, float]:
    """Divide one figure by another contender's, on each table where both have it."""
    return {x: own[key] / theirs[x][key] for x, own in ours.items() if key in theirs.get(x, ())}


def run(folder: Path, contenders: list[str], names: list[str], log: Path, most: float) -> Results:
    """Measure what the log lacks, table by table. The peers' other losses are the recorded ones."""
    reference = json.loads((folder / "reference.json").read_text(encoding="utf-8"))
    results = json.loads(log.read_text(encoding="utf-8")) if log.exists() else {}
    for name in names:
        for contender in contenders:
            is_too_slow = reference[name].get(contender, {}).get("fit_seconds", 0) > most
            if name in results.setdefault(contender, {}) or is_too_slow:
                continue
            job = Job(contender, name, str(folder))
            if contender in EFFORTS:
                job = Job("tabbyboost", name, str(folder), {"effort": EFFORTS[contender]})
            results[contender][name] = measure(job)
            log.write_text(json.dumps(results), encoding="utf-8")
    for peer in PEERS:
        recorded = {x: {"loss": reference[x][peer]["loss"]} for x in tables.read_index(folder)}
        results[peer] = recorded | results.get(peer, {})
    record = Path(__file__).with_name("autogluon_results.json")
    return results | {"autogluon": json.loads(record.read_text(encoding="utf-8"))}


def print_comparisons(results: Results, efforts: list[str]) -> None:
    """Print each effort against each other contender."""
    print("| effort | against | loss | median | wins | worst | fit time | batch time |")
    print("|---" * 8 + "|")
    for effort in efforts:
        for other in (x for x in results if x not in EFFORTS):
            losses, *times = (
                ratios_of(key, results[effort], results[other])
                for key in ("loss", "fit", "predict")
            )
            if not losses:
                continue
            worst = max(losses, key=losses.get)
            cells = [
                f"{capped_change(results[effort], results[other]):+.2%}",
                f"{median(losses.values()) - 1:+.2%}",
                f"{sum(x < 1 for x in losses.values())} of {len(losses)}",
                f"{losses[worst] - 1:+.1%} {worst}",
                *(f"{geometric_mean(x.values()):.3g}× on {len(x)}" if x else "" for x in times),
            ]
            print(f"| {effort} | {other} | {' | '.join(cells)} |")
    for effort in efforts:
        row = median(x["row"] for x in results[effort].values())
        print(f"One row, {effort}: {1e6 * row:.1f} µs in the median")


def print_tables(results: Results, efforts: list[str], index: dict[str, dict]) -> None:
    """Print each table's losses against CatBoost's, with the seconds of the fits."""
    print(f"| table | rows | CatBoost's loss | {' | '.join(efforts)} |")
    print("|---" * (3 + len(efforts)) + "|")
    for name in sorted(set.intersection(*(set(results[x]) for x in efforts))):
        peer = results["catboost"][name]["loss"]
        own = [results[effort][name] for effort in efforts]
        cells = " | ".join(f"{x['loss'] / peer - 1:+.1%} in {x['fit']:.2g} s" for x in own)
        print(f"| {name} | {index[name]['rows']:,} | {peer:.5g} | {cells} |")


def draw_chart(results: Results, path: Path) -> None:
    """Draw loss against time, over the tables on which all the contenders were timed."""
    from matplotlib.figure import Figure

    labels = {"fast": 'effort="fast"', "default": "tabbyboost", "best": 'effort="best"'}
    labels |= PEERS | {"autogluon": "AutoGluon"}
    names = [x for x in results["autogluon"] if all("fit" in results[y][x] for y in labels)]
    points = {
        contender: (
            geometric_mean(results[contender][x]["fit"] for x in names),
            capped_change({x: results[contender][x] for x in names}, results["catboost"]),
        )
        for contender in labels
    }
    figure = Figure((7, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*(points[x] for x in EFFORTS), strict=True), color="#3b76af")
    for contender, point in points.items():
        axes.scatter(*point, 45, "#3b76af" if contender in EFFORTS else "gray")
        axes.annotate(labels[contender], point, (6, 5), textcoords="offset points")
    axes.set(xscale="log", xlabel=f"Seconds to fit, as the geometric mean of {len(names)} tables")
    axes.set_ylabel("Test loss against CatBoost's")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:+.0%}")
    axes.margins(0.13)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="tables, and their reference.json")
    parser.add_argument("--log", type=Path, required=True, help="a run resumes from it")
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--efforts", nargs="*", default=list(EFFORTS), choices=EFFORTS)
    parser.add_argument("--timed", nargs="*", default=list(PEERS), help="peers, or other builds")
    parser.add_argument("--most-seconds", type=float, default=150, help="skips peers' longer fits")
    parser.add_argument("--chart", type=Path, help="where to draw the chart")
    given = parser.parse_args()
    index = tables.read_index(given.data)
    contenders, names = [*given.efforts, *given.timed], given.tables or list(index)
    results = run(given.data, contenders, names, given.log, given.most_seconds)
    print_tables(results, given.efforts, index)
    print_comparisons(results, given.efforts)
    if given.chart:
        draw_chart(results, given.chart)


if __name__ == "__main__":
    main()
