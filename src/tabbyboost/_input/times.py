"""Dates, times of day and durations, as NumPy's types and as integers."""

import datetime
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost._errors import CatBoostError

_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_FRACTION = re.compile(r"(?<=:\d\d)[.,](\d+)")
_DURATIONS = (  # As pandas writes them to CSV, and in ISO 8601.
    re.compile(r"(-?\d+) days? \+?(\d+):(\d\d):(\d\d)(?:\.(\d+))?"),
    re.compile(r"P(?=.)(?:(-?\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d+))?S)?)?"),
)


def as_integer_times(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_], int]:
    """Return datetimes or durations as integers, which are missing, and a unit's nanoseconds."""
    unit, multiple = np.datetime_data(values.dtype)
    if unit not in _NANOSECONDS or multiple != 1:
        unit = unit if unit in _NANOSECONDS else "ns" if unit in ("ps", "fs", "as") else "s"
        values = values.astype(f"{values.dtype.kind}8[{unit}]")
    return values.view(np.int64), np.isnat(values), _NANOSECONDS[unit]


def is_time(value: Any) -> bool:
    """Tell whether a value is a date, a time, a duration or one of pandas' periods."""
    return isinstance(value, _TIMES) or hasattr(value, "to_timestamp")


def time_array(times: list[Any]) -> NDArray[Any]:
    """Return these times in one dtype, followed by NaT."""
    plain = [_to_numpy_time(time) for time in times]
    try:
        dtype = np.result_type(*{time.dtype for time in plain})
    except TypeError:
        raise CatBoostError("it mixes dates with durations") from None
    return np.array([*plain, "NaT"], dtype)


def parse_time(text: str) -> Any:
    """Return the date, time of day or duration that text spells, or None if it is missing."""
    text = text.strip()
    if text in ("", "NaT"):
        return None
    if match := _DURATIONS[0].fullmatch(text) or _DURATIONS[1].fullmatch(text):
        days, hours, minutes, seconds = (int(x or 0) for x in match.groups()[:4])
        whole = datetime.timedelta(days, seconds, hours=hours, minutes=minutes)
        return _with_fraction(whole, match[5] or "")
    # Python would drop the nanoseconds of a fraction.
    fraction = match[1] if (match := _FRACTION.search(text)) else ""
    text = _FRACTION.sub("", text).replace("Z", "+00:00")
    if text[2:3] == ":":
        return _with_fraction(datetime.time.fromisoformat(text), fraction)
    if text[4:5] != "-":  # Digits alone could be a date, or a count of any unit.
        raise ValueError
    is_month = len(text) == len("2024-01")
    return _with_fraction(datetime.datetime.fromisoformat(text + "-01" * is_month), fraction)


def _with_fraction(time: Any, digits: str) -> Any:
    nanoseconds = int(digits[:9].ljust(9, "0"))
    # Microseconds, where they suffice, reach further than the year 2262.
    if nanoseconds % 1000:
        return _to_numpy_time(time) + np.timedelta64(nanoseconds, "ns")
    return _to_numpy_time(time) + np.timedelta64(nanoseconds // 1000, "us")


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
