"""A table together with its labels, in the form that the core takes."""

from typing import NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.groups import Ids, read_groups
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
from tabbyboost._parameters.spec import parse_spec


class LabelledTable(NamedTuple):
    """One dataset, read for a fit or a measurement."""

    table: _core.Table
    targets: Floats
    """Numbers, or positions in the classes."""
    weights: Floats | None
    baseline: Floats | None
    groups: Ids | None

    def count_present(self) -> int:
        """Return the number of rows that have weight."""
        return self.table.rows if self.weights is None else int(np.count_nonzero(self.weights))

    def with_class_weights(self, class_weights: Floats | None, name: str = "") -> LabelledTable:
        """Multiply each row's weight by its class's. A table with a `name` must keep some."""
        if class_weights is None:
            return self
        weights = class_weights[self.targets.astype(int)]
        weights = weights if self.weights is None else weights * self.weights
        if name and not weights.any():
            raise CatBoostError(f"with class_weights, every row of {name} has the weight zero")
        return self._replace(weights=weights)


def has_probability_labels(dataset: Dataset, loss: object) -> bool:
    """Tell whether a classifier's labels are numbers from 0 to 1 rather than classes."""
    return has_columns(dataset.label) or parse_spec(loss).name in ("CrossEntropy", "MultiLogloss")


def learn_classifier_labels(dataset: Dataset, loss: object) -> tuple[Array, Floats]:
    """Return a classifier's classes, and the targets of its training rows."""
    if has_probability_labels(dataset, loss):
        probabilities = read_matrix(dataset.label, dataset.rows, "y")
        return np.arange(2 if probabilities.ndim == 1 else probabilities.shape[1]), probabilities
    return learn_classes(dataset.label, dataset.rows)


def read_labelled(
    dataset: Dataset,
    table: _core.Table,
    classes: Array | None,
    owner: str = "",
    targets: Floats | None = None,
) -> LabelledTable:
    """Read all that comes with a table. With no `classes`, its labels are numbers.

    Errors put `owner` before an argument's name. `targets` spares reading the labels again.
    """
    weights = read_weights(dataset.weight, table.rows, f"{owner}sample_weight")
    if targets is None:
        targets = _read_targets(dataset, classes, weights, f"{owner}y")
    groups = read_groups(dataset, weights, owner)
    baseline = read_baseline(dataset.baseline, table.rows)
    return LabelledTable(table, targets, weights, baseline, groups)


def _read_targets(
    dataset: Dataset, classes: Array | None, weights: Floats | None, argument: str
) -> Floats:
    if classes is None:
        return read_matrix(dataset.label, dataset.rows, argument)
    indices = find_classes(dataset.label, dataset.rows, classes, argument)
    is_stray = (indices < 0) if weights is None else (indices < 0) & (weights > 0)
    if is_stray.any():
        row = is_stray.argmax()
        labels, places = read_labels(dataset.label, dataset.rows)
        raise CatBoostError(
            f"{argument} has the label {labels.tolist()[places[row]]!r} in row {row}, which is "
            f"none of the classes that the model learns or has learned: {classes.tolist()[:20]}"
        )
    return np.asarray(np.maximum(indices, 0), np.float64)
