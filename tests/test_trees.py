"""Working with some of a model's trees, and with the trees of several models."""

import numpy as np
import pytest
import reference_model
from tables import TASKS, estimator, loss, mixed_table, raw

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


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_prediction_types(task):
    X, y = mixed_table(200, task)
    model = CatBoostClassifier(12).fit(X, y)
    chances = model.predict_proba(X)
    assert np.array_equal(model.predict(X, "Class"), chances.argmax(axis=1))
    assert np.array_equal(list(model.staged_predict_proba(X))[-1], chances)
    assert np.array_equal(list(model.staged_predict(X))[-1], model.predict(X))
    np.testing.assert_allclose(model.predict_log_proba(X), np.log(chances))
    np.testing.assert_allclose(model.predict(X, "Exponent"), np.exp(raw(model, X)))
    with pytest.raises(CatBoostError, match="prediction_type"):
        model.predict(X, "probability")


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


def test_a_warm_start_on_numbers_equals_one_fit(tmp_path):
    X = np.random.default_rng(0).normal(size=(2000, 5))
    y = X[:, 0] * X[:, 1] + X[:, 2]
    CatBoostRegressor(20, learning_rate=0.1).fit(X, y).save_model(tmp_path / "m")
    continued = CatBoostRegressor(20, learning_rate=0.1).fit(X, y, init_model=tmp_path / "m")
    whole = CatBoostRegressor(40, learning_rate=0.1).fit(X, y)
    np.testing.assert_allclose(continued.predict(X), whole.predict(X), atol=1e-4)


@pytest.mark.parametrize("rows", ["same", "reversed", "more", "new"])
@pytest.mark.parametrize("task", TASKS)
def test_a_warm_start_learns_as_much_as_one_fit(task, rows):
    (X, y), new = mixed_table(6000, task), mixed_table(6000, task, seed=1)
    for frame in (X, new[0]):  # Its statistics give away each training row's label.
        frame["id"] = np.random.default_rng(0).integers(3000, size=6000).astype(str)
    parameters = {"learning_rate": 0.1, "boosting_type": "Plain", "model_size_reg": 0}
    first = estimator(task, iterations=40, **parameters).fit(X[:3000], y[:3000])
    chosen = {
        "same": slice(3000),
        "reversed": slice(2999, None, -1),
        "more": slice(4000),
        "new": slice(3000, None),
    }[rows]
    model = estimator(task, iterations=60, use_best_model=False, **parameters)
    model.fit(X[chosen], y[chosen], eval_set=new, init_model=first)
    whole = estimator(task, iterations=100, **parameters).fit(X[:3000], y[:3000])
    assert loss(model, *new) < 1.03 * loss(whole, *new) < 1.03 * loss(first, *new)
    assert np.array_equal(model.predict(X, "RawFormulaVal", 0, 40), raw(first, X))
    (recorded,) = model.evals_result_["validation"].values()
    assert recorded[-1] == pytest.approx(loss(model, *new), rel=1e-5)


@pytest.mark.parametrize("task", TASKS)
def test_a_warm_start_on_the_same_rows_starts_where_training_stopped(task):
    X, y = mixed_table(3000, task)
    weights = np.arange(len(y)) % 4
    parameters = {"boosting_type": "Plain", "has_time": True, "model_size_reg": 0}
    first = estimator(task, iterations=60, learning_rate=0.2, **parameters).fit(X, y, weights)
    more = estimator(task, iterations=1, learning_rate=1e-9, **parameters)
    more.fit(X, y, weights, init_model=first)
    (before,), (after,) = (x.evals_result_["learn"].values() for x in (first, more))
    assert after[0] == pytest.approx(before[-1], rel=1e-4)


def test_a_warm_start_learns_new_categories_and_keeps_its_classes():
    first = CatBoostClassifier(20).fit(
        {"c": [1, 2, 3] * 20}, ["x", "y", "z"] * 20, cat_features=[0]
    )
    new = {"c": ["1.0", "4.0"] * 20}
    model = CatBoostClassifier(50).fit(new, ["x", "z"] * 20, init_model=first)
    assert model.predict({"c": [1, 4]}).tolist() == ["x", "z"]
    assert model.classes_.tolist() == ["x", "y", "z"]
    with pytest.raises(CatBoostError, match="row 1, which is none of the classes"):
        model.fit(new, ["x", "w"] * 20, init_model=first)
    with pytest.raises(CatBoostError, match="init_model is a CatBoostClassifier"):
        CatBoostRegressor(5).fit(new, [1, 2] * 20, init_model=first)
