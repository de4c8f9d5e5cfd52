"""Grid and randomised searches."""

import numpy as np
import pytest
from tables import estimator, integer_table, mixed_table

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor


@pytest.mark.parametrize("method", ["grid_search", "randomized_search"])
def test_the_estimators_own_searches(method):
    model = CatBoostClassifier(20, eval_metric="AUC")
    result = getattr(model, method)({"rsm": [0.01, 1.0], "depth": [1, 5]}, *mixed_table(600))
    assert result["params"]["depth"] == model.get_param("depth") == 5
    assert model.is_fitted()
    assert len(result["cv_results"]["test-AUC-mean"]) == 20


def test_a_search_compares_candidates_by_one_measure():
    X, y = mixed_table(600, "regression")
    rare = (y > np.quantile(y, 0.8)).astype(int)
    losses = {"loss_function": ["Quantile:alpha=0.02", "RMSE"]}
    with pytest.raises(CatBoostError, match="give one eval_metric"):
        CatBoostRegressor(10).grid_search(losses, X, y)
    best = CatBoostRegressor(10, eval_metric="RMSE").grid_search(losses, X, y)["params"]
    assert best == {"loss_function": "RMSE"}
    # Under its own weights, always answering 1 would look nearly perfect.
    model = estimator("binary", iterations=10, eval_metric="Accuracy")
    best = model.grid_search({"scale_pos_weight": [1000, 1]}, X[["age"]], rare)["params"]
    assert best == {"scale_pos_weight": 1}
    with pytest.raises(CatBoostError, match="depth is both searched and given"):
        CatBoostRegressor(10).grid_search({"depth": [1, 6]}, X, y, max_depth=3)


def test_a_search_refits_with_its_fit_arguments():
    X, y = integer_table()
    model, weights = CatBoostClassifier(10, depth=4), np.arange(300.0)
    arguments = {"cat_features": [1], "ignored_features": [2], "sample_weight": weights}
    best = model.grid_search({"max_depth": [2, 3]}, X, y, cv=None, train_size=0.8, **arguments)
    expected = CatBoostClassifier(10, **best["params"]).fit(X, y, **arguments)
    np.testing.assert_array_equal(model.predict_proba(X), expected.predict_proba(X))
