"""Feature importances."""

import numpy as np
import pytest
from tables import mixed_table

from tabbyboost import CatBoostError, CatBoostRegressor


def test_each_member_of_a_combination_gets_credit():
    rng = np.random.default_rng(0)
    X = rng.integers(20, size=(8000, 4))
    model = CatBoostRegressor(100, cat_features=range(4)).fit(X, (X[:, 1] + X[:, 3]) % 2)
    sizes = np.abs(model.get_feature_importance(X, "ShapValues")[:, :4]).mean(axis=0)
    for shares in (model.feature_importances_ / 100, sizes / sizes.sum()):
        assert shares == pytest.approx([0, 0.5, 0, 0.5], abs=0.07)


def test_what_is_refused():
    X, y = mixed_table(50, "regression")
    model = CatBoostRegressor(3).fit(X, y)
    for call, message in (
        (lambda: model.get_feature_importance(type="ShapValues"), "needs data"),
        (lambda: model.get_feature_importance(X, "LossFunctionChange"), "Pool with labels"),
        (lambda: model.get_feature_importance(type="Gain"), "type must be one of"),
        (lambda: model.select_features(X, y, num_features_to_select=7), "from 1 to 6"),
        (lambda: model.select_features(X, y, None, "0-99", 1), "has the index 6"),
    ):
        with pytest.raises(CatBoostError, match=message):
            call()
