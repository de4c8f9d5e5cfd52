"""Which values are the same category, also after a trip through a file or a service."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from four_kinds import KINDS, fit_kinds, through_csv
from hypothesis import given
from hypothesis import strategies as st
from tables import memorise

from tabbyboost import Model, OrderedTargetEncoder


def test_a_number_is_one_level_however_it_is_written():
    y = [10, 20, 30] * 10
    from_numbers = memorise([[4], [0.1], [7]] * 10, y, cat_features=[0])
    for four in (4, 4.0, np.int8(4), Decimal("4.00"), "4", "4.0", b"4"):
        assert from_numbers.predict([[four]]) == pytest.approx(10, abs=1)
    assert from_numbers.predict(np.float32([[0.1], [4]])) == pytest.approx([20, 10], abs=1)
    from_text = memorise([["4"], ["04"], ["True"]] * 10, y)
    assert from_text.predict([[4.0], ["04"], [True]]) == pytest.approx([10, 20, 30], abs=1)


def test_a_missing_category_is_a_level_of_its_own():
    X = [["nan"], [None], [""], ["None"]] * 20
    model = memorise(X, [0, 10, 20, 30] * 20)
    assert model.predict(X[:4]) == pytest.approx([0, 10, 20, 30], abs=1)
    for missing in (np.nan, pd.NA, pd.NaT, np.float32("nan")):
        assert model.predict([[missing]]) == model.predict([[None]])


@given(st.lists(st.none() | st.text("ab\0é", max_size=20), min_size=2, max_size=30, unique=True))
def test_any_distinct_texts_are_distinct_levels(levels):
    y = np.arange(len(levels))
    encoder = OrderedTargetEncoder(prior_weight=0).fit(pa.table({"x": levels}), y)
    for container in (dict, pl.DataFrame, pd.DataFrame):
        assert encoder.transform(container({"x": levels}))[:, 0].tolist() == y.tolist()


def test_a_column_of_numbers_that_became_text_keeps_its_levels_and_missing_values():
    X = pd.DataFrame({"n": [4, 7, None] * 10})
    model = memorise(X, [1, 2, 3] * 10, cat_features=["n"], unknown_categories="error")
    assert np.array_equal(model.predict(X.map(str)), model.predict(X))


@pytest.mark.parametrize("one_hot_max_size", [0, 10])
@pytest.mark.parametrize(
    "levels",
    [
        ["1.0", "2.0", "3.0", "nan"],
        ["01", "02", "2.50", "10"],
        ["", "a", "b", "c"],
        ["true", "false", "true", "false"],
    ],
)
def test_text_levels_survive_a_csv_file(levels, one_hot_max_size):
    X = pd.DataFrame({"z": np.array(levels)[KINDS]})
    model = fit_kinds(X, cat_features=["z"], one_hot_max_size=one_hot_max_size).model_
    expected, read = model.predict(X), through_csv(X)
    assert len(set(expected)) == len(set(levels))
    np.testing.assert_array_equal(model.predict(read), expected)
    assert [model.predict_one(row) for row in read[:4].to_dict("records")] == list(expected[:4])
    assert Model.from_bytes(model.to_bytes()).count_unknown(read) == {}


def test_a_value_that_two_levels_spell_is_neither():
    model = fit_kinds({"z": np.array(["01", "1.0", "7", "x"])[KINDS]}).model_
    assert (
        model.count_unknown({"z": [1, 7]}) == model.count_unknown({"z": ["007", "7"]}) == {"z": 1}
    )


@pytest.mark.parametrize("is_narrow", [True, False])
def test_a_float32_level_is_the_float64_that_it_widens_to(is_narrow):
    narrow = np.float32([0.1, 0.2, 1e-9, 0.5])[KINDS, None]
    model = fit_kinds(narrow if is_narrow else narrow.astype(float), cat_features=[0])
    for table in (narrow, narrow.astype(float), narrow.tolist()):
        np.testing.assert_allclose(model.predict(table), 10.0 * KINDS, atol=0.01)
    assert [model.predict_one(x) for x in narrow[:4].tolist()] == list(model.predict(narrow[:4]))


def test_empty_text_is_missing():
    model = fit_kinds({"z": np.array(["a", "b", "c", None])[KINDS]})
    assert model.predict_one([""]) == model.predict([[""], ["a"]])[0] == model.predict_one([None])
    assert model.predict_one([""]) != model.predict_one(["new"])
