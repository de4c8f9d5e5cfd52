"""What a model file carries beside its trees, as JSON: labels, parameters and metrics."""

import dataclasses
import enum
import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import is_code, real

History = dict[str, dict[str, list[float]]]
"""Values by dataset, metric and tree."""


class Task(enum.Enum):
    """What a model predicts. The value is the name of the estimator that fits it."""

    CLASSIFICATION = "CatBoostClassifier"
    REGRESSION = "CatBoostRegressor"
    RANKING = "CatBoostRanker"


class Calibration(NamedTuple):
    """Some of the sorted errors of held-out rows, and their ranks among all, from 1."""

    ranks: list[int]
    errors: list[float]


@dataclasses.dataclass(frozen=True, eq=False)
class ModelMetadata:
    """A field that an older file lacks takes its default, and so does a parameter."""

    task: Task
    parameters: Mapping[str, Any]
    """The estimator's own."""
    used_parameters: Mapping[str, Any]
    """With the overrides of the fit, and the values that it chose from the data."""
    is_named: bool = False
    """As in `Schema`."""
    contents: Mapping[str, str] | None = None
    """What a file in format 1 says of its columns. Loading turns that into readings."""
    classes: Array | None = None
    class_weights: Array | None = None
    is_multilabel: bool = False
    threshold: float = 0.5
    """The probability above which the second of two classes is predicted."""
    is_imported: bool = False
    rate_sum: float = 0.0
    """The sum of the trees' learning rates, which tells how far boosting has gone."""
    is_centred: bool = False
    """Whether an import moved the trees' means into the bias, so that they only work together."""
    calibration: Calibration | None = None

    # The history of the last fit.
    eval_metric: str = ""
    built_trees: int = 0
    best_iteration: int | None = None
    evals_result: History = dataclasses.field(default_factory=dict)
    best_score: dict[str, dict[str, float]] = dataclasses.field(default_factory=dict)
    higher_is_better: dict[str, bool] = dataclasses.field(default_factory=dict)

    @classmethod
    def from_json(cls, text: str) -> ModelMetadata:
        """Read what `to_json` wrote. Keys from a later release are passed over."""
        try:
            stored, values = json.loads(text), {}
            for field in dataclasses.fields(cls):
                if (value := stored.get(_KEYS.get(field.name, field.name))) is not None:
                    values[field.name] = _READERS.get(field.name, _same)(value)
            return cls(**values)
        except AttributeError, KeyError, OverflowError, SyntaxError, TypeError, ValueError:
            raise CatBoostError("the model is damaged: its metadata is unreadable") from None

    def to_json(self) -> str:
        """Write the fields. Functions among the parameters become null."""
        stored = {
            _KEYS.get(name, name): None if value is None else _WRITERS.get(name, _same)(value)
            for name, value in vars(self).items()
            if name != "contents"
        }
        return json.dumps(stored, default=lambda _: None)

    def describe(self) -> _core.Description:
        """Return the metadata as the core keeps it, with what the C library needs set apart."""
        return _core.Description(
            [] if self.classes is None else label_texts(self.classes),
            self.used_parameters["unknown_categories"] == "error",
            self.used_parameters["nan_mode"] == "Forbidden",
            self.to_json(),
        )

    @property
    def raw_threshold(self) -> float:
        """The threshold, as log-odds."""
        with np.errstate(divide="ignore"):
            return float(np.log(self.threshold) - np.log(1 - self.threshold))

    def without_history(self) -> ModelMetadata:
        """Drop the metrics and the calibration, for a model that they no longer describe."""
        return dataclasses.replace(
            self, evals_result={}, best_score={}, best_iteration=None, calibration=None
        )


def label_texts(labels: Array) -> list[str]:
    """Spell labels for other languages."""
    texts = [
        x if isinstance(x, bytes) else str(x).encode(errors="backslashreplace") for x in labels
    ]
    return [text.decode(errors="backslashreplace") for text in texts]


def pack_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Turn dicts into lists of pairs, since JSON would turn their keys into text."""

    def pack(value: Any) -> Any:
        if isinstance(value, dict):
            return {"items": list(value.items())}
        return [x for x in value if not is_code(x)] if isinstance(value, list) else value

    return {name: pack(value) for name, value in parameters.items()}


def _unpack_parameters(stored: Mapping[str, Any]) -> dict[str, Any]:
    packed = {name: stored.get(name, parameter.default) for name, parameter in PARAMETERS.items()}
    PARAMETERS["unknown_categories"].check(packed["unknown_categories"])
    return {name: dict(x["items"]) if isinstance(x, dict) else x for name, x in packed.items()}


def _pack_labels(labels: Array) -> dict[str, Any]:
    plain = labels.view(np.int64) if labels.dtype.kind in "mM" else labels
    values = [x.hex() for x in plain.tolist()] if labels.dtype.kind == "S" else plain.tolist()
    return {"dtype": labels.dtype.str, "values": values}


def _unpack_labels(stored: Mapping[str, Any]) -> Array:
    dtype, values = np.dtype(stored["dtype"]), stored["values"]
    labels = np.array([bytes.fromhex(x) for x in values] if dtype.kind == "S" else [*values], dtype)
    labels.flags.writeable = False
    return labels


def _same(value: Any) -> Any:
    return value


# The fields whose key or form in the file is not their own; see docs/model-format.md.
_KEYS = {"task": "estimator", "rate_sum": "length", "eval_metric": "judge"}
_READERS: dict[str, Callable[[Any], Any]] = {
    "task": Task,
    "parameters": _unpack_parameters,
    "used_parameters": _unpack_parameters,
    "contents": dict,
    "threshold": real(0, 1).convert,
    "classes": _unpack_labels,
    "class_weights": np.array,
    "calibration": lambda stored: Calibration(**stored),
}
_WRITERS: dict[str, Callable[[Any], Any]] = {
    "task": lambda task: task.value,
    "parameters": pack_parameters,
    "used_parameters": pack_parameters,
    "classes": _pack_labels,
    "class_weights": np.ndarray.tolist,
    "calibration": Calibration._asdict,
}
