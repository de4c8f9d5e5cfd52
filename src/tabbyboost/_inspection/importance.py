"""The kinds of importance, as arrays in CatBoost's shapes."""

from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError, import_extra
from tabbyboost._input.targets import Floats, read_weights
from tabbyboost._inspection.shap import CELLS_AT_ONCE, shap_values
from tabbyboost._metrics import loss_metric, read_for_metrics
from tabbyboost._model.predictor import Predictor, Request
from tabbyboost._parameters.kinds import choice
from tabbyboost._parameters.parameter import check_argument

_VALUE_CHANGE = ("FeatureImportance", "PredictionValuesChange")
_KINDS = (
    *_VALUE_CHANGE,
    "LossFunctionChange",
    "Interaction",
    "ShapValues",
    "ShapInteractionValues",
)


def feature_importance(
    model: Predictor, request: Request | None, kind: Any, eval_metric: Any, prettified: bool = False
) -> Any:
    """Return importances of any kind. A model of a custom loss is measured by `eval_metric`."""
    kind = check_argument("type", choice(*_KINDS), getattr(kind, "name", kind))
    if kind == "Interaction":
        pairs = np.array(_core.interaction_strengths(model.evaluator)).reshape(-1, 3)
        return _frame_of_pairs(pairs) if prettified else pairs
    if kind in _VALUE_CHANGE:
        values = value_changes(model, request)
    elif request is None:
        raise CatBoostError(f"type={kind!r} needs data")
    elif kind == "LossFunctionChange":
        values = loss_changes(model, request, loss_metric(model, eval_metric))[0]
    else:
        values = shap_values(model, request, pairs=kind == "ShapInteractionValues")
        values = values[:, 0] if values.shape[1] == 1 else values
    return _frame_of(values, model.schema.names) if prettified else values


def value_changes(model: Predictor, request: Request | None = None) -> Floats:
    """Return PredictionValuesChange, with leaves weighted by these rows or the training rows."""
    parts = model.evaluator.parts
    if request is None:
        return np.array(_core.value_changes(model.evaluator, parts.leaf_weights))
    dataset, table, _, threads = request
    weights, sizes = read_weights(dataset.weight, table.rows), 1 << parts.depths.astype(int)
    weights = None if weights is None else weights / weights.max()
    counts: list[Any] = []
    step = 8 * CELLS_AT_ONCE // (table.rows + 1) + 1
    for first in range(0, len(sizes), step):
        end = min(first + step, len(sizes))
        leaves = model.evaluator.find_leaves(table, threads, first, end)
        counts += map(np.bincount, leaves, [weights] * len(leaves), sizes[first:end], strict=False)
    return np.array(_core.value_changes(model.evaluator, np.concatenate(counts)))


def loss_changes(model: Predictor, request: Request, metric: Any) -> tuple[Floats, float]:
    """Return how much worse a metric is without each feature's SHAP values, and its value with."""
    if request.dataset.label is None:
        raise CatBoostError("LossFunctionChange needs data to be a Pool with labels")
    labelled, named = read_for_metrics(model, request, [metric])
    values = shap_values(model, request)
    raw = values.sum(axis=2)
    values[..., -1] = 0  # The last stage takes nothing away, and so measures the whole model.
    measured: list[float] = []
    step = CELLS_AT_ONCE // raw.size + 1
    for first in range(0, values.shape[2], step):
        without = raw - np.moveaxis(values[..., first : first + step], 2, 0)
        ((more, rises),) = _core.measure_stages(
            model.evaluator, labelled, [*named.values()], without
        )
        measured += more
    return (np.array(measured[:-1]) - measured[-1]) * (-1 if rises else 1), measured[-1]


def _frame_of(values: Floats, names: tuple[str, ...]) -> Any:
    pandas = import_extra("pandas", "prettified", "plot")
    if values.ndim > 2:
        raise CatBoostError("prettified needs a table, but these values have more than two axes")
    if values.ndim == 2:
        return pandas.DataFrame(values, columns=[*names, "expected value"])
    frame = pandas.DataFrame({"Feature Id": names, "Importances": values})
    return frame.sort_values("Importances", ascending=False, kind="stable", ignore_index=True)


def _frame_of_pairs(pairs: Floats) -> Any:
    columns = {"First Feature Index": int, "Second Feature Index": int, "Interaction": float}
    pandas = import_extra("pandas", "prettified", "plot")
    return pandas.DataFrame(pairs, columns=list(columns)).astype(columns)
