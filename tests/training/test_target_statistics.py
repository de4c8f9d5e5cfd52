"""Statistics of categories and their combinations learn the signal, and leak no label."""

import numpy as np
import pytest
import reference_model
from tables import TASKS, estimator, loss, mixed_table

from tabbyboost import CatBoostClassifier

both_modes = pytest.mark.parametrize("mode", ["Plain", "Ordered"])
may_be_constant = pytest.mark.filterwarnings("ignore:the model is a constant")


@may_be_constant
@both_modes
@pytest.mark.parametrize("repeats", [1, 2])
def test_ids_with_random_labels_teach_nothing(mode, repeats):
    rng = np.random.default_rng(0)
    ids = np.repeat(np.arange(4000 // repeats), repeats)[:, None]
    model = CatBoostClassifier(200, learning_rate=0.05, cat_features=[0], boosting_type=mode)
    model.fit(ids, rng.integers(2, size=4000))
    for new_rows in (ids, ids + 4000):
        assert loss(model, new_rows, rng.integers(2, size=4000)) < np.log(2) + 0.01


@both_modes
def test_a_constant_category_does_not_leak(mode):
    # Leave-one-out statistics would give each row's label away here (the paper's section 3.2).
    rng = np.random.default_rng(0)
    X, y = np.zeros((3000, 1)), rng.integers(2, size=3000)
    X[:30] = np.arange(30)[:, None]
    model = CatBoostClassifier(200, learning_rate=0.05, cat_features=[0], boosting_type=mode)
    assert model.fit(X, y).predict_proba([[0]])[0, 1] == pytest.approx(0.5, abs=0.1)


@both_modes
def test_combinations_learn_what_no_single_column_shows(mode):
    rng = np.random.default_rng(0)
    X = rng.integers(30, size=(12_000, 8))
    y = (X[:, 2] + X[:, 5]) % 2
    losses = []
    for complexity in (1, 2):
        model = CatBoostClassifier(150, cat_features=range(8), boosting_type=mode)
        model.set_params(max_ctr_complexity=complexity, learning_rate=0.1)
        losses.append(loss(model.fit(X[:10_000], y[:10_000]), X[10_000:], y[10_000:]))
        tables = reference_model.parse(model).tables
        assert max(len(t.features) + bool(t.conditions) for t in tables) == complexity
    assert losses[0] > 0.6
    assert losses[1] < 0.1


@pytest.mark.parametrize("task", TASKS)
def test_final_statistics_follow_their_recipes(task):
    X, y = mixed_table(2000, task)
    weights = np.random.default_rng(0).uniform(0.2, 3, 2000)
    model = reference_model.parse(estimator(task, iterations=60).fit(X, y, weights))
    weights /= weights.mean()
    assert len(model.tables) > 3
    for table in model.tables:
        groups = np.unique(reference_model.table_keys(model, X, table), return_inverse=True)[1]
        for index, recipe in enumerate(table.statistics):
            value = np.bincount(groups, weights)
            if recipe.kind == reference_model.COUNT:
                value = np.bincount(groups) + recipe.prior_weight * (np.bincount(groups) < 10)
            else:
                is_mean = recipe.kind == reference_model.TARGET_MEAN
                total = np.bincount(groups, weights * (y if is_mean else y == recipe.target_class))
                value = (total + recipe.prior_weight * recipe.prior) / (value + recipe.prior_weight)
                assert recipe.unseen_bin == np.searchsorted(recipe.borders, recipe.prior)
            bins = reference_model.statistic_bins(model, X, table, index)
            assert (np.searchsorted(recipe.borders, value[groups] - 1e-4) <= bins).all()
            assert (bins <= np.searchsorted(recipe.borders, value[groups] + 1e-4)).all()


def test_a_common_category_keeps_its_count_at_prediction():
    # Every count from 40 to 69 occurs, so one more row would move some class over any border.
    y = np.repeat(np.arange(30), np.arange(40, 70))
    X = y.astype(str)[:, None]
    model = estimator("multiclass", iterations=150, boosting_type="Plain", cat_features=[0])
    assert model.fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("task", TASKS)
def test_weights_that_follow_the_label_do_not_leak_it(task):
    rng = np.random.default_rng(0)
    X = {"id": rng.integers(3000, size=3000).astype(str)}
    y = rng.integers(3 if task == "multiclass" else 2, size=3000)
    model = estimator(task, iterations=30, learning_rate=0.2).fit(X, y, 1.0 + 2 * y)
    (learn,) = model.evals_result_["learn"].values()
    assert learn[-1] > 0.9 * learn[0]
