"""Gradient boosting with ordered target statistics, ordered boosting and oblivious trees."""

import importlib
from typing import TYPE_CHECKING

from tabbyboost._errors import CatBoostError
from tabbyboost._library import get_include, get_library_dir
from tabbyboost._model import Model
from tabbyboost._pool import Pool

if TYPE_CHECKING:
    from tabbyboost._classifier import CatBoostClassifier
    from tabbyboost._cv import cv
    from tabbyboost._encoder import OrderedTargetEncoder
    from tabbyboost._exchange.catboost_import import from_catboost
    from tabbyboost._loading import load_model, sum_models
    from tabbyboost._ranker import CatBoostRanker
    from tabbyboost._regressor import CatBoostRegressor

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
    "CatBoostClassifier": "_classifier",
    "CatBoostRanker": "_ranker",
    "CatBoostRegressor": "_regressor",
    "OrderedTargetEncoder": "_encoder",
    "cv": "_cv",
    "from_catboost": "_exchange.catboost_import",
    "load_model": "_loading",
    "sum_models": "_loading",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
