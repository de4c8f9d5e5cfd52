import os

import numpy as np
import pytest
import reference_model
from sklearn.metrics import accuracy_score, r2_score
from tables import TASKS, estimator, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostRegressor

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
def test_ten_parameters_by_position(kind):
    model = kind(100, 6, 0.03, 3.0, 128, 1.0, 1.0, None, False, None).fit(FOUR_ROWS, [0, 1, 0, 1])
    assert model.tree_count_ == len(reference_model.parse(model).trees) == 100
    assert repr(kind(100, rsm=0.5)) == f"{kind.__name__}(iterations=100, rsm=0.5)"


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


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
@pytest.mark.parametrize("task", TASKS)
def test_the_recorded_loss_is_that_of_the_saved_model(task, mode):
    X, y = mixed_table(2000, task)
    first, second = mixed_table(700, task, seed=1), mixed_table(300, task, seed=2)
    second[0].loc[::5, "shop"] = "unseen"
    second[0].loc[::3, "age"] = np.nan
    weights = np.arange(300.0)
    model = estimator(task, iterations=60, boosting_type=mode, use_best_model=False)
    without = raw(model.fit(X, y), X)
    model.fit(X, y, eval_set=[first, (*second, weights)])
    ends = [next(iter(model.evals_result_[f"validation_{i}"].values()))[-1] for i in range(2)]
    assert ends == pytest.approx([loss(model, *first), loss(model, *second, weights)], rel=1e-5)
    assert np.array_equal(raw(model, X), without)


def test_early_stopping_keeps_the_best_trees():
    X, y = mixed_table(300)
    held_out = mixed_table(300, seed=1)
    model = CatBoostClassifier(2000, learning_rate=0.5)
    model.fit(X, y, eval_set=held_out, early_stopping_rounds=15)
    history = model.evals_result_["validation"]["Logloss"]
    assert model.best_iteration_ == np.argmin(history) == model.tree_count_ - 1
    assert len(history) == model.tree_count_ + 15
    assert loss(model, *held_out) == pytest.approx(min(history), rel=1e-5)


def test_verbosity(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = mixed_table(200)
    quiet = CatBoostClassifier(25).fit(X, y)
    assert capfd.readouterr() == ("", "")
    logged = CatBoostClassifier(25, verbose=10).fit(X, y)
    lines = capfd.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == ["10/25", "20/25", "25/25"]
    assert np.array_equal(raw(logged, X), raw(quiet, X))
    CatBoostClassifier(25, verbose=True).fit(X, y, eval_set=(X, y))
    bar = capfd.readouterr().err
    assert all(part in bar for part in ("25/25", "Logloss", "learn", "validation", "<00:00"))
    assert os.listdir() == []


def test_an_unfitted_estimator_says_so():
    assert not hasattr(CatBoostClassifier(), "classes_")
    with pytest.raises(ValueError, match="not fitted"):
        CatBoostRegressor().predict(FOUR_ROWS)
