"""Batch prediction, against the reference evaluator."""

import concurrent.futures

import numpy as np
import pandas as pd
import pytest
import reference_model
from hypothesis import given
from hypothesis import strategies as st
from tables import TASKS, estimator, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Model, _core
from tabbyboost._model.predictor import Predictor


def assert_matches_reference(model, frame):
    expected = reference_model.predict_raw(reference_model.parse(model), frame)
    np.testing.assert_allclose(raw(model, frame), expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("task", TASKS)
def test_matches_reference_with_missing_values_and_unseen_levels(task):
    model = estimator(task, iterations=70).fit(*mixed_table(3000, task))
    tables = reference_model.parse(model).tables
    assert any(len(table.features) > 1 for table in tables)
    assert any(table.conditions for table in tables)
    new, _ = mixed_table(333, task, seed=1)
    new.loc[::7, "shop"] = "unseen"
    new.loc[::11, "flag"] = None
    new.loc[::13, "age"] = np.nan
    assert_matches_reference(model, new)


@pytest.mark.parametrize("depth", range(1, 17))
def test_every_depth(depth):
    rng = np.random.default_rng(depth)
    frame = pd.DataFrame(rng.normal(size=(700, 20)))
    model = estimator("multiclass", iterations=3, depth=depth).fit(frame, rng.integers(3, size=700))
    assert [len(tree.splits) for tree in reference_model.parse(model).trees] == [depth] * 3
    assert_matches_reference(model, frame)


@pytest.mark.parametrize("border_count", [1, 7, 254, 255, 2000, 65535])
def test_values_at_and_beside_each_border(border_count):
    rng = np.random.default_rng(0)
    x = np.where(rng.random(3000) < 0.05, np.nan, rng.normal(size=3000))
    model = CatBoostRegressor(120, border_count=border_count).fit(x[:, None], rng.normal(size=3000))
    trees = reference_model.parse(model).trees
    borders = np.unique([split.border for tree in trees for split in tree.splits])
    assert np.isfinite(borders).sum() <= border_count
    assert border_count < 2000 or len(borders) > 254
    probes = [borders, np.nextafter(borders, np.inf), [np.nan, np.inf, -np.inf]]
    assert_matches_reference(model, pd.DataFrame(np.concatenate(probes)))


@pytest.mark.parametrize("task", TASKS)
def test_batch_size_and_threads_change_no_bit(task):
    X, y = mixed_table(5000, task)
    model = estimator(task, iterations=100).fit(X, y).model_
    whole = model.predict_raw(X, thread_count=1)
    assert np.array_equal(model.predict_raw(X, thread_count=5), whole)
    for size in (0, 1, 15, 33, 257):
        assert np.array_equal(model.predict_raw(X[100 : 100 + size]), whole[100 : 100 + size])


def test_threads_share_a_model():
    X, y = mixed_table(4000)
    model = estimator("binary", iterations=100).fit(X, y)
    expected = model.predict_proba(X)
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert all(np.array_equal(p, expected) for p in pool.map(model.predict_proba, [X] * 24))


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_probabilities_follow_the_raw_scores(task):
    X, y = mixed_table(500, task)
    model = estimator(task, iterations=30).fit(X, y)
    scores = raw(model, X)
    odds = np.exp(scores if task == "multiclass" else np.column_stack([0 * scores, scores]))
    np.testing.assert_allclose(model.predict_proba(X), odds / odds.sum(axis=1, keepdims=True))
    assert np.array_equal(model.predict(X), odds.argmax(axis=1))


def test_a_missing_value_that_training_never_met_acts_as_the_median():
    x = np.arange(101.0)[:, None]
    model = CatBoostRegressor(200).fit(x, x[:, 0])
    assert model.predict([[None]]) == model.predict([[50]])


def test_a_regression_model_has_no_probabilities():
    with pytest.raises(CatBoostError, match="regression"):
        CatBoostRegressor(2).fit([[1], [2]], [1, 2]).model_.predict_proba([[1]])


@given(st.integers(0, 2**32), st.integers(1, 12), st.sampled_from([1, 3, 255]), st.integers(1, 6))
def test_any_table_is_looked_up_exactly(seed, statistics, borders, members):
    """Keys of up to 60 bits, with bins that do and do not fit beside them, and full buckets."""
    rng = np.random.default_rng(seed)
    parts, table = _core.ModelParts(), _core.CategoryTable()
    features = [_core.Feature(str(index), True, False, _core.Reading()) for index in range(members)]
    for feature in features:
        feature.levels = list(map(str, range(1, 1023)))
    X = rng.integers(1, 1023, size=(4000, members))
    keys = X @ 1024 ** np.arange(members)[::-1]
    table.keys, table.features = np.unique(keys[: rng.choice([0, 5, 3000])]), list(range(members))
    bins = rng.integers(borders + 1, size=(len(table.keys) + 1, statistics))
    table.statistics = [_core.Statistic(range(borders), unseen) for unseen in bins[-1]]
    table.bins = bins[:-1]
    cuts = rng.integers(borders, size=statistics)
    kind = _core.SplitKind.STATISTIC
    parts.splits = [_core.Split(kind, statistic=i, value=cut) for i, cut in enumerate(cuts)]
    parts.features, parts.tables, parts.depths, parts.bias = features, [table], [statistics], [0]
    parts.leaf_values = parts.leaf_weights = np.arange(2**statistics)
    metadata = CatBoostRegressor(1).fit([[0], [1]], [0, 1]).model_._predictor.metadata
    model = Model(Predictor(_core.Evaluator.from_parts(parts, metadata.describe())))
    row_of = {key: row for row, key in enumerate(table.keys.tolist())}
    expected = (bins[[row_of.get(key, -1) for key in keys]] > cuts) @ 2 ** np.arange(statistics)
    assert np.array_equal(model.predict(X), expected)
    assert [model.predict_one(row) for row in X[::10].tolist()] == expected[::10].tolist()


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_prediction_types(task):
    X, y = mixed_table(200, task)
    model = CatBoostClassifier(12).fit(X, y)
    probabilities = model.predict_proba(X)
    assert np.array_equal(model.predict(X, "Class"), probabilities.argmax(axis=1))
    assert np.array_equal(list(model.staged_predict_proba(X))[-1], probabilities)
    assert np.array_equal(list(model.staged_predict(X))[-1], model.predict(X))
    np.testing.assert_allclose(model.predict_log_proba(X), np.log(probabilities))
    np.testing.assert_allclose(model.predict(X, "Exponent"), np.exp(raw(model, X)))
    with pytest.raises(CatBoostError, match="prediction_type"):
        model.predict(X, "probability")
