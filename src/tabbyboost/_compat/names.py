"""CatBoost's enumerations and base classes. Their members are the names that arguments take."""

import enum
from typing import Any


def _names(title: str, members: str) -> Any:
    kind: Any = enum.StrEnum
    names = kind(title, {name: name for name in members.split()}, module="tabbyboost")
    names.__doc__ = f"CatBoost's enumeration of {', '.join(members.split())}."
    return names


EFstrType = _names(
    "EFstrType",
    "PredictionValuesChange LossFunctionChange FeatureImportance Interaction ShapValues "
    "ShapInteractionValues",
)
EShapCalcType = _names("EShapCalcType", "Regular Approximate Exact")
EFeaturesSelectionAlgorithm = _names(
    "EFeaturesSelectionAlgorithm",
    "RecursiveByPredictionValuesChange RecursiveByLossFunctionChange RecursiveByShapValues",
)


class MultiTargetCustomMetric:
    """Marks a metric of several targets. Here, any object with the same methods will do."""

    __module__ = "tabbyboost"


class MultiTargetCustomObjective:
    """Marks a loss of several targets. Here, any object with the same methods will do."""

    __module__ = "tabbyboost"
