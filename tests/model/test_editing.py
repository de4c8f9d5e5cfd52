"""Ranges of trees, shrinking, and sums of models."""

import numpy as np
import pytest
import reference_model
from four_kinds import DAYS, KINDS, fit_kinds
from tables import TASKS, estimator, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, sum_models


@pytest.mark.parametrize("task", TASKS)
def test_ranges_stages_leaves_and_shrink_agree(task):
    X, y = mixed_table(600, task)
    model = estimator(task, iterations=70, depth=4).fit(X, y)
    parsed = reference_model.parse(model)
    leaves = [reference_model.leaf_indices(parsed, X, tree.splits) for tree in parsed.trees]
    assert np.array_equal(model.calc_leaf_indexes(X), np.transpose(leaves))
    assert np.array_equal(model.calc_leaf_indexes(X, 5, 40), np.transpose(leaves[5:40]))
    values = np.array([x.values[:, leaf].T for x, leaf in zip(parsed.trees, leaves, strict=True)])
    for first, end in ((0, 1), (0, 45), (7, 70)):
        expected = np.squeeze(values[first:end].sum(axis=0) + parsed.bias * (first == 0))
        part = model.predict(X, "RawFormulaVal", first, end)
        np.testing.assert_allclose(part, expected, atol=1e-5)
        assert np.array_equal(raw(model.copy().shrink(end, first), X), part)
    stages = list(model.staged_predict(X, "RawFormulaVal", 3, 0, 25))
    assert np.array_equal(stages, [model.predict(X, "RawFormulaVal", 3, x) for x in (28, 53, 70)])
    assert model.tree_count_ == 70
    with pytest.raises(CatBoostError, match="ntree_end must be an integer from 0 to 70"):
        model.predict(X, ntree_end=71)


@pytest.mark.parametrize("task", TASKS)
def test_a_sum_of_models_with_other_columns_and_levels(task):
    (X, y), (other, other_y) = mixed_table(900, task), mixed_table(700, task, seed=1)
    first = estimator(task, iterations=40).fit(X, y)
    second = estimator(task, iterations=30).fit(other[other.columns[:0:-1]], other_y)
    new, _ = mixed_table(2000, task, seed=2)
    blend = sum_models([first, second.model_], [0.25, -2])
    np.testing.assert_allclose(
        raw(blend, new), raw(first, new) / 4 - 2 * raw(second, new), atol=1e-4
    )
    assert (type(blend), blend.tree_count_) == (type(first), 70)


def test_models_that_cannot_be_summed():
    X = [[1], [2]]
    numeric = CatBoostClassifier(2).fit(X, [0, 1])
    for other, message in (
        (CatBoostClassifier(2).fit(X, [0, 2]), "different classes"),
        (CatBoostClassifier(2, cat_features=[0]).fit(X, [0, 1]), "categorical in one"),
        (CatBoostClassifier(2, loss_function="MultiClass").fit(X, [0, 1]), "kinds of prediction"),
        (CatBoostClassifier(2).fit([[1, 1], [2, 2]], [0, 1]), "columns differ"),
    ):
        with pytest.raises(CatBoostError, match=message):
            sum_models([numeric, other])


def test_a_sum_claims_only_the_constraints_that_it_keeps():
    X, y = mixed_table(600, "regression")
    rising = {"monotone_constraints": {"age": 1}}
    bound, free = CatBoostRegressor(10, **rising).fit(X, y), CatBoostRegressor(10).fit(X, y)
    assert (
        CatBoostRegressor(10, **rising).fit(X, y, init_model=sum_models([bound, bound])).tree_count_
        == 30
    )
    for broken in (sum_models([bound, free]), sum_models([bound], [-1])):
        with pytest.raises(CatBoostError, match="init_model lacked it"):
            CatBoostRegressor(10, **rising).fit(X, y, init_model=broken)


def test_a_sum_refuses_dates_beside_numbers():
    with pytest.raises(CatBoostError, match="'t' holds dates in one model"):
        sum_models([fit_kinds({"t": DAYS}), fit_kinds({"t": KINDS})])
