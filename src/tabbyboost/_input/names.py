"""Finding a model's columns among a table's, by name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from tabbyboost import _core
from tabbyboost._errors import CatBoostError

ABSENT = -1


def find_names(wanted: Sequence[str], labels: Sequence[Any], argument: str) -> Sequence[int]:
    """Return the position of each wanted name among the labels, or `ABSENT`.

    A name that is not there finds the one spare label that differs from it only in letter case,
    spaces or the encoding of accents.
    """
    names = tuple(map(str, labels))
    if names == wanted:
        return range(len(names))
    position_of = {name: position for position, name in enumerate(names)}
    if len(position_of) < len(names):
        refuse_duplicates(filter(set(wanted).__contains__, names), argument)
    if absent := [name for name in wanted if name not in position_of]:
        taken = set(wanted)
        spare = _by_folded_name(name for name in names if name not in taken)
        for folded, own in _by_folded_name(absent).items():
            if len(own) == len(spare.get(folded, ())) == 1:
                position_of[own[0]] = position_of[spare[folded][0]]
    return [position_of.get(name, ABSENT) for name in wanted]


def refuse_duplicates(names: Iterable[str], argument: str) -> None:
    """Raise if a name is there twice."""
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise CatBoostError(f"{argument} has more than one column named each of {repeated}")


def _by_folded_name(names: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(_core.fold_text(name.encode(errors="replace")), []).append(name)
    return found
