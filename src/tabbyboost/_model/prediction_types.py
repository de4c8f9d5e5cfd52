"""CatBoost's ``prediction_type``: from the core's scores, whose last axis is a row's values."""

from collections.abc import Callable

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._model._rows import class_indices
from tabbyboost._model.metadata import ModelMetadata

_OF_ANY_MODEL = ("RawFormulaVal", "Exponent")
_OF_A_CLASSIFIER = ("Class", "Probability", "LogProbability")


def converter(kind: str | None, metadata: ModelMetadata) -> tuple[bool, Callable[[Array], Array]]:
    """Tell whether a kind of prediction starts from raw scores, and how it follows from them."""
    classes = metadata.classes
    if kind == "RawFormulaVal" or (kind is None and classes is None):
        return kind is not None, _squeeze
    if kind == "Exponent":
        return True, lambda scores: np.exp(_squeeze(scores))
    if classes is None or kind not in (None, *_OF_A_CLASSIFIER):
        known = _OF_ANY_MODEL + (() if classes is None else _OF_A_CLASSIFIER)
        task = (
            "a regression model, which has no probabilities" if classes is None else "a classifier"
        )
        raise CatBoostError(f"prediction_type must be one of {known} for {task}, not {kind!r}")
    if kind == "Probability":
        return False, lambda probabilities: probabilities
    if kind == "LogProbability":
        return False, lambda probabilities: np.log(np.maximum(probabilities, np.finfo(float).tiny))
    if metadata.is_multilabel:  # Each label is a choice between two classes, with one score.
        return True, lambda scores: class_indices(scores[..., None])
    if metadata.threshold != 0.5:
        return True, lambda scores: classes.take(class_indices(scores - metadata.raw_threshold))
    return True, lambda scores: classes.take(class_indices(scores))


def _squeeze(scores: Array) -> Array:
    return scores[..., 0] if scores.shape[-1] == 1 else scores
