"""rsm draws columns for each depth of a tree."""

import numpy as np
import pandas as pd
import pytest
import reference_model
from tables import NO_RANDOMNESS, fit_regressor, raw


def columns_by_tree(model):
    return [[split.source for split in tree.splits] for tree in reference_model.parse(model).trees]


@pytest.mark.parametrize("width", [10, 60])
def test_each_depth_has_its_own_draw(width):
    X = np.random.default_rng(0).normal(size=(300, width))
    trees = columns_by_tree(fit_regressor(X, X.sum(axis=1), rsm=1 / width, depth=5))
    assert max(len(set(columns)) for columns in trees) == 5


@pytest.mark.parametrize("width", [10, 60])
@pytest.mark.parametrize("is_category", [False, True])
def test_a_column_is_seen_with_the_chance_rsm(width, is_category):
    X = pd.DataFrame(np.random.default_rng(0).integers(20, size=(400, width)))
    settings = {"iterations": 400, "depth": 1, "learning_rate": 1e-4, **NO_RANDOMNESS}
    model = fit_regressor(X, X[0], rsm=0.3, cat_features=[0] if is_category else [], **settings)
    splits = [tree.splits[0] for tree in reference_model.parse(model).trees]
    is_first = [x.kind == reference_model.STATISTIC or x.source == 0 for x in splits]
    assert np.mean(is_first) == pytest.approx(0.3, abs=0.07)


@pytest.mark.parametrize("width", [6, 60])
def test_a_draw_that_cannot_split_does_not_end_the_tree(width):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=300), *[rng.integers(2, size=300)] * width])
    model = fit_regressor(X, X[:, 0] + X[:, 1], rsm=0.01, depth=4)
    assert {len(columns) for columns in columns_by_tree(model)} == {4}


def test_a_wide_table_gives_one_model_on_any_thread_count():
    X = np.random.default_rng(0).integers(30, size=(6000, 50))
    y = X[:, 0] % 3 * X[:, 1] + X[:, 5:].sum(axis=1)
    settings = {"iterations": 8, "rsm": 0.3, "cat_features": [0, 1, 2]}
    one, two = (raw(fit_regressor(X, y, thread_count=x, **settings), X) for x in (1, 2))
    assert np.array_equal(one, two)
