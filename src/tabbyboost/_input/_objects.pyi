from typing import Any

import numpy as np
from numpy.typing import NDArray

def read_numbers(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_] | None] | int: ...
def read_levels(values: NDArray[Any]) -> tuple[NDArray[np.int32], list[Any]]: ...
