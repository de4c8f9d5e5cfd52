"""Rare values, outliers, large offsets and constant tables."""

import numpy as np
import pytest
from tables import loss, mixed_table

from tabbyboost import CatBoostClassifier, CatBoostRegressor

may_be_constant = pytest.mark.filterwarnings("ignore:the model is a constant")


def test_a_rare_value_in_a_large_table_gets_a_border():
    X, y = np.zeros((400_000, 3), np.float32), np.zeros(400_000)
    for column in range(3):
        X[1000 * column + 7, column], y[1000 * column + 7] = 1, 1
    model = CatBoostRegressor(5, 3, 1, 0, random_strength=0).fit(X, y)
    assert model.predict(np.eye(3)) == pytest.approx([1, 1, 1], abs=0.01)


def test_a_large_offset_costs_the_target_no_precision():
    X, y = mixed_table(1000, "regression")
    model = CatBoostRegressor(100)
    assert loss(model.fit(X, y + 1e12), X, y + 1e12) < 1.1 * loss(model.fit(X, y), X, y)


def test_a_huge_outlier_does_not_hide_the_rest():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=5000), np.arange(5000) == 0])
    y = np.sign(X[:, 0]) + 1e9 * X[:, 1]
    model = CatBoostRegressor(60, learning_rate=0.5, l2_leaf_reg=0).fit(X, y)
    assert np.mean(np.abs(model.predict(X[1:]) - y[1:])) < 0.05


@may_be_constant
def test_constant_data_gives_a_constant_model():
    assert CatBoostRegressor(5).fit([[1, "a"]], [3.25]).predict([[9, "b"]]) == 3.25
    assert CatBoostRegressor(5).fit([[1], [2]], [0.1, 0.1]).predict([[2]]) == 0.1
    model = CatBoostClassifier(5).fit([[None, "a"]] * 4, [0, 1, 1, 1])
    assert model.predict_proba([[1, "a"]])[0] == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize(
    ("X", "y"), [([[1, "a"]] * 40, range(40)), ([[1], [2], [3]], [7, 7, 7]), ([[1, "a"]], [7])]
)
def test_constant_data_warns_and_predicts_the_mean(X, y):
    with pytest.warns(UserWarning, match="constant"):
        model = CatBoostRegressor().fit(X, y)
    assert model.predict(X) == pytest.approx(np.mean(y))
