"""Selecting features by elimination."""

import numpy as np
import pytest
from tables import estimator, mixed_table

from tabbyboost import CatBoostRegressor, Pool


@pytest.mark.parametrize("has_eval_set", [False, True])
def test_select_features_keeps_what_matters(has_eval_set):
    (X, y), new = mixed_table(3000, "regression"), mixed_table(1000, "regression", seed=1)
    X, new_X = (
        x.assign(**{f"noise{i}": np.random.default_rng(i).random(len(x)) for i in range(6)})
        for x in (X, new[0])
    )
    model = CatBoostRegressor(150)
    summary = model.select_features(
        X, y, (new_X, new[1]) if has_eval_set else None, "size,1,6-11", 2, steps=3
    )
    assert summary["selected_features_names"] == ["size", "age"]
    assert sorted(summary["eliminated_features"]) == list(range(6, 12))
    assert summary["loss_graph"]["removed_features_count"] == [0, 3, 5, 6]
    assert summary["loss_graph"]["loss_values"][-1] < summary["loss_graph"]["loss_values"][0]
    assert model.score(*new) > 0.7


def test_selection_obeys_class_weights_and_the_fits_arguments():
    X, y = mixed_table(600, "regression")
    rare = (y > np.quantile(y, 0.8)).astype(int)
    model, eval_set = estimator("binary", iterations=10, class_weights=[1, 9]), Pool(X, rare)
    summary = model.select_features(X, rare, eval_set, num_features_to_select=6)
    expected = model.eval_metrics(eval_set, "Logloss")["Logloss"][-1]
    assert summary["loss_graph"]["loss_values"] == pytest.approx([expected], rel=1e-5)
    arguments = {"eval_metric": "R2", "ignored_features": ["shop"], "num_features_to_select": 5}
    summary = (model := CatBoostRegressor(10)).select_features(X, y, Pool(X, y), **arguments)
    assert summary["loss_graph"]["loss_values"] == pytest.approx([model.score(X, y)], rel=1e-5)
    assert "shop" not in summary["selected_features_names"]
