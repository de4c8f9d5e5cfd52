"""The CatBoost paper's experiments, with this library: the tables of docs/algorithm.md.

Every model stops early on a fifth of its training rows, so each is at its own best tree count.
"""

import argparse
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np
import pandas as pd
import tables
from sklearn.metrics import log_loss, root_mean_squared_error

from tabbyboost import CatBoostClassifier, CatBoostRegressor

PAPER_TABLES = ("adult", "amazon", "kick")
SMALL_TABLE_ROWS = 10_000
SHARES = (0.03, 0.1, 0.3, 1)

load = cache(tables.load)


def encode(kind: str, y: np.ndarray, train: pd.DataFrame, *others: pd.DataFrame) -> list[Any]:
    """Replace each categorical column by a rival statistic and a count; return y and the frames."""
    half = len(y) // 2
    sources = slice(half) if kind == "holdout" else slice(None)
    frames = [frame.copy() for frame in (train, *others)]
    for name in train.select_dtypes("category"):
        codes = train[name].cat.codes.to_numpy(int) + 1
        levels = len(train[name].cat.categories) + 1
        totals = np.bincount(codes[sources], y[sources], levels)
        counts = np.bincount(codes[sources], None, levels)
        for frame in frames:
            own = frame[name].cat.codes.to_numpy(int) + 1
            left_out = kind == "leave-one-out" and frame is frames[0]
            total, count = totals[own] - (y if left_out else 0), counts[own] - left_out
            frame[name], frame[f"{name} count"] = (total + y.mean()) / (count + 1), count
    fitted = slice(half, None) if kind == "holdout" else slice(None)
    return [y[fitted], frames[0][fitted], *frames[1:]]


def mean_test_loss(
    table: tables.Table, seeds: int, share: float = 1, rival: str | None = None, **parameters: Any
) -> float:
    """Return the mean test loss of fits on a share of the training rows."""
    losses = []
    for seed in range(seeds):
        order = np.random.default_rng(seed).permutation(len(table.train))
        held_out, rest = np.split(order, [len(order) // 5])
        rows = rest[: round(share * len(rest))]
        y, frames = table.train_target[rows], [table.train.iloc[x] for x in (rows, held_out)]
        y, train, validation, test = (
            encode(rival, y, *frames, table.test) if rival else (y, *frames, table.test)
        )
        kind = CatBoostRegressor if table.task == "regression" else CatBoostClassifier
        model = kind(3000, learning_rate=0.06, random_state=seed, early_stopping_rounds=100)
        model.set_params(**{"boosting_type": "Plain", **parameters})
        model.fit(train, y, eval_set=(validation, table.train_target[held_out]))
        if table.task == "regression":
            losses.append(root_mean_squared_error(table.test_target, model.predict(test)))
        else:
            losses.append(log_loss(table.test_target, model.predict_proba(test)))
    return fmean(losses)


def report(title: str, names: list[str], rows: dict[str, Callable[[str], float]]) -> None:
    """Print a table of ratios of losses, as changes."""
    print(f"\n| {title} | {' | '.join(names)} | mean |\n" + "|---" * (len(names) + 2) + "|")
    for label, ratio in rows.items():
        ratios = [ratio(name) for name in names]
        cells = [f"{value - 1:+.1%}" for value in [*ratios, geometric_mean(ratios)]]
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of tables")
    parser.add_argument("--seeds", type=int, default=2)
    arguments = parser.parse_args()

    @cache
    def loss(name: str, **settings: Any) -> float:
        return mean_test_loss(load(name, arguments.data), arguments.seeds, **settings)

    def versus(base: dict[str, Any], **changes: Any) -> Callable[[str], float]:
        # As in the paper, every column of three levels or more gets statistics.
        base = {"one_hot_max_size": 2, **base}
        return lambda name: loss(name, **(base | changes)) / loss(name, **base)

    names, singles = list(PAPER_TABLES), {"max_ctr_complexity": 1}
    rivals = {x: versus(singles, rival=x) for x in ("greedy", "holdout", "leave-one-out")}
    report("against ordered statistics", names, rivals)
    lengths = {str(x): versus(singles, max_ctr_complexity=x) for x in (2, 3, 4)}
    report("features in a combination, against 1", names, lengths)
    counts = {str(x): versus({"permutation_count": 1}, permutation_count=x) for x in (2, 4, 10)}
    report("permutations, against 1", names, counts)
    shares = {
        f"{x:.0%} of rows": versus({"share": x, "boosting_type": "Ordered"}, boosting_type="Plain")
        for x in SHARES
    }
    report("Plain against Ordered", names, shares)

    index = tables.read_index(arguments.data)
    small = [name for name in index if index[name]["rows"] <= SMALL_TABLE_ROWS]
    modes = {"Plain": lambda name: loss(name) / loss(name, boosting_type="Ordered")}
    report("against Ordered", sorted(small, key=lambda name: index[name]["task"]), modes)


if __name__ == "__main__":
    main()
