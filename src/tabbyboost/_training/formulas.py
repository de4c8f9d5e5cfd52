"""The parameter ``derived_features``, to and from the core's formulas."""

from collections.abc import Iterable
from typing import Any

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.schema import Schema


def read_formulas(listed: Any, schema: Schema) -> list[_core.Formula] | None:
    """Return the formulas that the parameter lists, or None to let the fit find some."""
    if listed is None or listed is True:
        return None
    found: list[tuple[Any, ...]] = [
        (name, *(schema.positions([x], "derived_features").pop() for x in columns))
        for name, *columns in listed or ()
    ]
    if len(set(found)) < len(found):
        raise CatBoostError("derived_features lists a formula twice")
    return [_core.Formula(getattr(_core.Operation, name.upper()), own) for name, *own in found]


def spell_formulas(formulas: Iterable[_core.Formula], schema: Schema) -> list[list[Any]]:
    """Return the formulas as the parameter takes them."""
    return [
        [x.operation.name.lower(), *(schema.names[i] if schema.is_named else i for i in x.inputs)]
        for x in formulas
    ]
