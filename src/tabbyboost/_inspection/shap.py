"""SHAP values of the raw scores. Each member of a combination gets its share of the credit."""

from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import import_extra
from tabbyboost._input.targets import Floats
from tabbyboost._inspection.cells import cell_values, shown_values
from tabbyboost._model.predictor import Predictor, Request

CELLS_AT_ONCE = 2**23


def shap_values(model: Predictor, request: Request, *, pairs: bool = False) -> Floats:
    """Return the values by row, output and feature, and with `pairs` by feature again."""
    values = _core.shap_values(model.evaluator, request.table, pairs, request.threads)
    if pairs:
        return values
    if request.dataset.baseline is not None:
        values[..., -1] += request.dataset.baseline
    # Prediction adds leaves in float32. Its rounding, about 1e-7, is shared out so that sums agree.
    raw = model.evaluate(request, True)[0]
    step = CELLS_AT_ONCE // values[:1].size + 1 if len(values) else 1
    for first in range(0, len(values), step):
        part = values[first : first + step]
        sizes = np.abs(part[..., :-1])
        rounding = (raw[first : first + step] - part.sum(axis=2)) / (sizes.sum(axis=2) + 1e-300)
        part[..., :-1] += sizes * rounding[..., None]
    return values


def shap_explanation(model: Predictor, request: Request) -> Any:
    """Return the values as the ``shap`` package holds them."""
    values = np.moveaxis(shap_values(model, request), 1, 2)
    has_several_outputs = values.shape[2] > 1
    values = values if has_several_outputs else values[..., 0]
    cells = cell_values(model.schema, model.schema.read_all(request.dataset.container))
    shown = shown_values(model.schema, cells)
    return import_extra("shap", "explain", "plot").Explanation(
        values[:, :-1],
        base_values=values[:, -1],
        data=cells,
        display_data=None if shown is cells else shown,
        feature_names=list(model.schema.names),
        output_names=model.output_names() if has_several_outputs else None,
    )
