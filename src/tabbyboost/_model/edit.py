"""New models from old ones: a range of the trees, and a weighted sum."""

import dataclasses
from collections.abc import Sequence

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._model.predictor import Predictor


def keep_trees(model: Predictor, first: int, end: int) -> Predictor:
    """Return the model of the trees in a half-open range."""
    trees = model.tree_range(first, end)
    metadata = dataclasses.replace(
        model.metadata if trees.start == 0 else model.metadata.without_history(),
        calibration=None,
        rate_sum=model.metadata.rate_sum * len(trees) / model.tree_count,
    )
    return Predictor(model.evaluator.slice(trees.start, trees.stop, metadata.describe()))


def add_up(models: Sequence[Predictor], weights: Sequence[float]) -> Predictor:
    """Return the model whose raw scores are the weighted sum of theirs."""
    if not models or len(weights) != len(models):
        raise CatBoostError(f"there are {len(models)} models and {len(weights)} weights")
    first = models[0]
    for model in models:
        labels = [None if x.classes is None else x.classes.tolist() for x in (first, model)]
        if labels[0] != labels[1]:
            raise CatBoostError(f"the models have different classes: {labels[0]} and {labels[1]}")
        is_named = first.schema.is_named and model.schema.is_named
        if not is_named and model.schema.names != first.schema.names:
            raise CatBoostError("the models' columns differ, and not all have names to match by")
    metadata = dataclasses.replace(
        first.metadata.without_history(),
        is_centred=any(model.metadata.is_centred for model in models),
        used_parameters={**first.parameters, **_lost_constraints(models, weights)},
    )
    terms = [(model.evaluator, weight) for model, weight in zip(models, weights, strict=True)]
    return Predictor(_core.Evaluator.sum(terms, metadata.describe()))


def _lost_constraints(models: Sequence[Predictor], weights: Sequence[float]) -> dict[str, None]:
    """Name the first model's constraints that the sum may break."""
    return {
        name: None
        for name in ("monotone_constraints", "interaction_constraints")
        if len({repr((model.parameters[name], model.schema.names)) for model in models}) > 1
        or (name == "monotone_constraints" and min(weights) < 0)
    }
