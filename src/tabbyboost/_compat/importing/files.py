"""Getting at a CatBoost model, in the layout of its JSON."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from tabbyboost._compat.importing.category_tables import Counts, Json
from tabbyboost._compat.importing.cbm import MAGIC, read_cbm
from tabbyboost._errors import CatBoostError

_EMPTY_SLOT = 2**64 - 1


def content_of(estimator: Any) -> bytes:
    """Return the ``.cbm`` file of one of CatBoost's own estimators."""
    if not hasattr(estimator, "_object"):
        raise TypeError(f"expected a CatBoost model or a path, not {type(estimator).__name__}")
    with tempfile.TemporaryDirectory() as folder:
        try:
            estimator.save_model(str(path := Path(folder, "model.cbm")))
        except sys.modules["catboost"].CatBoostError as error:
            raise CatBoostError(f"CatBoost cannot save this model: {error}") from None
        return path.read_bytes()


def read_model(content: bytes) -> Json:
    """Read the content of a ``.cbm`` or JSON file."""
    if content.startswith(MAGIC):
        return read_cbm(content)
    model: Json = json.loads(content)
    if model.get("format") == "tabbyboost":
        raise CatBoostError("this is a JSON export, which cannot be loaded; save with format='tbm'")
    if model["features_info"].get("ctrs") and (reason := _why_tables_are_lost(model["model_info"])):
        raise CatBoostError(
            f"CatBoost's JSON leaves out some category statistics of {reason}; save it as .cbm"
        )
    model["ctr_data"] = {name: _counts(x) for name, x in model.get("ctr_data", {}).items()}
    return model


def _counts(stored: Json) -> Counts:
    flat, stride = stored["hash_map"], stored["hash_stride"]
    hashes = np.array(list(map(int, flat[::stride])), np.uint64)
    values = np.array([flat[place::stride] for place in range(1, stride)], np.float64).T
    is_used = hashes != _EMPTY_SLOT
    return Counts(hashes[is_used], values[is_used], stored.get("counter_denominator", 0))


def _why_tables_are_lost(info: Json) -> str | None:
    """Tell how a model may have several tables for one combination, of which JSON keeps one."""
    settings = info.get("params", {}).get("cat_feature_params")
    if settings is None:
        return "a sum of models"
    if info["params"]["loss_function"]["type"].startswith(("MultiR", "MultiL", "MultiCr", "Surv")):
        return "a model with several targets"
    lists = [settings["simple_ctrs"], settings["combinations_ctrs"]]
    for own in [*lists, *(settings.get("per_feature_ctrs") or {}).values()]:
        if len({ctr["ctr_type"] for ctr in own}) < len(own):
            return "a model with two statistics of one type"
    return None
