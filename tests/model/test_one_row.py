"""Predicting one row gives the bits of a batch, from any thread."""

import concurrent.futures
import multiprocessing
import os
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import TASKS, estimator, mixed_table

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, sum_models


@pytest.mark.parametrize("task", TASKS)
def test_one_row_has_the_bits_of_a_batch(task):
    X, y = mixed_table(3000, task)
    parts = [
        estimator(task, iterations=n, depth=d).fit(X, y) for n, d in ((170, 6), (9, 10), (9, 2))
    ]
    model = sum_models(parts)
    new, _ = mixed_table(60, task, seed=1)
    new.loc[::7, "shop"] = "unseen"
    batch = model.predict(new)
    for index, row in enumerate(new.to_dict("records")):
        values = list(row.values())
        for form in (row, {"extra": [], **row}, values, tuple(values), new.iloc[index]):
            assert model.predict_one(form) == model.model_.predict_one(form) == batch[index]
        assert model.model_._predictor.row.values(row, True) is not None
        if task != "regression":
            assert np.array_equal(model.predict_proba_one(row), model.predict_proba(new)[index])


@pytest.mark.parametrize("classes", [2, 3, 5, 9, 20])
@pytest.mark.parametrize("width", [1, 17, 128, 300])
def test_any_width_and_number_of_classes(width, classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, width))
    model = CatBoostClassifier(150, 4, boosting_type="Plain").fit(X, np.arange(300) % classes)
    for table in (X[:9], X[:9].astype("f4"), np.asfortranarray(X[:9]), X[:9].astype(">f8")):
        batch = model.predict_proba(table)
        assert np.array_equal([model.predict_proba_one(row) for row in table], batch)
        assert np.array_equal(model.predict_proba(table[:1]), batch[:1])


@pytest.fixture(scope="module")
def fussy():
    X = pd.DataFrame(
        {
            "big": 2**62 + np.arange(60) % 7,
            "x": np.arange(60) % 4 / 2,
            "n": pd.Categorical(np.resize([4, 0.1, 2**63, None, -1], 60)),
            "s": np.resize(["4", "True", "é\0", "", "0.1", "1"], 60),
        }
    )
    return CatBoostRegressor(60).fit(X, np.random.default_rng(0).normal(size=60))


SPECIAL = [4, 4.0, "4", "4.0", 0.1, np.float32(0.1), True, 1, 2**63, 2**62 + 3, "", "é\0", pd.NA]
VALUES = st.sampled_from([*SPECIAL, None, Decimal(4), np.int64(4), "\ud800"]) | st.floats()


@given(st.lists(VALUES, min_size=4, max_size=4))
def test_any_value_is_read_as_in_a_batch(fussy, row):
    try:
        expected = fussy.predict([row, row])[0]
    except CatBoostError:
        with pytest.raises(CatBoostError):
            fussy.predict_one(row)
    else:
        assert fussy.predict_one(row) == expected


def test_bad_rows_are_named():
    model = CatBoostRegressor(3, unknown_categories="error", nan_mode="Forbidden")
    model.fit({"x": [1, 2], "c": ["a", "b"]}, [1, 2])
    for row, message in (
        ({"x": 1}, r"lacks the columns \['c'\]"),
        ([1, "a", 2], "3 features"),
        (["one", "a"], "'x'.*'one'"),
        ([1, "z"], "never saw.*'z'"),
        ([None, "a"], "Forbidden"),
        ("ab", "a row must be"),
    ):
        with pytest.raises((CatBoostError, TypeError), match=message):
            model.predict_one(row)
    with pytest.raises(CatBoostError, match="regression"):
        model.model_.predict_proba_one([1, "a"])


@pytest.fixture(scope="module")
def served():
    X, y = mixed_table(4000)
    model = CatBoostClassifier(100, thread_count=2).fit(X, y)
    return model, X, model.predict_proba(X)


def resident_megabytes():
    return int(re.search(r"VmRSS:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads Linux's counters")
def test_a_million_calls_from_eight_threads_are_right_and_keep_no_memory(served):
    model, X, expected = served
    rows = X[:500].to_dict("records")

    def work(rounds):
        for _ in range(rounds):
            assert np.array_equal(list(map(model.predict_proba_one, rows)), expected[:500])
            assert np.array_equal(model.predict_proba(X[:300]), expected[:300])

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(work, [10] * 8))
        before = resident_megabytes()
        list(pool.map(work, [250] * 8))
        assert resident_megabytes() - before < 12


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
def test_a_child_forked_after_a_threaded_fit(served):
    model, X, expected = served

    def work():
        assert np.array_equal(model.predict_proba(X), expected)
        assert np.array_equal(model.predict_proba_one(X.iloc[0].tolist()), expected[0])

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_a_frame_of_one_row_keeps_each_column_s_type():
    kinds = np.arange(400) % 4
    days = pd.Series(pd.Timestamp("2024-03-30") + pd.to_timedelta(kinds, "D"))
    columns = {
        "large": 2**60 + kinds,
        "float32 level": pd.Categorical(np.float32(kinds / 10)),
        "nullable": pd.array(np.where(kinds > 0, kinds, None), "Int64"),
        "flag": kinds > 1,
        "day": days.where(kinds > 0),
        "zoned": days.dt.tz_localize("Europe/Oslo"),
        "wait": pd.to_timedelta(kinds, "h"),
        "text": pd.array(np.array(["a", "b", "c", None])[kinds], "string"),
    }
    for name, column in columns.items():
        X = pd.DataFrame({"zero": 0.0, name: column})
        model = estimator("regression", iterations=20, learning_rate=0.5).fit(X, kinds)
        expected = model.predict(X[:4])
        assert np.ptp(expected) > 1
        assert [model.predict(X.iloc[[row], ::-1])[0] for row in range(4)] == expected.tolist()
