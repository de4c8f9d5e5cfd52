"""The JSON that a model file carries beside its trees: labels, parameters and metrics."""

import copy
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core

Record = dict[str, Any]


def describe(record: Record) -> _core.Description:
    """Return a record as the core keeps it, with the parts that the C library needs set apart."""
    classes, used = record["classes"], record["used_parameters"]
    return _core.Description(
        [] if classes is None else label_texts(unpack_labels(classes)),
        used["unknown_categories"] == "error",
        used["nan_mode"] == "Forbidden",
        to_json(record),
    )


def label_texts(labels: NDArray[Any]) -> list[str]:
    """Spell labels for other languages."""
    texts = [
        x if isinstance(x, bytes) else str(x).encode(errors="backslashreplace") for x in labels
    ]
    return [text.decode(errors="backslashreplace") for text in texts]


def to_json(record: Mapping[str, Any]) -> str:
    """Write a record. Its functions, which only a pickle can hold, become null."""
    return json.dumps(record, default=lambda _: None)


def fingerprint(parameters: Mapping[str, Any]) -> str:
    """Spell parameters so that a change shows, also one to a function's name or code."""

    def spell(function: Any) -> list[Any]:
        code = getattr(function, "__code__", None)
        name = getattr(function, "__qualname__", type(function).__qualname__)
        return [name] if code is None else [name, code.co_code.hex(), code.co_names, code.co_consts]

    return json.dumps(parameters, default=spell)


def pack_parameters(parameters: Mapping[str, Any]) -> Record:
    """Turn dicts into lists of pairs, since JSON would turn their keys into text."""
    return {name: _pack(value) for name, value in parameters.items()}


def unpack_parameters(stored: Mapping[str, Any]) -> Record:
    """Return a fresh copy of the parameters that were packed."""
    return {name: _unpack(value) for name, value in stored.items()}


def pack_labels(labels: NDArray[Any]) -> Record:
    """Describe an array of labels by its dtype and plain values."""
    plain = labels.view(np.int64) if labels.dtype.kind in "mM" else labels
    values = [x.hex() for x in plain.tolist()] if labels.dtype.kind == "S" else plain.tolist()
    return {"dtype": labels.dtype.str, "values": values}


def unpack_labels(stored: Mapping[str, Any]) -> NDArray[Any]:
    """Rebuild the array, read-only."""
    dtype, values = np.dtype(stored["dtype"]), stored["values"]
    labels = np.array([bytes.fromhex(x) for x in values] if dtype.kind == "S" else values, dtype)
    labels.flags.writeable = False
    return labels


def without_history(record: Mapping[str, Any]) -> Record:
    """Return the record for a model that no one fit's metrics or calibration describe."""
    return {
        **record,
        "evals_result": {},
        "best_score": {},
        "best_iteration": None,
        "calibration": None,
    }


def _pack(value: Any) -> Any:
    if isinstance(value, dict):
        return {"items": list(value.items())}
    return [x for x in value if not is_code(x)] if isinstance(value, list) else value


def _unpack(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(value["items"])
    return copy.deepcopy(value) if isinstance(value, list) else value


def is_code(value: Any) -> bool:
    """Tell whether a value is a function, or an object in CatBoost's form of a metric."""
    return callable(value) or hasattr(value, "evaluate")
