"""Learning a schema from a training table and from what the caller says of its columns."""

import enum
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._core import Content, Format
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._input.columns import Codes, TableColumn, infer, without_objects
from tabbyboost._input.containers import Container
from tabbyboost._input.detection import BLANK, PLAIN, Verdict, detect, format_name, read_as_text
from tabbyboost._input.evidence import (
    Evidence,
    evidence_of_categories,
    evidence_of_text,
    evidence_of_values,
    evidence_of_vectors,
)
from tabbyboost._input.names import ABSENT, refuse_duplicates
from tabbyboost._input.schema import Schema, Selection, in_column


class Declarations(NamedTuple):
    """The parameters that say how to read columns."""

    cat_features: Selection = None
    text_features: Selection = None
    embedding_features: Selection = None
    ignored_features: Selection = None
    column_formats: Mapping[int | str, str] | None = None

    @classmethod
    def among(cls, parameters: Mapping[str, Any]) -> Declarations:
        """Pick them from a fit's parameters."""
        return cls(*(parameters[name] for name in cls._fields))


class _Kind(enum.Enum):
    """The value is the parameter that lists such columns."""

    CATEGORY = "cat_features"
    TEXT = "text_features"
    VECTORS = "embedding_features"
    IGNORED = "ignored_features"


class SchemaLearner:
    """Settles the columns of one table.

    Those that the `draft` reads stay as they are, unless a declaration says otherwise. The
    others are open.
    """

    def __init__(self, draft: Schema, declared: Declarations) -> None:
        self._draft = draft
        self._finds_text = declared.text_features is None
        self._kinds = _declared_kinds(draft, declared)
        self._formats = {
            draft.positions([column], "column_formats").pop(): name
            for column, name in (declared.column_formats or {}).items()
        }
        for index, reading in enumerate(draft.readings):
            if reading is BLANK and not draft.is_ignored[index]:
                continue
            if draft.is_ignored[index]:
                self._kinds[index] = _Kind.IGNORED
            elif reading.is_unused and reading.content == Content.VECTORS:
                self._kinds.setdefault(index, _Kind.VECTORS)
            elif reading.is_unused and draft.is_categorical[index] and not reading.is_scored:
                self._kinds.setdefault(index, _Kind.CATEGORY)
            elif reading.is_unused and reading.format != Format.PLAIN:
                self._formats.setdefault(index, format_name(reading.format))

    def survey(self, container: Container) -> tuple[dict[int, Evidence], Container]:
        """Return the evidence on each open column, and a container that is quicker to read."""
        records = container.uneven_records
        located, positions = self._draft.locate(container, "X", "init_model")
        is_all_open = not self._kinds and not any(self._draft.is_read)
        if is_all_open and located.set_numbers is not None:  # A matrix may be very wide.
            return dict.fromkeys(range(len(positions)), _NUMBERS), located
        found, opened = {}, {}
        for index in filter(self._is_open, range(len(positions))):
            name, position = self._draft.names[index], positions[index]
            if position == ABSENT:
                found[index] = Evidence()
                continue
            try:
                opened[position], evidence = self._look_at(located, position, index)
            except (ValueError, TypeError) as error:
                raise in_column(error, name, "X") from None
            is_uneven = records is not None and any(name not in map(str, row) for row in records)
            if is_uneven or container.is_all_text:
                evidence = evidence._replace(
                    may_be_absent=is_uneven, is_all_text=container.is_all_text
                )
            found[index] = evidence

        def column(position: int) -> TableColumn:
            known = opened.pop(position, None)
            return located.column(position) if known is None else known

        return found, located._replace(column=column, uneven_records=None)

    def settle(self, evidence: Mapping[int, Evidence], *, is_final: bool = True) -> Schema:
        """Return the schema. Unless it is final, a column that needs a message stays open."""
        draft = self._draft
        kinds, readings = list(draft.is_categorical), list(draft.readings)
        is_ignored = [self._kinds.get(index) is _Kind.IGNORED for index in range(len(kinds))]
        for index, own in evidence.items():
            if own is _NUMBERS:
                kinds[index], readings[index] = False, PLAIN
                continue
            try:
                kinds[index], reading, warning = self._judge(index, own)
            except CatBoostError as error:
                if is_final:
                    raise in_column(error, draft.names[index], "X") from None
                reading, warning = BLANK, None
            if warning and is_final:
                warn(f"column {draft.names[index]!r} {warning}")
            reading = BLANK if warning and not is_final else reading
            readings[index] = reading.replace(may_be_absent=True) if own.may_be_absent else reading
        for index in np.flatnonzero(is_ignored).tolist():
            kinds[index], readings[index] = False, BLANK
        return Schema(draft.names, tuple(kinds), tuple(is_ignored), draft.is_named, tuple(readings))

    def _is_open(self, index: int) -> bool:
        kind, draft = self._kinds.get(index), self._draft
        if kind is _Kind.IGNORED or not draft.is_read[index]:
            return kind is not _Kind.IGNORED
        reading = draft.readings[index]
        if kind is _Kind.CATEGORY:
            return not draft.is_categorical[index] or reading.is_scored
        if kind is not None:
            return reading.content != (Content.TEXT if kind is _Kind.TEXT else Content.VECTORS)
        if index in self._formats:
            return format_name(reading.format) != self._formats[index]
        return reading.content == Content.TEXT and not self._finds_text

    def _look_at(
        self, container: Container, position: int, index: int
    ) -> tuple[TableColumn | None, Evidence]:
        """Return the column, if it has been made quicker to read, and the evidence on it."""
        kind = self._kinds.get(index)
        if kind is _Kind.TEXT:
            return None, evidence_of_text(container.column(position))
        if container.set_numbers is not None and kind is not _Kind.VECTORS:
            return None, _CATEGORIES if kind is _Kind.CATEGORY else _NUMBERS
        column = container.column(position)
        if kind is _Kind.VECTORS:
            return column, evidence_of_vectors(column)
        is_coded = (
            column.is_coded if isinstance(column, _core.Column) else isinstance(column, Codes)
        )
        if is_coded or kind is _Kind.CATEGORY:
            column = without_objects(column)
            return column, evidence_of_categories(column, container.order(position))
        column = infer(column) if isinstance(column, np.ndarray) else column
        return column, evidence_of_values(column)

    def _judge(self, index: int, evidence: Evidence) -> Verdict:
        if (kind := self._kinds.get(index)) is _Kind.TEXT:
            return read_as_text(evidence)
        if kind is _Kind.VECTORS:
            vectors = PLAIN.replace(content=Content.VECTORS, dimension=evidence.dimension)
            return Verdict(False, vectors if evidence.dimension else BLANK)
        return detect(evidence, self._formats.get(index), finds_text=self._finds_text)


_CATEGORIES = Evidence(is_category=True)
_NUMBERS = evidence_of_values(np.zeros(1))


def learn_schema(
    container: Container,
    declared: Declarations,
    known: Schema | None = None,
    *,
    is_final: bool = True,
) -> tuple[Schema, Container]:
    """Return the schema of a training table, and a container that is quicker to read it from."""
    learner = SchemaLearner(known or blank_schema(container), declared)
    evidence, opened = learner.survey(container)
    return learner.settle(evidence, is_final=is_final), opened


def found_parameters(schema: Schema) -> dict[str, Any]:
    """Return the values of the parameters that would have said what a fit found by itself."""
    keys: Sequence[int | str] = schema.names if schema.is_named else range(len(schema.names))
    special = [(key, x) for key, x in zip(keys, schema.readings, strict=True) if x is not PLAIN]
    formats = {key: format_name(x.format) for key, x in special if x.format != Format.PLAIN}
    return {
        "text_features": [key for key, x in special if x.content == Content.TEXT],
        "embedding_features": [key for key, x in special if x.content == Content.VECTORS] or None,
        "column_formats": formats or None,
    }


def blank_schema(container: Container) -> Schema:
    """Check a training table's size and names, and return a schema with every column open."""
    if container.rows == 0 or container.width == 0:
        lacking = "sample(s)" if container.rows == 0 else "feature(s)"
        raise CatBoostError(
            f"X has 0 {lacking} (shape={container[:2]}) while a minimum of 1 is required."
        )
    if container.rows > _core.MAX_ROWS or container.width > _core.MAX_COLUMNS:
        raise CatBoostError(
            f"X has {container.rows:,} rows and {container.width:,} columns, and the limits are "
            f"{_core.MAX_ROWS:,} and {_core.MAX_COLUMNS:,}"
        )
    names = tuple(map(str, container.labels or range(container.width)))
    refuse_duplicates(names, "X")
    none = (False,) * len(names)
    return Schema(names, none, none, container.labels is not None, (BLANK,) * len(names))


def _declared_kinds(schema: Schema, declared: Declarations) -> dict[int, _Kind]:
    kinds: dict[int, _Kind] = {}
    for kind in _Kind:
        for index in schema.positions(getattr(declared, kind.value), kind.value):
            if index in kinds and kind is not _Kind.IGNORED:
                both = f"{kinds[index].value} and {kind.value}"
                raise CatBoostError(f"column {schema.names[index]!r} is in both {both}")
            kinds[index] = kind
    return kinds
