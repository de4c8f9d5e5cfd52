import enum
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type _Floats = NDArray[np.float64]
type _Bytes = NDArray[np.uint8]
type _Data = tuple[Table, _Floats, _Floats | None, _Floats | None, NDArray[np.uint32] | None]
type CustomLoss = Callable[[_Floats, _Floats], tuple[_Floats, _Floats]]
type Metric = str | tuple[Callable[[_Floats, _Floats | None, _Floats, _Floats], float], bool]
type AfterTree = Callable[[int, int, bool, float, list[list[float | None]]], bool]

INSTRUCTION_SET: str
HASHED_KEY_BITS: int
HASHED_KEY_FACTOR: int
MAX_CLASSES: int
MAX_COLUMNS: int
MAX_ROWS: int
REGRESSION_LOSSES: dict[str, str]
CLASS_LOSSES: dict[str, str]
RANKING_LOSSES: dict[str, str]
BOOLEAN_SPELLINGS: list[str]
MISSING_SPELLINGS: list[str]
MOST_EXAMPLES: int

def parse_number(text: str | bytes) -> int | float | None: ...
def hash_category(text: str, /) -> int: ...
def fold_text(text: str | bytes, /) -> str: ...
def split_words(text: str, /) -> list[str]: ...

class Content(enum.Enum):
    UNKNOWN = 0
    PLAIN = 1
    BLANK = 2
    DATES = 3
    DURATIONS = 4
    TEXT = 5
    VECTORS = 6

class Format(enum.Enum):
    PLAIN = 0
    DECIMAL_POINT = 1
    DECIMAL_COMMA = 2
    DAY_FIRST = 3
    MONTH_FIRST = 4

class ZoneKind(enum.Enum):
    UNKNOWN = 0
    NONE = 1
    RULES = 2
    OWN_OFFSETS = 3

class Trait(enum.IntEnum):
    IS_MISSING_WORD = ...
    IS_PLAIN_NUMBER = ...
    IS_POINT_AMOUNT = ...
    IS_COMMA_AMOUNT = ...
    IS_YEAR_FIRST_DATE = ...
    IS_DAY_FIRST_DATE = ...
    IS_MONTH_FIRST_DATE = ...
    IS_DURATION = ...
    IS_WHOLE = ...
    HAS_LEADING_ZERO = ...
    HAS_THREE_DIGITS = ...
    HAS_LEADING_UNIT = ...
    HAS_THOUSANDS_COMMA = ...
    HAS_THOUSANDS_POINT = ...

class Zone:
    kind: ZoneKind
    changes: list[int]
    offsets: list[int]
    def __init__(
        self, kind: ZoneKind, changes: Sequence[int], offsets: Sequence[int], /
    ) -> None: ...

class Reading:
    content: Content
    is_lenient: bool
    is_unused: bool
    may_be_absent: bool
    format: Format
    unit: str
    has_thousands_points: bool
    strays: list[str]
    zone: Zone
    days: int
    is_also_number: bool
    order: list[str]
    dimension: int
    holds_times: bool
    is_scored: bool
    def __init__(self, **fields: Any) -> None: ...
    def replace(self, **changes: Any) -> Reading: ...

class Column:
    rows: int
    is_text: bool
    is_coded: bool
    holds_cells: bool
    holds_times: bool
    zone: Zone | None
    @staticmethod
    def from_numbers(values: NDArray[Any], missing: NDArray[np.bool_] | None, /) -> Column: ...
    @staticmethod
    def from_times(
        counts: NDArray[np.int64],
        missing: NDArray[np.bool_],
        unit: int,
        are_dates: bool,
        zone: Zone | None,
        /,
    ) -> Column: ...
    @staticmethod
    def from_cells(cells: _Bytes, owner: object, /) -> Column: ...
    @staticmethod
    def from_levels(levels: list[Any], /) -> Column: ...
    @staticmethod
    def from_codes(codes: NDArray[Any], levels: Column, /) -> Column | None: ...
    @staticmethod
    def from_arrow(stream: object, /) -> Column | None: ...
    def numbers(self, centred: bool = False) -> _Floats: ...
    def has_repeated_texts(self) -> bool: ...
    def is_blank(self) -> bool: ...
    def has_gained_zone(self, reading: Reading, /) -> bool: ...
    def first_dimension(self) -> int: ...
    def survey(self, most_rows: int, /) -> tuple[list[tuple[Any, ...]], int, int, int]: ...
    def read_as(self, reading: Reading, is_categorical: bool, /) -> Column: ...
    def factorize(self, most_rows: int, /) -> tuple[NDArray[np.uint32], list[str]]: ...

class Table:
    rows: int
    def __init__(self, rows: int, width: int, /) -> None: ...
    def column(self, index: int, /) -> Column: ...
    def set_column(self, index: int, column: Column, /) -> None: ...
    def clear_column(self, index: int, /) -> None: ...
    def set_matrix(self, values: NDArray[Any], /) -> None: ...
    def set_sparse(
        self, values: NDArray[Any], rows: NDArray[Any], starts: NDArray[Any], /
    ) -> None: ...

class UnknownValues:
    feature: int
    count: int
    first_row: int
    first_level: str | None

def find_missing(table: Table, columns: Sequence[int], /) -> list[UnknownValues]: ...

class Link(enum.Enum):
    IDENTITY = 0
    SIGMOID = 1
    SOFTMAX = 2
    EXPONENT = 3
    SIGMOID_OF_EACH = 4
    SIGMOID_SHARES = 5
    SORTED = 6
    MEAN_AND_VARIANCE = 7

class SplitKind(enum.Enum):
    NUMERIC = 0
    ONE_HOT = 1
    STATISTIC = 2

class Operation(enum.Enum):
    TIME_OF_DAY = 0
    WEEKDAY = 1
    DAY_OF_MONTH = 2
    DAY_OF_YEAR = 3
    MONTH = 4
    DAYS_BETWEEN = 5
    NUMBER = 6
    RANK = 7
    DIFFERENCE = 8
    SUM = 9
    PRODUCT = 10
    RATIO = 11
    LESS_MEAN = 12
    EXACT_VALUE = 13
    SCORE = 14
    WORD_COUNT = 15
    HAS_WORD = 16

class Formula:
    operation: Operation
    inputs: list[int]
    def __init__(self, operation: Operation, inputs: Sequence[int], /) -> None: ...

class Feature:
    name: str
    is_categorical: bool
    is_ignored: bool
    had_missing: bool
    is_hashed: bool
    def find_level(self, text: str, /) -> int: ...
    origin: float
    levels: list[str]
    levels_are_numbers: bool
    missing_id: int
    by_plain_spelling: dict[str, int]
    reading: Reading
    operation: Operation
    inputs: list[int]
    constants: list[float]
    def __init__(
        self, name: str, is_categorical: bool, is_ignored: bool, reading: Reading, /
    ) -> None: ...

def add_derived_features(features: Sequence[Feature], has_date_parts: bool, /) -> list[Feature]: ...

class Split:
    kind: SplitKind
    missing_goes_right: bool
    source: int
    statistic: int
    value: int
    border: float
    def __init__(
        self,
        kind: SplitKind,
        missing_goes_right: bool = False,
        source: int = 0,
        statistic: int = 0,
        value: int = 0,
        border: float = 0,
    ) -> None: ...

class StatisticKind(enum.Enum):
    TARGET_MEAN = 0
    CLASS_FREQUENCY = 1
    COUNT = 2
    IMPORTED = 3

class Statistic:
    kind: StatisticKind
    target_class: int
    prior: float
    prior_weight: float
    borders: list[float]
    unseen_bin: int
    def __init__(self, borders: Sequence[float], unseen_bin: int, /) -> None: ...

class CategoryTable:
    conditions: list[Split]
    features: list[int]
    statistics: list[Statistic]
    keys: NDArray[np.uint64]
    bins: NDArray[np.uint8]

class Description:
    def __init__(
        self,
        class_names: Sequence[str],
        refuses_unknown: bool,
        refuses_missing: bool,
        metadata: str,
        /,
    ) -> None: ...

class ModelParts:
    features: list[Feature]
    tables: list[CategoryTable]
    splits: list[Split]
    scale: float
    link: Link
    depths: NDArray[Any]
    leaf_values: NDArray[Any]
    leaf_weights: NDArray[Any]
    bias: _Floats

class Evaluator:
    metadata: str
    tree_count: int
    split_count: int
    outputs: int
    feature_names: tuple[str, ...]
    is_hashed: tuple[bool, ...]
    is_categorical: tuple[bool, ...]
    is_ignored: tuple[bool, ...]
    readings: tuple[Reading, ...]
    prediction_width: int
    link: Link
    parts: ModelParts
    @staticmethod
    def from_parts(parts: ModelParts, about: Description, /) -> Evaluator: ...
    def __init__(self, file: bytes, /) -> None: ...
    def to_bytes(self) -> bytes: ...
    def dump_tables_and_trees(self) -> bytes: ...
    def predict(
        self,
        table: Table,
        raw: bool,
        threads: int,
        first_tree: int,
        stage_ends: Sequence[int],
        baseline: _Floats | None,
        /,
    ) -> _Floats: ...
    def find_leaves(
        self, table: Table, threads: int, first: int, end: int, /
    ) -> NDArray[np.uint16]: ...
    def find_unknown(
        self, table: Table, numeric: bool, categorical: bool, /
    ) -> list[UnknownValues]: ...
    def with_readings(self, readings: Sequence[Reading], about: Description, /) -> Evaluator: ...
    def find_twin_levels(self) -> dict[int, str]: ...
    def redescribe(self, about: Description, /) -> Evaluator: ...
    def slice(self, first: int, end: int, about: Description, /) -> Evaluator: ...
    @staticmethod
    def sum(terms: Sequence[tuple[Evaluator, float]], about: Description, /) -> Evaluator: ...

def measure_stages(
    model: Evaluator, data: _Data, metrics: Sequence[Metric], raw: _Floats, /
) -> list[tuple[list[float], bool]]: ...
def parse_spec(text: str, /) -> tuple[str, list[tuple[str, str]]]: ...
def shap_values(model: Evaluator, table: Table, pairs: bool, threads: int, /) -> _Floats: ...
def value_changes(model: Evaluator, leaf_weights: NDArray[Any], /) -> list[float]: ...
def interaction_strengths(model: Evaluator, /) -> list[tuple[int, int, float]]: ...

class NanMode(enum.Enum):
    LEARNED = 0
    MIN = 1
    MAX = 2

class RowSampling(enum.Enum):
    NONE = 0
    MINIMAL_VARIANCE = 1
    UNIFORM = 2

class Effort(enum.Enum):
    FAST = 0
    USUAL = 1
    BEST = 2

class Options:
    def __getattr__(self, name: str, /) -> Any: ...
    def __setattr__(self, name: str, value: Any, /) -> None: ...

class Plan:
    def __getattr__(self, name: str, /) -> Any: ...
    def __setattr__(self, name: str, value: Any, /) -> None: ...

class BinnedRows:
    def __init__(
        self,
        table: Table,
        weights: _Floats | None,
        features: Sequence[Feature],
        border_count: int,
        one_hot_max_size: int,
        threads: int,
        /,
    ) -> None: ...
    def find_unknown(
        self, table: Table, numeric: bool, categorical: bool, /
    ) -> list[UnknownValues]: ...

class Transport:
    def __init__(
        self, rank: int, size: int, swap: Callable[[list[_Bytes]], list[_Bytes]], /
    ) -> None: ...

def border_sample_size(border_count: int, /) -> int: ...
def sample_columns(
    table: Table,
    weights: _Floats | None,
    features: Sequence[Feature],
    border_count: int,
    sample_size: int,
    /,
) -> tuple[list[Feature], list[tuple[_Floats, _Floats, _Floats]]]: ...
def extremes_of(values: _Floats, /) -> _Floats: ...
def lay_out(
    features: Sequence[Feature],
    samples: Sequence[tuple[_Floats, _Floats, _Floats]],
    border_count: int,
    one_hot_max_size: int,
    /,
) -> BinnedRows: ...
def cut_pieces(
    layout: BinnedRows, data: _Data, rows: Sequence[NDArray[Any]], all_rows: int | None, /
) -> tuple[list[_Bytes], list[int]]: ...
def join_pieces(
    layout: BinnedRows, pieces: Iterator[_Bytes], training_rows: int, rows: int, /
) -> BinnedRows: ...

class TrainResult:
    plan: Plan
    members: list[Plan]
    rate_sum: float
    overfit: str | None
    history: list[list[list[float]]]
    higher_is_better: list[bool]
    best_iteration: int | None
    built_trees: int
    was_interrupted: bool
    def take_evaluator(self, about: Description, /) -> Evaluator: ...

def run_empty_loops(threads: int, loops: int, /) -> None: ...
def validate_distributed(
    options: Options, classes: int, target_count: int, metrics: Sequence[Metric]
) -> None: ...
def train(
    binned: BinnedRows,
    keeps_binned: bool,
    training: _Data,
    evaluation: Sequence[_Data],
    classes: int,
    metrics: Sequence[Metric],
    eval_metric: int,
    options: Options,
    custom_loss: CustomLoss | None,
    init_model: Evaluator | None,
    after_tree: AfterTree | None,
    save_snapshot: Callable[[bytes], None] | None,
    snapshot: bytes,
    fingerprint: str,
    transport: Transport | None = None,
    row_sketch: Sequence[int] = (),
    folds: Sequence[tuple[NDArray[Any], NDArray[Any]]] = (),
    members: Sequence[Options] = (),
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
    def to_state(self) -> object: ...
    @staticmethod
    def from_state(state: object, /) -> TargetEncoder: ...
