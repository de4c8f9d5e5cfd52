"""Data that changed its form on the way, as it does through files and services."""

import collections
import io
import json

import numpy as np
import onnxruntime
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tabbyboost import (
    CatBoostClassifier,
    CatBoostError,
    CatBoostRegressor,
    Model,
    OrderedTargetEncoder,
    Pool,
    sum_models,
)

KINDS = np.arange(400) % 4
DAYS = pd.to_datetime("2024-01-01") + pd.to_timedelta(KINDS, "D")


def memorise(X, y=10.0 * KINDS, **parameters):
    return CatBoostRegressor(30, learning_rate=0.5, **parameters).fit(X, y)


def through_csv(frame):
    return pd.read_csv(io.StringIO(frame.assign(other=0).to_csv(index=False)))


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
    model = memorise(X, cat_features=["z"], one_hot_max_size=one_hot_max_size).model_
    expected, read = model.predict(X), through_csv(X)
    assert len(set(expected)) == len(set(levels))
    np.testing.assert_array_equal(model.predict(read), expected)
    assert [model.predict_one(row) for row in read[:4].to_dict("records")] == list(expected[:4])
    assert Model.from_bytes(model.to_bytes()).count_unknown(read) == {}


def test_onnx_reads_plain_spellings_too():
    model, file = memorise({"z": np.array(["1.0", "02", "3", "nan"])[KINDS]}), io.BytesIO()
    model.save_model(file, "onnx")
    cells = np.array([["1"], ["2"], ["3"], [""]], object)
    predictions = onnxruntime.InferenceSession(file.getvalue()).run(None, {"categories": cells})[0]
    np.testing.assert_allclose(predictions, [0, 10, 20, 30], atol=0.01)


def test_a_value_that_two_levels_spell_is_neither():
    model = memorise({"z": np.array(["01", "1.0", "7", "x"])[KINDS]}).model_
    assert (
        model.count_unknown({"z": [1, 7]}) == model.count_unknown({"z": ["007", "7"]}) == {"z": 1}
    )


@pytest.mark.parametrize("cat_features", [None, ["z"]])
@pytest.mark.parametrize("learned", [bool, int])
def test_booleans_in_any_spelling(learned, cat_features):
    model = memorise({"z": (KINDS % 2).astype(learned)}, KINDS % 2, cat_features=cat_features)
    for values in ([False, True], [0, 1], [0.0, 1.0], ["False", "True"], ["false", "true"]):
        np.testing.assert_allclose(model.predict({"z": values}), [0, 1], atol=1e-3)
        assert model.predict_one(values[1:]) == pytest.approx(1, abs=1e-3)


def test_a_columns_kind_depends_on_neither_row_order_nor_container():
    text = ["0"] * 1500 + [f"{x}.5" for x in range(500)]
    for X in (pd.DataFrame({"z": text}), pl.DataFrame({"z": text}), {"z": text[::-1]}):
        assert memorise(X, np.arange(2000)).get_cat_feature_indices() == []
    assert memorise({"z": pa.array(KINDS).dictionary_encode()}).get_cat_feature_indices() == [0]
    with pytest.warns(UserWarning, match=r"apart from \['\?'\]"):
        memorise({"z": ["?", *range(399)], "kind": KINDS})


def test_rows_that_carry_names_are_matched_by_them():
    X = pd.DataFrame({"a": KINDS, "b": 3 - KINDS})
    model, swapped = memorise(X), X[["b", "a"]][:4]
    expected = model.predict(X[:4])
    for rows in ([x for _, x in swapped.iterrows()], [*swapped.itertuples()], swapped.to_dict()):
        np.testing.assert_array_equal(model.predict(rows), expected)
    assert model.predict_one(collections.namedtuple("Row", "b a")(3, 0)) == expected[0]


@pytest.mark.parametrize("cat_features", [None, ["d"]])
def test_dates_are_parsed_or_refused(cat_features):
    X = pd.DataFrame({"d": DAYS.where(KINDS > 0)})
    model = memorise(X, cat_features=cat_features)
    model = sum_models([Model.from_bytes(model.model_.to_bytes())])
    iso = json.loads(X.to_json(orient="records", date_format="iso"))
    for same in (through_csv(X), iso, X.assign(d=X["d"].dt.to_period("D")).to_dict("records")):
        np.testing.assert_array_equal(model.predict(same), model.predict(X))
    assert model.predict_one([None]) == model.predict(X)[0]
    for other in ([[1704153600000]], np.ones((2, 1)), {"d": DAYS - DAYS[0]}, {"d": ["1/2/2024"]}):
        with pytest.raises(CatBoostError, match=r"column 'd'.* in training it held dates"):
            model.predict(other)


@pytest.mark.parametrize("learned", [KINDS, DAYS.astype(str)])
def test_dates_are_refused_where_training_had_none(learned):
    with pytest.raises(CatBoostError, match="holds dates, but in training it held numbers or text"):
        memorise({"d": learned}).predict({"d": DAYS})


def test_a_column_that_was_blank_may_hold_anything():
    X = pd.DataFrame({"a": KINDS, "note": np.nan})
    model = memorise(X)
    np.testing.assert_array_equal(model.predict(X.assign(note="late")), model.predict(X))
    assert model.predict_one([1, "late"]) == model.predict(X)[1]
    filled = X.assign(a=0, note=KINDS)
    more = CatBoostRegressor(30, learning_rate=0.5).fit(filled, KINDS, init_model=model)
    assert more.score(filled, KINDS) > 0.99


@pytest.mark.parametrize("one_hot_max_size", [0, 10])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["001", "002", "030", "400"], [1, 2, 30, 400]),
        ([1, 2, 30, 400], ["001", "002", "030", "400"]),
        (["1.0", "2.0", "3.0", "nan"], [1, 2, 3, None]),
        (["a", "b", "c", None], ["a", "b", "c", ""]),
        (["a", "b", "c", ""], ["a", "b", "c", None]),
        (["true", "false", "a", "b"], [True, False, "a", "b"]),
        (["07", "7", "007", "x"], ["07", "7", "007", "x"]),
    ],
)
def test_added_trees_do_not_hide_a_respelled_level_from_the_old_ones(old, new, one_hot_max_size):
    X, later = (pd.DataFrame({"z": np.array(levels, object)[KINDS]}) for levels in (old, new))
    parameters = {"cat_features": ["z"], "one_hot_max_size": one_hot_max_size}
    first, second = memorise(X, **parameters), memorise(later, **parameters)
    more = CatBoostRegressor(3, **parameters).fit(later, 10.0 * KINDS, init_model=first)
    for table in (X, later):
        assert np.array_equal(more.predict(table, ntree_end=30), first.predict(X))
        expected = first.predict(X) + second.predict(later)
        np.testing.assert_allclose(sum_models([first, second]).predict(table), expected, atol=1e-4)


def test_a_sum_refuses_dates_beside_numbers():
    with pytest.raises(CatBoostError, match="'t' holds dates in one model"):
        sum_models([memorise({"t": DAYS}), memorise({"t": KINDS})])


@pytest.mark.parametrize("is_narrow", [True, False])
def test_a_float32_level_is_the_float64_that_it_widens_to(is_narrow):
    narrow = np.float32([0.1, 0.2, 1e-9, 0.5])[KINDS, None]
    model = memorise(narrow if is_narrow else narrow.astype(float), cat_features=[0])
    for table in (narrow, narrow.astype(float), narrow.tolist()):
        np.testing.assert_allclose(model.predict(table), 10.0 * KINDS, atol=0.01)
    assert [model.predict_one(x) for x in narrow[:4].tolist()] == list(model.predict(narrow[:4]))


def test_empty_text_is_a_gap():
    model = memorise({"z": np.array(["a", "b", "c", None])[KINDS]})
    assert model.predict_one([""]) == model.predict([[""], ["a"]])[0] == model.predict_one([None])
    assert model.predict_one([""]) != model.predict_one(["new"])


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
        model = memorise(X, cat_features=cat_features)
        np.testing.assert_allclose(model.predict(through_csv(X)), 10.0 * KINDS, atol=0.01)
    encoder = OrderedTargetEncoder().fit(X, KINDS)
    assert np.array_equal(encoder.transform(through_csv(X)), encoder.transform(X))


def test_durations_in_iso_8601():
    durations = pd.to_timedelta(KINDS * 90_000_500, "ms")
    model = memorise({"t": durations}, cat_features=["t"])
    texts = {"t": [duration.isoformat() for duration in durations]}
    assert np.array_equal(model.predict(texts), model.predict({"t": durations}))


def test_a_series_row_is_matched_by_labels_of_any_type():
    X = pd.DataFrame({2020: KINDS, 2021: KINDS % 2})
    model = memorise(X)
    assert model.predict_one(X[[2021, 2020]].iloc[2]) == model.predict(X)[2]


IDS = [2**60, 2**60 + 1, 2**60 + 2, None] * 100
WITH_NULLS = {
    "arrow": pa.array(IDS),
    "arrow dictionary": pa.chunked_array(
        [pa.array(["a", "b", "c", None] * 100).dictionary_encode()]
    ),
    "polars": pl.Series(IDS),
    "nullable": pd.array(IDS, "Int64"),
    "categorical": pd.Categorical(pd.array(IDS, "Int64")),
}


@pytest.mark.parametrize("column", WITH_NULLS.values(), ids=WITH_NULLS)
def test_nulls_and_large_integers_survive_in_bare_columns(column):
    pool = Pool({"z": column}, 10.0 * KINDS, ["z"])
    model = memorise(pool, None)
    np.testing.assert_allclose(model.predict(pool.slice([3, 2, 1, 0])), [30, 20, 10, 0], atol=0.01)
    with pytest.raises(CatBoostError, match=r"y is missing \(NaN\) in row 3"):
        CatBoostClassifier(1).fit(KINDS[:, None], column)
