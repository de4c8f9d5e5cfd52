"""Split choices and leaf values, against the brute-force trainer and closed forms."""

import numpy as np
import pandas as pd
import pytest
import reference_model
import reference_trainer
from tables import NO_RANDOMNESS, TASKS, estimator

from tabbyboost import CatBoostClassifier, CatBoostRegressor

ROWS = 400


def small_table(task):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.integers(9, size=(ROWS, 3)), columns=["a", "b", "c"], dtype=float)
    frame["colour"] = rng.choice(["red", "green", "blue", "grey"], ROWS)
    signal = np.sin(frame.a) + frame.b * frame.c / 30 + (frame.colour == "red")
    frame.loc[rng.random(ROWS) < 0.2, "c"] = np.nan
    y = (signal + frame.c.isna() + rng.normal(size=ROWS) / 2).to_numpy()
    if task != "regression":
        y = np.digitize(y, [1] if task == "binary" else [0.5, 1.5])
    return frame, y, rng.uniform(0.5, 2, ROWS)


def plain_candidates(frame):
    above = [frame[name] > border for name in ("a", "b", "c") for border in range(8)]
    missing_right = [(frame.c > border) | frame.c.isna() for border in range(9)]
    one_hot = [frame.colour == level for level in frame.colour.unique()]
    return np.array(above + missing_right + one_hot)


def fit(task, mode, frame, y, weights, **parameters):
    model = estimator(task, iterations=8, depth=3, learning_rate=0.3, l2_leaf_reg=2)
    model.set_params(boosting_type=mode, has_time=True, **NO_RANDOMNESS, **parameters)
    return reference_model.parse(model.fit(frame, y, weights))


def reference_trees(task, mode, candidates, y, weights):
    return reference_trainer.train(
        task, candidates, y, weights, trees=8, depth=3, rate=0.3, l2=2, ordered=mode == "Ordered"
    )


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
@pytest.mark.parametrize("task", TASKS)
def test_splits_and_leaves(task, mode):
    frame, y, weights = small_table(task)
    model = fit(task, mode, frame, y, weights)
    np.testing.assert_allclose(
        model.bias, reference_trainer.starting_scores(task, y, weights), 1e-6
    )
    candidates = plain_candidates(frame)
    expected = reference_trees(task, mode, candidates, y, weights)
    for tree, (chosen, values) in zip(model.trees, expected, strict=True):
        sides = [reference_model.goes_right(model, frame, split) for split in tree.splits]
        assert np.array_equal(sides, candidates[chosen])
        np.testing.assert_allclose(tree.values, values, atol=1e-5)
        leaves = reference_model.leaf_indices(model, frame, tree.splits)
        np.testing.assert_allclose(
            tree.weights, np.bincount(leaves, weights / weights.mean(), 8), 1e-5
        )


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
@pytest.mark.parametrize("task", TASKS)
def test_leaves_are_fitted_on_ordered_statistics(task, mode):
    """Rows reach their leaves by the statistics of earlier rows alone, combinations included."""
    frame, y, weights = small_table(task)
    frame["band"] = (frame.a * 2 + frame.b % 2).astype(int).astype(str)
    frame = frame.drop(columns="a")
    model = fit(task, mode, frame, y, weights, iterations=20, one_hot_max_size=2, model_size_reg=0)
    assert any(len(table.features) + len(table.conditions) > 1 for table in model.tables)
    weights /= weights.mean()

    def goes_right(split):
        if split.kind != reference_model.STATISTIC:
            return reference_model.goes_right(model, frame, split)
        table = model.tables[split.source]
        recipe = table.statistics[split.statistic]
        groups = reference_model.table_keys(model, frame, table)
        if recipe.kind == reference_model.COUNT:
            return (groups[:, None] == groups).sum(axis=1) > recipe.borders[split.value]
        target = y if recipe.kind == reference_model.TARGET_MEAN else y == recipe.target_class
        total = reference_trainer.ordered_sums(groups, weights * target)
        count = reference_trainer.ordered_sums(groups, weights)
        value = (total + recipe.prior_weight * recipe.prior) / (count + recipe.prior_weight)
        return value > recipe.borders[split.value]

    scores = np.tile(model.bias, (ROWS, 1))
    for tree in model.trees:
        leaves = sum(goes_right(split).astype(int) << bit for bit, split in enumerate(tree.splits))
        pairs = reference_trainer.derivatives(task, y, scores, weights)
        gradient, hessian = reference_trainer.leaf_sums(pairs, leaves, slice(None), 8)
        np.testing.assert_allclose(tree.values.T, 0.3 * gradient / (hessian + 2), atol=1e-5)
        scores += tree.values.T[leaves]


def test_small_leaves_take_an_ancestors_value():
    X, y = np.random.default_rng(0).normal(size=(300, 3)), np.random.default_rng(1).normal(size=300)
    model = CatBoostRegressor(1, 4, 1.0, 0, min_data_in_leaf=30).fit(X, y)
    leaves = model.calc_leaf_indexes(X)[:, 0]
    assert np.bincount(leaves)[leaves].min() < 30
    for leaf, predicted in zip(leaves, model.predict(X), strict=True):
        nodes = (leaves % width == leaf % width for width in (16, 8, 4, 2, 1))
        assert predicted == pytest.approx(
            y[next(x for x in nodes if x.sum() >= 30)].mean(), abs=1e-6
        )


@pytest.mark.parametrize("classes", [2, 4])
def test_many_newton_steps_reach_the_best_leaf_values(classes):
    rng = np.random.default_rng(0)
    x = rng.random(4000) < 0.1
    y = np.where(
        x & (rng.random(4000) < 0.9), 1, rng.integers(classes, size=4000) * (rng.random(4000) < 0.1)
    )
    model = CatBoostClassifier(1, 1, 1.0, 0, leaf_estimation_iterations=50).fit(x[:, None], y)
    shares = [np.bincount(y[x == side], minlength=classes) / (x == side).sum() for side in (0, 1)]
    np.testing.assert_allclose(model.predict_proba([[0], [1]]), shares, atol=0.02)
