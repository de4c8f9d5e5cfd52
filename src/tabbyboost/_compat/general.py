"""CatBoost's general class, which takes its task from its loss, and its functions on models."""

import abc
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from tabbyboost._compat.importing.convert import import_model
from tabbyboost._compat.importing.files import content_of
from tabbyboost._errors import CatBoostError
from tabbyboost._estimators.base import Estimator
from tabbyboost._estimators.classifier import CatBoostClassifier
from tabbyboost._estimators.functions import ESTIMATORS, estimator_of, load_model, task_of
from tabbyboost._estimators.regressor import CatBoostRegressor
from tabbyboost._parameters.keywords import also_takes


class CatBoost(metaclass=abc.ABCMeta):  # noqa: B024
    """CatBoost's general estimator. It has the methods of the estimator that suits its loss.

    Unlike those, it predicts raw scores by default.

    Parameters
    ----------
    params : dict, optional
        The estimator's parameters. The loss is RMSE unless they name another.

    Attributes
    ----------
    estimator : CatBoostClassifier, CatBoostRegressor or CatBoostRanker
    """

    __module__ = "tabbyboost"

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params = params or {}
        is_named = isinstance(params.get("loss_function") or params.get("objective"), str)
        self.estimator: Any = (ESTIMATORS[task_of(params)] if is_named else CatBoostRegressor)(
            **params
        )

    def fit(self, *arguments: Any, **keywords: Any) -> Self:
        """Do as the estimator's ``fit``."""
        self.estimator.fit(*arguments, **keywords)
        return self

    def predict(
        self, data: Any, prediction_type: str = "RawFormulaVal", *more: Any, **named: Any
    ) -> Any:
        """Do as the estimator's ``predict``."""
        return self.estimator.predict(data, prediction_type, *more, **named)

    def staged_predict(
        self, data: Any, prediction_type: str = "RawFormulaVal", *more: Any, **named: Any
    ) -> Any:
        """Do as the estimator's ``staged_predict``."""
        return self.estimator.staged_predict(data, prediction_type, *more, **named)

    def load_model(
        self, fname: Any = None, format: str = "cbm", stream: Any = None, blob: Any = None
    ) -> Self:
        """Take the model of a file, of any task."""
        self.estimator = load_model(next((x for x in (fname, stream) if x is not None), blob))
        return self

    def set_params(self, **params: Any) -> Self:
        """Change parameters. A new loss may change the task."""
        if "loss_function" in params and not self.estimator.is_fitted():
            self.estimator = CatBoost(self.estimator.get_params() | params).estimator
        self.estimator.set_params(**params)
        return self

    def copy(self) -> CatBoost:
        """Return an independent one with the same parameters and model."""
        return _around(self.estimator.copy())

    def __getattr__(self, name: str) -> Any:
        if name == "estimator" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.estimator, name)


CatBoost.register(Estimator)  # In CatBoost, the estimators derive from it.


@also_takes(dtrain="pool", evals="eval_set")
def train(pool: Any = None, params: Mapping[str, Any] | None = None, **arguments: Any) -> CatBoost:
    """Fit a `CatBoost` with these parameters on a `Pool`. The other arguments go to ``fit``."""
    return CatBoost(params).fit(pool, **arguments)


def to_classifier(model: Any) -> CatBoostClassifier:
    """Return the classifier that a `CatBoost` holds."""
    return _unwrap(model, CatBoostClassifier)


def to_regressor(model: Any) -> CatBoostRegressor:
    """Return the regressor that a `CatBoost` holds."""
    return _unwrap(model, CatBoostRegressor)


def from_catboost(model_or_path: Any, data: Any = None) -> Any:
    """Convert a CatBoost model of symmetric trees to an estimator that predicts the same.

    The result saves and serves without CatBoost.

    Parameters
    ----------
    model_or_path : fitted CatBoost estimator, or path
        A path names its JSON or ``.cbm`` file.
    data : array, frame or list of rows, optional
        The training rows. CatBoost keeps only the hashes of categories, and these give them their
        names again, which exports and the checks for unknown categories need.

    Returns
    -------
    CatBoostClassifier, CatBoostRegressor or CatBoostRanker

    Raises
    ------
    CatBoostError
        If the result could predict differently, as when `data` lacks some categories.
    """
    is_path = isinstance(model_or_path, str | os.PathLike)
    content = Path(model_or_path).read_bytes() if is_path else content_of(model_or_path)
    return estimator_of(import_model(content, data))


def _around(estimator: Any) -> CatBoost:
    general = CatBoost()
    general.estimator = estimator
    return general


def _unwrap[Kind](model: Any, kind: type[Kind]) -> Kind:
    if not isinstance(estimator := getattr(model, "estimator", model), kind):
        raise CatBoostError(f"the model is a {type(estimator).__name__}, not a {kind.__name__}")
    return estimator
