"""The kinds of parameter values. Each checks a value, and describes itself."""

import math
import numbers
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

_LARGEST = 2**62
_SIZE = r"^\s*(\d+(?:\.\d*)?)\s*([kKmMgGtT]?)[bB]?\s*$"
_DIRECTIONS = r"^(\(\s*(-?1|0)(\s*,\s*(-?1|0))*\s*\)|[^,]+:\s*(-?1|0)(,[^,]+:\s*(-?1|0))*)$"

_FORMULA_SIZES = dict.fromkeys(("difference", "sum", "product", "ratio", "less_mean"), 2) | {
    "exact_value": 1
}
_MOST_MEMBERS = 100
MEMBER_KEYS = (
    *("weight", "iterations", "learning_rate", "depth", "l2_leaf_reg", "boosting_type"),
    *("random_state", "permutation_count", "subsample", "features_per_tree", "border_step"),
    "derived_features",
)


class Kind(NamedTuple):
    """A set of values."""

    words: str
    schema: dict[str, Any]
    """In JSON Schema."""
    convert: Callable[[Any], Any]
    """Returns a value as plain Python, or raises TypeError or ValueError."""


class ListedSplits:
    """The caller's list of splits, as a splitter. Unlike a list, it is not saved with a model."""

    def __init__(self, splits: Iterable[Any]) -> None:
        self._splits = [(np.asarray(train), np.asarray(test)) for train, test in splits]
        if not self._splits or any(rows.ndim != 1 for split in self._splits for rows in split):
            raise ValueError

    def split(self, *_: object) -> list[Any]:
        """Return the splits."""
        return self._splits


def is_code(value: Any) -> bool:
    """Tell whether a value is a function, or an object in CatBoost's form of a metric or a loss."""
    methods = "evaluate", "calc_ders_range", "calc_ders_multi"
    return callable(value) or any(hasattr(value, name) for name in methods)


def _require(holds: object, error: type[Exception] = ValueError) -> None:
    if not holds:
        raise error


def integer(low: int, high: int, also: int | None = None) -> Kind:
    """Return the kind of whole numbers in a closed range, and perhaps one more."""

    def convert(value: Any) -> int:
        _require(isinstance(value, numbers.Real) and not isinstance(value, bool), TypeError)
        _require((low <= value <= high or value == also) and value == int(value))
        return int(value)

    words = f"an integer from {low:,} to {high:,}"
    schema = {"type": "integer", "minimum": low, "maximum": high}
    if also is None:
        return Kind(words, schema, convert)
    return Kind(f"{words}, or {also}", {"anyOf": [schema, {"const": also}]}, convert)


def real(low: float, high: float, *, above: bool = False) -> Kind:
    """Return the kind of numbers in a range, which `above` opens at its low end."""

    def convert(value: Any) -> float:
        _require(isinstance(value, numbers.Real) and not isinstance(value, bool), TypeError)
        _require(low <= value <= high and not (above and value == low))
        return float(value)

    start = f"above {low:g} and up" if above else f"from {low:g}"
    schema = {"type": "number", "exclusiveMinimum" if above else "minimum": low, "maximum": high}
    return Kind(f"a number {start} to {high:g}", schema, convert)


def choice(*names: str, advice: str = "") -> Kind:
    """Return the kind of a few names."""

    def convert(value: Any) -> str:
        _require(isinstance(value, str), TypeError)
        _require(value in names)
        return str(value)

    words = "one of " * (len(names) > 1) + ", ".join(map(repr, names))
    return Kind(f"{words} ({advice})" if advice else words, {"enum": list(names)}, convert)


def lacking(advice: str) -> Kind:
    """Return the kind of no value but an empty list, for what CatBoost has and we do not."""
    return Kind(f"None ({advice})", {"const": []}, lambda value: _require(value in ([], ())))


def each(values: Kind, key: str, *names: str) -> Kind:
    """Return the kind of a value for each column or class: a list of all, or a dict of some."""

    def convert(value: Any) -> Any:
        if isinstance(value, str):
            return choice(*names).convert(value)
        if not isinstance(value, Mapping):
            return [values.convert(item) for item in value]
        keys = [x.item() if isinstance(x, np.generic) else x for x in value]
        keys = _columns(keys) if key == "column" else keys
        return dict(zip(keys, map(values.convert, value.values()), strict=True))

    one, words = values.schema, f"a list or a dict with, for each {key}, {values.words}"
    schema: dict[str, Any] = {
        "type": ["array", "object"],
        "items": one,
        "additionalProperties": one,
    }
    schema = {"anyOf": [schema, {"enum": list(names)}]} if names else schema
    return Kind(words + "".join(f", or {name!r}" for name in names), schema, convert)


def _flag(value: Any) -> bool:
    _require(isinstance(value, bool | np.bool_), TypeError)
    return bool(value)


def _verbosity(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    return max(integer(-1, _LARGEST).convert(value), 0)  # LightGBM's users write -1.


def _labels(value: Any) -> list[Any]:
    _require(isinstance(value, Iterable) and not isinstance(value, str | bytes), TypeError)
    labels = [x.item() if isinstance(x, np.generic) else x for x in value]
    _require(2 <= len(labels) == len(set(labels)))
    return labels


def _seed(value: Any) -> Any:
    # The first test spares importing numpy.random.
    if hasattr(value, "bytes") and isinstance(value, np.random.RandomState | np.random.Generator):
        return int.from_bytes(value.bytes(4), "little")
    return _UINT64.convert(value)


def _columns(value: Any) -> list[Any]:
    _require(isinstance(value, Iterable) and not isinstance(value, str | bytes), TypeError)
    return [str(x) if isinstance(x, str) else _POSITION.convert(x) for x in value]


def _column_sets(value: Any) -> list[list[Any]]:
    _require(not isinstance(value, str | bytes), TypeError)
    return list(map(_columns, value))


def _formulas(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    formulas = _column_sets(value)
    _require(all(x and _FORMULA_SIZES.get(x[0]) == len(x) - 1 for x in formulas))
    return formulas


def _members(value: Any) -> list[dict[str, Any]]:
    _require(isinstance(value, list | tuple), TypeError)
    _require(all(isinstance(member, Mapping) for member in value), TypeError)
    _require(0 < len(value) <= _MOST_MEMBERS and all(set(x) <= set(MEMBER_KEYS) for x in value))
    weight = real(0, 1e30, above=True)
    members = [
        {name: x.item() if isinstance(x, np.generic) else x for name, x in own.items()}
        for own in value
    ]
    return [x | {"weight": weight.convert(x["weight"])} if "weight" in x else x for x in members]


def _formats(value: Any) -> Any:
    _require(isinstance(value, Mapping), TypeError)
    return each(_FORMAT, "column").convert(value)


def _byte_size(value: Any) -> Any:
    if isinstance(value, str):
        if (match := re.match(_SIZE, value)) is None:
            raise ValueError
        value = math.ceil(float(match[1]) * 1024 ** " kmgt".index(match[2].lower() or " "))
    return _COUNT.convert(value)


def _code(value: Any) -> Any:
    _require(isinstance(value, str) or is_code(value), TypeError)
    return str(value) if isinstance(value, str) else value


def _codes(value: Any) -> list[Any]:
    return list(map(_code, [value] if isinstance(value, str) or is_code(value) else value))


def _validation(value: Any) -> Any:
    if isinstance(value, str):
        return choice("random").convert(value)
    return value if hasattr(value, "split") else ListedSplits(value)


def _directions(value: Any) -> Any:
    """Read 1, 0 or -1 for each column, also from CatBoost's text: "(1,0,-1)" or "age:1,3:-1"."""
    if not isinstance(value, str):
        return _SIGNS.convert(value)
    _require(re.match(_DIRECTIONS, value))
    if ":" not in value:
        return list(map(int, value.strip("()").split(",")))
    pairs = [[part.strip() for part in item.rsplit(":", 1)] for item in value.split(",")]
    return {int(key) if key.isdigit() else key: int(direction) for key, direction in pairs}


_COUNT, _POSITION, _UINT64 = integer(0, _LARGEST), integer(0, 2**31), integer(0, 2**64 - 1)
_FORMAT = choice("day first", "month first", "decimal point", "decimal comma")
_SIGNS = each(integer(-1, 1), "column")

FLAG = Kind("True or False", {"type": "boolean"}, _flag)
ANYTHING = Kind("anything", {}, lambda value: value)
LABELS = Kind("a list of two or more distinct labels", {"type": "array", "minItems": 2}, _labels)
PATH = Kind("a path", {"type": "string"}, os.fsdecode)
SEED = Kind("an integer from 0, or a NumPy generator", _UINT64.schema, _seed)
VERBOSITY = Kind(
    "True, False or a number of trees",
    _COUNT.schema | {"type": ["boolean", "integer"], "minimum": -1},
    _verbosity,
)
BYTE_SIZE = Kind(
    "a number of bytes, or a size such as '512mb'",
    _COUNT.schema | {"type": ["integer", "string"], "pattern": _SIZE},
    _byte_size,
)
COLUMNS = Kind(
    "a list of column indices or names",
    {"type": "array", "items": {"type": ["integer", "string"], "minimum": 0}},
    _columns,
)
COLUMN_SETS = Kind(
    "a list of lists of column indices or names",
    {"type": "array", "items": COLUMNS.schema},
    _column_sets,
)
FORMULAS = Kind(
    "True, False, or a list of formulas such as ['ratio', 'debt', 'income']",
    {"type": ["boolean", "array"], "items": COLUMNS.schema},
    _formulas,
)
MEMBERS = Kind(
    f"a list of 1 to {_MOST_MEMBERS} dicts, with keys among {', '.join(MEMBER_KEYS)}",
    {
        "type": "array",
        "items": {"type": "object", "propertyNames": {"enum": list(MEMBER_KEYS)}},
        "minItems": 1,
        "maxItems": _MOST_MEMBERS,
    },
    _members,
)
FORMATS = Kind(
    f"a dict with, for some columns, {_FORMAT.words}",
    {"type": "object", "additionalProperties": _FORMAT.schema},
    _formats,
)
CODE = Kind("a name or a function", {"type": "string"}, _code)
CODES = Kind(
    f"{CODE.words}, or a list of them", {"type": ["string", "array"], "items": CODE.schema}, _codes
)
VALIDATION = Kind(
    "'random', a scikit-learn splitter, or a list of (train, test) positions",
    {"enum": ["random"]},
    _validation,
)
DIRECTIONS = Kind(
    _SIGNS.words,
    {"anyOf": [_SIGNS.schema, {"type": "string", "pattern": _DIRECTIONS}]},
    _directions,
)
