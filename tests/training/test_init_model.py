"""Adding trees to an init model."""

import numpy as np
import pandas as pd
import pytest
from four_kinds import KINDS, fit_kinds
from tables import TASKS, estimator, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, sum_models


def test_continuing_on_numbers_equals_one_fit(tmp_path):
    X = np.random.default_rng(0).normal(size=(2000, 5))
    y = X[:, 0] * X[:, 1] + X[:, 2]
    CatBoostRegressor(20, learning_rate=0.1).fit(X, y).save_model(tmp_path / "m")
    continued = CatBoostRegressor(20, learning_rate=0.1).fit(X, y, init_model=tmp_path / "m")
    whole = CatBoostRegressor(40, learning_rate=0.1).fit(X, y)
    np.testing.assert_allclose(continued.predict(X), whole.predict(X), atol=1e-4)


@pytest.mark.parametrize("rows", ["same", "reversed", "more", "new"])
@pytest.mark.parametrize("task", TASKS)
def test_continuing_learns_as_much_as_one_fit(task, rows):
    (X, y), new = mixed_table(6000, task), mixed_table(6000, task, seed=1)
    for frame in (X, new[0]):  # Its statistics give away each training row's label.
        frame["id"] = np.random.default_rng(0).integers(3000, size=6000).astype(str)
    parameters = {"learning_rate": 0.1, "boosting_type": "Plain", "model_size_reg": 0}
    first = estimator(task, iterations=40, **parameters).fit(X[:3000], y[:3000])
    chosen = {
        "same": slice(3000),
        "reversed": slice(2999, None, -1),
        "more": slice(4000),
        "new": slice(3000, None),
    }[rows]
    model = estimator(task, iterations=60, use_best_model=False, **parameters)
    model.fit(X[chosen], y[chosen], eval_set=new, init_model=first)
    whole = estimator(task, iterations=100, **parameters).fit(X[:3000], y[:3000])
    assert loss(model, *new) < 1.03 * loss(whole, *new) < 1.03 * loss(first, *new)
    assert np.array_equal(model.predict(X, "RawFormulaVal", 0, 40), raw(first, X))
    (recorded,) = model.evals_result_["validation"].values()
    assert recorded[-1] == pytest.approx(loss(model, *new), rel=1e-5)


@pytest.mark.parametrize("task", TASKS)
def test_continuing_on_the_same_rows_starts_where_training_stopped(task):
    X, y = mixed_table(3000, task)
    weights = np.arange(len(y)) % 4
    parameters = {"boosting_type": "Plain", "has_time": True, "model_size_reg": 0}
    first = estimator(task, iterations=60, learning_rate=0.2, **parameters).fit(X, y, weights)
    more = estimator(task, iterations=1, learning_rate=1e-9, **parameters)
    more.fit(X, y, weights, init_model=first)
    (before,), (after,) = (x.evals_result_["learn"].values() for x in (first, more))
    assert after[0] == pytest.approx(before[-1], rel=1e-4)


def test_continuing_learns_new_categories_and_keeps_its_classes():
    first = CatBoostClassifier(20).fit(
        {"c": [1, 2, 3] * 20}, ["x", "y", "z"] * 20, cat_features=[0]
    )
    new = {"c": ["1.0", "4.0"] * 20}
    model = CatBoostClassifier(50).fit(new, ["x", "z"] * 20, init_model=first)
    assert model.predict({"c": [1, 4]}).tolist() == ["x", "z"]
    assert model.classes_.tolist() == ["x", "y", "z"]
    with pytest.raises(CatBoostError, match="row 1, which is none of the classes"):
        model.fit(new, ["x", "w"] * 20, init_model=first)
    with pytest.raises(CatBoostError, match="init_model is a CatBoostClassifier"):
        CatBoostRegressor(5).fit(new, [1, 2] * 20, init_model=first)


@pytest.mark.parametrize("one_hot_max_size", [0, 10])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["001", "002", "030", "400"], [1, 2, 30, 400]),
        ([1, 2, 30, 400], ["001", "002", "030", "400"]),
        (["1.0", "2.0", "3.0", "nan"], [1, 2, 3, None]),
        (["a", "b", "c", None], ["a", "b", "c", ""]),
        (["a", "b", "c", ""], ["a", "b", "c", None]),
        (["true", "false", "a", "b"], [True, False, "a", "b"]),
        (["07", "7", "007", "x"], ["07", "7", "007", "x"]),
    ],
)
def test_added_trees_do_not_hide_a_respelled_level_from_the_old_ones(old, new, one_hot_max_size):
    X, later = (pd.DataFrame({"z": np.array(levels, object)[KINDS]}) for levels in (old, new))
    parameters = {"cat_features": ["z"], "one_hot_max_size": one_hot_max_size}
    first, second = fit_kinds(X, **parameters), fit_kinds(later, **parameters)
    more = CatBoostRegressor(3, **parameters).fit(later, 10.0 * KINDS, init_model=first)
    for table in (X, later):
        assert np.array_equal(more.predict(table, ntree_end=30), first.predict(X))
        expected = first.predict(X) + second.predict(later)
        np.testing.assert_allclose(sum_models([first, second]).predict(table), expected, atol=1e-4)
