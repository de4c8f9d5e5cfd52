"""The tree count and the learning rate that are chosen from the data."""

import numpy as np
import pandas as pd
import pytest
from tables import TASKS, estimator, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostRegressor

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
    assert CatBoostClassifier().fit(X, y).score(X, y) == 1
    y[0] = 2
    model = CatBoostClassifier().fit(X, y, np.linspace(0.5, 2, rows))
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


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_copies_of_rows_do_not_cause_overfitting(task):
    (X, y), new = mixed_table(1000, task), mixed_table(4000, task, seed=1)
    clean = loss(estimator(task).fit(X, y), *new)
    for copies in (
        np.tile(np.arange(1000), 5),
        np.repeat(np.arange(1000), 1 + np.arange(1000) % 3),
        np.r_[:1000, rng(0).integers(1000, size=1000)],
    ):
        assert loss(estimator(task).fit(X.iloc[copies], y[copies]), *new) < 1.05 * clean


@pytest.mark.parametrize("is_noisy", [False, True])
def test_rows_that_coincide_are_not_taken_for_copies(is_noisy):
    cities = rng(0).integers(100, size=5000)
    X = pd.DataFrame({"city": pd.Categorical(cities)})
    probability = rng(1).random(100)[cities]
    if is_noisy:
        X["name"] = X.city.astype(str)
        model = CatBoostClassifier().fit(X, rng(2).random(5000) < probability)
        assert np.abs(model.predict_proba(X)[:, 1] - probability).mean() < 0.07
    else:
        assert CatBoostRegressor().fit(X, probability).score(X, probability) > 0.99


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("is_drawn", [True, False])
@pytest.mark.parametrize("count", [60, 600])
def test_draws_from_a_catalogue_are_not_taken_for_copies(count, is_drawn, noise):
    cities = rng(0).integers(count, size=4000) if is_drawn else np.arange(4000) % count
    X = pd.DataFrame({"city": cities, "region": cities % 8}).astype("category")
    y = (rng(1).random(count) < 0.5)[cities] ^ (rng(2).random(4000) < noise)
    assert CatBoostClassifier().fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.96


@pytest.mark.parametrize(("count", "rows"), [(50, 3000), (400, 2000)])
def test_a_catalogue_may_describe_its_entries_by_numbers(count, rows):
    entries = rng(0).normal(size=(count, 5))[rng(1).integers(count, size=rows)]
    X, y = entries[:, 1:], entries[:, 0]
    assert CatBoostRegressor().fit(X, y).score(X, y) > 0.95


def test_copies_with_a_few_wrong_labels_do_not_invert_an_id():
    (X, y), copies = mixed_table(1000), np.tile(np.arange(1000), 4)
    X = X.assign(id=np.arange(1000).astype(str))
    model = CatBoostClassifier().fit(X.iloc[copies], y[copies] ^ (rng(0).random(4000) < 0.02))
    assert model.score(X, y) + 0.02 > model.score(X.assign(id="new"), y) > 0.7
