"""Typed dates and durations, and their time zones, as the core takes them."""

import bisect
import datetime
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core

_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_WEEK = 7 * 86400
_WEEKS_OF_RULES = range(-70 * 52 * _WEEK, 131 * 52 * _WEEK, _WEEK)  # From 1900 to 2100.
_known_zones: dict[str, _core.Zone] = {}  # By spelling, since not all zones can be hashed.


def is_time(value: Any) -> bool:
    """Tell whether a value is a date, a time, a duration or one of pandas' periods."""
    return isinstance(value, _TIMES) or hasattr(value, "to_timestamp")


def view_times(values: NDArray[Any], zone: _core.Zone | None = None) -> _core.Column:
    """View NumPy's dates or durations. Dates with a `zone` count in UTC."""
    unit, multiple = np.datetime_data(values.dtype)
    if unit not in _NANOSECONDS or multiple != 1:
        unit = unit if unit in _NANOSECONDS else "ns" if unit in ("ps", "fs", "as") else "s"
    values = values.astype(f"{values.dtype.kind}8[{unit}]", copy=False)
    return _core.Column.from_times(
        values.view(np.int64), np.isnat(values), _NANOSECONDS[unit], values.dtype.kind == "M", zone
    )


def fixed_zone(offset: int) -> _core.Zone:
    """Return the zone that is always so many seconds ahead of UTC."""
    return _core.Zone(_core.ZoneKind.RULES, [], [offset])


def zone_rules(zone: datetime.tzinfo) -> _core.Zone:
    """Return a zone's offsets and the seconds at which they change."""
    if (offset := zone.utcoffset(None)) is not None:
        return fixed_zone(int(offset.total_seconds()))
    if (name := repr(zone)) not in _known_zones:
        _known_zones[name] = _find_changes(zone)
    return _known_zones[name]


def _offset_at(zone: datetime.tzinfo, seconds: int) -> int:
    local = (_EPOCH + datetime.timedelta(seconds=seconds)).astimezone(zone)
    return int((local.utcoffset() or datetime.timedelta()).total_seconds())


def _find_changes(zone: datetime.tzinfo) -> _core.Zone:
    offset_at = functools.partial(_offset_at, zone)
    changes, offsets = [], [offset_at(_WEEKS_OF_RULES[0])]
    for end in _WEEKS_OF_RULES:
        if (offset := offset_at(end)) != offsets[-1]:
            week = range(end - _WEEK, end + 1)
            first = bisect.bisect_left(week, True, key=lambda x: offset_at(x) != offsets[-1])
            changes.append(week[first])
            offsets.append(offset)
    return _core.Zone(_core.ZoneKind.RULES, changes, offsets)
