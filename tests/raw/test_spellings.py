"""A column of text gives the model that its typed values give, or a message that names it."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tables import fit_regressor, raw

from tabbyboost import CatBoostError, Pool

RNG = np.random.default_rng(0)
AMOUNTS = RNG.uniform(-9000, 9000, 300).round(2)
DAYS = pd.Series(pd.Timestamp("2021-01-01") + pd.to_timedelta(RNG.integers(999, size=300), "D"))
Y = RNG.normal(size=300)
SWAP_MARKS = str.maketrans(",.", ".,")


def assert_read_alike(typed, texts, **parameters):
    expected = raw(fit_regressor({"x": typed}, Y), {"x": typed})
    model = fit_regressor({"x": texts}, Y, **parameters)
    for form in ({"x": texts}, pl.DataFrame({"x": list(texts)}), {"x": typed}):
        assert np.array_equal(raw(model, form), expected)
    assert [model.predict_one([text]) for text in list(texts)[:40]] == expected[:40].tolist()
    return model


@pytest.mark.parametrize(
    "spell",
    [
        "{:,.2f}".format,
        "  {:.2f}\N{NO-BREAK SPACE}".format,
        lambda x: f"{100 * x:.0f}%",
        "USD {:,.2f}".format,
        lambda x: f"{x:,.2f} €".translate(SWAP_MARKS),
        lambda x: f"{x:,.2f}".replace(",", " ").replace(".", ","),
        lambda x: f"{x:,.2f}".replace(",", "'"),
        lambda x: f"${x:,.2f}" if x > 0 else f"(${-x:,.2f})",
        lambda x: f"{x:.2f}" if x > 0 else f"{-x:.2f}-",
    ],
)
def test_amounts(spell):
    assert_read_alike(AMOUNTS, list(map(spell, AMOUNTS)))


@pytest.mark.parametrize(
    "pattern", ["%F", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%Y", "%A, %B %d, %Y"]
)
def test_dates(pattern):
    model = assert_read_alike(DAYS, DAYS.dt.strftime(pattern))
    assert np.array_equal(raw(model, {"x": DAYS.dt.strftime("%FT%T")}), raw(model, {"x": DAYS}))


@pytest.mark.parametrize("word", ["n/a", "-", "#DIV/0!", "ask Sales"])
def test_stray_words_are_missing(word):
    is_stray = np.arange(300) % 9 == 0
    assert_read_alike(
        np.where(is_stray, np.nan, AMOUNTS), np.where(is_stray, word, AMOUNTS.astype(str)).tolist()
    )
    assert_read_alike(DAYS.mask(is_stray), DAYS.astype(str).mask(is_stray, word))


@pytest.mark.parametrize(
    ("texts", "format", "typed"),
    [
        ("{:02}/02/2024", "day first", lambda x: pd.Timestamp(2024, 2, x)),
        ("{:02}/02/2024", "month first", lambda x: pd.Timestamp(2024, x, 2)),
        ("{},234", "decimal point", lambda x: x * 1000 + 234),
        ("{},250", "decimal comma", lambda x: x + 0.25),
    ],
)
def test_an_ambiguous_column_is_named_until_its_format_is_given(texts, format, typed):
    numbers = (np.arange(300) % 12 + 1).tolist()
    texts = list(map(texts.format, numbers))
    for table, label in (({"x": texts}, Y), (Pool({"x": texts}, Y), None)):
        with pytest.raises(
            CatBoostError, match=f"column 'x'.* two ways.*{format}.* column_formats"
        ):
            fit_regressor(table, label)
    model = assert_read_alike(pd.Series(map(typed, numbers)), texts, column_formats={"x": format})
    assert model.get_all_params()["column_formats"] == {"x": format}
    assert fit_regressor({"x": texts}, Y, cat_features=["x"]).get_cat_feature_indices() == [0]


def test_prediction_never_guesses_another_format():
    dates = fit_regressor({"x": DAYS.dt.strftime("%d/%m/%Y")}, Y)
    assert dates.predict_one(["01/02/2022"]) == dates.predict_one(["2022-02-01"])
    dollars = fit_regressor({"x": list(map("${:.2f}".format, AMOUNTS))}, Y)
    for model, text in ((dates, "12/31/2022"), (dollars, "€12.00"), (dollars, "12,5")):
        with pytest.raises(CatBoostError, match=f"column 'x'.*{text}"):
            model.predict_one([text])


def test_codes_stay_categories_and_other_whole_numbers_are_both():
    numbers = RNG.integers(500, size=300)
    codes = fit_regressor({"x": [f"{x:05}" for x in numbers]}, numbers)
    assert codes.describe_features()["x"]["kind"] == "category"
    both = fit_regressor({"x": list(map(str, numbers))}, numbers, learning_rate=0.3)
    assert both.describe_features()["x"]["kind"] == "category and number"
    assert both.predict_one(["9999"]) > 450


def test_mixed_currencies_are_not_added_up():
    texts = [f"{'$€'[index % 2]}{abs(x)}" for index, x in enumerate(AMOUNTS)]
    with pytest.warns(UserWarning, match="column 'x' is taken as categorical.* mix"):
        assert fit_regressor({"x": texts, "other": Y}, Y).get_cat_feature_indices() == [0]
