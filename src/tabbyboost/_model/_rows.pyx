# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""Read one row of plain Python values into cells, and hand it straight to the core.

Anything unusual gives None, and is left to the general input layer with its rules and errors.
"""

import numpy as np

cimport cython
from cpython.buffer cimport (
    PyBUF_RECORDS_RO, PyBUF_SIMPLE, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
)
from cpython.dict cimport PyDict_GetItemWithError
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.ref cimport PyObject
from libc.math cimport NAN
from libc.string cimport memcpy
from libcpp cimport bool as cpp_bool

from tabbyboost._input._cells cimport Cell, fill_cell, fill_vector, number_cell, text_cell

cdef extern from "predict/row_call.h" namespace "tabbyboost":
    int kRowHasUnknownCategory, kRowHasMissingNumber, kRowGainedZone, kRowFailed
    ctypedef int (*RowFunction)(const void *, const Cell *, cpp_bool, double *) noexcept

cdef enum:
    UNREAD, PLAIN, CATEGORICAL, VECTOR

cdef object contiguous = np.ascontiguousarray
cdef object empty = np.empty
cdef object float64 = np.float64
cdef object intp = np.intp
cdef object ndarray = np.ndarray
cdef object float32 = np.float32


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


cdef inline bint read_cell(PyObject *pointer, char kind, Cell *cell, list vectors) except -1:
    """Fill a cell, or tell that the value needs the general input layer."""
    if kind == UNREAD:
        cell[0] = number_cell(NAN)
        return True
    if pointer == NULL:
        return False
    value = <object>pointer
    if type(value) is float:
        cell[0] = number_cell(<double>value)
        return True
    if kind == CATEGORICAL and type(value) is bool:
        cell[0] = text_cell(b"True", 4) if value else text_cell(b"False", 5)
        return True
    if fill_cell(value, cell):
        return kind != CATEGORICAL or type(value) is not float32  # That is spelled in its own way.
    if kind != VECTOR:
        return False
    vectors.append(fill_vector(value, cell))
    return vectors[len(vectors) - 1] is not None


@cython.final
cdef class RowPredictor:
    """Predicts single rows with one model. It holds the GIL throughout, which takes microseconds."""

    cdef object evaluator
    cdef const void *address
    cdef RowFunction function
    cdef tuple names
    cdef bytes kinds
    cdef Py_ssize_t width, outputs, prediction_width
    cdef bint is_named, is_all_numeric, has_vectors
    cdef int refused_flags

    def __cinit__(self, evaluator, schema, bint checks_levels, bint checks_missing):
        self.evaluator = evaluator
        function, address = evaluator.row_call()
        self.function = <RowFunction>PyCapsule_GetPointer(function, NULL)
        self.address = PyCapsule_GetPointer(address, NULL)
        self.names, self.is_named = schema.names, schema.is_named
        self.kinds = bytes([
            UNREAD if not is_read else VECTOR if reading.dimension else CATEGORICAL if kind else PLAIN
            for is_read, kind, reading in zip(schema.is_read, schema.is_categorical, schema.readings)
        ])
        self.is_all_numeric = CATEGORICAL not in self.kinds
        self.has_vectors = VECTOR in self.kinds
        self.width = len(self.names)
        self.refused_flags = (
            kRowFailed
            | kRowGainedZone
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
        cdef list vectors = [] if self.has_vectors else None
        cdef Cell *cells = <Cell *>PyMem_Malloc(self.width * sizeof(Cell))
        if cells == NULL:
            raise MemoryError
        try:
            if not self.read(row, cells, vectors):
                return False
            flags = self.function(self.address, cells, raw, result)
        finally:
            PyMem_Free(cells)
        return not flags & self.refused_flags

    cdef bint read(self, row, Cell *cells, list vectors) except -1:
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
            if not read_cell(value, kinds[index], cells + index, vectors):
                return False
        return True

    cdef bint read_floats(self, row, Cell *cells) except -1:
        cdef Py_buffer view
        cdef Py_ssize_t index
        cdef float narrow
        cdef double number
        cdef const char *place
        if row.dtype.kind != "f":
            return False
        PyObject_GetBuffer(row, &view, PyBUF_RECORDS_RO)
        cdef bint fits = view.ndim == 1 and view.shape[0] == self.width and view.format[0] in b"fd"
        for index in range(self.width if fits else 0):
            place = <const char *>view.buf + index * view.strides[0]
            if view.itemsize == sizeof(float):
                memcpy(&narrow, place, sizeof(float))
                number = narrow
            else:
                memcpy(&number, place, sizeof(double))
            cells[index] = number_cell(number)
        PyBuffer_Release(&view)
        return fits
