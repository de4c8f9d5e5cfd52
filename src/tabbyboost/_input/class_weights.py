"""The three parameters that weigh classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.targets import Floats

CLASS_WEIGHT_PARAMETERS = ("class_weights", "auto_class_weights", "scale_pos_weight")


def find_class_weights(
    parameters: Mapping[str, Any], classes: Array | None, targets: Floats, weights: Floats | None
) -> Floats | None:
    """Return the weight of each class, or None if the parameters give none."""
    given = [name for name in CLASS_WEIGHT_PARAMETERS if parameters[name] not in (None, "None")]
    if not given:
        return None
    if len(given) > 1:
        raise CatBoostError(f"{given[0]} and {given[1]} conflict: give one of them")
    name, value = given[0], parameters[given[0]]
    if classes is None:
        raise CatBoostError(f"{name} needs one class for each row; use sample_weight")
    if isinstance(value, str):
        totals = np.bincount(targets.astype(int), weights, len(classes))
        balanced = totals.max() / np.where(totals > 0, totals, totals.max())
        return np.asarray(np.sqrt(balanced) if value == "SqrtBalanced" else balanced)
    if name == "scale_pos_weight":
        if len(classes) != 2:
            raise CatBoostError(f"{name} needs two classes, not {len(classes)}; use class_weights")
        value = [1, value]
    if isinstance(value, dict):
        labels = classes.tolist()
        # A fold may lack a rare class, so keys are suspect only if some class has no weight.
        if (strays := value.keys() - set(labels)) and set(labels) - value.keys():
            raise CatBoostError(f"{name} has the keys {list(strays)}, but the classes are {labels}")
        value = [value.get(label, 1) for label in labels]
    if len(value) != len(classes):
        raise CatBoostError(f"{name} has {len(value)} weights for {len(classes)} classes")
    return np.array(value, float)
