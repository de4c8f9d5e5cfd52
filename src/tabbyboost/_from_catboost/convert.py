"""Importing a CatBoost model."""

import json
import math
from dataclasses import replace
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._estimators.functions import estimator_of
from tabbyboost._from_catboost.files import Json, read_model
from tabbyboost._from_catboost.splits import Converter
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
}
_PLAIN_REGRESSIONS = "RMSE MAE MAPE Quantile MultiQuantile Expectile Huber LogCosh Lq MultiRMSE"
_LINKS = {
    **_CLASSIFIER_LINKS,
    **dict.fromkeys(_PLAIN_REGRESSIONS.split(), _core.Link.IDENTITY),
    **dict.fromkeys(("Poisson", "Tweedie"), _core.Link.EXPONENT),
    "RMSEWithUncertainty": _core.Link.MEAN_AND_VARIANCE,
}
_LABEL_TYPES = {"Integer": np.int64, "Float": np.float64, "Boolean": np.bool_}


def from_catboost(model_or_path: Any, data: Any = None) -> Any:
    """Convert a CatBoost model of symmetric trees to an estimator that predicts the same.

    The result saves and serves without CatBoost.

    Parameters
    ----------
    model_or_path : fitted CatBoost estimator, or path
        A path names its JSON or ``.cbm`` file.
    data : array, frame or list of rows, optional
        The training rows, which a model with categorical features needs: CatBoost keeps only the
        hashes of categories.

    Returns
    -------
    CatBoostClassifier or CatBoostRegressor

    Raises
    ------
    CatBoostError
        If the result could predict differently, as when `data` lacks some categories.
    """
    source = read_model(model_or_path)
    try:
        return estimator_of(_convert(source, data))
    except (KeyError, IndexError, AttributeError) as error:
        raise CatBoostError(f"this is not a whole CatBoost model: {error!r}") from None


def _convert(source: Json, data: Any) -> Predictor:
    loss = _check_supported(source)
    converter = Converter(source, data)
    trees = source["oblivious_trees"]
    parts = _core.ModelParts()
    parts.link = _LINKS[loss.name]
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
    if float(info.get("binclass_probability_threshold", 0.5)) != 0.5:
        raise CatBoostError("a probability threshold other than 0.5 cannot be imported")
    loss = info.get("loss_function") or info["params"]["loss_function"]
    loss = json.loads(loss) if isinstance(loss, str) else loss  # As after sum_models.
    if loss["type"] in ("MultiRMSE", "MultiLogloss") and source["features_info"].get("ctrs"):
        raise CatBoostError(
            "a model with several targets and category statistics cannot be imported, "
            "since CatBoost exports the statistics of only one target"
        )
    if loss["type"] not in _LINKS:
        raise CatBoostError(f"a model of the loss {loss['type']} cannot be imported")
    return Spec(loss["type"], {k: v for k, v in loss["params"].items() if not k.startswith("__")})


def _set_leaves(parts: _core.ModelParts, source: Json) -> bool:
    """Set the leaves and the bias, and tell whether the trees' means were moved into the bias."""
    trees, (scale, bias) = source["oblivious_trees"], source["scale_and_bias"]
    sizes = 1 << parts.depths.astype(int)
    values = [
        np.reshape(x["leaf_values"], (n, -1)).T * scale for x, n in zip(trees, sizes, strict=True)
    ]
    weights = [
        np.array(x.get("leaf_weights") or [1] * n, float) for x, n in zip(trees, sizes, strict=True)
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
    task, classes = Task.REGRESSION, None
    if loss.name in _CLASSIFIER_LINKS:
        task, is_multilabel = Task.CLASSIFICATION, loss.name == "MultiLogloss"
        classes = np.arange(outputs) if is_multilabel else _classes(info, outputs)
    rate = info.get("params", {}).get("boosting_options", {}).get("learning_rate", 0.03)
    given = {"iterations": len(trees), "learning_rate": rate, "loss_function": str(loss)}
    given["depth"] = max(max(len(tree["splits"] or ()) for tree in trees), 1)
    parameters = resolve_parameters({}) | given
    return ModelMetadata(
        task,
        parameters,
        parameters | {"random_state": 0},
        classes=classes,
        is_multilabel=is_multilabel,
        rate_sum=rate * len(trees),
    )
