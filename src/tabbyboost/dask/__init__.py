"""Estimators that train one model across the workers of a Dask cluster."""

from tabbyboost.dask._estimators import DaskCatBoostClassifier, DaskCatBoostRegressor

__all__ = ["DaskCatBoostClassifier", "DaskCatBoostRegressor"]
