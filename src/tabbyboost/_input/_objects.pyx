# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""Read columns of Python objects into typed buffers."""

import numbers
from decimal import Decimal

import numpy as np

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport NAN, fabs
from libc.stdint cimport int32_t
from libc.string cimport memset

from tabbyboost._input._cells cimport is_missing

cdef enum:
    RECENT = 4096

cdef object NUMBERS = (numbers.Real, Decimal, np.bool_)
cdef object TIMES = (np.datetime64, np.timedelta64)
cdef double EXACT_LIMIT = 2.0**53


@cython.final
cdef class Objects:
    """A strided view. A memory view would refuse the read-only arrays that pandas gives out."""

    cdef object owner
    cdef char *first
    cdef Py_ssize_t stride

    def __cinit__(self, values):
        if values.dtype != object or values.ndim != 1:
            raise TypeError("expected a one-dimensional array of objects")
        self.owner = values
        self.first = <char *><size_t>values.__array_interface__["data"][0]
        self.stride = values.strides[0]

    cdef inline size_t address(self, Py_ssize_t row) noexcept:
        return (<size_t *>(self.first + row * self.stride))[0]

    cdef inline object at(self, Py_ssize_t row):
        return <object><PyObject *>self.address(row)


def read_numbers(values):
    """Return ``(numbers, missing)``, or the row of the first value that is no number.

    The numbers are float64 with NaN for missing values, and ``missing`` is None. Integers that are
    too large for float64 come as 64-bit integers, and ``missing`` then marks the missing ones.
    """
    cdef Objects objects = Objects(values)
    cdef Py_ssize_t row, count = len(values)
    result = np.empty(count, np.float64)
    cdef double[::1] out = result
    cdef bint has_large_integer = False
    for row in range(count):
        value = objects.at(row)
        if type(value) is float:
            out[row] = value
        elif type(value) is not int and is_missing(value):
            out[row] = NAN
        elif type(value) is int or (isinstance(value, NUMBERS) and not isinstance(value, TIMES)):
            try:
                out[row] = value
            except OverflowError:
                return row
            has_large_integer |= fabs(out[row]) >= EXACT_LIMIT and not isinstance(value, float)
        else:
            return row
    if has_large_integer:
        missing = np.isnan(result)
        present = result[~missing]
        if (present == np.floor(present)).all():
            for kind in (np.int64, np.uint64):
                try:
                    return np.where(missing, 0, values).astype(kind), missing
                except OverflowError:
                    continue
    return result, None


def read_levels(values):
    """Return ``(codes, levels)``. A missing value has the code -1. Levels are as first met."""
    cdef Objects objects = Objects(values)
    cdef Py_ssize_t row, count = len(values)
    result = np.empty(count, np.int32)
    cdef int32_t[::1] codes = result
    cdef dict known = {}
    cdef list levels = []
    cdef object next_code = 0
    # Rows of one level often share one object, and its address is quicker to look up than its text.
    cdef size_t[RECENT] recent_objects
    cdef int32_t[RECENT] recent_codes
    cdef size_t address, place, places = RECENT if count > 64 else 1
    memset(recent_objects, 0, places * sizeof(size_t))
    for row in range(count):
        address = objects.address(row)
        place = (address * <size_t>0x9E3779B97F4A7C15ULL >> 40) & (places - 1)
        if recent_objects[place] == address:
            codes[row] = recent_codes[place]
            continue
        key = value = objects.at(row)
        if type(value) is not str:
            if type(value) is not int and is_missing(value):
                codes[row] = -1
                continue
            # Python holds True equal to 1, and np.float32(0.5) to 0.5, but spells them apart.
            key = (type(value), value)
        try:
            code = known.setdefault(key, next_code)
        except TypeError:
            raise TypeError(
                f"row {row} holds a {type(value).__name__}, not one value; list a column of "
                "vectors in embedding_features"
            ) from None
        if code is next_code:
            levels.append(value)
            next_code = len(levels)
        codes[row] = recent_codes[place] = code
        recent_objects[place] = address
    return result, levels
