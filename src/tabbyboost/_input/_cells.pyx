# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""Python values as the core's cells, for columns and for single rows alike."""

import datetime
import numbers
from decimal import Decimal

import numpy as np

from cpython cimport datetime as clock
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.math cimport NAN, isnan
from libc.stdint cimport INT64_MIN
from libc.string cimport memcpy

cdef extern from "Python.h":
    const char *PyUnicode_AsUTF8AndSize(object text, Py_ssize_t *size) noexcept
    void PyErr_Clear()

clock.import_datetime()

cdef object float32 = np.float32
cdef object int64 = np.int64
cdef object datetime64 = np.datetime64
cdef object timedelta64 = np.timedelta64
cdef dict NANOSECONDS = {
    np.dtype(f"{kind}8[{unit}]"): int(np.timedelta64(1, unit) // np.timedelta64(1, "ns"))
    for kind in "Mm"
    for unit in ("W", "D", "h", "m", "s", "ms", "us", "ns")
}



cdef bint is_missing(value) except -1:
    if value is None:
        return True
    if isinstance(value, (float, np.floating)):
        return isnan(value)
    if isinstance(value, Decimal):
        return value.is_nan()
    if type(value) is datetime64 or type(value) is timedelta64:
        return np.isnat(value)
    return type(value).__name__ in ("NAType", "NaTType")


cdef inline int64_t whole_seconds(duration):
    return clock.timedelta_days(duration) * <int64_t>86400 + clock.timedelta_seconds(duration)


cdef bint fill_date(value, Cell *cell) except -1:
    cdef int32_t nanoseconds = 0, offset = kNoZone
    cdef int year = clock.date_year(value)
    cdef bint has_time = clock.PyDateTime_Check(value)
    if has_time and not clock.PyDateTime_CheckExact(value):  # As pandas' timestamps are.
        if value != value:
            return False
        year, nanoseconds = value.year, getattr(value, "nanosecond", 0)
    cdef int64_t seconds = seconds_of_day(year, clock.date_month(value), clock.date_day(value))
    if has_time:
        seconds += 3600 * clock.datetime_hour(value) + 60 * clock.datetime_minute(value)
        seconds += clock.datetime_second(value)
        nanoseconds += 1000 * clock.datetime_microsecond(value)
        if clock.datetime_tzinfo(value) is not None:
            # pandas knows the instant already, and would take microseconds to look up the offset.
            if type(value).__name__ == "Timestamp" and 1677 < year < 2262:
                offset = seconds - (<int64_t>value.value - nanoseconds) // 1_000_000_000
            elif (ahead := value.utcoffset()) is not None:
                offset = whole_seconds(ahead)
            seconds -= 0 if offset == kNoZone else offset
    cell[0] = time_cell(CellKind.kDate, seconds, nanoseconds, offset)
    return True


cdef bint fill_numpy_time(value, Cell *cell) except -1:
    cdef Py_buffer view
    cdef int64_t count
    unit = NANOSECONDS.get(value.dtype)
    if unit is None:
        return False
    PyObject_GetBuffer(value, &view, PyBUF_SIMPLE)
    memcpy(&count, view.buf, sizeof(count))
    PyBuffer_Release(&view)
    cdef CellKind kind = CellKind.kDate if type(value) is datetime64 else CellKind.kDuration
    cell[0] = counted_time_cell(kind, count, unit)
    return count != INT64_MIN


cdef bint fill_cell(value, Cell *cell) except -1:
    """Fill a cell with a value of one of the usual types, or tell that it is of another."""
    cdef int overflow = 0
    cdef Py_ssize_t size = 0
    cdef const char *text
    if isinstance(value, float):
        cell[0] = number_cell(<double>value)
    elif type(value) is str:
        text = PyUnicode_AsUTF8AndSize(value, &size)
        if text == NULL:
            PyErr_Clear()
            return False
        cell[0] = text_cell(text, size)
    elif type(value) is int or type(value) is int64:
        cell[0] = integer_cell(PyLong_AsLongLongAndOverflow(value, &overflow))
        if overflow:
            if not 0 < value < 2**64:
                return False
            cell[0] = unsigned_cell(value)
    elif value is None:
        cell[0] = number_cell(NAN)
    elif type(value) is bool or type(value) is float32:
        cell[0] = number_cell(value)
    elif clock.PyDate_Check(value):
        return fill_date(value, cell)
    elif clock.PyDelta_CheckExact(value):
        size = 1000 * clock.timedelta_microseconds(value)
        cell[0] = time_cell(CellKind.kDuration, whole_seconds(value), size, kNoZone)
    else:
        return type(value) in (datetime64, timedelta64) and fill_numpy_time(value, cell)
    return True


cdef object fill_vector(value, Cell *cell):
    """Fill a cell with a sequence of numbers, and return what it views, or else None."""
    cdef Py_buffer view
    try:
        with np.errstate(over="ignore"):  # The core refuses what has become infinite.
            vector = np.ascontiguousarray(value, float32)
    except (TypeError, ValueError):
        return None
    if vector.ndim != 1 or not hasattr(value, "__len__"):
        return None
    PyObject_GetBuffer(vector, &view, PyBUF_SIMPLE)
    cell[0] = vector_cell(<const float *>view.buf, len(vector))
    PyBuffer_Release(&view)
    return vector


cdef object as_usual_type(value, Py_ssize_t row):
    if is_missing(value):
        return None
    if hasattr(value, "to_timestamp"):  # A period of pandas is its start.
        return value.to_timestamp()
    if hasattr(value, "to_timedelta64"):
        return value.to_timedelta64()
    if type(value) is datetime64 or type(value) is timedelta64:
        is_fine = np.datetime_data(value.dtype)[0] in ("ms", "us", "ns", "ps", "fs", "as")
        return value.astype(f"{value.dtype.kind}8[{'ns' if is_fine else 's'}]")
    if isinstance(value, datetime.time):  # A time of day is the time since midnight.
        moment = datetime.datetime.combine(datetime.date.min, value.replace(tzinfo=None))
        return moment - datetime.datetime.min - (value.utcoffset() or datetime.timedelta())
    if isinstance(value, (numbers.Integral, np.bool_)) and -(2**63) <= int(value) < 2**64:
        return int(value)
    if isinstance(value, (np.floating, Decimal)) or (
        isinstance(value, numbers.Real) and abs(value) < 2**1023
    ):
        return float(value)
    if isinstance(value, (list, dict, set, np.ndarray)):
        raise TypeError(f"row {row} holds a {type(value).__name__}, not one value")
    text = value if isinstance(value, bytes) else str(value).encode(errors="replace")
    return text.decode(errors="replace")


def read_cells(values, bint are_vectors):
    """Return the bytes of a cell for each of these objects, and the objects that those view."""
    cdef list viewed = values.tolist()
    cdef Py_ssize_t row
    result = np.empty((len(viewed) + 1) * sizeof(Cell), np.uint8)
    cdef unsigned char[::1] memory = result
    cdef Cell *cells = <Cell *>&memory[0]
    for row, value in enumerate(viewed):
        if fill_cell(value, cells + row):
            continue
        viewed[row] = fill_vector(value, cells + row) if are_vectors else None
        if viewed[row] is None:
            viewed[row] = as_usual_type(value, row)
            if not fill_cell(viewed[row], cells + row):
                raise TypeError(f"row {row} holds {value!r}, which cannot be read")
    return result[: len(viewed) * sizeof(Cell)], viewed
