"""Whether a column is numeric or categorical, and how its values are read."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from four_kinds import KINDS, fit_kinds
from tables import fit_regressor, memorise, mixed_table

from tabbyboost import CatBoostError, CatBoostRegressor


def test_an_object_column_takes_its_kind_from_its_values():
    X = pd.DataFrame({"n": [1, 2.5, None, Decimal(3)], "t": ["a", 1, None, 2]}, dtype=object)
    assert fit_regressor(X, [1, 2, 3, 4]).model_.cat_features == (1,)


@pytest.mark.parametrize(
    "values",
    [
        1 + np.arange(8) * 2.0**-52,
        2**62 + np.arange(8),
        np.uint64(2**64 - 9) + np.arange(8, dtype=np.uint64),
        pd.array([2**62 + step for step in range(7)] + [None], "Int64"),
        np.array([2**62 + step for step in range(7)] + [None]),
        np.datetime64("2024-01-01", "ns") + np.arange(8).astype("m8[ns]"),
        [-np.inf, -1e308, -5e-324, 0, 5e-324, 1e308, np.inf, np.nan],
    ],
)
@pytest.mark.parametrize("cat_features", [None, [0]])
def test_neighbouring_values_stay_apart(values, cat_features):
    X, y = pd.DataFrame({"x": values}), np.arange(8) ** 2 % 11
    model = memorise(X, y, cat_features=cat_features, one_hot_max_size=8)
    np.testing.assert_allclose(model.predict(X), y, atol=0.05)


def test_numbers_that_arrive_as_text():
    model = fit_regressor(pd.DataFrame({"x": [1.5, 2, np.nan, 4]}), [1, 2, 3, 4])
    parsed = model.predict({"x": ["1.5", " 2 ", "", None]})
    assert np.array_equal(parsed, model.predict({"x": [1.5, 2, None, None]}))
    with pytest.raises(CatBoostError, match="column 'x' of X: row 1 holds 'two'"):
        model.predict({"x": ["1", "two"]})


def test_text_that_spells_measurements_is_numeric():
    X, y = mixed_table(300, "regression")
    X = X[["size", "age", "flag"]].astype({"age": int})
    expected = fit_regressor(X, y).predict(X)
    as_text = X.assign(size=X["size"].map(repr))
    for table in (as_text, pl.from_pandas(as_text), as_text.to_numpy(object), X.to_numpy(str)):
        assert np.array_equal(fit_regressor(table, y).predict(table), expected)
    codes = pd.DataFrame({"zip": ["150", "151"], "icd": ["01.5", "2.5"], "id": ["1_0.5", "2"]})
    assert fit_regressor(codes, [1, 2]).model_.cat_features == (0, 1, 2)
    assert np.array_equal(fit_regressor(as_text.replace("nan", "?"), y).predict(X), expected)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.table, dict])
@pytest.mark.parametrize(
    "values",
    [
        [datetime.time(hour, 0, 0, 1) for hour in range(4)],
        [datetime.timedelta(microseconds=step) for step in range(4)],
        [datetime.date(1, 1, 1), *(datetime.date(9999, 1, day) for day in (1, 2, 3))],
        [Decimal("1.001"), Decimal("1.002"), Decimal("-5"), Decimal("1e6")],
        [True, False],
    ],
    ids=lambda values: type(values[0]).__name__,
)
def test_other_kinds_of_value(container, values):
    column, y = {"x": [*values, None]}, np.arange(len(values) + 1) ** 2 % 7
    model = memorise(container(column), y)
    assert model.model_.cat_features == ()
    np.testing.assert_allclose(model.predict(column), y, atol=0.1)


@pytest.mark.parametrize("cat_features", [None, ["z"]])
@pytest.mark.parametrize("learned", [bool, int])
def test_booleans_in_any_spelling(learned, cat_features):
    model = fit_kinds({"z": (KINDS % 2).astype(learned)}, KINDS % 2, cat_features=cat_features)
    for values in ([False, True], [0, 1], [0.0, 1.0], ["False", "True"], ["false", "true"]):
        np.testing.assert_allclose(model.predict({"z": values}), [0, 1], atol=1e-3)
        assert model.predict_one(values[1:]) == pytest.approx(1, abs=1e-3)


def test_a_columns_kind_depends_on_neither_row_order_nor_container():
    text = ["0"] * 1500 + [f"{x}.5" for x in range(500)]
    for X in (pd.DataFrame({"z": text}), pl.DataFrame({"z": text}), {"z": text[::-1]}):
        assert fit_kinds(X, np.arange(2000)).get_cat_feature_indices() == []
    assert fit_kinds({"z": pa.array(KINDS).dictionary_encode()}).get_cat_feature_indices() == [0]


def test_a_column_that_was_blank_may_hold_anything():
    X = pd.DataFrame({"a": KINDS, "note": np.nan})
    model = fit_kinds(X)
    np.testing.assert_array_equal(model.predict(X.assign(note="late")), model.predict(X))
    assert model.predict_one([1, "late"]) == model.predict(X)[1]
    filled = X.assign(a=0, note=KINDS)
    more = CatBoostRegressor(30, learning_rate=0.5).fit(filled, KINDS, init_model=model)
    assert more.score(filled, KINDS) > 0.99
