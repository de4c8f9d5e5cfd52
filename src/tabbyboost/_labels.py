"""Class labels as JSON, so that a saved model returns them exactly as they were given."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def labels_to_json(labels: NDArray[Any]) -> dict[str, Any]:
    """Describe an array of labels by its dtype and plain values."""
    plain = labels.view(np.int64) if labels.dtype.kind in "mM" else labels
    values = [x.hex() for x in plain.tolist()] if labels.dtype.kind == "S" else plain.tolist()
    return {"dtype": labels.dtype.str, "values": values}


def labels_from_json(stored: dict[str, Any]) -> NDArray[Any]:
    """Rebuild the array, read-only."""
    dtype, values = np.dtype(stored["dtype"]), stored["values"]
    labels = np.array([bytes.fromhex(x) for x in values] if dtype.kind == "S" else values, dtype)
    labels.flags.writeable = False
    return labels
