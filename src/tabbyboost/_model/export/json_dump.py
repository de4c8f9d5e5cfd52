"""The JSON dump of docs/serving.md."""

import json
from typing import Any

from tabbyboost import _core
from tabbyboost._model.export.refusals import refuse_scored
from tabbyboost._model.metadata import label_texts
from tabbyboost._model.predictor import Predictor


def to_json_dump(model: Predictor) -> bytes:
    """Return all that prediction needs, as strict JSON."""
    refuse_scored(model, "JSON")
    parts = model.evaluator.parts
    classes = None
    if model.classes is not None:
        is_plain = model.classes.dtype.kind in "biufUO"
        classes = model.classes.tolist() if is_plain else label_texts(model.classes)
    dump = {
        "format": "tabbyboost",
        "version": 1,
        "link": parts.link.name.lower(),
        "classes": classes,
        "bias": parts.bias.tolist(),
        "features": list(map(_feature, parts.features)),
    }
    # Escaped, so that a name stays text even where the dump is pasted into a page's script.
    head = json.dumps(dump, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    return b"%s,%s}" % (head[:-1].encode("ascii"), model.evaluator.dump_tables_and_trees())


def _feature(feature: _core.Feature) -> dict[str, Any]:
    if feature.inputs:
        return {
            "name": feature.name,
            "kind": "derived",
            "operation": feature.operation.name.lower(),
            "inputs": feature.inputs,
            "levels": feature.levels,
            "constants": feature.constants,
        }
    if feature.is_categorical:
        return {
            "name": feature.name,
            "kind": "categorical",
            "levels": feature.levels,
            "missing_id": feature.missing_id,
        }
    kind = "ignored" if feature.is_ignored or feature.reading.is_scored else "numeric"
    dump = {"name": feature.name, "kind": kind, "origin": feature.origin}
    if (zone := feature.reading.zone).kind == _core.ZoneKind.RULES:
        dump["zone"] = {"changes": zone.changes, "offsets": zone.offsets}
    elif zone.kind == _core.ZoneKind.OWN_OFFSETS:
        dump["zone"] = "own"
    return dump
