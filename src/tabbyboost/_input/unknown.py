"""What happens to values that training never met."""

from collections.abc import Sequence

from tabbyboost import _core
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input.schema import Schema


def check_known(
    learned: _core.Evaluator | _core.BinnedRows,
    schema: Schema,
    table: _core.Table,
    unknown_categories: str,
    argument: str,
) -> None:
    """Warn of new categories or refuse them, as ``unknown_categories`` says."""
    if unknown_categories == "prior" or not (found := learned.find_unknown(table, False, True)):
        return
    message = f"{argument} has categories that training never saw: {_describe(found, schema)}"
    if unknown_categories == "error":
        raise CatBoostError(message)
    warn(message)


def refuse_missing(schema: Schema, table: _core.Table, argument: str) -> None:
    """Carry out ``nan_mode="Forbidden"``."""
    numeric = [
        index
        for index, reading in enumerate(schema.readings)
        if not (schema.is_categorical[index] or schema.is_ignored[index])
        and not (reading.is_unused or reading.is_scored)
    ]
    if found := _core.find_missing(table, numeric):
        where = _describe(found, schema)
        raise CatBoostError(f"nan_mode is 'Forbidden', but {argument} has missing values: {where}")


def _describe(found: Sequence[_core.UnknownValues], schema: Schema) -> str:
    return "; ".join(
        f"{entry.count} in column {schema.names[entry.feature]!r}, "
        f"the first being {entry.first_level!r} in row {entry.first_row}"
        for entry in found
    )
