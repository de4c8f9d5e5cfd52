"""Calendar parts, time zones, and dates that lie after the training rows."""

import numpy as np
import pandas as pd
import pytest
from business import tickets
from exports import run_onnx
from reference_model import parse, predict_raw
from tables import fit_regressor, raw

from tabbyboost import CatBoostError

PARTS = {"time of day", "weekday", "day of month", "day of year", "month"}


@pytest.mark.parametrize("zone", [None, "America/New_York", "Australia/Lord_Howe"])
def test_parts_are_those_of_pandas_in_python_and_onnx(zone):
    X, y = tickets(zone=zone)
    X = X.drop(columns="remark")
    model = fit_regressor(X, y, iterations=60)
    assert set(model.describe_features()["opened"]["derived"]) == {
        *PARTS,
        "days from opened to closed",
    }

    dates = ["opened", "closed"]
    for years in (-60, 0, 40):
        moved = X.assign(**{name: X[name] + pd.Timedelta(days=365 * years) for name in dates})
        expected = predict_raw(parse(model), moved)
        np.testing.assert_allclose(raw(model, moved), expected, atol=1e-5)
        counts = {x: moved[x].dt.as_unit("ns").array.asi8 for x in dates}
        numbers = moved.assign(**counts).where(moved.notna())
        np.testing.assert_allclose(run_onnx(model, numbers)["raw"][:, 0], expected, atol=1e-4)


def test_a_zone_is_converted_and_a_lost_one_is_refused():
    X, y = tickets(zone="Europe/Oslo")
    opened = X["opened"]
    model = fit_regressor({"t": opened}, y)
    for same in (opened.dt.tz_convert("Asia/Tokyo"), opened.map(pd.Timestamp.isoformat)):
        assert np.array_equal(raw(model, {"t": same}), raw(model, {"t": opened}))
    for naive in (opened.dt.tz_localize(None), opened.dt.strftime("%F %T")):
        with pytest.raises(CatBoostError, match=r"column 't'.* no time zone"):
            model.predict({"t": naive})


def test_offsets_in_text_give_local_hours():
    opened = tickets(zone="Europe/Oslo")[0]["opened"]
    X, y = {"t": opened.astype(str)}, 1.0 * (opened.dt.hour < 9)
    assert fit_regressor(X, y, learning_rate=0.5, border_count=2000).score(X, y) > 0.999


def test_parts_need_a_whole_cycle_and_have_a_switch():
    days = pd.date_range("2024-01-01", periods=200).repeat(3)
    y = days.day_of_year / 50 + (days.day_of_week > 4)
    derived = fit_regressor({"t": days}, y).describe_features()["t"]["derived"]
    assert "weekday" in derived
    assert not {"month", "day of year"} & set(derived)
    assert not fit_regressor({"t": days}, y, date_parts=False).describe_features()["t"]["derived"]


@pytest.mark.parametrize("is_trend", [False, True])
def test_an_odd_last_week_does_not_shape_forecasts_but_a_trend_does(is_trend):
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=1000).repeat(4)
    weeks = np.arange(4000) // 32
    level = weeks / 10 if is_trend else np.append(rng.normal(size=124), 4)[weeks]
    X, y = {"t": days}, level + rng.normal(0, 0.1, 4000)
    ways = [
        fit_regressor(X, y, learning_rate=0.3, iterations=60, date_parts=False, smoothed_dates=x)
        for x in (None, [])
    ]
    assert ways[0].get_all_params()["smoothed_dates"] == ([] if is_trend else ["t"])
    chosen, unsmoothed = (model.predict_one(["2023-06-01"]) for model in ways)
    assert chosen == unsmoothed if is_trend else chosen < 1.5 < 3 < unsmoothed
