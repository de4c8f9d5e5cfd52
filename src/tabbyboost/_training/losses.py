"""Which loss a fit has, and what that says about its labels."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._compat.arguments import as_loss_function
from tabbyboost._errors import CatBoostError
from tabbyboost._input.targets import Floats
from tabbyboost._model.metadata import Task
from tabbyboost._parameters.spec import parse_spec
from tabbyboost._training.config import FitConfig

LOSSES = {
    Task.CLASSIFICATION: _core.CLASS_LOSSES,
    Task.REGRESSION: _core.REGRESSION_LOSSES,
    Task.RANKING: {**_core.RANKING_LOSSES, "RMSE": ""},
}
_GREATEST_DERIVATIVE = 1e15  # The core squares and sums them as float32.
_ORDINARY_SHARE = 0.9  # Of the rows. The others lie farthest from their targets, and may be wild.


class Loss(NamedTuple):
    """A loss, as a fit uses it."""

    spelling: str
    """With a custom loss, the one whose scores mean the same."""
    metric: Any
    """What stands for the loss in ``evals_result_`` and in the choice of the tree count."""
    derivatives: _core.CustomLoss | None = None


def choose_loss(config: FitConfig, classes: int, targets: Floats) -> Loss:
    """Return the loss that is given, or else the task's."""
    given, known, estimator = config.loss, LOSSES[config.task], config.task.value
    if targets.ndim == 2:
        default = "MultiLogloss" if classes else "MultiRMSE"
    else:
        default = "MultiClass" if classes > 2 else next(iter(known))
    if given is None or isinstance(given, str):
        spelling = default if given is None else given
        if (name := parse_spec(spelling).name) not in known:
            raise CatBoostError(
                f"loss_function={given!r} does not suit {estimator}, which has {', '.join(known)}"
            )
        return Loss(spelling, known[name] or spelling)
    if config.task is Task.RANKING:
        raise CatBoostError("a custom loss_function is not told the groups, so it cannot rank")
    metric = config.parameters["eval_metric"] or default
    return Loss(default, metric, _adapt(as_loss_function(given), is_classifier=classes > 0))


def _adapt(function: Callable[..., Any], *, is_classifier: bool) -> _core.CustomLoss:
    def derivatives(targets: Floats, raw: Floats) -> tuple[Floats, Floats]:
        y, scores = (x[:, 0] if x.shape[1] == 1 else x for x in (targets, raw))
        result = function(y.astype(int) if is_classifier else y, scores)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError("loss_function must return a pair: the gradient and the hessian")
        gradient, hessian = (
            _checked(values, name, scores.shape)
            for values, name in zip(result, ("gradient", "hessian"), strict=True)
        )
        # Where a loss curves downwards, a Newton step would climb it.
        curvature = np.maximum(hessian.T, 0)
        if curvature.any():
            return -gradient.T, curvature
        # With no curvature at all, as in an absolute error, the steps follow the gradient.
        steps = gradient if is_classifier else _in_target_units(gradient, y - scores)
        return -steps.T, curvature + 1

    return derivatives


def _in_target_units(gradient: Floats, residuals: Floats) -> Floats:
    """Scale each output's gradients, so that ordinary rows' largest is their largest residual."""
    sizes = np.abs(residuals)
    reach = np.quantile(sizes, _ORDINARY_SHARE, axis=0, method="higher")
    steepest = np.where(sizes <= reach, np.abs(gradient), 0).max(axis=0)
    # Where the ordinary rows are fitted already, the others set the scale.
    reach = np.where(steepest > 0, reach, sizes.max(axis=0))
    steepest = np.where(steepest > 0, steepest, np.abs(gradient).max(axis=0))
    scaled: Floats = gradient * (reach / np.where(steepest > 0, steepest, 1))
    return np.clip(scaled, -_GREATEST_DERIVATIVE, _GREATEST_DERIVATIVE)


def _checked(values: Any, name: str, shape: tuple[int, ...]) -> Floats:
    array = np.asarray(values, np.float64)
    if array.shape not in (shape, ()):
        raise CatBoostError(f"loss_function gave a {name} of shape {array.shape}, not {shape}")
    if not -_GREATEST_DERIVATIVE < array.min() <= array.max() < _GREATEST_DERIVATIVE:
        raise CatBoostError(f"loss_function gave a {name} that is NaN, infinite or beyond 1e15")
    return np.broadcast_to(array, shape)
