import datetime
import pickle
import sys
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from tables import mixed_table, raw

from tabbyboost import (
    CatBoostClassifier,
    CatBoostError,
    CatBoostRegressor,
    OrderedTargetEncoder,
    Pool,
)


def fit(X, y, **parameters):
    return CatBoostRegressor(**{"iterations": 25, **parameters}).fit(X, y)


def memorise(X, y, **parameters):
    return fit(X, y, iterations=200, learning_rate=0.5, **parameters)


def reversed_categories(frame):
    def convert(name):
        levels = ["unused", *sorted(frame[name].dropna().unique(), reverse=True)]
        return pd.Categorical(frame[name], levels)

    return frame.assign(city=convert("city"), shop=convert("shop"))


def in_chunks(table):
    return pa.concat_tables([table[:3], table[3:3], table[3:270], table[270:]])


CONTAINERS = {
    "objects": lambda frame: frame.astype(object),
    "object array": lambda frame: frame.to_numpy(object),
    "categories": reversed_categories,
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "rows": lambda frame: frame.to_numpy(object).tolist(),
    "dicts": lambda frame: frame.to_dict("records"),
    "columns": lambda frame: frame.to_dict("list"),
    "columns by index": lambda frame: frame.to_dict(),
    "records": lambda frame: frame.to_records(index=False),
    "polars": pl.from_pandas,
    "polars categories": lambda frame: pl.from_pandas(reversed_categories(frame)),
    "arrow": pa.Table.from_pandas,
    "arrow batch": pa.RecordBatch.from_pandas,
    "arrow chunks": lambda frame: in_chunks(pa.Table.from_pandas(frame)),
    "arrow chunked categories": lambda frame: pa.concat_tables(
        pa.table(
            {
                name: column.dictionary_encode() if name == "shop" else column
                for name, column in zip(part.column_names, part.columns, strict=True)
            }
        )
        for part in map(pa.table, in_chunks(pa.Table.from_pandas(frame)).to_batches())
    ),
    "polars chunks": lambda frame: pl.from_arrow(in_chunks(pa.table(frame)), rechunk=False),
    "python strings": lambda frame: frame.astype({"city": "string[python]"}),
    "series": lambda frame: dict(frame.items()),
    "polars series": lambda frame: pl.from_pandas(frame).to_dict(),
    "pool": Pool,
    "arrow categories": lambda frame: pa.Table.from_pandas(reversed_categories(frame)),
}


@pytest.mark.parametrize("convert", CONTAINERS.values(), ids=CONTAINERS)
def test_the_container_does_not_matter(convert):
    X, y = mixed_table(500, "regression")
    X = X.astype({"colour": int})
    X["shop"] += np.where(X.age > 80, " with a name too long for a view", "")
    weights = np.arange(500) % 7
    expected = CatBoostRegressor(25, cat_features=[4]).fit(X, y, weights)
    arguments = (Pool(X, y, weight=weights),) if convert is Pool else (convert(X), y, weights)
    model = CatBoostRegressor(25, cat_features=[4]).fit(*arguments)
    assert model.model_.cat_features == (2, 3, 4, 5)
    assert np.array_equal(raw(model, X), raw(expected, X))
    assert np.array_equal(raw(expected, convert(X)), raw(expected, X))


def ragged_dicts(frame):
    """Every other row lists its values backwards, and leaves its gaps out."""
    rows = frame.to_dict("records")
    rows[1::2] = [{k: v for k, v in reversed(x.items()) if pd.notna(v)} for x in rows[1::2]]
    return rows


@pytest.mark.parametrize("name", [*(x for x in CONTAINERS if x != "pool"), "ragged dicts"])
def test_a_slice_of_a_pool_holds_the_same_rows(name):
    X, y = mixed_table(500, "regression")
    X, odd = X.astype({"colour": int}), np.arange(1, 500, 2)
    part = Pool(CONTAINERS.get(name, ragged_dicts)(X), y, [4]).slice(odd)
    expected = fit(X.iloc[odd], y[odd], cat_features=[4])
    for pool in (part, pickle.loads(pickle.dumps(part))):
        assert np.array_equal(raw(fit(pool, None), X), raw(expected, X))
        assert np.array_equal(raw(expected, pool), raw(expected, X)[odd])


def test_a_slice_of_a_pool_keeps_the_kinds_of_its_columns():
    pool = Pool({"price": ["1", "2", "2.5"], "note": [None, None, "late"]}, [1, 2, 3])
    assert pool.get_cat_feature_indices() == pool.slice([0, 1]).get_cat_feature_indices() == [1]
    with pytest.raises(CatBoostError, match="at least one row"):
        pool.slice([])
    with pytest.raises(CatBoostError, match="weight"):
        fit(pool.set_weight([0, 0, 1]).slice([0, 1]), None)


@pytest.mark.parametrize(
    "dtype", ["f2", "f4", ">f8", "g", "i1", "i2", ">i4", "i8", "u1", "u2", "u4", "u8", object]
)
def test_dtype_order_and_stride_do_not_matter(dtype):
    rng = np.random.default_rng(0)
    X, y = rng.integers(100, size=(300, 4)), rng.normal(size=300)
    expected = raw(fit(X.astype(float), y, cat_features=[1]), X)
    typed = X.astype(dtype)
    for layout in (typed, np.asfortranarray(typed), np.repeat(typed[::-1], 2, axis=1)[::-1, ::2]):
        layout.flags.writeable = False
        assert np.array_equal(raw(fit(layout, y, cat_features=[1]), layout), expected)


def test_an_object_column_takes_its_kind_from_its_values():
    X = pd.DataFrame({"n": [1, 2.5, None, Decimal(3)], "t": ["a", 1, None, 2]}, dtype=object)
    assert fit(X, [1, 2, 3, 4]).model_.cat_features == (1,)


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


@pytest.mark.parametrize("cat_features", [None, [0]])
def test_times_of_any_unit_zone_or_type_agree(cat_features):
    days = pd.Series(pd.date_range("2020-01-01", periods=30).insert(0, pd.NaT))
    X, y = days.to_frame("t"), np.arange(31) % 5
    model = memorise(X, y, cat_features=cat_features, one_hot_max_size=40)
    np.testing.assert_allclose(model.predict(X), y, atol=0.1)
    zoned = days.dt.tz_localize("UTC").dt.tz_convert(datetime.timezone(datetime.timedelta(hours=9)))
    forms = [days.dt.as_unit("s"), days.dt.as_unit("ns"), zoned, zoned.astype(object), days.dt.date]
    for form in [*forms, days.astype("category"), days.astype("timestamp[ms][pyarrow]")]:
        assert np.array_equal(model.predict(form.to_frame("t")), model.predict(X))
    assert np.array_equal(model.predict(pl.from_pandas(X).cast(pl.Date)), model.predict(X))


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
    for gap in (np.nan, pd.NA, pd.NaT, np.float32("nan")):
        assert model.predict([[gap]]) == model.predict([[None]])


def test_numbers_that_arrive_as_text():
    model = fit(pd.DataFrame({"x": [1.5, 2, np.nan, 4]}), [1, 2, 3, 4])
    parsed = model.predict({"x": ["1.5", " 2 ", "", None]})
    assert np.array_equal(parsed, model.predict({"x": [1.5, 2, None, None]}))
    with pytest.raises(CatBoostError, match="column 'x' of X: row 1 holds 'two'"):
        model.predict({"x": ["1", "two"]})


def test_columns_are_matched_by_name():
    X, y = mixed_table(200, "regression")
    model = fit(X, y)
    assert model.feature_names_in_.tolist() == list(X.columns)
    shuffled = X[X.columns[::-1]].assign(extra=[[1]] * 200)
    assert np.array_equal(model.predict(shuffled), model.predict(X))
    with pytest.raises(CatBoostError, match=r"lacks the columns \['age', 'shop'\]"):
        model.predict(X.drop(columns=["shop", "age"]))
    with pytest.raises(CatBoostError, match=r"more than one column.*'age'"):
        model.predict(pd.concat([X, X[["age"]]], axis=1))
    with pytest.raises(CatBoostError, match=r"7 features.*expecting 6"):
        model.predict(np.zeros((1, 7)))


@pytest.mark.parametrize(
    "labels",
    [
        np.array([2**62 + 1, 2**62 + 2, -5]),
        np.array([2**64 - 1, 1], np.uint64),
        np.array([True, False]),
        np.array([0.5, 1.5], np.float32),
        np.array(["é", "b", "<a>"]),
        np.array([b"x", b"\xff"]),
        np.array([1, "1", "b"], object),
        np.array(["2020-01-01", "2021-01-01"], "M8[D]"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_come_back_exactly(labels):
    X = np.tile(np.arange(len(labels)), 10)[:, None]
    predicted = CatBoostClassifier(50).fit(X, np.tile(labels, 10)).predict(X[: len(labels)])
    assert predicted.dtype == labels.dtype
    assert predicted.tolist() == labels.tolist()


@pytest.mark.parametrize("convert", [list, pd.Series, pd.Categorical, pl.Series, pa.array])
@pytest.mark.parametrize("labels", [["b", "a"], [7, 3], [True, False]])
def test_label_containers(convert, labels):
    model = CatBoostClassifier(50).fit([[0], [1]] * 10, convert(labels * 10))
    assert repr(model.predict([[0], [1]]).tolist()) == repr(labels)
    assert model.classes_.tolist() == sorted(labels)


@pytest.mark.parametrize("layout", ["csr_matrix", "csc_array", "coo_array", "lil_matrix"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", bool])
def test_sparse_matrices_equal_dense_ones(layout, dtype):
    rng = np.random.default_rng(0)
    X = (rng.integers(-20, 20, size=(3000, 6)) * (rng.random((3000, 6)) < 0.2)).astype(dtype)
    y, weights = X[:, 0] * 2.0 + X[:, 5] + rng.normal(size=3000), np.arange(3000) % 3
    sparse = getattr(scipy.sparse, layout)(X)
    expected = CatBoostRegressor(20, cat_features=[5]).fit(X, y, weights, (X[:50], y[:50]))
    model = CatBoostRegressor(20, cat_features=[5]).fit(sparse, y, weights, (X[:50], y[:50]))
    assert np.array_equal(model.predict(sparse), expected.predict(X))


def test_a_sparse_matrix_with_repeated_entries_is_summed_and_left_alone():
    X = scipy.sparse.csc_array(([1.0, 2.0, 5.0], [1, 1, 0], [0, 3]), shape=(3, 1))
    assert memorise(X, [5, 3, 0]).predict([[5], [3], [0]]) == pytest.approx([5, 3, 0], abs=0.1)
    assert X.indices.tolist() == [1, 1, 0]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked for its memory")
def test_a_sparse_table_beyond_the_machine_is_refused():
    rows = 20_000_000
    with pytest.raises(CatBoostError, match="would take 2000 GB"):
        fit(scipy.sparse.csc_array((rows, 100_000)), np.broadcast_to(0.0, rows))


FLOAT_CONTAINERS = {
    "rows": lambda X: X,
    "float32 columns": lambda X: np.asfortranarray(X, np.float32),
    "big-endian": lambda X: X.astype(">f8"),
    "masked": lambda X: np.ma.masked_less(X, -2),
    "pandas": pd.DataFrame,
    "nullable": lambda X: pd.DataFrame(X).where(X > -2).astype("Float64"),
    "polars with nulls": lambda X: pl.from_pandas(pd.DataFrame(X).where(X > -2).add_prefix("x")),
    "arrow chunks": lambda X: in_chunks(pa.table(pd.DataFrame(X).where(X > -2))),
}


@pytest.mark.parametrize("convert", FLOAT_CONTAINERS.values(), ids=FLOAT_CONTAINERS)
def test_floats_are_not_copied(convert):
    X = convert(np.random.default_rng(0).normal(size=(100_000, 3)))
    Pool(X)
    arrow_bytes = pa.total_allocated_bytes()
    tracemalloc.start()
    pool = Pool(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak + pa.total_allocated_bytes() - arrow_bytes < 4 * len(pool)


def test_text_that_spells_measurements_is_numeric():
    X, y = mixed_table(300, "regression")
    X = X[["size", "age", "flag"]].astype({"age": int})
    expected = fit(X, y).predict(X)
    as_text = X.assign(size=X["size"].map(repr))
    for table in (as_text, pl.from_pandas(as_text), as_text.to_numpy(object), X.to_numpy(str)):
        assert np.array_equal(fit(table, y).predict(table), expected)
    codes = pd.DataFrame({"zip": ["150", "151"], "icd": ["01.5", "2.5"], "id": ["1_0.5", "2"]})
    assert fit(codes, [1, 2]).model_.cat_features == (0, 1, 2)
    with pytest.warns(UserWarning, match=r"'size' is taken as categorical.*\['\?'\]"):
        fit(as_text.replace("nan", "?"), y)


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


@given(st.lists(st.none() | st.text("ab\0é", max_size=20), min_size=2, max_size=30, unique=True))
def test_any_distinct_texts_are_distinct_levels(levels):
    y = np.arange(len(levels))
    encoder = OrderedTargetEncoder(prior_weight=0).fit(pa.table({"x": levels}), y)
    for container in (dict, pl.DataFrame, pd.DataFrame):
        assert encoder.transform(container({"x": levels}))[:, 0].tolist() == y.tolist()


def test_a_column_of_numbers_that_became_text_keeps_its_levels_and_gaps():
    X = pd.DataFrame({"n": [4, 7, None] * 10})
    model = memorise(X, [1, 2, 3] * 10, cat_features=["n"], unknown_categories="error")
    assert np.array_equal(model.predict(X.map(str)), model.predict(X))


def test_unknown_categories():
    X, y = {"c": ["a", "b"] * 5, "x": range(10)}, range(10)
    new = {"c": ["a", "new", None], "x": [None, 1, 2]}
    model = fit(X, y)
    expected = model.predict(new)
    assert model.model_.count_unknown(new) == {"c": 2, "x": 1}
    assert model.model_.count_unknown(X) == {}
    with pytest.warns(UserWarning, match="2 in column 'c', the first being 'new' in row 1"):
        assert np.array_equal(model.set_params(unknown_categories="warn").predict(new), expected)
    strict = fit(X, y, unknown_categories="error")
    with pytest.raises(CatBoostError, match="'new' in row 1"):
        strict.model_.predict(new)
    with pytest.raises(CatBoostError, match="eval_set has categories"):
        strict.fit(X, y, eval_set=(new, [1, 2, 3]))


@pytest.mark.parametrize(
    ("X", "y"), [([[1, "a"]] * 40, range(40)), ([[1], [2], [3]], [7, 7, 7]), ([[1, "a"]], [7])]
)
def test_constant_data_gives_a_constant_model(X, y):
    with pytest.warns(UserWarning, match="constant"):
        model = CatBoostRegressor().fit(X, y)
    assert model.predict(X) == pytest.approx(np.mean(y))


def test_a_bare_row():
    X, y = mixed_table(100)
    model = CatBoostClassifier(10).fit(X, y)
    expected = model.predict_proba(X[:1])
    assert np.array_equal(model.predict_proba(X.iloc[0].to_dict()), expected)
    for row in (X.iloc[0].tolist(), X.iloc[0][::-1]):
        assert np.array_equal(model.predict_proba(row), expected[0])


X4 = [[1], [2], [3], [4]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": ["a", None, "b", "a"]}, "y is missing .* row 1"),
        ({"y": [0, 1, np.nan, 1]}, "y is missing .* row 2"),
        ({"y": [0, 1, 1, np.inf]}, "y is infinite in row 3"),
        ({"y": [0.1, 0.2, 0.3, 0.4]}, "use CatBoostRegressor"),
        ({"y": [1, 1, 1, 1]}, "one class"),
        ({"y": [0, 1]}, r"y has the shape \(2,\)"),
        ({"sample_weight": [1, -1, 1, 1]}, "sample_weight is negative in row 1"),
        ({"sample_weight": [1, 1, np.nan, 1]}, "sample_weight is missing .* row 2"),
        ({"sample_weight": [np.inf, 1, 1, 1]}, "sample_weight is infinite .* row 0"),
        ({"sample_weight": [0, 0, 0, 0]}, "sample_weight is zero"),
        ({"X": [1, 2, 3, 4]}, "Reshape"),
        ({"X": [[1], [2, 3], [3], [4]]}, "row 1 does not have 1 values"),
        ({"X": np.empty((0, 2))}, "0 sample"),
        ({"X": np.ones((4, 1), complex)}, "Complex"),
        ({"X": [[1], [{}], [3], [4]]}, "column '0' of X: row 1 holds a dict"),
        ({"X": [["a"], ["\ud800"], ["b"], ["c"]]}, "column '0' of X"),
        ({"X": "data.csv"}, "not str"),
        ({"cat_features": [1]}, "index 1"),
        ({"cat_features": ["a"]}, "column names"),
        ({"eval_set": (X4, [0, 1, 2, 1])}, "eval_set's y has the label .* in row 2"),
        ({"eval_set": ([[1, 2]], [0])}, "eval_set's X has 2 features"),
        ({"eval_set": np.ones((4, 1))}, "eval_set must be a tuple"),
    ],
)
def test_bad_input_is_named_and_the_earlier_fit_stays(arguments, message):
    model = CatBoostClassifier(5).fit(X4, ["p", "q", "p", "q"])
    before = model.model_
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(**{"X": X4, "y": [0, 1, 0, 1], **arguments})
    assert model.model_ is before
