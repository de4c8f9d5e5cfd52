"""The estimators' plots: each checks its arguments, inspects the model, and draws a chart."""

from typing import Any

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._inspection.cells import MISSING, cell_values, show, shown_values
from tabbyboost._inspection.dependence import partial_dependence
from tabbyboost._inspection.importance import feature_importance
from tabbyboost._inspection.shap import shap_values
from tabbyboost._model.predictor import Predictor, Request
from tabbyboost._parameters.kinds import COLUMNS, choice, integer
from tabbyboost._parameters.parameter import check_argument
from tabbyboost._plots import charts
from tabbyboost._plots.canvas import shorten
from tabbyboost._plots.tree_picture import draw_tree

_IMPORTANCES = choice("PredictionValuesChange", "LossFunctionChange", "ShapValues")
_FEATURE_COUNTS = integer(1, 10_000)


def plot_importance(
    model: Predictor, request: Request | None, kind: str, eval_metric: Any, count: int, ax: Any
) -> Any:
    """Draw the `count` most important columns."""
    count = check_argument("max_features", _FEATURE_COUNTS, count)
    title = check_argument("type", _IMPORTANCES, kind)
    values = feature_importance(model, request, kind, eval_metric)
    if values.ndim > 1:
        values = np.abs(values).reshape(-1, values.shape[-1]).mean(axis=0)[:-1]
        title = "mean |SHAP value|"
    return charts.draw_importance(values, model.schema.names, title, count, ax)


def plot_learning_curve(model: Predictor, metric: str | None, ax: Any) -> Any:
    """Draw a metric of the last fit, by default its eval metric."""
    fit, period = model.metadata, model.parameters["metric_period"]
    if not fit.evals_result:
        raise CatBoostError("this model has no learning curve, as it is not from one whole fit")
    known = choice(*fit.evals_result["learn"])
    metric = fit.eval_metric if metric is None else check_argument("metric", known, metric)
    return charts.draw_learning_curve(
        fit.evals_result, metric, fit.built_trees, period, fit.best_iteration, ax
    )


def plot_tree(model: Predictor, index: int, output: int, ax: Any) -> Any:
    """Draw one tree, with the leaf values of one output."""
    index = check_argument("tree_idx", integer(0, model.tree_count - 1), index)
    output, title = _name_score(model, output)
    return draw_tree(model, index, output, f"Tree {index}: {title}", ax)


def plot_partial_dependence(model: Predictor, request: Request, feature: Any, ax: Any) -> Any:
    """Draw the partial dependence on one column."""
    (index,) = model.schema.positions(check_argument("feature", COLUMNS, [feature]), "feature")
    grid, means = partial_dependence(model, request, index)
    names = model.output_names(are_raw=False)
    title = "mean prediction" if model.classes is None else "mean probability"
    if means.shape[1] > model.evaluator.outputs:  # Of two classes, the second tells all.
        means, names, title = means[:, 1:], names[1:], f"{title} of {shorten(names[1], 24)}"
    reading, shown = model.schema.readings[index], grid
    if model.schema.is_categorical[index]:
        shown = [show(reading, MISSING if value is None else value) for value in grid]
    return charts.draw_dependence(shown, means, model.schema.names[index], names, title, ax)


def plot_explanation(
    model: Predictor, request: Request, output: int | None, count: int, ax: Any
) -> Any:
    """Draw the `count` greatest SHAP values of one row."""
    if request.table.rows != 1:
        raise CatBoostError(f"row must be one row, not {request.table.rows}")
    (values,), schema = shap_values(model, request), model.schema
    (cells,) = shown_values(schema, cell_values(schema, schema.read_all(request.dataset.container)))
    likeliest = 0 if model.classes is None else int(values.sum(axis=1).argmax())
    output, title = _name_score(model, likeliest if output is None else output)
    count = check_argument("max_features", _FEATURE_COUNTS, count)
    return charts.draw_explanation(values[output], model.schema.names, cells, title, count, ax)


def _name_score(model: Predictor, output: int) -> tuple[int, str]:
    """Check the position of a raw score, and return it with a title."""
    outputs, names = model.evaluator.outputs, model.output_names()
    output = check_argument("output", integer(0, outputs - 1), output)
    if len(names) > outputs:
        return output, f"log-odds of {shorten(names[1])}"
    return output, "raw score" + f" of {shorten(names[output])}" * (outputs > 1)
