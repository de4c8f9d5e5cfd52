"""Columns are matched to the model's by name."""

import collections

import numpy as np
import pandas as pd
import pytest
from four_kinds import KINDS, fit_kinds
from tables import fit_regressor, mixed_table

from tabbyboost import CatBoostError, CatBoostRegressor


def test_columns_are_matched_by_name():
    X, y = mixed_table(200, "regression")
    model = fit_regressor(X, y)
    assert model.feature_names_in_.tolist() == list(X.columns)
    shuffled = X[X.columns[::-1]].assign(extra=[[1]] * 200)
    assert np.array_equal(model.predict(shuffled), model.predict(X))
    with pytest.raises(CatBoostError, match=r"lacks the columns \['age', 'shop'\]"):
        model.predict(X.drop(columns=["shop", "age"]))
    with pytest.raises(CatBoostError, match=r"more than one column.*'age'"):
        model.predict(pd.concat([X, X[["age"]]], axis=1))
    with pytest.raises(CatBoostError, match=r"7 features.*expecting 6"):
        model.predict(np.zeros((1, 7)))


def test_rows_that_carry_names_are_matched_by_them():
    X = pd.DataFrame({"a": KINDS, "b": 3 - KINDS})
    model, swapped = fit_kinds(X), X[["b", "a"]][:4]
    expected = model.predict(X[:4])
    for rows in ([x for _, x in swapped.iterrows()], [*swapped.itertuples()], swapped.to_dict()):
        np.testing.assert_array_equal(model.predict(rows), expected)
    assert model.predict_one(collections.namedtuple("Row", "b a")(3, 0)) == expected[0]


def test_a_series_row_is_matched_by_labels_of_any_type():
    X = pd.DataFrame({2020: KINDS, 2021: KINDS % 2})
    model = fit_kinds(X)
    assert model.predict_one(X[[2021, 2020]].iloc[2]) == model.predict(X)[2]


def test_an_ignored_column_is_never_read():
    X, y = mixed_table(300, "regression")
    expected = CatBoostRegressor(20).fit(X, y).predict(X)
    model = CatBoostRegressor(20, ignored_features=["junk"]).fit(X.assign(junk=[[1]] * 300), y)
    assert np.array_equal(model.predict(X), expected)
