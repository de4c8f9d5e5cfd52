"""Getting at a CatBoost model's JSON, and at the hashes of its categories, through CatBoost."""

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tabbyboost._errors import CatBoostError, import_extra

Json = dict[str, Any]


def read_model(source: Any) -> Json:
    """Return the JSON of a fitted estimator, a JSON file or a ``.cbm`` file."""
    if not isinstance(source, str | os.PathLike):
        if not type(source).__module__.startswith("catboost") and not hasattr(source, "_object"):
            raise TypeError(f"expected a CatBoost model or a path, not {type(source).__name__}")
        return _export(source)
    content = Path(source).read_bytes()
    try:
        if content.startswith(b"CBM1"):
            return _export(_catboost().CatBoost().load_model(os.fspath(source)))
        model: Json = dict(json.loads(content).items())
    except ImportError:
        raise
    except Exception as error:
        raise CatBoostError(f"{os.fspath(source)!r} is not a CatBoost model: {error}") from None
    return model


def hash_levels(levels: Iterable[str], model: Json) -> dict[str, int]:
    """Return CatBoost's 32-bit hash of each level, and of any that the model's JSON lists."""
    hashes = _listed_hashes(model)
    # A JSON lists one level for each hash, so those that collide take another round.
    while wanted := [level for level in levels if level not in hashes]:
        catboost = _catboost()
        probe = catboost.CatBoostRegressor(1, depth=1, verbose=False, allow_writing_files=False)
        probe.fit([["a"], ["b"]], [0, 1], cat_features=[0])
        pool = catboost.Pool([[level] for level in wanted], cat_features=[0])
        found = _listed_hashes(_export(probe, pool))
        if found.keys().isdisjoint(wanted):
            raise CatBoostError(f"CatBoost gives no hash for the category {wanted[0]!r}")
        hashes |= found
    return hashes


def _listed_hashes(model: Json) -> dict[str, int]:
    listed = model["features_info"].get("cat_features_hash", ())
    return {entry["value"]: entry["hash"] & 0xFFFFFFFF for entry in listed}


def _export(model: Any, pool: Any = None) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        try:
            model.save_model(str(path), format="json", pool=pool)
        except _catboost().CatBoostError as error:
            raise CatBoostError(f"CatBoost cannot give this model as JSON: {error}") from None
        exported: Json = json.loads(path.read_bytes())
    return exported


def _catboost() -> Any:
    return import_extra("catboost", "this", "catboost")
