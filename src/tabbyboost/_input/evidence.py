"""What a training column holds, in a form that adds up over the partitions of a table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tabbyboost import _core
from tabbyboost._input.columns import Codes, TableColumn, as_levels, as_values, factorize
from tabbyboost._input.times import zone_rules

_FIRST_NUMBERS = 100  # Typed numbers matter only beside another partition's text.


class ValueGroup(NamedTuple):
    """The values that can be read in the same ways. ``survey.h`` explains the fields."""

    traits: int
    unit: str
    offset: int | None
    rows: int
    examples: list[str]
    earliest: list[float]
    latest: list[float]


class Evidence(NamedTuple):
    """The first four fields are those of the core's survey."""

    groups: Sequence[ValueGroup] = ()
    sampled: int = 0
    distinct: int = 0
    phrases: int = 0
    is_category: bool = False
    """Whether its dtype or the caller says so."""
    order: Sequence[str] = ()
    zone: _core.Zone | None = None
    dimension: int = 0
    is_all_text: bool = False
    """Whether its container has turned any numbers into text."""
    may_be_absent: bool = False
    has_repeated_texts: bool = False


def evidence_of_values(column: TableColumn) -> Evidence:
    """Survey a column."""
    values = as_values(column)
    if not (values.is_text or values.is_coded or values.holds_cells or values.holds_times):
        groups = values.survey(_FIRST_NUMBERS)[0] or values.survey(values.rows)[0]
        return Evidence([ValueGroup(*group)._replace(rows=values.rows) for group in groups])
    groups, sampled, distinct, phrases = values.survey(values.rows)
    evidence = Evidence([ValueGroup(*group) for group in groups], sampled, distinct, phrases)
    if phrases:
        evidence = evidence._replace(has_repeated_texts=values.has_repeated_texts())
    if isinstance(column, Codes) and any(group.offset is not None for group in evidence.groups):
        return evidence._replace(zone=_common_zone(column.levels))
    return evidence._replace(zone=values.zone)


def evidence_of_categories(column: TableColumn, order: TableColumn | None) -> Evidence:
    """Look at a column that is categorical, whatever its values spell."""
    has_times = as_levels(column).holds_times
    evidence = evidence_of_values(column) if has_times else Evidence()
    levels = () if order is None else factorize(as_levels(order)).levels
    return evidence._replace(is_category=True, order=levels)


def evidence_of_text(column: TableColumn) -> Evidence:
    """Look at a column that is free text, whatever its values spell."""
    return Evidence(has_repeated_texts=as_values(column).has_repeated_texts())


def evidence_of_vectors(column: TableColumn) -> Evidence:
    """Find the size of a column's vectors. It is 0 only if all are missing."""
    values = as_values(column, are_vectors=True)
    return Evidence(dimension=0 if values.is_blank() else max(values.first_dimension(), 1))


def merge_evidence(parts: Sequence[Evidence]) -> Evidence:
    """Return the evidence of all these partitions of a column."""
    groups: dict[tuple[Any, ...], ValueGroup] = {}
    for group in (group for part in parts for group in part.groups):
        known = groups.get(key := group[:3])
        groups[key] = group if known is None else _join(known, group)
    return Evidence(
        list(groups.values()),
        sum(part.sampled for part in parts),
        sum(part.distinct for part in parts),
        sum(part.phrases for part in parts),
        any(part.is_category for part in parts),
        max((part.order for part in parts), key=len),
        next((part.zone for part in parts if part.zone is not None), None),
        max(part.dimension for part in parts),
        all(part.is_all_text for part in parts),
        any(part.may_be_absent for part in parts),
    )


def _join(first: ValueGroup, second: ValueGroup) -> ValueGroup:
    return first._replace(
        rows=first.rows + second.rows,
        examples=list(dict.fromkeys(first.examples + second.examples))[: _core.MOST_EXAMPLES],
        earliest=list(map(min, first.earliest, second.earliest, strict=False)),
        latest=list(map(max, first.latest, second.latest, strict=False)),
    )


def _common_zone(dates: list[Any]) -> _core.Zone | None:
    zones = {id(zone): zone for zone in (getattr(date, "tzinfo", None) for date in dates)}
    (zone, *others) = {str(zone): zone for zone in zones.values()}.values()
    return None if others or zone is None else zone_rules(zone)
