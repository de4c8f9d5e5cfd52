"""Delimited files, and CatBoost's descriptions of their columns."""

from pathlib import Path
from typing import Any

from tabbyboost._errors import CatBoostError, import_extra
from tabbyboost._files import FilePath

_ARGUMENTS = {
    **dict.fromkeys(("Label", "Target"), "label"),
    **dict.fromkeys(("GroupId", "QueryId"), "group_id"),
    "Weight": "weight",
    "GroupWeight": "group_weight",
    "Baseline": "baseline",
    "Timestamp": "timestamp",
}
_FEATURES = ("Num", "Categ", "Text")
_SKIPPED = ("Auxiliary", "SampleId", "DocId", "SubgroupId")


def read_description(path: FilePath) -> dict[int, tuple[str, str]]:
    """Return the type and the name, which may be empty, of each column that is described."""
    described = {}
    for line in filter(str.strip, Path(path).read_text(encoding="utf-8-sig").splitlines()):
        index, kind, name = (*line.split("\t"), "", "")[:3]
        if not index.isdigit() or kind not in (*_ARGUMENTS, *_FEATURES, *_SKIPPED):
            raise CatBoostError(f"column_description has the line {line!r}, which we cannot read")
        described[int(index)] = kind, name
    return described


def read_pool_file(
    path: FilePath, description: FilePath | None, delimiter: str, has_header: bool
) -> dict[str, Any]:
    """Return the arguments of a `Pool`. With no description, the label is the first column."""
    described = {0: ("Label", "")} if description is None else read_description(description)
    texts = {index: str for index, (kind, _) in described.items() if kind in ("Categ", "Text")}
    pandas = import_extra("pandas", "a Pool from a file", "catboost")
    # CatBoost takes "NA" and "" in a categorical column as they are, and so hashes them.
    with open(path, "rb") as file:
        frame = pandas.read_csv(
            file, sep=delimiter, header=0 if has_header else None, converters=texts
        )
    if max(described, default=0) >= frame.shape[1]:
        raise CatBoostError(
            f"column_description names more than the file's {frame.shape[1]} columns"
        )
    columns = [described.get(index, ("Num", "")) for index in range(frame.shape[1])]
    features = [index for index, (kind, _) in enumerate(columns) if kind in _FEATURES]
    names = [
        columns[x][1] or str(frame.columns[x] if has_header else i) for i, x in enumerate(features)
    ]
    is_named = has_header or any(columns[index][1] for index in features)
    arguments = {
        "data": frame.iloc[:, features].set_axis(names if is_named else range(len(names)), axis=1),
        "cat_features": [i for i, x in enumerate(features) if columns[x][0] == "Categ"],
        "text_features": [i for i, x in enumerate(features) if columns[x][0] == "Text"] or None,
    }
    for argument in set(_ARGUMENTS.values()):
        if own := [i for i, (kind, _) in enumerate(columns) if _ARGUMENTS.get(kind) == argument]:
            arguments[argument] = frame.iloc[:, own if len(own) > 1 else own[0]].to_numpy()
    return arguments
