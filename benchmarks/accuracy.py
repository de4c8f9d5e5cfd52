"""Defaults against defaults: the tables of docs/accuracy.md."""

import argparse
import json
from pathlib import Path
from statistics import fmean, geometric_mean, median

import tables
from measure import Job, measure

PEERS = ("catboost", "lightgbm", "xgboost")
ONE_SEED_FROM_ROWS = 60_000
CLASSIC = {"iterations": 100, "learning_rate": 0.03}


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
    parser.add_argument("--untimed", nargs="*", default=[], help="tables on which to skip CatBoost")
    arguments = parser.parse_args()
    folder, index = str(arguments.data), tables.read_index(arguments.data)
    reference = json.loads((arguments.data / "reference.json").read_text(encoding="utf-8"))

    print("| table | rows | loss | against CatBoost | fit, s | CatBoost's fit, s | predict |")
    print("|---" * 7 + "|")
    losses, fits, predictions = {}, [], []
    for name, entry in index.items():
        seeds = range(1 if entry["rows"] >= ONE_SEED_FROM_ROWS else 3)
        ours = [measure(Job("tabbyboost", name, folder, {"random_state": seed})) for seed in seeds]
        loss, fit, predict = (fmean(x[key] for x in ours) for key in ("loss", "fit", "predict"))
        losses[name] = loss
        timing = " | "
        if name not in arguments.untimed:
            peer = measure(Job("catboost", name, folder))
            fits.append(peer["fit"] / fit)
            predictions.append(peer["predict"] / predict)
            timing = f"{peer['fit']:.1f} | {predictions[-1]:.1f}×"
        against = change(loss / reference[name]["catboost"]["loss"])
        print(
            f"| {name} | {entry['rows']:,} | {loss:.5g} | {against} | {fit:.1f} | {timing} |",
            flush=True,
        )
    summarise(losses, reference, index)
    if fits:
        fit, predict = geometric_mean(fits), geometric_mean(predictions)
        print(f"Fit is {fit:.1f}× as fast, and predict {predict:.1f}×.", flush=True)

    ratios = [measure(Job("tabbyboost", x, folder, CLASSIC))["loss"] / losses[x] for x in losses]
    print(
        f"100 trees at rate 0.03: {change(geometric_mean(ratios))} against our defaults, "
        f"from {change(min(ratios))} to {change(max(ratios))}."
    )


if __name__ == "__main__":
    main()
