"""The weights of rows and of columns."""

import numpy as np
import pytest
from tables import TASKS, estimator, mixed_table, raw

from tabbyboost import CatBoostRegressor

both_modes = pytest.mark.parametrize("mode", ["Plain", "Ordered"])


@both_modes
@pytest.mark.parametrize("task", TASKS)
def test_a_row_of_weight_zero_is_absent(task, mode):
    X, y = mixed_table(900, task)
    weights = np.random.default_rng(0).choice([0, 1, 2.5], 900)
    absent = weights == 0
    X.loc[absent, "shop"], X.loc[absent, "age"], y[absent] = "only here", 1e6, 1
    model = estimator(task, iterations=30, boosting_type=mode)
    expected = raw(model.fit(X[~absent], y[~absent], weights[~absent]), X)
    np.testing.assert_allclose(raw(model.fit(X, y, weights), X), expected, rtol=1e-6)


@pytest.mark.parametrize("factor", [2.0**-100, 2.0**100])
def test_the_scale_of_weights_and_targets_does_not_matter(factor):
    X, y = mixed_table(500, "regression")
    weights = np.random.default_rng(0).random(500)
    expected = CatBoostRegressor(30).fit(X, y, weights).predict(X)
    assert np.array_equal(CatBoostRegressor(30).fit(X, y, weights * factor).predict(X), expected)
    assert np.array_equal(
        CatBoostRegressor(30).fit(X, y * factor, weights).predict(X) / factor, expected
    )


def test_a_column_of_weight_zero_has_no_effect():
    X, y = mixed_table(600, "regression")
    model = CatBoostRegressor(50, feature_weights={"size": 0, 3: 0}).fit(X, y)
    assert np.array_equal(model.predict(X), model.predict(X.assign(size=0, shop="other")))
