"""A fit across workers never hangs, and never goes on with part of its rows."""

import os
import signal
import time

import numpy as np
import pytest
from clusters import spread, start_cluster
from tables import loss, mixed_table, raw

from tabbyboost import CatBoostError
from tabbyboost.dask import DaskCatBoostClassifier, _monitor, _transport

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")
X, y = mixed_table(1500)


@pytest.fixture(scope="module")
def client():
    with start_cluster(2) as client:
        yield client


def at_tree(number, action):
    return [lambda info: action() if info.iteration == number else None]


def process_of(client, rank):
    return sorted(client.run(os.getpid).items())[rank][1]


def wait_until_idle(client):
    while any(client.run(lambda: len(_transport._open_transports)).values()):
        time.sleep(0.05)


@pytest.mark.parametrize("rank", [0, 1])
def test_a_killed_worker_ends_the_fit_and_a_snapshot_resumes_it(client, rank, tmp_path):
    victim = process_of(client, rank)
    model = DaskCatBoostClassifier(12, snapshot_file=tmp_path / "s", snapshot_interval=0)
    with pytest.raises(RuntimeError, match=r"the Dask worker tcp://127\.0\.0\.1:\d+ .*its rows"):
        model.fit(*spread(X, y), callbacks=at_tree(5, lambda: os.kill(victim, signal.SIGKILL)))
    assert not model.is_fitted()
    assert (tmp_path / "s").exists()

    client.wait_for_workers(2)
    wait_until_idle(client)
    model.fit(*spread(X, y))
    assert np.array_equal(raw(model, X), raw(DaskCatBoostClassifier(12).fit(*spread(X, y)), X))


def test_a_frozen_worker_ends_the_fit(client, monkeypatch):
    monkeypatch.setattr(_monitor, "PATIENCE_SECONDS", 3)
    victim = process_of(client, 1)
    freeze = at_tree(2, lambda: os.kill(victim, signal.SIGSTOP))
    try:
        with pytest.raises(RuntimeError, match="has been silent"):
            DaskCatBoostClassifier(50).fit(*spread(X, y), callbacks=freeze)
    finally:
        os.kill(victim, signal.SIGCONT)
    wait_until_idle(client)


@pytest.mark.usefixtures("sigint_raises")
def test_ctrl_c_frees_the_workers(client):
    interrupt = at_tree(2, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        DaskCatBoostClassifier(10**6).fit(*spread(X, y), callbacks=interrupt)
    wait_until_idle(client)


def test_a_snapshot_resumes_on_fewer_workers_but_not_on_other_rows(client, tmp_path):
    model = DaskCatBoostClassifier(20, snapshot_file=tmp_path / "s")
    weights = np.random.default_rng(0).exponential(size=len(y))
    model.set_params(use_best_model=False)
    tiny = X[:1], y[:1]
    first = model.fit(*spread(X, y, weights), tiny, callbacks=at_tree(8, lambda: False)).model_
    with pytest.raises(CatBoostError, match="other data"):
        model.fit(*spread(X, y[::-1], weights))
    client.cluster.scale(1)
    while len(client.nthreads()) > 1:
        time.sleep(0.05)
    model.fit(*spread(X, y, weights), tiny)
    assert (first.tree_count, model.tree_count_) == (8, 20)
    sources = [
        [x.kind for x in m._predictor.evaluator.parts.splits[:48]] for m in (first, model.model_)
    ]
    assert sources[0] == sources[1]
    assert loss(model, X, y) < 0.5
