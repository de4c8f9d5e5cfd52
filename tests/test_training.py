"""Split choices and leaf values against the brute-force trainer."""

import numpy as np
import pandas as pd
import pytest
import reference_model
import reference_trainer
from tables import NO_RANDOMNESS, TASKS, estimator

ROWS = 400


def small_table(task):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.integers(9, size=(ROWS, 3)), columns=["a", "b", "gaps"], dtype=float)
    frame["colour"] = rng.choice(["red", "green", "blue", "grey"], ROWS)
    signal = np.sin(frame.a) + frame.b * frame.gaps / 30 + (frame.colour == "red")
    frame.loc[rng.random(ROWS) < 0.2, "gaps"] = np.nan
    y = (signal + frame.gaps.isna() + rng.normal(size=ROWS) / 2).to_numpy()
    if task != "regression":
        y = np.digitize(y, [1] if task == "binary" else [0.5, 1.5])
    return frame, y, rng.uniform(0.5, 2, ROWS)


def plain_candidates(frame):
    above = [frame[name] > border for name in ("a", "b", "gaps") for border in range(8)]
    gaps_right = [(frame.gaps > border) | frame.gaps.isna() for border in range(9)]
    one_hot = [frame.colour == level for level in frame.colour.unique()]
    return np.array(above + gaps_right + one_hot)


def fit(task, mode, frame, y, weights, **parameters):
    model = estimator(task, iterations=8, depth=3, learning_rate=0.3, l2_leaf_reg=2, **parameters)
    model.set_params(boosting_type=mode, has_time=True, **NO_RANDOMNESS)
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
    model = fit(task, mode, frame, y, weights, one_hot_max_size=2, model_size_reg=0)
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
