# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""Read one row of plain Python values into cells, and hand it straight to the core.

Anything unusual gives None, and is left to the general input layer with its rules and errors.
"""

import numpy as np

from tabbyboost._input.contents import BLANK

cimport cython
from cpython.buffer cimport (
    PyBUF_RECORDS_RO, PyBUF_SIMPLE, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
)
from cpython.dict cimport PyDict_GetItemWithError
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.ref cimport PyObject
from libc.math cimport NAN
from libc.stdint cimport int64_t
from libc.string cimport memcpy
from libcpp cimport bool as cpp_bool

cdef extern from "Python.h":
    const char *PyUnicode_AsUTF8AndSize(object text, Py_ssize_t *size) noexcept
    void PyErr_Clear()

cdef extern from "predict/row_call.h" namespace "tabbyboost":
    cdef enum class CellKind:
        kNumber
        kInteger
        kText

    cdef cppclass Cell:
        CellKind kind
        double number
        int64_t integer
        const char *text
        size_t size

    int kRowHasUnknownCategory, kRowHasMissingNumber, kRowFailed
    ctypedef int (*RowFunction)(const void *, const Cell *, cpp_bool, double *) noexcept

cdef enum:
    NUMERIC, CATEGORICAL, IGNORED, SPECIAL

cdef object contiguous = np.ascontiguousarray
cdef object empty = np.empty
cdef object float64 = np.float64
cdef object intp = np.intp
cdef object ndarray = np.ndarray
cdef object float32 = np.float32
cdef object int64 = np.int64


cdef inline Py_ssize_t likeliest_class(const double *scores, Py_ssize_t count) noexcept:
    """The rule from raw scores to a class. One score is the log-odds of the second of two."""
    cdef Py_ssize_t index, best = 0
    for index in range(1, count):
        best = index if scores[index] > scores[best] else best
    return scores[0] > 0 if count == 1 else best


def class_indices(scores):
    """Return the position of the likeliest class, for raw scores along the last axis."""
    cdef Py_buffer given, found
    shape = scores.shape
    cdef Py_ssize_t row, count = shape[len(shape) - 1]
    indices = empty(shape[: len(shape) - 1], intp)
    PyObject_GetBuffer(contiguous(scores, float64), &given, PyBUF_SIMPLE)
    PyObject_GetBuffer(indices, &found, PyBUF_WRITABLE)
    for row in range(found.len // sizeof(Py_ssize_t)):
        (<Py_ssize_t *>found.buf)[row] = likeliest_class(<double *>given.buf + row * count, count)
    PyBuffer_Release(&given)
    PyBuffer_Release(&found)
    return indices


cdef inline bint read_cell(PyObject *pointer, char kind, Cell *cell) except -1:
    """Fill a cell, or tell that the value needs the general input layer."""
    cdef int overflow = 0
    cdef Py_ssize_t size = 0
    cell.kind = CellKind.kNumber
    cell.number = NAN
    if kind == IGNORED:
        return True
    if pointer == NULL or kind == SPECIAL:
        return False
    value = <object>pointer
    if isinstance(value, float):
        cell.number = <double>value
    elif type(value) is str:
        cell.kind = CellKind.kText
        cell.text = PyUnicode_AsUTF8AndSize(value, &size)
        cell.size = size
        if cell.text == NULL:
            PyErr_Clear()
        return kind == CATEGORICAL and cell.text != NULL
    elif type(value) is int or type(value) is int64:
        cell.kind = CellKind.kInteger
        cell.integer = PyLong_AsLongLongAndOverflow(value, &overflow)
        return overflow == 0
    elif kind == NUMERIC and (type(value) is bool or type(value) is float32):
        cell.number = value
    elif type(value) is bool:
        cell.kind = CellKind.kText
        cell.text = <const char *>b"True" if value else <const char *>b"False"
        cell.size = 4 if value else 5
    else:
        return value is None
    return True


@cython.final
cdef class RowPredictor:
    """Predicts single rows with one model. It holds the GIL throughout, which takes microseconds."""

    cdef object evaluator
    cdef const void *address
    cdef RowFunction function
    cdef tuple names
    cdef bytes kinds
    cdef Py_ssize_t width, outputs, prediction_width
    cdef bint is_named, is_all_numeric
    cdef int refused_flags

    def __cinit__(self, evaluator, schema, bint checks_levels, bint checks_missing):
        self.evaluator = evaluator
        function, address = evaluator.row_call()
        self.function = <RowFunction>PyCapsule_GetPointer(function, NULL)
        self.address = PyCapsule_GetPointer(address, NULL)
        self.names, self.is_named = schema.names, schema.is_named
        special = {
            name: IGNORED if content == BLANK else SPECIAL
            for name, content in (schema.contents or {}).items()
        }
        self.kinds = bytes([
            IGNORED if ignored else special.get(name, kind)
            for name, kind, ignored in zip(self.names, schema.is_categorical, schema.is_ignored)
        ])
        self.is_all_numeric = CATEGORICAL not in self.kinds and SPECIAL not in self.kinds
        self.width = len(self.names)
        self.refused_flags = (
            kRowFailed
            | (kRowHasUnknownCategory if checks_levels else 0)
            | (kRowHasMissingNumber if checks_missing else 0)
        )
        self.outputs, self.prediction_width = evaluator.outputs, evaluator.prediction_width

    def values(self, row, bint raw):
        """Return an array of the row's raw scores or predictions."""
        cdef Py_buffer view
        result = empty(self.outputs if raw else self.prediction_width)
        PyObject_GetBuffer(result, &view, PyBUF_WRITABLE)
        try:
            return result if self.call(row, raw, <double *>view.buf) else None
        finally:
            PyBuffer_Release(&view)

    def value(self, row):
        """Return the prediction of a regression: a float, or an array of several."""
        cdef double value
        if self.prediction_width > 1:
            return self.values(row, False)
        return value if self.call(row, False, &value) else None

    def class_index(self, row):
        """Return the position of the likeliest class."""
        cdef double score
        if self.outputs == 1:
            return likeliest_class(&score, 1) if self.call(row, True, &score) else None
        scores = self.values(row, True)
        return None if scores is None else class_indices(scores)[()]

    cdef bint call(self, row, bint raw, double *result) except -1:
        cdef int flags
        cdef Cell *cells = <Cell *>PyMem_Malloc(self.width * sizeof(Cell))
        if cells == NULL:
            raise MemoryError
        try:
            if not self.read(row, cells):
                return False
            flags = self.function(self.address, cells, raw, result)
        finally:
            PyMem_Free(cells)
        return not flags & self.refused_flags

    cdef bint read(self, row, Cell *cells) except -1:
        cdef Py_ssize_t index
        cdef const char *kinds = self.kinds
        cdef PyObject *value
        if type(row) is ndarray:
            return self.is_all_numeric and self.read_floats(row, cells)
        cdef bint is_list = type(row) is list, is_tuple = type(row) is tuple
        if not (len(row) == self.width if is_list or is_tuple else type(row) is dict and self.is_named):
            return False
        for index in range(self.width):
            if is_list:
                value = <PyObject *>(<list>row)[index]
            elif is_tuple:
                value = <PyObject *>(<tuple>row)[index]
            else:
                value = PyDict_GetItemWithError(row, self.names[index])
            if not read_cell(value, kinds[index], cells + index):
                return False
        return True

    cdef bint read_floats(self, row, Cell *cells) except -1:
        cdef Py_buffer view
        cdef Py_ssize_t index
        cdef float narrow
        cdef const char *place
        if row.dtype.kind != "f":
            return False
        PyObject_GetBuffer(row, &view, PyBUF_RECORDS_RO)
        cdef bint fits = view.ndim == 1 and view.shape[0] == self.width and view.format[0] in b"fd"
        for index in range(self.width if fits else 0):
            place = <const char *>view.buf + index * view.strides[0]
            cells[index].kind = CellKind.kNumber
            if view.itemsize == sizeof(float):
                memcpy(&narrow, place, sizeof(float))
                cells[index].number = narrow
            else:
                memcpy(&cells[index].number, place, sizeof(double))
        PyBuffer_Release(&view)
        return fits
