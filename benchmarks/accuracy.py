"""Defaults against defaults: the tables of docs/accuracy.md."""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean, median

import tables
from measure import Job, measure

PEERS = ("catboost", "lightgbm", "xgboost")


def change(ratio: float) -> str:
    """Show a ratio of losses."""
    return f"{ratio - 1:+.1%}"


def summarise(losses: dict[str, float], reference: dict, index: dict) -> None:
    """Print the geometric means against each peer, by task."""
    print(
        "\n| our test loss against | binary | multiclass | regression | all |\n" + "|---" * 5 + "|"
    )
    for peer in PEERS:
        ratios = {name: loss / reference[name][peer]["loss"] for name, loss in losses.items()}
        groups = [[ratios[x] for x in ratios if index[x]["task"] == task] for task in tables.TASKS]
        means = [change(geometric_mean(group)) for group in [*groups, list(ratios.values())]]
        print(f"| {peer} | {' | '.join(means)} |")
    ratios = [loss / reference[name]["catboost"]["loss"] for name, loss in losses.items()]
    capped = geometric_mean(min(max(ratio, 0.9), 1.1) for ratio in ratios)
    print(
        f"\nAgainst CatBoost: {capped - 1:+.2%} with each table capped at 10%, "
        f"median {median(ratios) - 1:+.2%}, {sum(x < 1 for x in ratios)} wins of {len(ratios)}."
    )


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="tables, and their reference.json")
    parser.add_argument("--timed", nargs="*", default=PEERS[:2], help="peers, or other builds")
    arguments = parser.parse_args()
    folder, index = str(arguments.data), tables.read_index(arguments.data)
    reference = json.loads((arguments.data / "reference.json").read_text(encoding="utf-8"))

    titles = ["table", "rows", "loss", "against CatBoost", "fit, s", *arguments.timed]
    print(f"| {' | '.join(titles)} |\n" + "|---" * len(titles) + "|")
    ours, theirs = {}, {peer: {} for peer in arguments.timed}
    for name, entry in index.items():
        own = ours[name] = measure(Job("tabbyboost", name, folder))
        cells = [name, f"{entry['rows']:,}", f"{own['loss']:.5g}"]
        cells += [change(own["loss"] / reference[name]["catboost"]["loss"]), f"{own['fit']:.1f}"]
        for peer, results in theirs.items():
            other = results[name] = measure(Job(peer, name, folder))
            cells.append(
                f"{change(own['loss'] / other['loss'])} in {own['fit'] / other['fit']:.2f}×"
            )
        print(f"| {' | '.join(cells)} |", flush=True)
    summarise({name: own["loss"] for name, own in ours.items()}, reference, index)
    for peer, results in theirs.items():
        loss, fit = (
            geometric_mean(ours[x][key] / results[x][key] for x in ours) for key in ("loss", "fit")
        )
        print(f"Against {peer}: loss {loss - 1:+.2%}, in {fit:.2f}× the time.")


if __name__ == "__main__":
    main()
