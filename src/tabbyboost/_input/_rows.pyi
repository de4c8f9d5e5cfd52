from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._input.schema import Schema

class RowPredictor:
    def __init__(self, evaluator: _core.Evaluator, schema: Schema, forbids_gaps: bool) -> None: ...
    def values(
        self, row: Any, raw: bool, checks_categories: bool
    ) -> NDArray[np.float64] | None: ...
    def value(self, row: Any, checks_categories: bool) -> Any: ...
    def class_index(self, row: Any, checks_categories: bool) -> int | None: ...
