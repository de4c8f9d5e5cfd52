"""Bad input is refused with its place."""

import numpy as np
import pytest

from tabbyboost import CatBoostClassifier

X4 = [[1], [2], [3], [4]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": ["a", None, "b", "a"]}, "y is missing .* row 1"),
        ({"y": [0, 1, np.nan, 1]}, "y is missing .* row 2"),
        ({"y": [0, 1, 1, np.inf]}, "y is infinite in row 3"),
        ({"y": [0.1, 0.2, 0.3, 0.4]}, "use CatBoostRegressor"),
        ({"y": [1, 1, 1, 1]}, "one class"),
        ({"y": [0, 1]}, r"y has the shape \(2,\)"),
        ({"sample_weight": [1, -1, 1, 1]}, "sample_weight is negative in row 1"),
        ({"sample_weight": [1, 1, np.nan, 1]}, "sample_weight is missing .* row 2"),
        ({"sample_weight": [np.inf, 1, 1, 1]}, "sample_weight is infinite .* row 0"),
        ({"sample_weight": [0, 0, 0, 0]}, "sample_weight is zero"),
        ({"X": [1, 2, 3, 4]}, "Reshape"),
        ({"X": [[1], [2, 3], [3], [4]]}, "row 1 does not have 1 values"),
        ({"X": np.empty((0, 2))}, "0 sample"),
        ({"X": np.ones((4, 1), complex)}, "Complex"),
        ({"X": [[1], [{}], [3], [4]]}, "column '0' of X: row 1 holds a dict"),
        ({"X": [["a"], ["\ud800"], ["b"], ["c"]]}, "column '0' of X"),
        ({"X": "data.csv"}, "not str"),
        ({"cat_features": [1]}, "index 1"),
        ({"cat_features": ["a"]}, "column names"),
        ({"eval_set": (X4, [0, 1, 2, 1])}, "eval_set's y has the label .* in row 2"),
        ({"eval_set": ([[1, 2]], [0])}, "eval_set's X has 2 features"),
        ({"eval_set": np.ones((4, 1))}, "eval_set must be a tuple"),
    ],
)
def test_bad_input_is_named_and_the_previous_fit_stays(arguments, message):
    model = CatBoostClassifier(5).fit(X4, ["p", "q", "p", "q"])
    before = model.model_
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(**{"X": X4, "y": [0, 1, 0, 1], **arguments})
    assert model.model_ is before
