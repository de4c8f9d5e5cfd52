import itertools
import math

import catboost
import jobs
import numpy as np
import pytest
import reference_model
from tables import TASKS, estimator, mixed_table, raw
from test_from_catboost import fit as fit_catboost

from tabbyboost import CatBoostError, CatBoostRegressor, Pool, from_catboost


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


@pytest.mark.parametrize("task", TASKS)
def test_everything_equals_catboosts_on_an_imported_model(task):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((900, 5)) < 0.05, np.nan, rng.normal(size=(900, 5)))
    y = np.nan_to_num(X[:, 0] * X[:, 1] + X[:, 2])
    y = y if task == "regression" else np.digitize(y, [0] if task == "binary" else [-0.5, 0.5])
    theirs = fit_catboost(task, X[:600], y[:600])
    ours, weights = from_catboost(theirs), rng.uniform(0.5, 2, 300)
    pools = Pool(X[600:], y[600:], weight=weights), catboost.Pool(X[600:], y[600:], weight=weights)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, 1e-5)
    # CatBoost adds the classes' contrasts with their signs, which leaves only rounding noise.
    pairs = [] if task == "multiclass" else ["Interaction"]
    for kind in ("PredictionValuesChange", "LossFunctionChange", "ShapValues", *pairs):
        values = ours.get_feature_importance(pools[0], kind)
        np.testing.assert_allclose(
            values, theirs.get_feature_importance(pools[1], kind), 1e-5, 2e-6, err_msg=kind
        )
    values = ours.get_feature_importance(pools[0], "ShapInteractionValues")
    expected = theirs.get_feature_importance(pools[1], "ShapInteractionValues")
    assert values.shape == expected.shape  # The last row and column are of no feature.
    np.testing.assert_allclose(values[..., :-1, :-1], expected[..., :-1, :-1], 1e-5, 2e-6)
    for kind in ("FeatureImportance", *pairs):
        frames = [
            model.get_feature_importance(type=kind, prettified=True) for model in (ours, theirs)
        ]
        assert frames[0].iloc[:, :-1].astype(str).equals(frames[1].iloc[:, :-1].astype(str))


def test_each_member_of_a_combination_gets_credit():
    rng = np.random.default_rng(0)
    X = rng.integers(20, size=(8000, 4))
    model = CatBoostRegressor(100, cat_features=range(4)).fit(X, (X[:, 1] + X[:, 3]) % 2)
    sizes = np.abs(model.get_feature_importance(X, "ShapValues")[:, :4]).mean(axis=0)
    for shares in (model.feature_importances_ / 100, sizes / sizes.sum()):
        assert shares == pytest.approx([0, 0.5, 0, 0.5], abs=0.07)


@pytest.mark.parametrize("has_eval_set", [False, True])
def test_select_features_keeps_what_matters(has_eval_set):
    (X, y), new = mixed_table(3000, "regression"), mixed_table(1000, "regression", seed=1)
    X, new_X = (
        x.assign(**{f"noise{i}": np.random.default_rng(i).random(len(x)) for i in range(6)})
        for x in (X, new[0])
    )
    model = CatBoostRegressor(150)
    summary = model.select_features(
        X, y, (new_X, new[1]) if has_eval_set else None, "size,1,6-11", 2, steps=3
    )
    assert summary["selected_features_names"] == ["size", "age"]
    assert sorted(summary["eliminated_features"]) == list(range(6, 12))
    assert summary["loss_graph"]["removed_features_count"] == [0, 3, 5, 6]
    assert summary["loss_graph"]["loss_values"][-1] < summary["loss_graph"]["loss_values"][0]
    assert model.score(*new) > 0.7


def test_what_is_refused():
    X, y = mixed_table(50, "regression")
    model = CatBoostRegressor(3).fit(X, y)
    for call, message in (
        (lambda: model.get_feature_importance(type="ShapValues"), "needs data"),
        (lambda: model.get_feature_importance(X, "LossFunctionChange"), "Pool with labels"),
        (lambda: model.get_feature_importance(type="Gain"), "type must be one of"),
        (lambda: model.select_features(X, y, num_features_to_select=7), "from 1 to 6"),
        (lambda: model.select_features(X, y, None, "0-99", 1), "has the index 6"),
    ):
        with pytest.raises(CatBoostError, match=message):
            call()
