from libc.stdint cimport int32_t, int64_t, uint64_t

cdef extern from "data/cell.h" namespace "tabbyboost":
    cdef enum class CellKind:
        kDate
        kDuration

    cdef cppclass Cell:
        pass

    Cell number_cell(double)
    Cell integer_cell(int64_t)
    Cell unsigned_cell(uint64_t)
    Cell text_cell(const char *, size_t)
    Cell vector_cell(const float *, size_t)
    Cell time_cell(CellKind, int64_t, int32_t, int32_t)
    Cell counted_time_cell(CellKind, int64_t, int64_t)
    int64_t seconds_of_day(int, unsigned, unsigned)
    int32_t kNoZone

cdef bint is_missing(value) except -1
cdef bint fill_cell(value, Cell *cell) except -1
cdef object fill_vector(value, Cell *cell)
