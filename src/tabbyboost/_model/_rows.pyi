from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._input.schema import Schema

def class_indices(scores: NDArray[np.float64]) -> NDArray[np.intp]: ...

class RowPredictor:
    def __init__(
        self, evaluator: _core.Evaluator, schema: Schema, checks_levels: bool, checks_missing: bool
    ) -> None: ...
    def values(self, row: Any, raw: bool) -> NDArray[np.float64] | None: ...
    def value(self, row: Any) -> Any: ...
    def class_index(self, row: Any) -> int | None: ...
