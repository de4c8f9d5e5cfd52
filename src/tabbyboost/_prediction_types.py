"""CatBoost's ``prediction_type``: from the core's scores, whose last axis is a row's values."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost._errors import CatBoostError

Array = NDArray[Any]

_OF_ANY_MODEL = ("RawFormulaVal", "Exponent")
_OF_A_CLASSIFIER = ("Class", "Probability", "LogProbability")


def converter(
    kind: str | None, classes: Array | None, is_multilabel: bool
) -> tuple[bool, Callable[[Array], Array]]:
    """Tell whether a kind of prediction starts from raw scores, and how it follows from them."""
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
        return False, lambda chances: chances
    if kind == "LogProbability":
        return False, lambda chances: np.log(np.maximum(chances, np.finfo(float).tiny))
    if is_multilabel:
        return True, lambda scores: (scores > 0).astype(int)
    return True, lambda x: classes.take(x[..., 0] > 0 if x.shape[-1] == 1 else x.argmax(axis=-1))


def _squeeze(scores: Array) -> Array:
    return scores[..., 0] if scores.shape[-1] == 1 else scores
