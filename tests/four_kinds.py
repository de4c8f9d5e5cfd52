"""Rows of four kinds, whose targets a model learns exactly if it tells the kinds apart."""

import io

import numpy as np
import pandas as pd

from tabbyboost import CatBoostRegressor

KINDS = np.arange(400) % 4
DAYS = pd.to_datetime("2024-01-01") + pd.to_timedelta(KINDS, "D")


def fit_kinds(X, y=10.0 * KINDS, **parameters):
    return CatBoostRegressor(30, learning_rate=0.5, **parameters).fit(X, y)


def through_csv(frame):
    return pd.read_csv(io.StringIO(frame.assign(other=0).to_csv(index=False)))
