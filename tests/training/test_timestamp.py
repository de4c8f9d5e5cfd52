"""The order in time, given apart from the order of the rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from tables import loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool, cv

rng = np.random.default_rng


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
def test_the_order_of_the_rows_does_not_matter(mode):
    (X, y), order = mixed_table(600), rng(0).permutation(600)
    model = CatBoostClassifier(boosting_type=mode)
    in_order = raw(model.fit(X, y, timestamp=np.arange(600)), X)
    assert np.allclose(raw(model.fit(X.iloc[order], y[order], timestamp=order), X), in_order)
    assert model.get_all_params()["has_time"]
    assert not model.get_params()["has_time"]


def test_every_spelling_of_the_times_gives_one_model():
    (X, y), days = mixed_table(400), rng(0).integers(50, size=400)
    dates = pd.Series(pd.Timestamp("2024-02-20") + pd.to_timedelta(days, "D"))
    X = X.assign(day=days)
    expected = raw(CatBoostClassifier(10).fit(X, y, timestamp=days), X)
    for times in (
        *("day", days.tolist(), days / 7, days + 2**62, dates, dates.to_numpy(), dates.dt.date),
        *(dates.dt.tz_localize("Asia/Tokyo"), dates.astype(str), dates.astype("category")),
    ):
        assert np.array_equal(raw(CatBoostClassifier(10).fit(X, y, timestamp=times), X), expected)
    pool = pickle.loads(pickle.dumps(Pool(X, y, timestamp="day"))).slice(np.arange(400))
    assert np.array_equal(raw(CatBoostClassifier(10).fit(pool), X), expected)


def test_the_latest_rows_are_held_out():
    X, time = rng(0).uniform(-1, 1, size=(3000, 2)), np.tile(np.arange(100), 30)
    y = np.sin(6 * X[:, 0] * X[:, 1])
    late, early = (np.where(time // 20 == part, -y, y) for part in (4, 0))
    assert CatBoostRegressor().fit(X, late, timestamp=time).tree_count_ < 100
    assert CatBoostRegressor().fit(X, early, timestamp=time).tree_count_ > 300


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
def test_statistics_see_neither_later_rows_nor_those_of_the_same_time(mode):
    """A day's rows share a random target, which any other row of that day would give away."""
    day = rng(0).permutation(np.arange(200).repeat(15))
    X, y = (
        pd.DataFrame({"day": pd.Categorical(day), "x": rng(1).random(3000)}),
        rng(2).random(200)[day],
    )

    def training_loss(**time):
        model = CatBoostRegressor(50, boosting_type=mode, max_ctr_complexity=1).fit(X, y, **time)
        return model.evals_result_["learn"]["RMSE"][-1]

    assert training_loss(timestamp=day) > 0.95 * y.std() > 2 * training_loss()


def test_equal_times_give_no_order():
    X, y = mixed_table(300)
    timed, plain = (CatBoostClassifier(5).fit(X, y, timestamp=x) for x in (np.ones(300), None))
    assert np.array_equal(raw(timed, X), raw(plain, X))


def test_cv_tests_on_later_rows():
    (X, y), time = mixed_table(600, "regression"), rng(0).permutation(600)
    parameters = {"loss_function": "RMSE", "iterations": 5}
    results, models = cv(Pool(X, y, timestamp=time), parameters, return_models=True)
    last = loss(models[-1], X[time >= 450], y[time >= 450])
    assert models[-1].evals_result_["validation"]["RMSE"][-1] == pytest.approx(last, rel=1e-5)
    assert len(results) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"timestamp": "when"}, "'when' is not the name of a column"),
        ({"timestamp": [1, 2]}, "X has 4 rows"),
        ({"timestamp": [1, 2, np.nan, 4]}, "missing in row 2"),
        ({"timestamp": pd.to_datetime(["2024-01-01", None] * 2)}, "missing in row 1"),
        ({"timestamp": ["2024-01-01", "03/02/2024"] * 2}, "ISO 8601.*'03/02/2024' .* two ways"),
        ({"timestamp": [1, 2, 3, 4], "group_id": [0, 0, 1, 1]}, "more than one timestamp"),
    ],
)
def test_bad_times_are_refused(arguments, message):
    X, y = pd.DataFrame({"x": [1, 2, 3, 4]}), [1, 2, 3, 4]
    with pytest.raises(CatBoostError, match=message):
        Pool(X, y, **arguments)
    with pytest.raises(CatBoostError, match=message):
        CatBoostRegressor(2).fit(X, y, **arguments)
