"""Accuracy and R², each as terms of some rows that combine, so that Dask can score partitions."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.labels import has_probability_labels
from tabbyboost._input.targets import Floats, find_classes, read_matrix, read_weights
from tabbyboost._model._rows import class_indices
from tabbyboost._model.predictor import Predictor, Request


class Score(NamedTuple):
    """The two steps of an estimator's ``score``."""

    terms: Callable[[Predictor, Request], Any]
    combine: Callable[[Predictor, Sequence[Any]], float]

    def of(self, model: Predictor, request: Request) -> float:
        """Score rows that are all in one place."""
        return self.combine(model, [self.terms(model, request)])


def _accuracy_terms(model: Predictor, request: Request) -> tuple[float, float, bool]:
    """Return the rows' weight, that of those predicted rightly, and if any label is a class."""
    dataset, raw, is_known = request.dataset, model.evaluate(request, True)[0], True
    assert model.classes is not None
    raw -= model.metadata.raw_threshold
    if model.metadata.is_multilabel:
        truths = read_matrix(dataset.label, dataset.rows, "y") > 0.5
        if truths.shape != raw.shape:
            raise CatBoostError(f"y must have a column for each of {raw.shape[1]} labels")
        is_right = (class_indices(raw[..., None]) == truths).all(axis=1)
    elif has_probability_labels(dataset, model.parameters["loss_function"]):
        is_right = class_indices(raw) == (read_matrix(dataset.label, dataset.rows, "y") > 0.5)
    else:
        indices = find_classes(dataset.label, dataset.rows, model.classes)
        is_right, is_known = class_indices(raw) == indices, bool((indices >= 0).any())
    weights = read_weights(dataset.weight, dataset.rows)
    weights = np.ones(dataset.rows) if weights is None else weights
    return weights.sum(), weights[is_right].sum(), is_known


def _accuracy(model: Predictor, terms: Sequence[tuple[float, float, bool]]) -> float:
    weights, right_weights, are_known = zip(*terms, strict=True)
    if not any(are_known):
        raise CatBoostError(f"no label in y is one of the classes, {model.classes!r}")
    return float(sum(right_weights) / sum(weights))


def _r2_terms(model: Predictor, request: Request) -> tuple[float, Floats, Floats, Floats]:
    """Return the rows' weight, and for each target the squared error, mean and variance."""
    dataset, predicted = request.dataset, model.predict(request, None)
    if model.evaluator.link == _core.Link.SORTED:
        predicted = np.median(predicted, axis=1)
    elif model.evaluator.link == _core.Link.MEAN_AND_VARIANCE:
        predicted = predicted[:, 0]
    targets = read_matrix(dataset.label, dataset.rows, "y")
    if targets.shape != predicted.shape:
        raise CatBoostError(
            f"y has the shape {targets.shape}, and the predictions {predicted.shape}"
        )
    weights = read_weights(dataset.weight, dataset.rows)
    mean = functools.partial(np.average, axis=0, weights=weights)
    weight, centre = len(targets) if weights is None else weights.sum(), mean(targets)
    return weight, mean((targets - predicted) ** 2), centre, mean((targets - centre) ** 2)


def _r2(_: Predictor, terms: Sequence[tuple[float, Floats, Floats, Floats]]) -> float:
    weights, errors, centres, variances = map(np.array, zip(*terms, strict=True))
    mean = functools.partial(np.average, axis=0, weights=weights / weights.sum())
    offsets = centres - centres[0]
    error, variance = mean(errors), mean(variances + (offsets - mean(offsets)) ** 2)
    explained = 1 - error / np.where(variance > 0, variance, 1)
    return float(np.mean(np.where(variance > 0, explained, error == 0)))


ACCURACY, R2 = Score(_accuracy_terms, _accuracy), Score(_r2_terms, _r2)
