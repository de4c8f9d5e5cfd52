"""Fits that end early: by the eval metric, a time limit or Ctrl-C."""

import os
import signal
import threading

import numpy as np
import pytest
from tables import integer_table, loss, mixed_table

from tabbyboost import CatBoostClassifier


def test_early_stopping_keeps_the_best_trees():
    X, y = mixed_table(300)
    held_out = mixed_table(300, seed=1)
    model = CatBoostClassifier(2000, learning_rate=0.5)
    model.fit(X, y, eval_set=held_out, early_stopping_rounds=15)
    history = model.evals_result_["validation"]["Logloss"]
    assert model.best_iteration_ == np.argmin(history) == model.tree_count_ - 1
    assert len(history) == model.tree_count_ + 15
    assert loss(model, *held_out) == pytest.approx(min(history), rel=1e-5)


@pytest.mark.parametrize("metric", ["F1", "Recall", "MCC", "Accuracy"])
def test_patience_is_not_spent_before_the_metric_can_move(metric):
    """No row is predicted to be of a rare class until the scores have climbed from its prior."""
    X = np.random.default_rng(0).normal(size=(6000, 6))
    y = 2 * X[:, 0] + X[:, 1] + np.random.default_rng(1).logistic(size=6000) > 5
    model = CatBoostClassifier(1000, learning_rate=0.01, eval_metric=metric)
    model.fit(X[:4000], y[:4000], eval_set=(X[4000:], y[4000:]), early_stopping_rounds=30)
    assert (model.predict(X[4000:]) & y[4000:]).any()


def test_early_stopping_without_an_eval_set_only_warns():
    X, y = integer_table()
    with pytest.warns(UserWarning, match="needs an eval_set"):
        model = CatBoostClassifier(8, depth=None, od_type="Iter", od_wait=2).fit(X, y)
    assert (model.tree_count_, model.get_all_params()["depth"]) == (8, 6)


needs_signals = pytest.mark.skipif(os.name != "posix", reason="sends a signal")


@pytest.mark.parametrize("iterations", [1_000_000, None])
def test_a_time_limit_leaves_a_model(iterations):
    X, y = mixed_table(2000)
    model = CatBoostClassifier(iterations, time_limit=1e-9).fit(X, y)
    assert model.tree_count_ == 1
    assert loss(model, X, y) < np.log(2)


@needs_signals
@pytest.mark.parametrize("iterations", [1_000_000, None])
@pytest.mark.usefixtures("sigint_raises")
def test_ctrl_c_keeps_the_trees_so_far(iterations, monkeypatch):
    X, y = mixed_table(20_000)
    model = CatBoostClassifier(iterations, learning_rate=0.05, verbose=5)
    # Another thread sends the signal, once the log shows that there are trees.
    sender = threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT))
    monkeypatch.setattr("builtins.print", lambda *_, **__: sender.ident or sender.start())
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert model.tree_count_ >= 4
    assert loss(model, *mixed_table(2000, seed=1)) < 0.68


def test_ctrl_c_before_the_first_tree_keeps_the_previous_fit():
    X, y = mixed_table(100)
    model = CatBoostClassifier(5).fit(X, y)
    before = model.model_

    def interrupt(y, predicted):
        raise KeyboardInterrupt

    interrupt.greater_is_better = False
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y, eval_set=(X, y), eval_metric=interrupt)
    assert model.model_ is before
