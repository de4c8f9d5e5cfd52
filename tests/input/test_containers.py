"""Frames, arrays, lists and sparse matrices of the same values are the same table."""

import pickle
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from four_kinds import KINDS, fit_kinds
from tables import fit_regressor, memorise, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool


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
    """Every other row lists its values backwards, and leaves its missing values out."""
    rows = frame.to_dict("records")
    rows[1::2] = [{k: v for k, v in reversed(x.items()) if pd.notna(v)} for x in rows[1::2]]
    return rows


@pytest.mark.parametrize("name", [*(x for x in CONTAINERS if x != "pool"), "ragged dicts"])
def test_a_slice_of_a_pool_holds_the_same_rows(name):
    X, y = mixed_table(500, "regression")
    X, odd = X.astype({"colour": int}), np.arange(1, 500, 2)
    part = Pool(CONTAINERS.get(name, ragged_dicts)(X), y, [4]).slice(odd)
    expected = fit_regressor(X.iloc[odd], y[odd], cat_features=[4])
    for pool in (part, pickle.loads(pickle.dumps(part))):
        assert np.array_equal(raw(fit_regressor(pool, None), X), raw(expected, X))
        assert np.array_equal(raw(expected, pool), raw(expected, X)[odd])


@pytest.mark.parametrize(
    "dtype", ["f2", "f4", ">f8", "g", "i1", "i2", ">i4", "i8", "u1", "u2", "u4", "u8", object]
)
def test_dtype_order_and_stride_do_not_matter(dtype):
    rng = np.random.default_rng(0)
    X, y = rng.integers(100, size=(300, 4)), rng.normal(size=300)
    expected = raw(fit_regressor(X.astype(float), y, cat_features=[1]), X)
    typed = X.astype(dtype)
    for layout in (typed, np.asfortranarray(typed), np.repeat(typed[::-1], 2, axis=1)[::-1, ::2]):
        layout.flags.writeable = False
        assert np.array_equal(raw(fit_regressor(layout, y, cat_features=[1]), layout), expected)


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
def test_a_table_beyond_the_machine_is_refused():
    X = np.broadcast_to(np.float32(0), (20_000_000, 100_000))
    with pytest.raises(CatBoostError, match="would take 2000 GB"):
        fit_regressor(X, np.broadcast_to(0.0, len(X)))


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


def test_a_bare_row():
    X, y = mixed_table(100)
    model = CatBoostClassifier(10).fit(X, y)
    expected = model.predict_proba(X[:1])
    assert np.array_equal(model.predict_proba(X.iloc[0].to_dict()), expected)
    for row in (X.iloc[0].tolist(), X.iloc[0][::-1]):
        assert np.array_equal(model.predict_proba(row), expected[0])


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
    model = fit_kinds(pool, None)
    np.testing.assert_allclose(model.predict(pool.slice([3, 2, 1, 0])), [30, 20, 10, 0], atol=0.01)
    with pytest.raises(CatBoostError, match=r"y is missing \(NaN\) in row 3"):
        CatBoostClassifier(1).fit(KINDS[:, None], column)
