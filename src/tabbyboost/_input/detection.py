"""From the evidence on a column to how it is read. docs/input.md gives these rules."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tabbyboost import _core
from tabbyboost._core import Content, Format, Trait
from tabbyboost._errors import CatBoostError
from tabbyboost._input.evidence import Evidence, ValueGroup
from tabbyboost._input.times import fixed_zone

PLAIN = _core.Reading(content=Content.PLAIN, is_lenient=True)
BLANK = PLAIN.replace(content=Content.BLANK)

_MOST_COMMON_STRAYS = 3
_MOST_RARE_STRAYS = 20
_RARE_SHARE = 0.01
_LEAST_MEASUREMENTS = 21
_NEAR_MISS_SHARE = 0.1
_LEAST_DISTINCT_TEXTS = 50
_DISTINCT_SHARE = 0.1


class Verdict(NamedTuple):
    """How a column is read."""

    is_categorical: bool
    reading: _core.Reading
    warning: str | None = None


class _Spelling(NamedTuple):
    """One way to read values, and the trait of those that are spelled so."""

    content: Content
    format: Format
    trait: int

    def misses(self, groups: Sequence[ValueGroup]) -> list[ValueGroup]:
        """Return the groups that it cannot read. Any format of numbers reads plain ones."""
        traits = self.trait | (int(Trait.IS_PLAIN_NUMBER) if self.content == Content.PLAIN else 0)
        return [group for group in groups if not group.traits & traits]


_SPELLINGS = (  # The simplest come first.
    _Spelling(Content.PLAIN, Format.PLAIN, int(Trait.IS_PLAIN_NUMBER)),
    _Spelling(Content.PLAIN, Format.DECIMAL_POINT, int(Trait.IS_POINT_AMOUNT)),
    _Spelling(Content.PLAIN, Format.DECIMAL_COMMA, int(Trait.IS_COMMA_AMOUNT)),
    _Spelling(Content.DATES, Format.PLAIN, int(Trait.IS_YEAR_FIRST_DATE)),
    _Spelling(Content.DATES, Format.DAY_FIRST, int(Trait.IS_DAY_FIRST_DATE)),
    _Spelling(Content.DATES, Format.MONTH_FIRST, int(Trait.IS_MONTH_FIRST_DATE)),
    _Spelling(Content.DURATIONS, Format.PLAIN, int(Trait.IS_DURATION)),
)


def format_name(format: Format) -> str:
    """Name a format as ``column_formats`` does."""
    return format.name.lower().replace("_", " ")


def detect(evidence: Evidence, given_format: str | None, *, finds_text: bool) -> Verdict:
    """Settle how to read a column that is not named as text or as vectors."""
    groups = [group for group in evidence.groups if not _has([group], Trait.IS_MISSING_WORD)]
    if evidence.is_category:
        reading = _read_times(_rank(groups)[0], groups, evidence) if groups else PLAIN
        return Verdict(True, reading.replace(order=evidence.order) if evidence.order else reading)
    if not groups:
        return Verdict(True, PLAIN) if evidence.groups else Verdict(False, BLANK)
    has_text = evidence.sampled > 0 or len(groups) < len(evidence.groups)
    if not has_text and all(group.traits & _SPELLINGS[0].trait for group in groups):
        return Verdict(False, PLAIN)
    if given_format is not None:
        (spelling,) = (x for x in _SPELLINGS if format_name(x.format) == given_format)
        if not _has_few_strays(spelling, groups):
            example = _examples(spelling.misses(groups))[0]
            raise CatBoostError(f"column_formats says {given_format!r}, but it holds {example!r}")
        return _read_as(spelling, groups, evidence)
    if fitting := [spelling for spelling in _rank(groups) if _has_few_strays(spelling, groups)]:
        return _read_as(_break_tie(fitting, groups), groups, evidence)
    if finds_text and _is_free_text(evidence):
        return read_as_text(evidence)
    return Verdict(True, PLAIN, _describe_near_miss(_rank(groups)[0], groups))


def read_as_text(evidence: Evidence) -> Verdict:
    """Take texts that repeat as categories too, since a score never learns from a text's copies."""
    return Verdict(evidence.has_repeated_texts, PLAIN.replace(content=Content.TEXT))


def _has(groups: Sequence[ValueGroup], trait: Trait) -> bool:
    return any(group.traits & int(trait) for group in groups)


def _rows(groups: Sequence[ValueGroup]) -> int:
    return sum(group.rows for group in groups)


def _examples(groups: Sequence[ValueGroup]) -> list[str]:
    return [example for group in groups for example in group.examples]


def _rows_spelled(spelling: _Spelling, groups: Sequence[ValueGroup]) -> int:
    return _rows([group for group in groups if group.traits & spelling.trait])


def _rank(groups: Sequence[ValueGroup]) -> list[_Spelling]:
    return sorted(_SPELLINGS, key=lambda spelling: -_rows_spelled(spelling, groups))


def _has_few_strays(spelling: _Spelling, groups: Sequence[ValueGroup]) -> bool:
    misses = spelling.misses(groups)
    strays = len(_examples(misses))
    if strays <= _MOST_COMMON_STRAYS and len(_examples(groups)) - strays >= _LEAST_MEASUREMENTS:
        return True
    return strays <= _MOST_RARE_STRAYS and _rows(misses) <= _RARE_SHARE * _rows(groups)


def _break_tie(ranked: Sequence[_Spelling], groups: Sequence[ValueGroup]) -> _Spelling:
    """Return the best spelling, or raise if the values would be others in one that is as good."""
    most = _rows_spelled(ranked[0], groups)
    best, *rivals = (spelling for spelling in ranked if _rows_spelled(spelling, groups) == most)
    if not rivals or rivals[-1].content != best.content:
        return best
    if best.content == Content.DATES:
        if best.format == Format.PLAIN:
            return best
        telling = [group for group in groups if not _has([group], Trait.IS_YEAR_FIRST_DATE)]
    else:
        # Each mark is followed by three digits. It separates thousands if smaller numbers lack it.
        commas = [group for group in groups if _has([group], Trait.HAS_THOUSANDS_COMMA)]
        points = [group for group in groups if _has([group], Trait.HAS_THOUSANDS_POINT)]
        has_hundreds = _has(groups, Trait.HAS_THREE_DIGITS)
        if rivals[-1].format != Format.DECIMAL_COMMA or not (commas or points):
            return best
        if not points and (has_hundreds or _has(commas, Trait.HAS_LEADING_UNIT)):
            return best
        if not commas and has_hundreds:
            return rivals[-1]
        if not commas and all(group.unit in ("", "%") for group in points):
            return best
        telling = commas or points
    names = [format_name(x.format) for x in (best, *rivals) if x.format != Format.PLAIN]
    raise CatBoostError(
        f"values such as {_examples(telling)[0]!r} can be read in two ways, and no row tells "
        f"which. Give it {names[0]!r} or {names[1]!r} in column_formats, or list it in cat_features"
    )


def _read_as(spelling: _Spelling, groups: Sequence[ValueGroup], evidence: Evidence) -> Verdict:
    misses = spelling.misses(groups)
    read = [group for group in groups if group not in misses]
    if spelling.content != Content.PLAIN:
        reading = _read_times(spelling, read, evidence)
    elif _has([group for group in read if not group.unit], Trait.HAS_LEADING_ZERO):
        return Verdict(True, PLAIN)
    elif len(units := sorted({group.unit for group in read} - {""})) > 1:
        return Verdict(True, PLAIN, f"is taken as categorical, since its amounts mix {units}")
    else:
        is_whole = all(_has([group], Trait.IS_WHOLE) for group in read)
        if is_whole and spelling.format == Format.PLAIN and not evidence.is_all_text:
            return Verdict(True, PLAIN.replace(is_also_number=True))
        has_points = spelling.format == Format.DECIMAL_COMMA and _has(
            read, Trait.HAS_THOUSANDS_POINT
        )
        reading = PLAIN.replace(
            format=spelling.format,
            unit="".join(units),
            has_thousands_points=has_points and _rows_spelled(spelling, read) == _rows(read),
        )
    strays = sorted(_examples(misses))
    telling = [stray for stray in strays if any(map(str.isdigit, stray))]
    warning = f"holds {telling}, which cannot be read like its other values, and count as missing"
    return Verdict(False, reading.replace(strays=strays), warning if telling else None)


def _read_times(
    spelling: _Spelling, groups: Sequence[ValueGroup], evidence: Evidence
) -> _core.Reading:
    reading = PLAIN.replace(content=spelling.content, format=spelling.format)
    if spelling.content != Content.DATES:
        return reading
    order = int(spelling.format == Format.MONTH_FIRST)
    seconds = max(x.latest[order] for x in groups) - min(x.earliest[order] for x in groups)
    days = min(max(math.ceil(seconds / 86400), 1), 2**31)
    return reading.replace(zone=_zone_of(groups, evidence), days=days)


def _zone_of(groups: Sequence[ValueGroup], evidence: Evidence) -> _core.Zone:
    offsets = sorted({group.offset for group in groups if group.offset is not None})
    if not offsets:
        return _core.Zone(_core.ZoneKind.NONE, [], [])
    if any(group.offset is None for group in groups):
        raise CatBoostError("some of its dates have a time zone, and others have none")
    if evidence.zone is not None:
        return evidence.zone
    if len(offsets) == 1:
        return fixed_zone(offsets[0])
    return _core.Zone(_core.ZoneKind.OWN_OFFSETS, [], offsets)


def _is_free_text(evidence: Evidence) -> bool:
    is_varied = evidence.distinct >= max(_LEAST_DISTINCT_TEXTS, _DISTINCT_SHARE * evidence.sampled)
    return is_varied and 2 * evidence.phrases >= evidence.sampled


def _describe_near_miss(spelling: _Spelling, groups: Sequence[ValueGroup]) -> str | None:
    misses = spelling.misses(groups)
    has_few = len(_examples(groups)) - len(_examples(misses)) < _LEAST_MEASUREMENTS
    are_codes = _has(groups, Trait.HAS_LEADING_ZERO)
    # Values that another format would read point to a mix of formats, however many they are.
    words = [group for group in misses if not group.traits]
    if has_few or are_codes or _rows(words) > _NEAR_MISS_SHARE * _rows(groups):
        return None
    kind = "numbers" if spelling.content == Content.PLAIN else spelling.content.name.lower()
    return (
        f"is taken as categorical, though it holds {kind} apart from values such as "
        f"{_examples(misses)[:3]}; spell them alike, or list it in cat_features"
    )
