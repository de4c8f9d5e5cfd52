"""The functions of ``catboost.utils``."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._estimators.base import as_predictor
from tabbyboost._files import FilePath, write_atomically
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.labels import read_labelled
from tabbyboost._input.targets import Floats
from tabbyboost._metrics import collect_metrics
from tabbyboost._model._rows import class_indices
from tabbyboost._parameters.keywords import also_takes
from tabbyboost._parameters.spec import parse_spec

Curve = tuple[Floats, Floats, Floats]

_OF_NUMBERS = ("R2", "SMAPE", "MSLE", "MedianAbsoluteError", *_core.REGRESSION_LOSSES)
_OF_GROUPS = (
    "NDCG",
    "DCG",
    "MAP",
    "MRR",
    "ERR",
    "PFound",
    "PrecisionAt",
    "RecallAt",
    *_core.RANKING_LOSSES,
)


@also_takes("thread_count")
def eval_metric(
    label: Any, approx: Any, metric: str, weight: Any = None, group_id: Any = None
) -> list[float]:
    """Measure raw scores by a named metric. A figure of one class has a value for each of many."""
    raw = np.asarray(approx, np.float64).reshape(len(label), -1)
    name, outputs = parse_spec(metric).name, raw.shape[1]
    dataset = Dataset(raw, label, weight, group_id=group_id)
    classes = 0 if name in (*_OF_NUMBERS, *_OF_GROUPS) else max(outputs, 2)
    labelled = read_labelled(dataset, _core.Table(len(raw), 0), None)
    targets = labelled.targets
    if classes and not ((targets >= 0) & (targets <= classes - 1)).all():
        raise CatBoostError(f"for {name}, each label must be from 0 to {classes - 1}")
    if outputs > 1 and classes and (targets % 1).any():
        raise CatBoostError(f"for {name}, each label must be a whole number")
    parts = _core.ModelParts()
    parts.bias, parts.link = np.zeros(outputs), _link_for(name, classes, targets, outputs)
    scorer = _core.Evaluator.from_parts(parts, _core.Description([], False, False, ""))
    metrics = list(collect_metrics([str(metric)], targets, classes).values())
    return [values[0] for values, _ in _core.measure_stages(scorer, labelled, metrics, raw[None])]


def _link_for(name: str, classes: int, targets: Floats, outputs: int) -> _core.Link:
    if name in ("Poisson", "Tweedie"):
        return _core.Link.EXPONENT
    if not classes:
        return _core.Link.IDENTITY
    if targets.ndim > 1:
        return _core.Link.SIGMOID_OF_EACH
    return _core.Link.SOFTMAX if outputs > 1 else _core.Link.SIGMOID


def is_maximizable_metric(metric: str) -> bool:
    """Tell whether a metric's higher values are better."""
    name = parse_spec(metric).name
    lower = (*_core.REGRESSION_LOSSES, *_core.CLASS_LOSSES, *_core.RANKING_LOSSES)
    return name not in lower and not name.endswith(("Loss", "Error", "Score", "APE", "LE"))


def _scores_and_classes(model: Any, data: Any) -> tuple[Floats, Floats]:
    predictor, scores, classes = as_predictor(model, "model"), [], []
    if predictor.classes is None or predictor.metadata.is_multilabel:
        raise CatBoostError("this needs a classifier with one label for each row")
    for pool in data if isinstance(data, list) else [data]:
        request = predictor.request(pool)
        scores.append(predictor.evaluate(request, True)[0])
        classes.append(read_labelled(request.dataset, request.table, predictor.classes).targets)
    return np.concatenate(scores), np.concatenate(classes)


@also_takes("thread_count")
def get_confusion_matrix(model: Any, data: Any) -> Floats:
    """Count a pool's rows by their true class, and then by their predicted one."""
    scores, classes = _scores_and_classes(model, data)
    counts = np.zeros((max(scores.shape[1], 2),) * 2)
    shift = as_predictor(model, "model").metadata.raw_threshold
    np.add.at(counts, (classes.astype(int), class_indices(scores - shift)), 1)
    return counts


@also_takes("thread_count")
def get_roc_curve(model: Any, data: Any) -> Curve:
    """Return the false and the true positive rates at falling thresholds, and those thresholds."""
    scores, classes = _scores_and_classes(model, data)
    if scores.shape[1] > 1:
        raise CatBoostError("a ROC curve needs a model of two classes")
    distinct, places = np.unique(-scores[:, 0], return_inverse=True)
    false, true = (np.r_[0, np.bincount(places, x).cumsum()] for x in (1 - classes, classes))
    probabilities = np.exp(-np.logaddexp(0, distinct))
    thresholds = np.r_[1, (probabilities[1:] + probabilities[:-1]) / 2, 0]
    return false / false[-1], true / true[-1], thresholds


@also_takes("thread_count")
def get_fpr_curve(
    model: Any = None, data: Any = None, curve: Curve | None = None
) -> tuple[Floats, Floats]:
    """Return thresholds and their false positive rates, from a model and a pool or a ROC curve."""
    false, _, thresholds = curve or get_roc_curve(model, data)
    return thresholds, false


@also_takes("thread_count")
def get_fnr_curve(
    model: Any = None, data: Any = None, curve: Curve | None = None
) -> tuple[Floats, Floats]:
    """Return thresholds and their false negative rates, likewise."""
    _, true, thresholds = curve or get_roc_curve(model, data)
    return thresholds, 1 - np.asarray(true)


@also_takes("thread_count")
def select_threshold(
    model: Any = None,
    data: Any = None,
    curve: Curve | None = None,
    FPR: float | None = None,
    FNR: float | None = None,
) -> float:
    """Return the threshold that just keeps one of the rates, or else where the two are equal."""
    false, true, thresholds = map(np.asarray, curve or get_roc_curve(model, data))
    if FPR is not None and FNR is not None:
        raise CatBoostError("give FPR or FNR, and not both")
    if FPR is not None:
        return float(thresholds[false <= FPR][-1])
    if FNR is not None:
        return float(thresholds[1 - true <= FNR][0])
    return float(thresholds[np.abs(false - (1 - true)).argmin()])


def get_gpu_device_count() -> int:
    """Return 0, since no GPU is used."""
    return 0


def create_cd(
    label: int | None = None,
    cat_features: Iterable[int] | None = None,
    text_features: Iterable[int] | None = None,
    *,
    weight: int | None = None,
    baseline: int | None = None,
    doc_id: int | None = None,
    group_id: int | None = None,
    timestamp: int | None = None,
    auxiliary_columns: Iterable[int] | None = None,
    feature_names: Mapping[int, str] | None = None,
    output_path: FilePath = "train.cd",
) -> None:
    """Write the ``column_description`` of a `Pool` from a file. Columns are given by position."""
    singles = {"Label": label, "Weight": weight, "Baseline": baseline, "DocId": doc_id}
    singles |= {"GroupId": group_id, "Timestamp": timestamp}
    lists = {"Categ": cat_features, "Text": text_features, "Auxiliary": auxiliary_columns}
    names = feature_names or {}
    kinds = dict.fromkeys(names, "Num")
    kinds |= {index: kind for kind, own in lists.items() if own is not None for index in own}
    kinds |= {index: kind for kind, index in singles.items() if index is not None}
    lines = [f"{index}\t{kinds[index]}\t{names.get(index, '')}\n" for index in sorted(kinds)]
    write_atomically(output_path, "".join(lines).encode())
