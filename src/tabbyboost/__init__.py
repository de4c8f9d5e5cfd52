"""Gradient boosting with ordered target statistics, ordered boosting and oblivious trees."""

import importlib
from typing import TYPE_CHECKING

from tabbyboost._errors import CatBoostError
from tabbyboost._library import get_include, get_library_dir
from tabbyboost._model.model import Model
from tabbyboost._pool import Pool

if TYPE_CHECKING:
    from tabbyboost._compat.explainer import TreeExplainer
    from tabbyboost._compat.general import (
        CatBoost,
        from_catboost,
        to_classifier,
        to_regressor,
        train,
    )
    from tabbyboost._compat.install import install_as_catboost
    from tabbyboost._compat.names import (
        EFeaturesSelectionAlgorithm,
        EFstrType,
        EShapCalcType,
        MultiTargetCustomMetric,
        MultiTargetCustomObjective,
    )
    from tabbyboost._estimators.classifier import CatBoostClassifier
    from tabbyboost._estimators.encoder import OrderedTargetEncoder
    from tabbyboost._estimators.functions import cv, load_model, sum_models
    from tabbyboost._estimators.ranker import CatBoostRanker
    from tabbyboost._estimators.regressor import CatBoostRegressor

__version__ = "0.1.0"
__all__ = [
    "CatBoost",
    "CatBoostClassifier",
    "CatBoostError",
    "CatBoostRanker",
    "CatBoostRegressor",
    "EFeaturesSelectionAlgorithm",
    "EFstrType",
    "EShapCalcType",
    "Model",
    "MultiTargetCustomMetric",
    "MultiTargetCustomObjective",
    "OrderedTargetEncoder",
    "Pool",
    "TreeExplainer",
    "cv",
    "from_catboost",
    "get_include",
    "get_library_dir",
    "install_as_catboost",
    "load_model",
    "sum_models",
    "to_classifier",
    "to_regressor",
    "train",
]

# These import scikit-learn, which a service that only needs `Model` should not wait for.
_LAZY_MODULES = {
    "CatBoostClassifier": "_estimators.classifier",
    "CatBoostRanker": "_estimators.ranker",
    "CatBoostRegressor": "_estimators.regressor",
    "OrderedTargetEncoder": "_estimators.encoder",
    "cv": "_estimators.functions",
    "load_model": "_estimators.functions",
    "sum_models": "_estimators.functions",
    "TreeExplainer": "_compat.explainer",
    "install_as_catboost": "_compat.install",
    **dict.fromkeys(
        ("CatBoost", "from_catboost", "to_classifier", "to_regressor", "train"), "_compat.general"
    ),
    **dict.fromkeys(("EFeaturesSelectionAlgorithm", "EFstrType", "EShapCalcType"), "_compat.names"),
    **dict.fromkeys(("MultiTargetCustomMetric", "MultiTargetCustomObjective"), "_compat.names"),
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
