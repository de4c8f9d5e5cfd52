"""Each loss beside CatBoost's, on real tables: the figures of docs/losses.md."""

import argparse
import time
from pathlib import Path
from typing import Any

import catboost
import catboost.utils
import lightgbm
import numpy as np
import pandas as pd
import tables
from libraries import EQUAL_WORK, missing_as_level

import tabbyboost

REGRESSIONS = ("diamonds", "california")
COUNTS = ("bemtpl97", "fremtpl2")
CLASSES = ("covertype_15k", "midwest_survey")
JOBS = {
    "MAE": REGRESSIONS,
    "MAPE": ("bike_sharing", "employee_salaries"),
    "Quantile:alpha=0.9": REGRESSIONS,
    "MultiQuantile:alpha=0.1,0.5,0.9": REGRESSIONS,
    "Expectile:alpha=0.8": REGRESSIONS,
    "Huber:delta=0.5": REGRESSIONS,
    "LogCosh": REGRESSIONS,
    "Poisson": COUNTS,
    "Tweedie:variance_power=1.5": COUNTS,
    "MultiRMSE": REGRESSIONS,
    "RMSEWithUncertainty": REGRESSIONS,
    "CrossEntropy": REGRESSIONS,
    "MultiClassOneVsAll": CLASSES,
    "MultiLogloss": REGRESSIONS,
    **dict.fromkeys(("YetiRank", "LambdaMart", "PairLogit", "QueryRMSE"), ("mq2008",)),
}
RANKING_METRIC = "NDCG:top=10"


def load(name: str, loss: str, arguments: argparse.Namespace) -> list[dict[str, Any]]:
    """Return the arguments of the training pool and of the test pool."""
    table = missing_as_level(tables.load(name, arguments.data, arguments.inner_split), rename=False)
    parts = []
    for X, y in ((table.train, table.train_target), (table.test, table.test_target)):
        part = {"data": X.copy(), "label": y}
        if table.task == "count":
            part["baseline"] = np.log(part["data"].pop("weight").to_numpy())
        elif table.task == "ranking":
            part["group_id"] = part["data"].pop("group").to_numpy()
        elif loss in ("MultiRMSE", "MultiLogloss"):  # The first numeric column is a second target.
            second = table.train.select_dtypes("number").columns[0]
            seen = np.column_stack([table.train_target, table.train[second]])
            both = (np.column_stack([y, part["data"].pop(second)]) - seen.mean(0)) / seen.std(0)
            part["label"] = both if loss == "MultiRMSE" else (both > 0).astype(int)
        elif loss == "CrossEntropy":  # The target's rank is a soft label.
            part["label"] = np.searchsorted(np.sort(table.train_target), y) / len(table.train)
        parts.append(part | {"cat_features": table.categorical})
    return parts


def run(
    library: Any, loss: str, parts: list[dict[str, Any]], parameters: dict
) -> tuple[float, float]:
    """Return the test metric, as CatBoost computes it for both libraries, and the fit's seconds."""
    training, test = parts
    kinds = {
        "CatBoostClassifier": "Entropy OneVsAll Logloss",
        "CatBoostRanker": "Rank Mart Logit QueryRMSE",
    }
    kind = next(
        (x for x, ends in kinds.items() if loss.endswith((*ends.split(),))), "CatBoostRegressor"
    )
    model = getattr(library, kind)(
        loss_function=loss, thread_count=2, verbose=False, allow_writing_files=False, **parameters
    )
    start = time.perf_counter()
    model.fit(library.Pool(**training))
    seconds = time.perf_counter() - start
    is_raw = kind != "CatBoostRanker" and "MultiQuantile" not in loss
    scores = model.predict(test["data"], **({"prediction_type": "RawFormulaVal"} if is_raw else {}))
    return judge(loss, scores + test.get("baseline", 0), test), seconds


def judge(loss: str, scores: np.ndarray, test: dict[str, Any]) -> float:
    """Measure raw scores."""
    groups = test.get("group_id")
    metric = loss if groups is None else RANKING_METRIC
    return catboost.utils.eval_metric(test["label"], scores, metric, group_id=groups)[0]


def compare_losses(arguments: argparse.Namespace) -> None:
    """Print the main table. A negative change is in our favour."""
    print("| loss | table | ours | CatBoost's | change | fit, s | speed |\n" + "|---" * 7 + "|")
    parameters = {} if arguments.defaults else EQUAL_WORK | {"boosting_type": "Plain"}
    for loss, names in JOBS.items():
        for name in names if loss.startswith(tuple(arguments.losses)) else ():
            parts = load(name, loss, arguments)
            (ours, seconds), (peer, peer_seconds) = (
                run(x, loss, parts, parameters) for x in (tabbyboost, catboost)
            )
            change = (ours - peer) / abs(peer) * (-1 if name == "mq2008" else 1)
            print(
                f"| {loss.partition(':')[0]} | {name} | {ours:.5g} | {peer:.5g} | {change:+.1%} "
                f"| {seconds:.2f} | {peer_seconds / seconds:.1f}× |",
                flush=True,
            )
    training, test = load("mq2008", "", arguments)
    own = {} if arguments.defaults else {"n_estimators": 300, "learning_rate": 0.05, "max_depth": 6}
    start = time.perf_counter()
    sizes = pd.Series(training["group_id"]).value_counts(sort=False)
    model = lightgbm.LGBMRanker(n_jobs=2, verbose=-1, **own)
    model.fit(training["data"], training["label"], group=sizes)
    seconds = time.perf_counter() - start
    gain = judge("", model.predict(test["data"]), test)
    print(f"\nLightGBM's lambdarank: {gain:.4f} in {seconds:.2f} s.")


def measure_coverage(folder: Path) -> None:
    """Print the share of test rows within 90% intervals, calibrated on a fifth of the others."""
    print("\n| table | coverage |\n|---|---|")
    for name, entry in tables.read_index(folder).items():
        if entry["task"] == "regression" and entry["rows"] > 10_000:
            whole, inner = tables.load(name, folder), tables.load(name, folder, inner_split=0)
            model = tabbyboost.CatBoostRegressor().fit(inner.train, inner.train_target)
            low, high = (
                model.calibrate(inner.test, inner.test_target).predict_interval(whole.test).T
            )
            is_inside = (low <= whole.test_target) & (whole.test_target <= high)
            print(f"| {name} | {is_inside.mean():.1%} |")


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "losses", nargs="*", default=[""], help="the starts of names; all by default"
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder of tables")
    parser.add_argument("--defaults", action="store_true", help="in place of equal work")
    parser.add_argument("--coverage", action="store_true", help="measure intervals instead")
    parser.add_argument("--inner-split", type=int, metavar="SEED", help="for tuning: no test rows")
    arguments = parser.parse_args()
    if arguments.coverage:
        measure_coverage(arguments.data)
    else:
        compare_losses(arguments)


if __name__ == "__main__":
    main()
