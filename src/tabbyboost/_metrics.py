"""The metrics that a caller names or supplies, in the form that the core takes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.targets import Floats

_OF_ONE_CLASS = ("Precision", "Recall", "F1", "PRAUC")


def collect_metrics(
    metrics: Iterable[Any], targets: Floats, classes: int
) -> dict[str, _core.Metric]:
    """Name each metric, once. With many classes, a figure of one class is given for each."""
    collected: dict[str, _core.Metric] = {}
    owners: dict[str, Any] = {}
    for metric in metrics:
        name, owner = metric_name(metric), None if isinstance(metric, str) else metric
        while owners.setdefault(name, owner) is not owner:  # As two lambdas would be.
            name += "'"
        if not isinstance(metric, str):
            collected[name] = _adapt(metric, targets, classes)
        elif (classes > 2 or (classes and targets.ndim == 2)) and is_for_each_class(metric):
            stem = f"{metric}{';' if ':' in metric else ':'}class="
            collected |= {f"{stem}{label}": f"{stem}{label}" for label in range(classes)}
        else:
            collected[name] = metric
    return collected


def metric_name(metric: Any) -> str:
    """Return the key of a metric in ``evals_result_``."""
    if not isinstance(metric, str):
        metric = metric.func if isinstance(metric, functools.partial) else metric
        return getattr(metric, "__name__", type(metric).__name__)
    name, _, settings = metric.partition(":")
    shown = [setting for setting in settings.split(";") if not setting.startswith("hints=")]
    return f"{name}:{';'.join(shown)}".rstrip(":")


def is_for_each_class(metric: str) -> bool:
    """Tell whether a metric is a figure of one class, and does not say of which."""
    is_of_one = metric.partition(":")[0] in _OF_ONE_CLASS or "type=OneVsAll" in metric
    return is_of_one and "class=" not in metric


def _adapt(metric: Any, targets: Floats, classes: int) -> _core.Metric:
    if hasattr(metric, "evaluate"):

        def evaluate_object(y: Floats, weights: Floats | None, raw: Floats, _: Floats) -> float:
            return float(metric.get_final_error(*metric.evaluate(tuple(raw.T), _plain(y), weights)))

        return evaluate_object, bool(metric.is_max_optimal())

    takes_weights = "sample_weight" in inspect.signature(metric).parameters

    def evaluate(y: Floats, weights: Floats | None, _: Floats, predictions: Floats) -> float:
        options = {"sample_weight": weights} if takes_weights and weights is not None else {}
        y = _plain(y)
        predicted = predictions[:, 1] if classes == 2 and y.ndim == 1 else _plain(predictions)
        value = metric(y.astype(int) if classes and (y % 1 == 0).all() else y, predicted, **options)
        if np.ndim(value) != 0 or isinstance(value, str | None):
            raise CatBoostError(
                f"the metric {metric_name(metric)} returned {value!r}, not a number"
            )
        return float(value)

    if hasattr(metric, "greater_is_better"):
        return evaluate, bool(metric.greater_is_better)
    # The function shows its direction by how it rates good predictions against bad ones.
    if classes and targets.ndim == 1:
        good = np.full((len(targets), classes), 0.1 / (classes - 1))
        good[np.arange(len(targets)), targets.round().astype(int)] = 0.9
        bad = np.roll(good, 1, axis=1)
    else:
        # Shrunk, as a predicted count is never 0, and shuffled, as a mirror image correlates.
        columns = targets.reshape(len(targets), -1)
        good = 0.9 * columns + 0.1 * columns.mean(axis=0)
        bad = np.random.default_rng(0).permutation(good.max(axis=0) + good.min(axis=0) - good)
    return evaluate, evaluate(targets, None, good, good) > evaluate(targets, None, bad, bad)


def _plain(values: Floats) -> Floats:
    return values[:, 0] if values.shape[1:] == (1,) else values
