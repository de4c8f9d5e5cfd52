"""The tree count and the learning rate that are chosen from the data."""

import numpy as np
import pytest
from tables import TASKS, estimator, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostRanker, CatBoostRegressor

rng = np.random.default_rng


def test_easy_tables_stop_early_and_hard_ones_go_on():
    X = rng(0).uniform(-1, 1, size=(6000, 4))
    assert CatBoostClassifier().fit(X, X[:, 0] > 0).tree_count_ < 700
    assert CatBoostRegressor().fit(X, rng(1).normal(size=6000)).tree_count_ < 200
    assert (
        CatBoostRegressor().fit(X, np.sin(8 * X[:, 0] * X[:, 1] + 5 * X[:, 2])).tree_count_ > 2000
    )


@pytest.mark.parametrize("task", TASKS)
def test_the_final_model_is_an_ordinary_fit_on_all_rows(task):
    X, y = mixed_table(700, task)
    automatic = estimator(task).fit(X, y)
    assert automatic.get_all_params()["iterations"] == automatic.tree_count_
    explicit = estimator(task, **automatic.get_all_params()).fit(X, y)
    assert np.array_equal(raw(explicit, X), raw(automatic, X))


def test_it_is_near_the_best_length():
    (X, y), new = mixed_table(2000, "regression"), mixed_table(5000, "regression", seed=1)
    model = CatBoostRegressor().fit(X, y)
    oracle = CatBoostRegressor(4000, learning_rate=model.get_all_params()["learning_rate"])
    assert loss(model, *new) < 1.02 * loss(oracle.fit(X, y, eval_set=new), *new)


def test_a_given_rate_is_used_as_given():
    X, y = mixed_table(1000)
    slow, fast = (CatBoostClassifier(learning_rate=rate).fit(X, y) for rate in (0.01, 0.3))
    assert [model.get_all_params()["learning_rate"] for model in (slow, fast)] == [0.01, 0.3]
    assert slow.tree_count_ > 10 * fast.tree_count_


def test_the_rate_suits_a_given_count():
    X, y = mixed_table(1000)
    few, many = (CatBoostClassifier(count).fit(X, y).get_all_params() for count in (20, 400))
    assert few["learning_rate"] > 5 * many["learning_rate"]


@pytest.mark.parametrize("rows", [4, 29, 30, 31, 200])
def test_tiny_tables_and_a_class_with_one_member(rows):
    X, y = np.arange(rows)[:, None], (np.arange(rows) >= rows // 2).astype(int)
    assert CatBoostClassifier(validation="random").fit(X, y).score(X, y) == 1
    y[0] = 2
    model = CatBoostClassifier(validation="random", border_count=254)  # A bin for each row.
    model.fit(X, y, np.linspace(0.5, 2, rows))
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.score(X, y) >= 1 - 1 / rows


def test_weights_decide_which_rows_count():
    X = rng(0).uniform(-1, 1, size=(4000, 2))
    is_noise = np.arange(4000) % 2 == 0
    y = np.where(is_noise, rng(1).normal(size=4000) * 10, np.sin(6 * X[:, 0] * X[:, 1]))
    weighted = CatBoostRegressor().fit(X, y, np.where(is_noise, 1e-6, 1))
    assert weighted.tree_count_ > 3 * CatBoostRegressor().fit(X, y).tree_count_


def test_has_time_validates_on_the_latest_rows():
    X = rng(0).uniform(-1, 1, size=(3000, 2))
    y = np.sin(6 * X[:, 0] * X[:, 1])
    flips_late, flips_early = (np.where(np.arange(3000) // 600 == part, -y, y) for part in (4, 0))
    assert CatBoostRegressor(has_time=True).fit(X, flips_late).tree_count_ < 100
    assert CatBoostRegressor(has_time=True).fit(X, flips_early).tree_count_ > 300


@pytest.mark.parametrize("seed", range(3))
def test_a_plateau_is_waited_out(seed):
    bits = rng(seed).integers(2, size=(5000, 30))
    parity = bits[:, :3].sum(axis=1) % 2
    model = CatBoostClassifier().fit(bits[:3000], parity[:3000])
    assert loss(model, bits[3000:], parity[3000:]) < 0.45


def test_a_ranker_with_few_relevant_rows_is_not_cut_short():
    def queries(count, seed):
        X = rng(seed).normal(size=(count, 100, 8))
        merit = X[..., 0] + X[..., 1] * X[..., 2] + 0.5 * rng(seed + 1).normal(size=(count, 100))
        is_best = merit == merit.max(axis=1, keepdims=True)
        return X.reshape(-1, 8), is_best.ravel() * 1, np.arange(count).repeat(100)

    (X, y, query), new = queries(50, 0), queries(500, 2)
    chosen, given = (CatBoostRanker(trees).fit(X, y, group_id=query) for trees in (None, 300))
    assert chosen.score(*new, top=10) > 0.92 * given.score(*new, top=10)


@pytest.mark.parametrize("rows", [20, 28, 40])
def test_tiny_tables_beat_a_coin_in_the_mean(rows):
    def draw(rows, seed):
        X = rng(seed).normal(size=(rows, 8))
        return X, 1.5 * X[:, 0] + X[:, 1] * X[:, 2] + rng(seed + 100).logistic(size=rows) > 0

    new = draw(3000, 99)
    losses = [loss(CatBoostClassifier().fit(*draw(rows, seed)), *new) for seed in range(12)]
    assert np.mean(losses) < np.log(2)
