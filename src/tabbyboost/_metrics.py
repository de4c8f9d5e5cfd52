"""Metrics: those that a caller names or supplies, and measuring a fitted model by them."""

import functools
import inspect
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.labels import LabelledTable, has_probability_labels, read_labelled
from tabbyboost._input.targets import Floats
from tabbyboost._model.predictor import Predictor, Request
from tabbyboost._parameters.spec import Spec, parse_spec

_OF_ONE_CLASS = ("Precision", "Recall", "F1", "PRAUC")


def collect_metrics(
    metrics: Iterable[Any], targets: Floats, classes: int
) -> dict[str, _core.Metric]:
    """Name each metric, once. With many classes, a figure of one class is given for each."""
    collected: dict[str, _core.Metric] = {}
    owners: dict[str, Any] = {}
    for metric in metrics:
        name, owner = metric_name(metric), None if isinstance(metric, str) else metric
        while owners.setdefault(name, owner) is not owner:  # Two lambdas have the same name.
            name += "'"
        if not isinstance(metric, str):
            collected[name] = _adapt(metric, targets, classes)
        elif (classes > 2 or (classes and targets.ndim == 2)) and is_for_each_class(metric):
            stem, settings = parse_spec(metric)
            each = [str(Spec(stem, settings | {"class": str(index)})) for index in range(classes)]
            collected |= zip(each, each, strict=True)
        else:
            collected[name] = metric
    return collected


def metric_name(metric: Any) -> str:
    """Return the key of a metric in ``evals_result_``."""
    if not isinstance(metric, str):
        metric = metric.func if isinstance(metric, functools.partial) else metric
        return getattr(metric, "__name__", type(metric).__name__)
    spec = parse_spec(metric)
    spec.settings.pop("hints", None)
    return str(spec)


def is_for_each_class(metric: Any) -> bool:
    """Tell whether a metric is a figure of one class, and does not say of which."""
    name, settings = parse_spec(metric)
    return (name in _OF_ONE_CLASS or settings.get("type") == "OneVsAll") and "class" not in settings


def loss_metric(model: Predictor, eval_metric: Any) -> Any:
    """Return the metric that stands for a model's loss. For a custom loss, it is `eval_metric`."""
    loss = model.parameters["loss_function"]
    if loss != "Custom":
        return _core.RANKING_LOSSES.get(parse_spec(loss).name) or loss
    return eval_metric or next(iter(model.metadata.best_score["learn"]))


def read_for_metrics(
    model: Predictor, request: Request, metrics: Sequence[Any], weighs_classes: bool = True
) -> tuple[LabelledTable, dict[str, _core.Metric]]:
    """Return the labelled rows, with the class weights of the fit, and the metrics by name."""
    is_soft = has_probability_labels(request.dataset, model.parameters["loss_function"])
    labelled = read_labelled(request.dataset, request.table, None if is_soft else model.classes)
    if weighs_classes:
        labelled = labelled.with_class_weights(model.metadata.class_weights, "data")
    class_count = 0 if model.classes is None else len(model.classes)
    return labelled, collect_metrics(metrics, labelled.targets, class_count)


def measure(
    model: Predictor,
    request: Request,
    metrics: Sequence[Any],
    period: int | None = None,
    weighs_classes: bool = True,
) -> dict[str, list[float]]:
    """Measure the model after its last tree and, with a `period`, after its first and so on."""
    trees = request.trees
    ends = [*(range(trees.start + 1, trees.stop, period) if period else ()), trees.stop]
    labelled, named = read_for_metrics(model, request, metrics, weighs_classes)
    result: dict[str, list[float]] = {name: [] for name in named}
    from_the_first = request._replace(trees=range(trees.stop))
    for raw in model.staged_predict(from_the_first, "RawFormulaVal", ends):
        measured = _core.measure_stages(model.evaluator, labelled, [*named.values()], raw)
        for values, (more, _) in zip(result.values(), measured, strict=True):
            values += more
    return result


def _adapt(metric: Any, targets: Floats, classes: int) -> _core.Metric:
    if hasattr(metric, "evaluate"):

        def evaluate_object(y: Floats, weights: Floats | None, raw: Floats, _: Floats) -> float:
            return float(
                metric.get_final_error(*metric.evaluate(tuple(raw.T), _plain(y).T, weights))
            )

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
        # Good predictions are drawn towards the mean, since a metric of counts refuses a 0.
        # Bad ones are mirrored and also shuffled, since a mirror image still correlates perfectly.
        columns = targets.reshape(len(targets), -1)
        good = 0.9 * columns + 0.1 * columns.mean(axis=0)
        bad = np.random.default_rng(0).permutation(good.max(axis=0) + good.min(axis=0) - good)
    return evaluate, evaluate(targets, None, good, good) > evaluate(targets, None, bad, bad)


def _plain(values: Floats) -> Floats:
    return values[:, 0] if values.shape[1:] == (1,) else values
