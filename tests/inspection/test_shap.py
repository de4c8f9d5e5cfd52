"""SHAP values and interactions."""

import itertools
import math

import jobs
import numpy as np
import pytest
import reference_model
from tables import TASKS, estimator, mixed_table, raw

from tabbyboost import CatBoostRegressor, Pool


def columns_of(model, split):
    if split.kind != reference_model.STATISTIC:
        return {split.source}
    table = model.tables[split.source]
    return {*table.features.tolist(), *(condition.source for condition in table.conditions)}


def game(model, frame):
    """The worth of each set of columns, by row and output, from walking down each tree."""

    def walk(tree, sides, known, level, first):
        if level < 0:
            return np.tile(tree.values[:, first], (len(frame), 1))
        starts = first, first + (1 << level)
        left, right = (walk(tree, sides, known, level - 1, start) for start in starts)
        if columns_of(model, tree.splits[level]) <= known:
            return np.where(sides[level][:, None], right, left)
        weights = [tree.weights[start : start + (1 << level)].sum() for start in starts]
        return np.average([left, right], 0, weights if any(weights) else None)

    sides = [[reference_model.goes_right(model, frame, x) for x in t.splits] for t in model.trees]
    columns = range(frame.shape[1])
    return {
        frozenset(known): model.bias
        + sum(
            walk(t, s, set(known), len(s) - 1, 0) for t, s in zip(model.trees, sides, strict=True)
        )
        for size in range(len(columns) + 1)
        for known in itertools.combinations(columns, size)
    }


@pytest.mark.parametrize("task", TASKS)
def test_shap_values_and_interactions_equal_brute_force(task):
    model = estimator(task, iterations=12, depth=4, model_size_reg=0).fit(*mixed_table(2000, task))
    parsed, (X, _) = reference_model.parse(model), mixed_table(30, seed=1)
    assert any(len(table.features) + len(table.conditions) > 1 for table in parsed.tables)
    worth, n = game(parsed, X), X.shape[1]
    expected = np.zeros((*worth[frozenset()].shape, n + 1))
    pairs = np.zeros((*expected.shape, n + 1))
    expected[..., n] = worth[frozenset()]
    for known, a in itertools.product(worth, range(n)):
        if a not in known:
            gain = worth[known | {a}] - worth[known]
            expected[..., a] += gain / (n * math.comb(n - 1, len(known)))
            for b in set(range(n)) - known - {a}:
                joint = worth[known | {a, b}] - worth[known | {b}] - gain
                pairs[..., a, b] += joint / (2 * (n - 1) * math.comb(n - 2, len(known)))
    pairs[..., range(n), range(n)] = (expected - pairs.sum(axis=3))[..., :n]
    for kind, values in (("ShapValues", expected), ("ShapInteractionValues", pairs)):
        np.testing.assert_allclose(
            model.get_feature_importance(X, kind), values.squeeze(), atol=1e-6
        )


@pytest.mark.parametrize("loss", jobs.LOSSES)
def test_shap_values_add_up_to_the_raw_scores(loss):
    model = jobs.estimator(loss, iterations=70).fit(jobs.pool(loss, 600))
    X, _ = mixed_table(700, seed=1)
    values = model.get_feature_importance(X, "ShapValues", thread_count=3)
    np.testing.assert_allclose(values.sum(axis=-1), raw(model, X), rtol=1e-13, atol=1e-13)
    assert np.array_equal(model.get_feature_importance(X.iloc[5], "ShapValues")[0], values[5])
    by_pairs = model.get_feature_importance(X[:9], "ShapInteractionValues").sum(axis=-1)
    np.testing.assert_allclose(by_pairs[..., :-1], values[:9, ..., :-1], rtol=1e-4, atol=1e-5)
    changes = model.get_feature_importance(jobs.pool(loss, 1200, seed=1), "LossFunctionChange")
    assert changes.argmax() in (0, 1)
    assert model.feature_importances_.sum() == pytest.approx(100)


def test_deep_trees_and_a_baseline():
    X = np.random.default_rng(0).normal(size=(300, 30))
    pool = Pool(X, X[:, 0], baseline=X[:, 1])
    model = CatBoostRegressor(3, 16).fit(pool)
    np.testing.assert_allclose(
        model.get_feature_importance(pool, "ShapValues").sum(1), raw(model, pool)
    )
    assert model.get_feature_importance(X[:0], "ShapValues").shape == (0, 31)
