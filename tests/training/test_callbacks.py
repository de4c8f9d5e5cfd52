"""Callbacks, and the progress that a fit shows."""

import os

import numpy as np
import optuna
from tables import loss, mixed_table, raw

from tabbyboost import CatBoostClassifier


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


def test_optuna_prunes_by_raising_and_the_previous_fit_stays():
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
