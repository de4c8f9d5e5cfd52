import enum
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Data: TypeAlias = tuple[Table, _Floats, _Floats | None]

INSTRUCTION_SET: str
MAX_CLASSES: int

class Table:
    def __init__(self, rows: int) -> None: ...
    @property
    def rows(self) -> int: ...
    def add_matrix(self, values: NDArray[Any]) -> None: ...
    def add_numbers(
        self, values: NDArray[Any], missing: NDArray[np.bool_] | None, unit: int
    ) -> None: ...
    def add_codes(self, codes: NDArray[Any], levels: list[Any]) -> None: ...

class Evaluator:
    metadata: str
    tree_count: int
    feature_names: tuple[str, ...]
    is_categorical: tuple[bool, ...]
    def __init__(self, file: bytes) -> None: ...
    def to_bytes(self) -> bytes: ...
    def predict(self, table: Table, raw: bool, threads: int) -> _Floats: ...

class RowSampling(enum.Enum):
    NONE = 0
    MINIMAL_VARIANCE = 1
    UNIFORM = 2

class Options:
    loss_function: str
    iterations: int | None
    learning_rate: float | None
    depth: int
    l2_leaf_reg: float
    border_count: int
    random_strength: float
    seed: int
    ordered: bool | None
    has_time: bool
    permutation_count: int | None
    bagging_temperature: float | None
    row_sampling: RowSampling
    subsample: float | None
    rsm: float
    one_hot_max_size: int
    max_ctr_complexity: int
    model_size_reg: float
    used_ram_limit: int | None
    early_stopping_rounds: int | None
    use_best_model: bool
    thread_count: int

class Plan:
    iterations: int
    learning_rate: float
    ordered: bool
    permutation_count: int
    bagging_temperature: float
    subsample: float
    used_ram_limit: int

class Progress:
    trees: int
    planned_trees: int
    is_last: bool
    training_loss: float | None
    evaluation_losses: list[float]

class TrainResult:
    plan: Plan
    evaluation_losses: list[list[float]]
    best_iteration: int | None
    parallel_seconds: float
    def take_evaluator(self, metadata: str) -> Evaluator: ...

def train(
    training: _Data,
    evaluation: Sequence[_Data],
    columns: Sequence[tuple[str, bool]],
    classes: int,
    options: Options,
    report: Callable[[Progress], None] | None,
) -> TrainResult: ...

class TargetEncoder:
    prior: float
    @staticmethod
    def fit(
        table: Table,
        targets: _Floats,
        weights: _Floats | None,
        prior: float | None,
        prior_weight: float,
        has_time: bool,
        seed: int,
    ) -> tuple[TargetEncoder, _Floats]: ...
    def transform(self, table: Table) -> _Floats: ...
