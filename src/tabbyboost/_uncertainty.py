"""How sure a model is: virtual ensembles, and conformal intervals."""

import math

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.targets import Floats
from tabbyboost._record import Record

_MOST_KEPT_ERRORS = 4000


def member_ends(trees: int, count: int) -> list[int]:
    """Return the sizes of a virtual ensemble's members, which spread over the later trees."""
    step = trees // (2 * count)
    if step == 0:
        raise CatBoostError(f"virtual_ensembles_count={count} needs at least {2 * count} trees")
    return list(range(trees - step * (count - 1), trees + 1, step))


def total_uncertainty(members: Floats, link: _core.Link, is_classifier: bool) -> Floats:
    """Summarise the members' predictions, which are by member, row and value."""
    if is_classifier and link != _core.Link.SIGMOID_OF_EACH:
        return np.column_stack([_entropy(members).mean(axis=0), _entropy(members.mean(axis=0))])
    if members.shape[2] > 1 and link != _core.Link.MEAN_AND_VARIANCE:
        raise CatBoostError("TotalUncertainty needs one target; take VirtEnsembles instead")
    means = members[..., 0]
    return np.column_stack([means.mean(axis=0), means.var(axis=0), members[..., 1:].mean(axis=0)])


def _entropy(chances: Floats) -> Floats:
    return np.asarray(-(chances * np.log(np.maximum(chances, 1e-300))).sum(axis=-1))


def learn_errors(predictions: Floats, targets: Floats, link: _core.Link) -> Record:
    """Return the sorted errors of held-out rows, or an even spread of them, with their ranks."""
    low, high, scale = _anchors(predictions, link)
    errors = np.sort(np.maximum(low - targets, targets - high) / scale)
    ranks = np.unique(np.linspace(1, len(errors), _MOST_KEPT_ERRORS).round().astype(int))
    return {"ranks": ranks.tolist(), "errors": errors[ranks - 1].tolist()}


def intervals(predictions: Floats, link: _core.Link, learned: Record, coverage: float) -> Floats:
    """Widen predictions by the error that a new row stays within at this rate."""
    rows = learned["ranks"][-1]
    rank = math.ceil(round((rows + 1) * coverage, 9))
    if rank > rows:
        raise CatBoostError(
            f"coverage={coverage} needs at least {math.ceil(round(coverage / (1 - coverage), 9))} "
            f"calibration rows, and there were {rows}"
        )
    low, high, scale = _anchors(predictions, link)
    margin = scale * learned["errors"][np.searchsorted(learned["ranks"], rank)]
    margin = np.maximum(margin, (low - high) / 2)  # Quantiles that are too far apart are drawn in.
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
