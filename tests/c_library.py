"""The C library, through ctypes."""

import ctypes
from pathlib import Path

import numpy as np

import tabbyboost

LIBRARY_PATH = next(Path(tabbyboost.get_library_dir()).glob("*tabbyboost.[sd]*"))
OK, BAD_ARGUMENT, BAD_MODEL, IO_ERROR = range(4)
Size = ctypes.c_size_t

library = ctypes.CDLL(str(LIBRARY_PATH))
for name in ("last_error", "feature_name", "class_name"):
    getattr(library, f"tabbyboost_{name}").restype = ctypes.c_char_p


def load(content):
    handle = ctypes.c_void_p()
    return library.tabbyboost_load_buffer(content, Size(len(content)), ctypes.byref(handle)), handle


def predict(handle, rows, output=1, room=None):
    """Text goes in the array of strings, and all else in the array of numbers."""
    cells = [cell for row in rows for cell in row]
    numbers = np.array([np.nan if isinstance(x, str | None) else x for x in cells], float)
    texts = (ctypes.c_char_p * len(cells))(
        *(x.encode() if isinstance(x, str) else None for x in cells)
    )
    result = np.zeros((len(rows), library.tabbyboost_result_width(handle, output)))
    sizes = Size(len(rows)), Size(len(rows[0]))
    status = library.tabbyboost_predict_batch(
        handle,
        numbers.ctypes,
        texts,
        *sizes,
        output,
        Size(2),
        result.ctypes,
        Size(room or result.size),
    )
    return (status, library.tabbyboost_last_error().decode()) if status else result
