"""Dates, times of day and durations, as NumPy's types and as integers."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost._errors import CatBoostError

_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def as_integer_times(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_], int]:
    """Return datetimes or durations as integers, with their gaps and the nanoseconds in a unit."""
    unit, multiple = np.datetime_data(values.dtype)
    if unit not in _NANOSECONDS or multiple != 1:
        unit = unit if unit in _NANOSECONDS else "ns" if unit in ("ps", "fs", "as") else "s"
        values = values.astype(f"{values.dtype.kind}8[{unit}]")
    return values.view(np.int64), np.isnat(values), _NANOSECONDS[unit]


def is_time(value: Any) -> bool:
    """Tell whether a value is a date, a time, a duration or one of pandas' periods."""
    return isinstance(value, _TIMES) or hasattr(value, "to_timestamp")


def time_array(times: list[Any]) -> NDArray[Any]:
    """Return these times in one dtype, followed by a gap."""
    plain = [_to_numpy_time(time) for time in times]
    try:
        dtype = np.result_type(*{time.dtype for time in plain})
    except TypeError:
        raise CatBoostError("it mixes dates with durations") from None
    return np.array([*plain, "NaT"], dtype)


def parse_time(text: str) -> Any:
    """Return the date or the time of day that ISO 8601 text spells, or None for a gap."""
    text = text.strip()
    if text in ("", "NaT"):
        return None
    if text[2:3] == ":":
        return datetime.time.fromisoformat(text)
    if text[4:5] != "-":  # Digits alone could be a date, or a count of any unit.
        raise ValueError
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))


def _to_numpy_time(time: Any) -> Any:
    if hasattr(time, "to_timestamp"):
        time = time.to_timestamp()
    if hasattr(time, "to_numpy"):  # pandas keeps nanoseconds, which NumPy would drop.
        return time.to_numpy()
    if isinstance(time, datetime.time):  # A time of day is the time since midnight.
        moment = datetime.datetime.combine(datetime.date.min, time.replace(tzinfo=None))
        time = moment - datetime.datetime.min - (time.utcoffset() or datetime.timedelta())
    if getattr(time, "tzinfo", None) is not None:
        time = time.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    is_duration = isinstance(time, datetime.timedelta | np.timedelta64)
    return np.timedelta64(time) if is_duration else np.datetime64(time)
