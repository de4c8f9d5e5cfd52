"""What happens to a category that training never saw."""

import io

import numpy as np
import pytest
from tables import fit_regressor, mixed_table

from tabbyboost import CatBoostError, CatBoostRegressor, load_model


def test_unknown_categories():
    X, y = {"c": ["a", "b"] * 5, "x": range(10)}, range(10)
    new = {"c": ["a", "new", None], "x": [None, 1, 2]}
    model = fit_regressor(X, y)
    expected = model.predict(new)
    assert model.model_.count_unknown(new) == {"c": 2, "x": 1}
    assert model.model_.count_unknown(X) == {}
    with pytest.warns(UserWarning, match="2 in column 'c', the first being 'new' in row 1"):
        assert np.array_equal(model.set_params(unknown_categories="warn").predict(new), expected)
    strict = fit_regressor(X, y, unknown_categories="error")
    with pytest.raises(CatBoostError, match="'new' in row 1"):
        strict.model_.predict(new)
    with pytest.raises(CatBoostError, match="eval_set has categories"):
        strict.fit(X, y, eval_set=(new, [1, 2, 3]))


@pytest.mark.parametrize("when", ["in the fit", "after it"])
def test_a_refusal_of_new_categories_is_never_lost(when):
    X, y = mixed_table(600, "regression")
    policy, new = {"unknown_categories": "error"}, X.assign(city="new")
    model = CatBoostRegressor(10).fit(X, y, **policy if when == "in the fit" else {})
    if when == "after it":
        model.set_params(**policy)
    model.save_model(file := io.BytesIO())
    loaded = load_model(file.getvalue())
    for each in (model, loaded, loaded.model_):
        with pytest.raises(CatBoostError, match="never saw"):
            each.predict(new)
        with pytest.raises(CatBoostError, match="never saw"):
            each.predict_one(new.iloc[0].to_dict())
