"""A Dask cluster on loopback, and tables for it."""

import contextlib
import itertools

import dask.dataframe as dd
import numpy as np
from distributed import Client, LocalCluster

from tabbyboost.dask import DaskCatBoostClassifier, DaskCatBoostRegressor


@contextlib.contextmanager
def start_cluster(workers):
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=workers, **settings) as cluster, Client(cluster) as client:
        yield client


def dask_estimator(task, **parameters):
    return (DaskCatBoostRegressor if task == "regression" else DaskCatBoostClassifier)(**parameters)


def spread(X, *columns, cuts=3):
    """Return Dask collections, cut evenly or at the listed rows. Partitions keep their dtypes."""
    cuts = np.linspace(0, len(X), cuts + 1, dtype=int) if np.isscalar(cuts) else [0, *cuts, len(X)]
    names = [f"extra {index}" for index in range(len(columns))]
    frame = X.assign(**dict(zip(names, columns, strict=True)))
    lazy = dd.from_map(
        lambda ends: frame.iloc[slice(*ends)],
        list(itertools.pairwise(cuts)),
        meta=frame.iloc[:0],
        enforce_metadata=False,
    )
    return lazy.drop(columns=names), *(lazy[name] for name in names)
