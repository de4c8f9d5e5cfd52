"""The kinds of parameter values. Each checks a value, and states itself as JSON Schema."""

import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import numpy as np

_LARGEST = 2**62


class Kind(Protocol):
    """A set of values."""

    def convert(self, value: Any) -> Any:
        """Return the value as plain Python, or raise TypeError or ValueError."""

    def schema(self) -> dict[str, Any]:
        """Return the JSON Schema of the set."""

    def __str__(self) -> str: ...


def is_code(value: Any) -> bool:
    """Tell whether a value is a function, or an object in CatBoost's form of a metric."""
    return callable(value) or hasattr(value, "evaluate")


def _require(holds: object, error: type[Exception] = ValueError) -> None:
    if not holds:
        raise error


class Integer:
    """Whole numbers in a closed range, and perhaps one more."""

    def __init__(self, low: int, high: int, also: int | None = None) -> None:
        self.low, self.high, self.also = low, high, also

    def convert(self, value: Any) -> int:
        _require(isinstance(value, numbers.Real) and not isinstance(value, bool), TypeError)
        _require(self.low <= value <= self.high or value == self.also)
        _require(value == int(value))
        return int(value)

    def schema(self) -> dict[str, Any]:
        main = {"type": "integer", "minimum": self.low, "maximum": self.high}
        return main if self.also is None else {"anyOf": [main, {"const": self.also}]}

    def __str__(self) -> str:
        main = f"an integer from {self.low:,} to {self.high:,}"
        return main if self.also is None else f"{main}, or {self.also}"


class Real:
    """Finite numbers in a range."""

    def __init__(self, low: float, high: float, *, above: bool = False) -> None:
        self.low, self.high, self.above = low, high, above

    def convert(self, value: Any) -> float:
        _require(isinstance(value, numbers.Real) and not isinstance(value, bool), TypeError)
        _require(self.low <= value <= self.high and not (self.above and value == self.low))
        return float(value)

    def schema(self) -> dict[str, Any]:
        lower = "exclusiveMinimum" if self.above else "minimum"
        return {"type": "number", lower: self.low, "maximum": self.high}

    def __str__(self) -> str:
        lower = f"above {self.low:g} and up" if self.above else f"from {self.low:g}"
        return f"a number {lower} to {self.high:g}"


class Flag:
    """True or False."""

    def convert(self, value: Any) -> bool:
        _require(isinstance(value, bool | np.bool_), TypeError)
        return bool(value)

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}

    def __str__(self) -> str:
        return "True or False"


class Choice:
    """One of a few names."""

    def __init__(self, *names: str, advice: str = "") -> None:
        self.names, self.advice = names, advice and f" ({advice})"

    def convert(self, value: Any) -> str:
        _require(isinstance(value, str), TypeError)
        _require(value in self.names)
        return str(value)

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.names)}

    def __str__(self) -> str:
        return "one of " * (len(self.names) > 1) + ", ".join(map(repr, self.names)) + self.advice


class Lacking:
    """No value at all, for what CatBoost has and we do not."""

    def __init__(self, advice: str) -> None:
        self.advice = advice

    def convert(self, value: Any) -> None:
        _require(isinstance(value, list | tuple) and not value)

    def schema(self) -> dict[str, Any]:
        return {"const": []}

    def __str__(self) -> str:
        return f"None ({self.advice})"


class Verbosity:
    """A flag, or a period."""

    def convert(self, value: Any) -> bool | int:
        is_flag = isinstance(value, bool | np.bool_)
        return bool(value) if is_flag else Integer(0, _LARGEST).convert(value)

    def schema(self) -> dict[str, Any]:
        return {"type": ["boolean", "integer"], "minimum": 0, "maximum": _LARGEST}

    def __str__(self) -> str:
        return "True, False or a number of trees"


class Seed(Integer):
    """A seed, or a NumPy generator to draw one from."""

    def __init__(self) -> None:
        super().__init__(0, 2**64 - 1)

    def convert(self, value: Any) -> int:
        if hasattr(value, "bytes") and isinstance(
            value, np.random.RandomState | np.random.Generator
        ):
            return int.from_bytes(value.bytes(4), "little")
        return super().convert(value)

    def __str__(self) -> str:
        return "an integer from 0, or a NumPy generator"


class Features:
    """Columns, by index or name."""

    def convert(self, value: Any) -> list[int | str]:
        _require(isinstance(value, Iterable) and not isinstance(value, str | bytes), TypeError)
        return [str(x) if isinstance(x, str) else Integer(0, 2**31).convert(x) for x in value]

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": ["integer", "string"], "minimum": 0}}

    def __str__(self) -> str:
        return "a list of column indices or names"


class ByteSize:
    """Bytes, or text such as "512mb"."""

    _PATTERN = r"^\s*(\d+(?:\.\d*)?)\s*([kKmMgGtT]?)[bB]?\s*$"

    def convert(self, value: Any) -> int:
        if isinstance(value, str):
            match = re.match(self._PATTERN, value)
            if match is None:
                raise ValueError
            value = math.ceil(float(match[1]) * 1024 ** " kmgt".index(match[2].lower() or " "))
        return Integer(0, _LARGEST).convert(value)

    def schema(self) -> dict[str, Any]:
        return {
            "type": ["integer", "string"],
            "minimum": 0,
            "maximum": _LARGEST,
            "pattern": self._PATTERN,
        }

    def __str__(self) -> str:
        return "a number of bytes, or a size such as '512mb'"


class Path:
    """The name of a file."""

    def convert(self, value: Any) -> str:
        return os.fsdecode(value)

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def __str__(self) -> str:
        return "a path"


class Code:
    """A name or a function, or perhaps a list of them."""

    def __init__(self, *, several: bool = False) -> None:
        self.several = several

    def convert(self, value: Any) -> Any:
        if self.several:
            items = [value] if isinstance(value, str) or is_code(value) else value
            return [Code().convert(item) for item in items]
        _require(isinstance(value, str) or is_code(value), TypeError)
        return value

    def schema(self) -> dict[str, Any]:
        if self.several:
            return {"type": ["string", "array"], "items": {"type": "string"}}
        return {"type": "string"}

    def __str__(self) -> str:
        return "a name or a function" + ", or a list of them" * self.several


class Each:
    """A value for each column or class: a list of all, or a dict of some."""

    def __init__(self, values: Kind, keys: str, *names: str) -> None:
        self.values, self.keys, self.names = values, keys, names

    def convert(self, value: Any) -> Any:
        if isinstance(value, str):
            return Choice(*self.names).convert(value)
        if not isinstance(value, Mapping):
            return [self.values.convert(item) for item in value]
        keys = [key.item() if isinstance(key, np.generic) else key for key in value]
        if self.keys == "column":
            keys = Features().convert(keys)
        return dict(zip(keys, map(self.values.convert, value.values()), strict=True))

    def schema(self) -> dict[str, Any]:
        each = self.values.schema()
        either = {"type": ["array", "object"], "items": each, "additionalProperties": each}
        return {"anyOf": [either, {"enum": list(self.names)}]} if self.names else either

    def __str__(self) -> str:
        named = "".join(f", or {name!r}" for name in self.names)
        return f"a list or a dict with, for each {self.keys}, {self.values}{named}"


class Directions(Each):
    """1, 0 or -1 for each column, also as CatBoost's text: "(1,0,-1)" or "age:1,3:-1"."""

    _PATTERN = r"^(\(\s*(-?1|0)(\s*,\s*(-?1|0))*\s*\)|[^,]+:\s*(-?1|0)(,[^,]+:\s*(-?1|0))*)$"

    def __init__(self) -> None:
        super().__init__(Integer(-1, 1), "column")

    def convert(self, value: Any) -> Any:
        if not isinstance(value, str):
            return super().convert(value)
        _require(re.match(self._PATTERN, value))
        if ":" not in value:
            return list(map(int, value.strip("()").split(",")))
        pairs = [[part.strip() for part in item.rsplit(":", 1)] for item in value.split(",")]
        return {int(key) if key.isdigit() else key: int(direction) for key, direction in pairs}

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [super().schema(), {"type": "string", "pattern": self._PATTERN}]}


class FeatureSets:
    """Lists of columns."""

    def convert(self, value: Any) -> list[list[int | str]]:
        _require(not isinstance(value, str | bytes), TypeError)
        return list(map(Features().convert, value))

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": Features().schema()}

    def __str__(self) -> str:
        return "a list of lists of column indices or names"
