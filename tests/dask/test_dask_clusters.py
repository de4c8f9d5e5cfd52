"""Fits on clients and clusters other than the plainest."""

import time

import dask.array as da
import pytest
from distributed import Client, LocalCluster

from tabbyboost import CatBoostError
from tabbyboost.dask import DaskCatBoostRegressor

LOCAL = {
    "host": "127.0.0.1",
    "protocol": "tcp",
    "dashboard_address": "127.0.0.1:0",
    "silence_logs": 50,
}


def test_a_client_that_is_not_the_default_on_a_cluster_that_would_shrink():
    X = da.random.default_rng(0).normal(size=(2000, 2), chunks=(500, 2))
    slow = X.rechunk(-1).map_blocks(lambda x: time.sleep(5) or x, meta=X._meta)
    with (
        LocalCluster(n_workers=3, threads_per_worker=1, processes=False, **LOCAL) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        model = DaskCatBoostRegressor(3, use_best_model=False, client=client)
        assert model.fit(X, X[:, 0]).tree_count_ == 3
        cluster.adapt(minimum=1, maximum=3, interval="1s")
        assert model.fit(X, X[:, 0], eval_set=(slow, slow[:, 0])).tree_count_ == 3


def test_formulas_are_refused():
    X = da.ones((10, 2))
    with pytest.raises(CatBoostError, match=r"derived_features .* cannot go with Dask"):
        DaskCatBoostRegressor(derived_features=[["ratio", 0, 1]]).fit(X, X[:, 0])
