"""One adapter for each library, so that all of them are given the same work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from tables import Features, Table

EQUAL_WORK = {"iterations": 300, "depth": 6, "learning_rate": 0.05, "border_count": 128}

Parameters = dict[str, Any]


@dataclass
class Contender:
    """An unfitted estimator, with the table in the form that it takes."""

    estimator: Any
    table: Table
    fit_arguments: Parameters
    predict_arguments: Parameters


def missing_as_level(table: Table, *, rename: bool = True) -> Table:
    """Give the table in a form that all the peers take."""

    def convert(features: Features) -> Features:
        if not isinstance(features, pd.DataFrame):
            return features
        features = features.copy()
        for name in table.categorical:
            column = features[name].cat.rename_categories(str)
            features[name] = column.cat.add_categories("<missing>").fillna("<missing>")
        if not rename:
            return features
        # LightGBM and XGBoost refuse some characters in column names.
        return features.set_axis([f"f{index}" for index in range(features.shape[1])], axis=1)

    return replace(table, train=convert(table.train), test=convert(table.test))


def _sklearn_names(parameters: Parameters) -> Parameters:
    """Keep the parameters that LightGBM and XGBoost have too, under their names."""
    names = {
        "iterations": "n_estimators",
        "depth": "max_depth",
        "learning_rate": "learning_rate",
        "border_count": "max_bin",
    }
    return {new: parameters[old] for old, new in names.items() if old in parameters}


def _tabbyboost(table: Table, parameters: Parameters, threads: int) -> Contender:
    from tabbyboost import CatBoostClassifier, CatBoostRegressor

    kind = CatBoostRegressor if table.task == "regression" else CatBoostClassifier
    return Contender(kind(**parameters, thread_count=threads), table, {}, {})


def _catboost(table: Table, parameters: Parameters, threads: int) -> Contender:
    from catboost import CatBoostClassifier, CatBoostRegressor

    table = missing_as_level(table)
    kind = CatBoostRegressor if table.task == "regression" else CatBoostClassifier
    estimator = kind(**parameters, thread_count=threads, verbose=False, allow_writing_files=False)
    return Contender(
        estimator, table, {"cat_features": table.categorical}, {"thread_count": threads}
    )


def _lightgbm(table: Table, parameters: Parameters, threads: int) -> Contender:
    from lightgbm import LGBMClassifier, LGBMRegressor

    own = _sklearn_names(parameters)
    if "depth" in parameters:
        own["num_leaves"] = 2 ** parameters["depth"]
    kind = LGBMRegressor if table.task == "regression" else LGBMClassifier
    return Contender(kind(**own, n_jobs=threads, verbose=-1), missing_as_level(table), {}, {})


def _xgboost(table: Table, parameters: Parameters, threads: int) -> Contender:
    from xgboost import XGBClassifier, XGBRegressor

    kind = XGBRegressor if table.task == "regression" else XGBClassifier
    estimator = kind(**_sklearn_names(parameters), n_jobs=threads, enable_categorical=True)
    return Contender(estimator, missing_as_level(table), {}, {})


LIBRARIES: dict[str, Callable[[Table, Parameters, int], Contender]] = {
    "tabbyboost": _tabbyboost,
    "catboost": _catboost,
    "lightgbm": _lightgbm,
    "xgboost": _xgboost,
}
