"""Which side of a split missing numbers take."""

import numpy as np
import pytest
import reference_model

from tabbyboost import CatBoostError, CatBoostRegressor


@pytest.mark.parametrize("side", [-1, 1])
def test_missing_values_learn_their_side(side):
    x = np.concatenate([np.linspace(-1, 1, 100), np.full(50, np.nan)])[:, None]
    y = np.where(np.isnan(x), side, np.sign(x))[:, 0]
    model = CatBoostRegressor(1, 1, 1, 0, bootstrap_type="No", random_strength=0).fit(x, y)
    np.testing.assert_allclose(model.predict(x), y, atol=1e-6)


@pytest.mark.parametrize("has_missing", [True, False])
@pytest.mark.parametrize(("mode", "twin"), [("Min", 0), ("Max", 99)])
def test_nan_mode_ranks_missing_values_at_one_end(mode, twin, has_missing):
    x = np.r_[np.arange(100.0), [np.nan] * 30 * has_missing]
    model = CatBoostRegressor(60, nan_mode=mode).fit(
        x[:, None], np.sin(np.nan_to_num(x, nan=50) / 9)
    )
    splits = [split for tree in reference_model.parse(model).trees for split in tree.splits]
    assert {x.missing_goes_right for x in splits if np.isfinite(x.border)} == {mode == "Max"}
    assert has_missing or model.predict([[None]]) == model.predict([[twin]])


def test_nan_mode_forbidden_refuses_missing_values_at_any_time():
    model = CatBoostRegressor(5, nan_mode="Forbidden").fit({"x": [1, 2], "c": ["a", None]}, [1, 2])
    missing = {"x": [1, None], "c": ["a", "a"]}
    for call in (lambda: model.fit(missing, [1, 2]), lambda: model.model_.predict(missing)):
        with pytest.raises(CatBoostError, match=r"column 'x'.* row 1"):
            call()
