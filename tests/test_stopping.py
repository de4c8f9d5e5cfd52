"""Fits that end early: by callback, time limit, Ctrl-C or a kill."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import optuna
import pytest
from tables import TASKS, estimator, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor

needs_signals = pytest.mark.skipif(os.name != "posix", reason="sends a signal")


def test_callbacks_see_the_metrics_and_can_stop():
    X, y = mixed_table(300)
    seen = []

    class Stop:
        def after_iteration(self, info):
            return info.iteration < 7

    def watch(info):
        seen.append((info.iteration, info.metrics["validation"]["AUC"][-1]))

    model = CatBoostClassifier(100, custom_metric="AUC", use_best_model=False)
    model.fit(X, y, eval_set=(X, y), callbacks=[Stop(), watch])
    assert seen == list(enumerate(model.evals_result_["validation"]["AUC"], 1))
    assert model.tree_count_ == 7


def test_optuna_prunes_by_raising_and_the_earlier_fit_stays():
    X, y = mixed_table(300)
    model = CatBoostClassifier(30)

    def objective(trial):
        def prune(info):
            trial.report(info.metrics["validation"]["Logloss"][-1], info.iteration)
            if trial.should_prune():
                raise optuna.TrialPruned

        model.set_params(learning_rate=[0.3, 1e-4][trial.number])
        return loss(model.fit(X, y, eval_set=(X, y), callbacks=[prune]), X, y)

    study = optuna.create_study(pruner=optuna.pruners.MedianPruner(n_startup_trials=1))
    study.optimize(objective, n_trials=2)
    assert [trial.state.name for trial in study.trials] == ["COMPLETE", "PRUNED"]
    assert model.learning_rate_ == 0.3


@pytest.mark.parametrize("iterations", [1_000_000, None])
def test_a_time_limit_leaves_a_model(iterations):
    X, y = mixed_table(2000)
    model = CatBoostClassifier(iterations, time_limit=1e-9).fit(X, y)
    assert model.tree_count_ == 1
    assert loss(model, X, y) < np.log(2)


@needs_signals
@pytest.mark.parametrize("iterations", [1_000_000, None])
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


def test_ctrl_c_before_the_first_tree_keeps_the_earlier_fit():
    X, y = mixed_table(100)
    model = CatBoostClassifier(5).fit(X, y)
    before = model.model_

    def interrupt(y, predicted):
        raise KeyboardInterrupt

    interrupt.greater_is_better = False
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y, eval_set=(X, y), eval_metric=interrupt)
    assert model.model_ is before


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
@pytest.mark.parametrize("task", TASKS)
def test_a_snapshot_resumes_to_the_same_model(task, mode, tmp_path):
    (X, y), held_out = mixed_table(1500, task), mixed_table(300, task, seed=1)
    model = estimator(task, iterations=60, boosting_type=mode, used_ram_limit=0)
    unbroken = model.copy().fit(X, y, eval_set=held_out)
    model.set_params(snapshot_file=tmp_path / "s", thread_count=1)
    model.fit(X, y, eval_set=held_out, callbacks=[lambda info: info.iteration < 25])
    model.fit(X, y, eval_set=held_out, thread_count=3, used_ram_limit="1gb")
    assert np.array_equal(raw(model, X), raw(unbroken, X))
    assert model.evals_result_ == unbroken.evals_result_


@needs_signals
def test_a_killed_fit_resumes(tmp_path):
    script = f"""
import os, sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
from tables import *
kill = lambda info: info.iteration < 20 or os.kill(os.getpid(), 9)
CatBoostRegressor(snapshot_file="s", snapshot_interval=0).fit(*mixed_table(500), callbacks=[kill])
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    X, y = mixed_table(500)
    killed_size = (tmp_path / "s").stat().st_size
    resumed = CatBoostRegressor(snapshot_file=tmp_path / "s").fit(X, y)
    assert np.array_equal(raw(resumed, X), raw(CatBoostRegressor().fit(X, y), X))
    assert (tmp_path / "s").stat().st_size > killed_size


def test_a_snapshot_of_anything_else_is_refused_and_kept(tmp_path):
    X, y = mixed_table(200, "regression")
    path = tmp_path / "s"
    model = CatBoostRegressor(5, snapshot_file=path, save_snapshot=True).fit(X, y)
    content = path.read_bytes()
    for arguments, message in (
        ({"X": X, "y": y + (np.arange(200) == 7)}, "other data"),
        ({"X": X.replace("yes", "oui"), "y": y}, "other data"),
        ({"X": X, "y": y, "depth": 3}, "other parameters"),
    ):
        with pytest.raises(CatBoostError, match=message):
            model.fit(**arguments)
    assert path.read_bytes() == content
    path.write_bytes(content[:-1])
    with pytest.raises(CatBoostError, match="snapshot is damaged"):
        model.fit(X, y)
