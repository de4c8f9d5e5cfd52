from typing import Any

import numpy as np
from numpy.typing import NDArray

def read_cells(values: NDArray[Any], are_vectors: bool) -> tuple[NDArray[np.uint8], list[Any]]: ...
