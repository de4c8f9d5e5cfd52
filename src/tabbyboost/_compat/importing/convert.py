"""From the content of a CatBoost model's file to one of our models."""

import json
import math
import struct
from dataclasses import replace
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._compat.importing.category_tables import Json, UnresolvedError
from tabbyboost._compat.importing.files import read_model
from tabbyboost._compat.importing.splits import Converter
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._model.metadata import ModelMetadata, Task
from tabbyboost._model.predictor import Predictor
from tabbyboost._parameters import resolve_parameters
from tabbyboost._parameters.spec import Spec

_CLASSIFIER_LINKS = {
    "Logloss": _core.Link.SIGMOID,
    "CrossEntropy": _core.Link.SIGMOID,
    "MultiClass": _core.Link.SOFTMAX,
    "MultiClassOneVsAll": _core.Link.SIGMOID_OF_EACH,
    "MultiLogloss": _core.Link.SIGMOID_OF_EACH,
    "MultiCrossEntropy": _core.Link.SIGMOID_OF_EACH,
    "Focal": _core.Link.SIGMOID,
}
_LINKS = {
    **_CLASSIFIER_LINKS,
    **dict.fromkeys(("Poisson", "Tweedie"), _core.Link.EXPONENT),
    "RMSEWithUncertainty": _core.Link.MEAN_AND_VARIANCE,
}
_RANKINGS = ("Yeti", "Pair", "Query", "Group", "Lambda", "Stochastic")
_LABEL_TYPES = {"Integer": np.int64, "Float": np.float64, "Boolean": np.bool_}
_SIGNS_OF_DAMAGE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    RecursionError,
    struct.error,
)


def import_model(content: bytes, data: Any = None) -> Predictor:
    """Convert a ``.cbm`` or JSON file. With the training rows as `data`, categories get names."""
    if type(data).__module__.lstrip("_").startswith("catboost"):
        raise TypeError(
            "data must be the training frame or array: a catboost.Pool holds only hashes"
        )
    try:
        with np.errstate(all="ignore"):
            return _convert(read_model(content), data)
    except CatBoostError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise CatBoostError(f"this is not a whole CatBoost model: {error!r}") from None


def _convert(source: Json, data: Any) -> Predictor:
    loss = _check_supported(source)
    try:
        converter = Converter(source, data, lists_hashes=True)
    except UnresolvedError:
        if data is not None:
            raise
        converter = Converter(source, None, lists_hashes=False)
    trees = source["oblivious_trees"]
    parts = _core.ModelParts()
    parts.link = _LINKS.get(loss.name, _core.Link.IDENTITY)
    parts.features, parts.tables = converter.features, converter.tables
    parts.depths = np.array([len(tree["splits"] or ()) for tree in trees])
    parts.splits = [converter.splits[x["split_index"]] for t in trees for x in t["splits"] or ()]
    is_centred = _set_leaves(parts, source)
    metadata = _metadata(source, loss, len(parts.bias))
    metadata = replace(metadata, is_named=converter.schema.is_named, is_centred=is_centred)
    return Predictor(_core.Evaluator.from_parts(parts, metadata.describe()))


def _check_supported(source: Json) -> Spec:
    """Return the loss, or refuse the model."""
    if "trees" in source:
        raise CatBoostError(
            "only symmetric trees can be imported; train with the default grow_policy"
        )
    unsupported = {"text_features", "embedding_features", "estimated_features"}
    if source["features_info"].keys() & unsupported:
        raise CatBoostError("a model with text or embedding features cannot be imported")
    info = source["model_info"]
    loss = info.get("loss_function") or info["params"]["loss_function"]
    loss = json.loads(loss) if isinstance(loss, str) else loss  # As after sum_models.
    if loss["type"].startswith("PythonUserDefined") and info.get("class_params"):
        is_binary = len(source["scale_and_bias"][1]) == 1
        return Spec("Logloss" if is_binary else "MultiClass", {})
    return Spec(loss["type"], {k: v for k, v in loss["params"].items() if not k.startswith("__")})


def _set_leaves(parts: _core.ModelParts, source: Json) -> bool:
    """Set the leaves and the bias, and tell whether the trees' means were moved into the bias."""
    trees, (scale, bias) = source["oblivious_trees"], source["scale_and_bias"]
    sizes = 1 << parts.depths.astype(int)
    values = [
        np.reshape(x["leaf_values"], (n, -1)).T * scale for x, n in zip(trees, sizes, strict=True)
    ]
    weights = [
        np.array(x["leaf_weights"] if len(x.get("leaf_weights", ())) else [1] * n, float)
        for x, n in zip(trees, sizes, strict=True)
    ]
    bias = np.zeros(len(values[0])) + bias
    # Where the trees carry a large common offset, float32 leaves would lose the differences.
    middles = [
        (x * w).sum(axis=1, keepdims=True) / (w.sum() or 1)
        for x, w in zip(values, weights, strict=True)
    ]
    centred = [tree - middle for tree, middle in zip(values, middles, strict=True)]
    spread = sum(np.abs(x[:, w > 0]).max(initial=0) for x, w in zip(centred, weights, strict=True))
    is_centred = bool(np.abs(middles).sum(axis=0).max() > 3 * spread)
    if is_centred:
        values, bias = centred, bias + np.sum(middles, axis=0)[:, 0]
    flat = np.concatenate([tree.ravel() for tree in values])
    parts.scale = math.ldexp(1, math.frexp(np.abs(flat).max())[1])
    parts.leaf_values, parts.leaf_weights = flat / parts.scale, np.concatenate(weights)
    parts.bias = bias
    return is_centred


def _classes(info: Json, outputs: int) -> Array:
    given = info.get("class_params") or {}
    order = [int(index) for index in given.get("class_to_label") or range(max(outputs, 2))]
    if not given.get("class_names"):
        return np.array(order)
    kind = _LABEL_TYPES.get(given["class_label_type"], object)
    names: Array = np.array(given["class_names"], kind)
    return names if outputs == 1 else names[order]


def _metadata(source: Json, loss: Spec, outputs: int) -> ModelMetadata:
    info, trees, is_multilabel = source["model_info"], source["oblivious_trees"], False
    task, classes = Task.RANKING if loss.name.startswith(_RANKINGS) else Task.REGRESSION, None
    if loss.name in _CLASSIFIER_LINKS:
        task, is_multilabel = (
            Task.CLASSIFICATION,
            loss.name in ("MultiLogloss", "MultiCrossEntropy"),
        )
        classes = np.arange(outputs) if is_multilabel else _classes(info, outputs)
    rate = info.get("params", {}).get("boosting_options", {}).get("learning_rate", 0.03)
    given = {"iterations": len(trees), "learning_rate": rate, "loss_function": str(loss)}
    given["depth"] = max(max(len(tree["splits"] or ()) for tree in trees), 1)
    weights = info.get("params", {}).get("data_processing_options", {}).get("class_weights")
    parameters = resolve_parameters({}) | given
    return ModelMetadata(
        task,
        parameters,
        parameters | {"random_state": 0},
        classes=classes,
        class_weights=np.array(weights, float) if weights else None,
        is_multilabel=is_multilabel,
        threshold=float(info.get("binclass_probability_threshold", 0.5)),
        is_imported=True,
        rate_sum=rate * len(trees),
    )
