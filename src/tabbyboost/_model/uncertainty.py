"""How sure a model is: virtual ensembles, and conformal intervals."""

import math

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.labels import read_labelled
from tabbyboost._input.targets import Floats
from tabbyboost._model.metadata import Calibration
from tabbyboost._model.predictor import Predictor, Request
from tabbyboost._parameters.kinds import choice, integer, real
from tabbyboost._parameters.parameter import check_argument

_MOST_KEPT_ERRORS = 4000


def predict_virtual_ensemble(model: Predictor, request: Request, kind: str, count: int) -> Floats:
    """Predict with `count` members, which are the model cut short among its later trees."""
    check_argument("prediction_type", choice("VirtEnsembles", "TotalUncertainty"), kind)
    if model.metadata.is_imported:
        raise CatBoostError(
            "an imported model has no virtual ensembles, since CatBoost's undo its own shrinkage"
        )
    count = check_argument("virtual_ensembles_count", integer(1, 10_000), count)
    trees, link, is_classifier = request.trees.stop, model.evaluator.link, model.classes is not None
    if (step := trees // (2 * count)) == 0:
        raise CatBoostError(f"virtual_ensembles_count={count} needs at least {2 * count} trees")
    ends = list(range(trees - step * (count - 1), trees + 1, step))
    if kind == "VirtEnsembles":
        return model.evaluate(request, is_classifier, ends).transpose(1, 0, 2)
    members = model.evaluate(request, False, ends)
    if is_classifier and link != _core.Link.SIGMOID_OF_EACH:
        return np.column_stack([_entropy(members).mean(axis=0), _entropy(members.mean(axis=0))])
    if members.shape[2] > 1 and link != _core.Link.MEAN_AND_VARIANCE:
        raise CatBoostError("TotalUncertainty needs one target; take VirtEnsembles instead")
    means = members[..., 0]
    return np.column_stack([means.mean(axis=0), means.var(axis=0), members[..., 1:].mean(axis=0)])


def _entropy(probabilities: Floats) -> Floats:
    return np.asarray(-(probabilities * np.log(np.maximum(probabilities, 1e-300))).sum(axis=-1))


def calibrate(model: Predictor, request: Request) -> Predictor:
    """Return the model with the sorted errors of held-out rows, or an even spread of them."""
    if request.table.rows == 0:
        raise CatBoostError("X has no rows")
    _, targets, weights, *_ = read_labelled(request.dataset, request.table, None)
    if targets.ndim > 1:
        raise CatBoostError("intervals need one target for each row, unlike MultiRMSE")
    present = slice(None) if weights is None else weights > 0
    low, high, scale = _anchors(model.evaluate(request, False)[0][present], model.evaluator.link)
    errors = np.sort(np.maximum(low - targets[present], targets[present] - high) / scale)
    ranks = np.unique(np.linspace(1, len(errors), _MOST_KEPT_ERRORS).round().astype(int))
    return model.with_metadata(calibration=Calibration(ranks.tolist(), errors[ranks - 1].tolist()))


def predict_interval(model: Predictor, request: Request, coverage: float) -> Floats:
    """Widen predictions by the error that a new row stays within at this rate."""
    if model.metadata.calibration is None:
        raise CatBoostError("intervals need a regressor's calibrate(X, y), on held-out rows")
    coverage = check_argument("coverage", real(0, 0.999999, above=True), coverage)
    (ranks, errors), link = model.metadata.calibration, model.evaluator.link
    rank = math.ceil(round((ranks[-1] + 1) * coverage, 9))
    if rank > ranks[-1]:
        raise CatBoostError(
            f"coverage={coverage} needs at least {math.ceil(round(coverage / (1 - coverage), 9))} "
            f"calibration rows, and there were {ranks[-1]}"
        )
    low, high, scale = _anchors(model.evaluate(request, False)[0], link)
    margin = scale * errors[np.searchsorted(ranks, rank)]
    # A negative margin draws in quantiles that are too far apart, but only until they meet.
    margin = np.maximum(margin, (low - high) / 2)
    floor = 0 if link == _core.Link.EXPONENT else -np.inf
    return np.sort(np.column_stack([np.maximum(low - margin, floor), high + margin]))


def _anchors(predictions: Floats, link: _core.Link) -> tuple[Floats, Floats, Floats | float]:
    """Return the two points that an interval grows from, and the unit of its growth."""
    first, last = predictions[:, 0], predictions[:, -1]
    if link == _core.Link.SORTED:
        return first, last, 1.0
    if link == _core.Link.MEAN_AND_VARIANCE:
        return first, first, np.sqrt(last)
    if predictions.shape[1] > 1:
        raise CatBoostError("intervals need one target for each row, unlike MultiRMSE")
    return first, first, np.sqrt(first) if link == _core.Link.EXPONENT else 1.0
