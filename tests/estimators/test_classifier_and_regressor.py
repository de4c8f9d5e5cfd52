"""The interface of the classifier and the regressor."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, r2_score
from tables import TASKS, estimator, integer_table, mixed_table

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool, cv

FOUR_ROWS = [[1, 0], [2, 1], [3, 0], [4, 1]]
MODES = [None, "Plain", "Ordered"]


@pytest.mark.parametrize("mode", MODES)
def test_four_rows(mode):
    classifier = CatBoostClassifier(iterations=500, learning_rate=0.01, boosting_type=mode)
    assert classifier.fit(FOUR_ROWS, [0, 1, 0, 1]).predict(FOUR_ROWS).tolist() == [0, 1, 0, 1]
    y = [1.5, 3.5, 2.5, 4.5]
    regressor = CatBoostRegressor(iterations=1000, depth=8, boosting_type=mode).fit(FOUR_ROWS, y)
    assert regressor.predict(FOUR_ROWS) == pytest.approx(y, abs=0.15)


@pytest.mark.parametrize("kind", [CatBoostClassifier, CatBoostRegressor])
def test_class_methods(kind):
    assert "ordered boosting" in kind.get_capabilities()
    assert ("RMSE loss" in kind.get_capabilities()) == (kind is CatBoostRegressor)
    assert "O(T·n·d·D)" in kind.get_complexity()
    assert "O(T·D)" in kind.get_complexity()
    paper, library = kind.get_references()
    assert "NeurIPS 2018" in paper
    assert "arXiv:1810.11363" in library


@pytest.mark.parametrize("task", TASKS)
def test_shapes_and_score(task):
    X, y = mixed_table(400, task)
    weights = np.random.default_rng(0).random(400)
    model = estimator(task, iterations=20)
    assert model.fit(X, y) is model
    assert model.predict(X).shape == (400,)
    metric = r2_score if task == "regression" else accuracy_score
    expected = metric(y, model.predict(X), sample_weight=weights)
    assert model.score(X, y, weights) == pytest.approx(expected)
    if task != "regression":
        assert model.predict_proba(X).shape == (400, model.n_classes_) == (400, len(set(y)))


def test_an_unfitted_estimator_says_so():
    assert not hasattr(CatBoostClassifier(), "classes_")
    with pytest.raises(ValueError, match="not fitted"):
        CatBoostRegressor().predict(FOUR_ROWS)


def test_mistakes_are_named():
    X, y = integer_table()
    model = CatBoostClassifier(5).fit(X, y)
    with pytest.raises(CatBoostError, match="no label in y is one of the classes"):
        model.score(X, y.astype(str))
    with pytest.raises(CatBoostError, match=r"label 2 in row .*\[0, 1\]"):
        model.fit(X, 2 * y, init_model=model)
    with pytest.raises(CatBoostError, match="takes no snapshot_file"):
        cv(Pool(X, y), {"loss_function": "Logloss", "snapshot_file": "unwritten"})
