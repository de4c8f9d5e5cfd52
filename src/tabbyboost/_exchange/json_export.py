"""The JSON dump of docs/serving.md."""

import json
import math
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._exchange.trees import each_tree
from tabbyboost._model import Model
from tabbyboost._record import label_texts


def to_json_dump(model: Model) -> bytes:
    """Return all that prediction needs, as strict JSON."""
    parts = model._evaluator.parts
    features = [_feature(feature) for feature in parts.features]
    classes = model.classes
    is_plain = classes is not None and classes.dtype.kind in "biufUO"
    dump = {
        "format": "tabbyboost",
        "version": 1,
        "link": parts.link.name.lower(),
        "classes": None
        if classes is None
        else classes.tolist()
        if is_plain
        else label_texts(classes),
        "bias": parts.bias.tolist(),
        "features": features,
        "tables": [_table(table, features) for table in parts.tables],
        "trees": [
            {
                "splits": list(map(_split, tree.splits)),
                "leaf_values": (tree.values * parts.scale).tolist(),
                "leaf_weights": tree.weights.tolist(),
            }
            for tree in each_tree(parts)
        ],
    }
    # Escaped, so that a name stays text even where the dump is pasted into a page's script.
    return json.dumps(dump, allow_nan=False).replace("<", "\\u003c").encode("ascii")


def _feature(feature: _core.Feature) -> dict[str, Any]:
    if feature.is_categorical:
        return {
            "name": feature.name,
            "kind": "categorical",
            "levels": feature.levels,
            "missing_id": feature.gap_id,
        }
    kind = "ignored" if feature.is_ignored else "numeric"
    return {"name": feature.name, "kind": kind, "origin": feature.origin}


def _split(split: _core.Split) -> dict[str, Any]:
    if split.kind == _core.SplitKind.ONE_HOT:
        return {"feature": split.source, "equals": split.value}
    if split.kind == _core.SplitKind.STATISTIC:
        return {"table": split.source, "statistic": split.statistic, "above": split.value}
    border = split.border if math.isfinite(split.border) else json.dumps(split.border)
    return {"feature": split.source, "above": border, "missing": split.missing_goes_right}


def _table(table: _core.CategoryTable, features: list[dict[str, Any]]) -> dict[str, Any]:
    rest, digits = table.keys, []
    for feature in reversed(table.features):
        rest, ids = np.divmod(rest, np.uint64(len(features[feature]["levels"]) + 2))
        digits.append(ids)
    return {
        "conditions": list(map(_split, table.conditions)),
        "features": table.features,
        "keys": np.column_stack([rest, *reversed(digits)]).tolist(),
        "bins": table.bins.reshape(-1, len(table.statistics)).tolist(),
        "unseen_bins": [statistic.unseen_bin for statistic in table.statistics],
    }
