"""Labelled rows, as a fitted model is measured on them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._class_weights import weigh_rows
from tabbyboost._labelled import Labelled, are_chances, read_labelled
from tabbyboost._metrics import collect_metrics
from tabbyboost._model import Model
from tabbyboost._pool import Rows


def judging_rows(
    model: Model,
    rows: Rows,
    table: _core.Table,
    metrics: Sequence[Any],
    weighs_classes: bool = True,
) -> tuple[Labelled, dict[str, _core.Metric]]:
    """Return the rows, with the class weights of the model's fit, and the metrics by name."""
    classes = None if are_chances(rows, model._used("loss_function")) else model.classes
    labelled = read_labelled(rows, table, classes, "")
    if weighs_classes and (by_class := model._record["class_weights"]):
        weights = weigh_rows(labelled.weights, labelled.targets, np.array(by_class), "data")
        labelled = labelled._replace(weights=weights)
    class_count = 0 if model.classes is None else len(model.classes)
    return labelled, collect_metrics(metrics, labelled.targets, class_count)
