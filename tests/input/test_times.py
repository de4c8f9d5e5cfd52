"""Dates and durations, in any unit and as text."""

import datetime
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from four_kinds import DAYS, KINDS, fit_kinds, through_csv
from tables import memorise

from tabbyboost import CatBoostError, Model, OrderedTargetEncoder, sum_models


@pytest.mark.parametrize("cat_features", [None, [0]])
def test_times_of_any_unit_zone_or_type_agree(cat_features):
    days = pd.Series(pd.date_range("2020-01-01", periods=30).insert(0, pd.NaT))
    X, y = days.to_frame("t"), np.arange(31) % 5
    model = memorise(X, y, cat_features=cat_features, one_hot_max_size=40)
    np.testing.assert_allclose(model.predict(X), y, atol=0.1)
    zoned = days.dt.tz_localize("UTC")
    forms = [days.dt.as_unit("s"), days.dt.as_unit("ns"), zoned, zoned.astype(object), days.dt.date]
    for form in [*forms, days.astype("category"), days.astype("timestamp[ms][pyarrow]")]:
        assert np.array_equal(model.predict(form.to_frame("t")), model.predict(X))
    elsewhere = zoned.dt.tz_convert(datetime.timezone(datetime.timedelta(hours=9))).to_frame("t")
    with pytest.warns(UserWarning, match="'t' has a time zone, but in training it had none"):
        assert np.array_equal(model.predict(elsewhere), model.predict(X))
    assert np.array_equal(model.predict(pl.from_pandas(X).cast(pl.Date)), model.predict(X))


@pytest.mark.parametrize("cat_features", [None, ["d"]])
def test_dates_are_parsed_or_refused(cat_features):
    X = pd.DataFrame({"d": DAYS.where(KINDS > 0)})
    model = fit_kinds(X, cat_features=cat_features)
    model = sum_models([Model.from_bytes(model.model_.to_bytes())])
    iso = json.loads(X.to_json(orient="records", date_format="iso"))
    for same in (through_csv(X), iso, X.assign(d=X["d"].dt.to_period("D")).to_dict("records")):
        np.testing.assert_array_equal(model.predict(same), model.predict(X))
    assert model.predict_one([None]) == model.predict(X)[0]
    for other in ([[1704153600000]], np.ones((2, 1)), {"d": DAYS - DAYS[0]}, {"d": ["1/2/2024"]}):
        with pytest.raises(CatBoostError, match=r"column 'd'.* in training it held dates"):
            model.predict(other)


@pytest.mark.parametrize("learned", [KINDS, DAYS.day_name()])
def test_dates_are_refused_where_training_had_none(learned):
    with pytest.raises(CatBoostError, match="holds dates, but in training it held numbers or text"):
        fit_kinds({"d": learned}).predict({"d": DAYS})


@pytest.mark.parametrize(
    "times",
    [
        DAYS,
        pd.Timestamp("2024-01-01", tz="Europe/Oslo") + pd.to_timedelta(KINDS, "ns"),
        pd.Timestamp("2024-01-01") + pd.to_timedelta(KINDS * 250, "ms"),
        pd.to_timedelta((KINDS - 2) * 90_000_500, "ms"),
        pd.period_range("2024-01", periods=4, freq="M")[KINDS],
    ],
)
def test_times_survive_a_csv_file(times):
    X = pd.DataFrame({"t": times})
    for cat_features in ([], ["t"]):
        model = fit_kinds(X, cat_features=cat_features)
        np.testing.assert_allclose(model.predict(through_csv(X)), 10.0 * KINDS, atol=0.01)
    encoder = OrderedTargetEncoder().fit(X, KINDS)
    assert np.array_equal(encoder.transform(through_csv(X)), encoder.transform(X))


def test_durations_in_iso_8601():
    durations = pd.to_timedelta(KINDS * 90_000_500, "ms")
    model = fit_kinds({"t": durations}, cat_features=["t"])
    texts = {"t": [duration.isoformat() for duration in durations]}
    assert np.array_equal(model.predict(texts), model.predict({"t": durations}))
