"""Gradient boosting with ordered target statistics, ordered boosting and oblivious trees."""

import importlib
from typing import TYPE_CHECKING

from tabbyboost._errors import CatBoostError
from tabbyboost._library import get_include, get_library_dir
from tabbyboost._model.model import Model
from tabbyboost._pool import Pool

if TYPE_CHECKING:
    from tabbyboost._estimators.classifier import CatBoostClassifier
    from tabbyboost._estimators.encoder import OrderedTargetEncoder
    from tabbyboost._estimators.functions import cv, load_model, sum_models
    from tabbyboost._estimators.ranker import CatBoostRanker
    from tabbyboost._estimators.regressor import CatBoostRegressor
    from tabbyboost._from_catboost.convert import from_catboost

__version__ = "0.1.0"
__all__ = [
    "CatBoostClassifier",
    "CatBoostError",
    "CatBoostRanker",
    "CatBoostRegressor",
    "Model",
    "OrderedTargetEncoder",
    "Pool",
    "cv",
    "from_catboost",
    "get_include",
    "get_library_dir",
    "load_model",
    "sum_models",
]

# These import scikit-learn, which a service that only needs `Model` should not wait for.
_LAZY_MODULES = {
    "CatBoostClassifier": "_estimators.classifier",
    "CatBoostRanker": "_estimators.ranker",
    "CatBoostRegressor": "_estimators.regressor",
    "OrderedTargetEncoder": "_estimators.encoder",
    "cv": "_estimators.functions",
    "from_catboost": "_from_catboost.convert",
    "load_model": "_estimators.functions",
    "sum_models": "_estimators.functions",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
