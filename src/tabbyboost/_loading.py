"""Estimators from models: from a file, or as a sum."""

from collections.abc import Iterable, Sequence
from typing import Any

from tabbyboost import _core
from tabbyboost._classifier import CatBoostClassifier
from tabbyboost._errors import CatBoostError
from tabbyboost._estimator import as_model
from tabbyboost._input.schema import merge_contents
from tabbyboost._keywords import also_takes
from tabbyboost._model import Model
from tabbyboost._parameters.kinds import Real
from tabbyboost._parameters.parameter import Parameter
from tabbyboost._ranker import CatBoostRanker
from tabbyboost._record import describe, without_history
from tabbyboost._regressor import CatBoostRegressor

AnyEstimator = CatBoostClassifier | CatBoostRegressor | CatBoostRanker

_WEIGHT = Parameter("each of weights", Real(-1e30, 1e30), 1.0, "")


def load_model(path: Any) -> AnyEstimator:
    """Load the estimator that ``save_model`` wrote, with its parameters.

    Parameters
    ----------
    path : str, path-like, bytes or binary file

    Returns
    -------
    CatBoostClassifier, CatBoostRegressor or CatBoostRanker

    Raises
    ------
    CatBoostError
        If the file is damaged, or is not a model.
    """
    return estimator_of(Model.load(path))


@also_takes("ctr_merge_policy")
def sum_models(models: Iterable[Any], weights: Sequence[float] | None = None) -> AnyEstimator:
    """Blend models into one, whose raw scores are the weighted sum of theirs.

    Each tree keeps its own category statistics, so the sum is exact where the models spell their
    categories alike. Two spellings, as "007" and 7, become one category only if the earlier model
    reads them so.

    Parameters
    ----------
    models : list of fitted estimators or of Model
        With the same classes and kind of loss. Named columns may differ from model to model.
    weights : list of float, optional
        1 for each by default. For a mean, they should add up to 1.

    Returns
    -------
    CatBoostClassifier, CatBoostRegressor or CatBoostRanker
        With the parameters of the first model.
    """
    parts = [as_model(model, "each of models") for model in models]
    factors = [1.0] * len(parts) if weights is None else list(map(_WEIGHT.check, weights))
    if not parts or len(factors) != len(parts):
        raise CatBoostError(f"there are {len(parts)} models and {len(factors)} weights")
    first = parts[0]
    for part in parts:
        labels = [None if x.classes is None else x.classes.tolist() for x in (first, part)]
        if labels[0] != labels[1]:
            raise CatBoostError(f"the models have different classes: {labels[0]} and {labels[1]}")
        is_named = first._schema.is_named and part._schema.is_named
        if not is_named and part.feature_names != first.feature_names:
            raise CatBoostError("the models' columns differ, and not all have names to match by")
    terms = [(part._evaluator, factor) for part, factor in zip(parts, factors, strict=True)]
    record = without_history(first._record)
    record["contents"] = merge_contents([x._schema for x in parts])
    record["is_centred"] = any(part._record.get("is_centred") for part in parts)
    record["used_parameters"] = record["used_parameters"] | _lost_constraints(parts, factors)
    return estimator_of(Model(_core.Evaluator.sum(terms, describe(record))))


def _lost_constraints(parts: list[Model], weights: list[float]) -> dict[str, None]:
    """Name the first model's constraints that the sum may break."""
    return {
        name: None
        for name in ("monotone_constraints", "interaction_constraints")
        if len({repr((part._used(name), part.feature_names)) for part in parts}) > 1
        or (name == "monotone_constraints" and min(weights) < 0)
    }


def estimator_of(model: Model) -> AnyEstimator:
    """Return an estimator of the class that was fitted, holding the model."""
    if model._owner == CatBoostRanker._NAME:
        return CatBoostRanker()._adopt(model)
    if model.classes is None:
        return CatBoostRegressor()._adopt(model)
    return CatBoostClassifier()._adopt(model)
