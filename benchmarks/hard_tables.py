"""Defaults on generated hard tables, against a constant and CatBoost: see docs/validation.md."""

import argparse
import json
import warnings
from pathlib import Path
from typing import Any

import catboost
import numpy as np
from hard_families import FAMILIES, Case, make_case
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.metrics import mean_tweedie_deviance, ndcg_score

import tabbyboost

CLASS_LOSSES = ("Logloss", "CrossEntropy", "MultiClass", "MultiClassOneVsAll", "MultiLogloss")


def mean_loss(case: Case, y: np.ndarray, raw: np.ndarray) -> float:
    """Measure raw scores, by row and output, on a scale whose zero is a perfect fit."""
    name, _, setting = case.loss.partition(":")
    values = np.array([float(x) for x in setting.partition("=")[2].split(",") if x])
    if case.group_size:
        return 1 - ndcg_score(*(x.reshape(-1, case.group_size) for x in (y, raw)))
    if name in ("MultiClass", "MultiClassOneVsAll"):
        shares = softmax(raw if name == "MultiClass" else np.log(expit(raw)), axis=1)
        return -np.log(shares[np.arange(len(y)), y]).mean()
    if name in ("Poisson", "Tweedie"):
        return mean_tweedie_deviance(y, np.exp(raw[:, 0]), power=values[0] if setting else 1)
    y = y.reshape(len(y), -1)
    error = y - raw
    if name in CLASS_LOSSES:
        return (np.logaddexp(0, raw) - y * raw).mean()
    if name == "RMSEWithUncertainty":  # The deviation of a normal density with the same log loss.
        return np.exp((raw[:, 1] + (error[:, 0] ** 2 * np.exp(-2 * raw[:, 1]) - 1) / 2).mean())
    losses = {
        "MAE": lambda: abs(error),
        "MAPE": lambda: abs(error) / np.maximum(abs(y), 1),
        "Quantile": lambda: np.maximum(values * error, (values - 1) * error),
        "Expectile": lambda: np.where(error > 0, values, 1 - values) * error**2,
        "Huber": lambda: (near := np.minimum(abs(error), values)) * (abs(error) - near / 2),
        "LogCosh": lambda: np.logaddexp(error, -error) - np.log(2),
        "RMSE": lambda: np.sqrt((error**2).mean()),
    }
    return losses[name.removeprefix("Multi")]().mean()


def constant_loss(case: Case, outputs: int) -> float:
    """Return the test loss of the constant that fits the training rows best."""

    def loss_on(y: np.ndarray, constant: np.ndarray) -> float:
        return mean_loss(case, y, np.tile(constant, (len(y), 1)))

    best = np.zeros(outputs)
    if not case.group_size:
        best = minimize(lambda x: loss_on(case.train_target, x), best, method="Powell", tol=1e-10).x
    return loss_on(case.test_target, best)


def fit_and_score(library: Any, case: Case, **parameters: Any) -> tuple[np.ndarray, int]:
    """Return the raw test scores of a default fit, and its number of trees."""
    is_classifier = case.loss in CLASS_LOSSES
    kind = library.CatBoostClassifier if is_classifier else library.CatBoostRegressor
    arguments: dict[str, Any] = {"cat_features": list(case.train.select_dtypes(exclude="number"))}
    if case.group_size:
        kind = library.CatBoostRanker
        arguments["group_id"] = np.arange(len(case.train)) // case.group_size
    model = kind(loss_function=case.loss, verbose=False, allow_writing_files=False, **parameters)
    model.fit(case.train, case.train_target, **arguments)
    raw = model.predict(case.test, *([] if case.group_size else ["RawFormulaVal"]))
    return raw.reshape(len(raw), -1), model.tree_count_


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=FAMILIES)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps CatBoost's losses")
    parser.add_argument("--effort", choices=("fast", "best"))
    arguments = parser.parse_args()
    cache = arguments.cache
    known = json.loads(cache.read_bytes()) if cache and cache.exists() else {}

    print("| family | loss | against a constant | against CatBoost | trees | warnings |")
    print("|---" * 6 + "|")
    for family in arguments.families:
        results = []
        for seed in arguments.seeds:
            case, key = make_case(family, seed), f"{family}, seed {seed}"
            if key not in known:
                known[key] = mean_loss(case, case.test_target, fit_and_score(catboost, case)[0])
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                own = case.parameters | {"random_state": seed, "effort": arguments.effort}
                raw, trees = fit_and_score(tabbyboost, case, **own)
            ours = mean_loss(case, case.test_target, raw)
            results.append(
                [ours, constant_loss(case, raw.shape[1]), known[key], trees, len(caught)]
            )
        ours, constant, peer, trees, warned = np.mean(results, axis=0)
        print(
            f"| {family} | {ours:.4g} | {ours / constant - 1:+.1%} | {ours / peer - 1:+.1%} "
            f"| {trees:.0f} | {warned * len(results):.0f} |",
            flush=True,
        )
        if cache:
            cache.write_text(json.dumps(known), encoding="utf-8")


if __name__ == "__main__":
    main()
