"""A snapshot resumes its own fit, and no other."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tables import TASKS, estimator, integer_table, mixed_table, raw

from tabbyboost import CatBoostError, CatBoostRegressor
from tabbyboost._parameters import PARAMETERS

needs_signals = pytest.mark.skipif(os.name != "posix", reason="sends a signal")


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
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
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


def test_a_snapshot_knows_its_custom_loss(tmp_path):
    X, y = integer_table()
    model = CatBoostRegressor(5, snapshot_file=tmp_path / "snapshot")
    model.fit(X, y, loss_function=lambda y, raw: (raw - y, 1))
    model.fit(X, y, loss_function=lambda y, raw: (raw - y, 1))
    with pytest.raises(CatBoostError, match="parameters"):
        model.fit(X, y, loss_function=lambda y, raw: (np.sign(raw - y), 1))


def test_a_parameter_from_a_later_release_leaves_a_snapshot_valid(tmp_path, monkeypatch):
    X, y = mixed_table(300, "regression")
    model = CatBoostRegressor(20, snapshot_file=tmp_path / "s")
    model.fit(X, y, callbacks=[lambda info: info.iteration < 5])
    monkeypatch.setitem(PARAMETERS, "new", PARAMETERS["depth"]._replace(name="new", aliases=()))
    assert np.array_equal(model.fit(X, y).predict(X), CatBoostRegressor(20).fit(X, y).predict(X))
