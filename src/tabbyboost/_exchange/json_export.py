"""The JSON dump of docs/serving.md."""

import json
from typing import Any

from tabbyboost import _core
from tabbyboost._model import Model
from tabbyboost._record import label_texts


def to_json_dump(model: Model) -> bytes:
    """Return all that prediction needs, as strict JSON."""
    parts = model._evaluator.parts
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
        "features": list(map(_feature, parts.features)),
    }
    # Escaped, so that a name stays text even where the dump is pasted into a page's script.
    head = json.dumps(dump, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    return b"%s,%s}" % (head[:-1].encode("ascii"), model._evaluator.dump_tables_and_trees())


def _feature(feature: _core.Feature) -> dict[str, Any]:
    if feature.is_categorical:
        return {
            "name": feature.name,
            "kind": "categorical",
            "levels": feature.levels,
            "missing_id": feature.missing_id,
        }
    kind = "ignored" if feature.is_ignored else "numeric"
    return {"name": feature.name, "kind": kind, "origin": feature.origin}
