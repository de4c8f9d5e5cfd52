"""A table together with its labels, in the form that the core takes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.targets import (
    Floats,
    find_classes,
    has_columns,
    learn_classes,
    read_baseline,
    read_labels,
    read_matrix,
    read_weights,
)
from tabbyboost._losses import loss_name
from tabbyboost._pool import Rows


class Labelled(NamedTuple):
    """One table's share of a fit or a measurement."""

    table: _core.Table
    targets: Floats
    weights: Floats | None
    baseline: Floats | None
    groups: NDArray[np.uint32] | None


def are_chances(rows: Rows, loss: object) -> bool:
    """Tell whether a classifier's labels are numbers from 0 to 1 rather than classes."""
    return has_columns(rows._label) or loss_name(loss) in ("CrossEntropy", "MultiLogloss")


def learn_classifier_labels(rows: Rows, loss: object) -> tuple[Array, Floats]:
    """Return a classifier's classes, and the targets of its training rows."""
    count = rows._container.rows
    if are_chances(rows, loss):
        chances = read_matrix(rows._label, count, "y")
        return np.arange(2 if chances.ndim == 1 else chances.shape[1]), chances
    return learn_classes(rows._label, count, _read_weights(rows, ""))


def read_labelled(
    rows: Rows, table: _core.Table, classes: Array | None, owner: str, targets: Floats | None = None
) -> Labelled:
    """Read all that comes with a table, but for known `targets`. With no classes, y is numbers."""
    weights = _read_weights(rows, owner)
    if targets is None:
        targets = _read_targets(rows, classes, weights, f"{owner}y")
    groups = None
    if rows._group_id is not None:
        groups = read_labels(rows._group_id, table.rows, f"{owner}group_id")[1].astype(np.uint32)
    return Labelled(table, targets, weights, read_baseline(rows._baseline, table.rows), groups)


def _read_weights(rows: Rows, owner: str) -> Floats | None:
    return read_weights(rows._weight, rows._container.rows, f"{owner}sample_weight")


def _read_targets(
    rows: Rows, classes: Array | None, weights: Floats | None, argument: str
) -> Floats:
    if classes is None:
        return read_matrix(rows._label, rows._container.rows, argument)
    indices = find_classes(rows._label, rows._container.rows, classes, argument)
    is_stray = (indices < 0) if weights is None else (indices < 0) & (weights > 0)
    if is_stray.any():
        row = is_stray.argmax()
        labels, places = read_labels(rows._label, rows._container.rows)
        raise CatBoostError(
            f"{argument} has the label {labels.tolist()[places[row]]!r} in row {row}, which is "
            f"none of the classes that the model learns or has learned: {classes.tolist()[:20]}"
        )
    return np.asarray(np.maximum(indices, 0), np.float64)
