"""A service's values find what training's did."""

import datetime
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from four_kinds import DAYS, KINDS, fit_kinds
from tables import fit_regressor

from tabbyboost import CatBoostError, load_model, sum_models

CITIES = np.array(["São Paulo", "Köln", "New York", "Zürich"])[KINDS].tolist()


@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        " {}\t".format,
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
        lambda text: unicodedata.normalize("NFD", text),
    ],
)
def test_levels_and_names_find_their_one_match(respell):
    model, name = fit_kinds({"Città natale": CITIES}), respell("Città natale")
    expected = model.predict({"Città natale": CITIES})
    assert np.array_equal(model.predict({name: list(map(respell, CITIES))}), expected)
    assert model.predict_one({name: respell(CITIES[3])}) == expected[3]


def test_a_level_with_two_matches_is_unknown():
    X = {"x": np.array(["ab", "AB", "c", "d"], object)[KINDS]}
    with pytest.warns(UserWarning, match="column 'x' has levels that differ from 'ab' only in"):
        fit_kinds(X)
    model = fit_kinds(X, cat_features=["x"])
    assert model.predict_one(["Ab"]) == model.predict_one(["new"])
    assert model.predict_one(["ab"]) != model.predict_one(["AB"])


def test_models_in_format_1_match_levels_as_they_did():
    model = load_model(Path(__file__).parents[1] / "models" / "format-1" / "deep.tbm")
    row = {"size": 0.5, "age": 30, "city": "city 3", "shop": "shop 1", "colour": 3, "flag": "yes"}
    known, upper, new = (model.predict_one(row | {"flag": x}) for x in ("yes", "YES", "new"))
    assert known != upper == new
    with pytest.raises(CatBoostError, match="not a number"):
        model.predict_one(row | {"age": "n/a"})


def test_a_float32_takes_the_branch_of_its_decimal():
    prices = np.arange(3000)[:, None] / 1000
    model = fit_regressor(prices[::2], np.sin(9 * prices[::2, 0]), border_count=1000, iterations=99)
    assert np.array_equal(model.predict(prices.astype(np.float32)), model.predict(prices))


def test_far_dates_do_not_wrap_round():
    model = fit_kinds({"t": DAYS}, date_parts=False)
    far = ["9999-12-31T23:59:59.9999999", datetime.date(2300, 1, 1), pd.Timestamp(DAYS.max())]
    assert np.ptp(model.predict({"t": far})) == 0
    assert model.predict_one([datetime.date(1, 1, 1)]) == model.predict_one([DAYS.min()])


def test_a_lacking_key_is_refused_unless_training_records_lacked_it():
    records = [{"a": kind % 2, "b": kind // 2} for kind in KINDS]
    with pytest.raises(CatBoostError, match="'b'"):
        fit_kinds(records).predict([records[0], {"a": 1}])
    uneven = fit_kinds([{"a": 0}, *records[1:]])
    assert uneven.predict_one({"a": 1}) == uneven.predict([{"a": 1, "b": None}])[0]


def test_a_sum_keeps_gaps_and_the_text_nan_apart():
    tables = [{"x": [gap if kind == 3 else "abc"[kind] for kind in KINDS]} for gap in (None, "nan")]
    first, second = map(fit_kinds, tables)
    expected = first.predict(tables[0]) + second.predict(tables[0])
    for models in ([first, second], [second, first]):
        np.testing.assert_allclose(sum_models(models).predict(tables[0]), expected, atol=1e-4)
