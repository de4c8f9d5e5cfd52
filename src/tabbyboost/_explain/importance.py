"""The kinds of importance, as arrays in CatBoost's shapes."""

from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.targets import Floats, read_weights
from tabbyboost._judging import judging_rows
from tabbyboost._model import Model, Request
from tabbyboost._pool import Rows

_CELLS_AT_ONCE = 2**23


def shap_values(model: Model, request: Request, *, pairs: bool = False) -> Floats:
    """Return the values by row, output and feature, and with `pairs` by feature again."""
    values = _core.shap_values(model._evaluator, request.table, pairs, request.threads)
    if pairs:
        return values
    if request.baseline is not None:
        values[..., -1] += request.baseline
    # Prediction adds leaves in float32. Its rounding, about 1e-7, is shared out so that sums agree.
    raw = model._evaluate(request, "RawFormulaVal", [model.tree_count]).reshape(values.shape[:2])
    step = _CELLS_AT_ONCE // values[:1].size + 1 if len(values) else 1
    for first in range(0, len(values), step):
        part = values[first : first + step]
        sizes = np.abs(part[..., :-1])
        rounding = (raw[first : first + step] - part.sum(axis=2)) / (sizes.sum(axis=2) + 1e-300)
        part[..., :-1] += sizes * rounding[..., None]
    return values


def value_changes(model: Model, rows: Rows | None = None, request: Request | None = None) -> Floats:
    """Return PredictionValuesChange, with leaves weighted by these rows or the training rows."""
    parts = model._evaluator.parts
    leaf_weights = parts.leaf_weights
    if rows is not None and request is not None:
        weights, sizes = (
            read_weights(rows._weight, request.table.rows),
            1 << parts.depths.astype(int),
        )
        weights = None if weights is None else weights / weights.max()
        counts, step = [], 8 * _CELLS_AT_ONCE // (request.table.rows + 1) + 1
        for first in range(0, len(sizes), step):
            end = min(first + step, len(sizes))
            leaves = model._evaluator.find_leaves(request.table, request.threads, first, end)
            counts += [
                np.bincount(x, weights, n) for x, n in zip(leaves, sizes[first:end], strict=True)
            ]
        leaf_weights = np.concatenate(counts)
    return np.array(_core.value_changes(model._evaluator, leaf_weights))


def loss_changes(model: Model, rows: Rows, request: Request, metric: Any) -> tuple[Floats, float]:
    """Return how much worse a metric is without each feature's SHAP values, and its value with."""
    if rows._label is None:
        raise CatBoostError("LossFunctionChange needs data to be a Pool with labels")
    labelled, named = judging_rows(model, rows, request.table, [metric])
    metrics = list(named.values())
    values = shap_values(model, request)
    raw = values.sum(axis=2)
    values[..., -1] = 0  # Taking that away leaves the whole model.
    measured: list[float] = []
    step = _CELLS_AT_ONCE // raw.size + 1
    for first in range(0, values.shape[2], step):
        without = raw - np.moveaxis(values[..., first : first + step], 2, 0)
        ((more, higher_is_better),) = _core.measure_stages(
            model._evaluator, labelled, metrics, without
        )
        measured += more
    return (np.array(measured[:-1]) - measured[-1]) * (-1 if higher_is_better else 1), measured[-1]
