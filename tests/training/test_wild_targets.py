"""Robust losses ignore a few wild targets, and still learn large targets that are real."""

import numpy as np
import pandas as pd
import pytest

from tabbyboost import CatBoostRegressor

ROWS = 2000
LOSSES = [
    *("MAE", "MAPE", "Quantile:alpha=0.9", "MultiQuantile:alpha=0.1,0.9"),
    *("Huber:delta=1", "LogCosh"),
]


def stores(seed=0):
    """Return a table with a categorical column, its targets, and each row's store."""
    rng = np.random.default_rng(seed)
    store, size = rng.integers(50, size=ROWS), rng.normal(size=ROWS)
    X = pd.DataFrame({"size": size, "noise": rng.random(ROWS), "store": store.astype(str)})
    X["store"] = "store " + X["store"]
    return X, 10 + size + np.cos(7 * store) + rng.normal(0, 0.3, ROWS), store


def spoiled(y, values):
    return np.r_[values, y[len(values) :]]


def fit(X, y, loss="MAE", iterations=100, **parameters):
    model = CatBoostRegressor(iterations, loss_function=loss, thread_count=1, **parameters)
    return model.fit(X, y)


@pytest.mark.parametrize("values", [[1e6] * 5, [-1e15, 1e9, 1e15, -999, 3e38], [-1e9] * 20])
@pytest.mark.parametrize("loss", LOSSES)
def test_leaves_and_statistics_ignore_wild_targets(loss, values):
    (X, y, _), (new, _, _) = stores(), stores(1)
    clean, wild = (fit(X, target, loss).predict(new) for target in (y, spoiled(y, values)))
    assert abs(wild - clean).mean() < 0.2
    assert abs(wild - clean).max() < 5


@pytest.mark.parametrize(("loss", "value"), [("MAE", 1e9), ("Huber:delta=1", -1e12)])
def test_the_tree_count_ignores_wild_targets(loss, value):
    (X, y, _), (new, truth, _) = stores(), stores(1)
    clean, wild = (
        abs(fit(X, target, loss, None, depth=3).predict(new) - truth).mean()
        for target in (y, spoiled(y, [value] * 5))
    )
    assert wild < 1.05 * clean


def test_the_reported_metric_includes_wild_targets():
    X, y, _ = stores()
    model = fit(X, spoiled(y, [1e9] * 4), iterations=5)
    assert model.evals_result_["learn"]["MAE"][-1] == pytest.approx(4e9 / ROWS)


@pytest.mark.parametrize("iterations", [200, None])
def test_stores_whose_targets_are_all_large_are_learned(iterations):
    X, y, store = stores()
    level = np.select([store == 0, store == 1], [1e5, 4e5], 1)
    ratios = fit(X, y * level, iterations=iterations, depth=4).predict(X) / (y * level)
    for rows in (store == 0, store == 1, store > 1):
        assert np.median(ratios[rows]) == pytest.approx(1, abs=0.2)


def test_a_high_quantile_reaches_rare_large_targets():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(4000, 1))
    y = rng.uniform(1, 2, 4000) * np.where(rng.random(4000) < 0.05 * X[:, 0], 1e6, 1)
    low, high = fit(X, y, "Quantile:alpha=0.99", 200).predict([[0], [1]])
    assert low < 1e3
    assert 1e6 < high < 2e6


def test_continuing_replays_the_tamed_statistics():
    X, y, _ = stores()
    y = spoiled(y, [1e6] * 3)
    first = fit(X, y, iterations=60, has_time=True)
    more = CatBoostRegressor(1, learning_rate=1e-9, loss_function="MAE", has_time=True)
    more.fit(X, y, init_model=first)
    before, after = (model.evals_result_["learn"]["MAE"][-1] for model in (first, more))
    assert after == pytest.approx(before, abs=1e-3)
