"""Formulas, in ONNX's operators. They follow cpp/derived/formulas.cpp.

Each operation is computed for all of its features at once, since every node costs time.
"""

import numpy as np

from tabbyboost._core import Feature, Operation
from tabbyboost._model.export.onnx_graph import DOUBLE, INT64, Graph

_OPERATORS = {Operation.DIFFERENCE: "Sub", Operation.SUM: "Add", Operation.PRODUCT: "Mul"}
ARITHMETIC = (*_OPERATORS, Operation.RATIO, Operation.LESS_MEAN)


def arithmetic(graph: Graph, features: list[Feature], a: str, b: str) -> str:
    """Return the values of features of one operation. For a mean, `b` holds category ids."""
    operation = features[0].operation
    if operation == Operation.LESS_MEAN:
        means, firsts, sizes = _join_constants(features)
        values = graph(
            "Sub", a, graph("Gather", means, graph("Add", graph("Min", b, sizes - 1), firsts))
        )
    elif operation == Operation.RATIO:
        zero = np.float64(0)  # An optimiser would drop the addition of 0, which turns -0 into 0.
        values = graph("Div", a, graph("Where", graph("Equal", b, zero), zero, b))
    else:
        if operation == Operation.SUM:
            b = graph("Mul", b, _join_constants(features)[0])
        values = graph(_OPERATORS[operation], a, b)
    return graph("Cast", graph("Cast", values, to=np.dtype(np.float32)), to=DOUBLE)


def exact_value_ids(graph: Graph, features: list[Feature], numbers: str) -> str:
    """Return the ids of exact values, by a binary search among the ends of their intervals."""
    ends, firsts, sizes = _join_constants(features)
    place: str | np.ndarray = firsts
    left = sizes
    while left.max() > 1:
        probe = graph("Add", place, left // 2)
        place = graph(
            "Where", graph("LessOrEqual", graph("Gather", ends, probe), numbers), probe, place
        )
        left = left - left // 2
    is_passed = graph("LessOrEqual", graph("Gather", ends, place), numbers)
    passed = graph("Add", graph("Sub", place, firsts), graph("Cast", is_passed, to=INT64))
    is_inside = graph("Equal", graph("Mod", passed, np.int64(2)), np.int64(1))
    ids = graph(
        "Add", graph("Div", graph("Where", is_inside, passed, sizes), np.int64(2)), np.int64(1)
    )
    return graph("Where", graph("IsNaN", numbers), np.int64(0), ids)


def _join_constants(features: list[Feature]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return all the constants, and the start and the number of each feature's."""
    constants = [feature.constants for feature in features]
    sizes = np.array(list(map(len, constants)), np.int64)
    return np.concatenate(constants), sizes.cumsum() - sizes, sizes
