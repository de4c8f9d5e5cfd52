"""Labels of any type and container, and the weights of classes."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from tables import mixed_table, raw

from tabbyboost import CatBoostClassifier


@pytest.mark.parametrize(
    "labels",
    [
        np.array([2**62 + 1, 2**62 + 2, -5]),
        np.array([2**64 - 1, 1], np.uint64),
        np.array([True, False]),
        np.array([0.5, 1.5], np.float32),
        np.array(["é", "b", "<a>"]),
        np.array([b"x", b"\xff"]),
        np.array([1, "1", "b"], object),
        np.array(["2020-01-01", "2021-01-01"], "M8[D]"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_come_back_exactly(labels):
    X = np.tile(np.arange(len(labels)), 10)[:, None]
    predicted = CatBoostClassifier(50).fit(X, np.tile(labels, 10)).predict(X[: len(labels)])
    assert predicted.dtype == labels.dtype
    assert predicted.tolist() == labels.tolist()


@pytest.mark.parametrize("convert", [list, pd.Series, pd.Categorical, pl.Series, pa.array])
@pytest.mark.parametrize("labels", [["b", "a"], [7, 3], [True, False]])
def test_label_containers(convert, labels):
    model = CatBoostClassifier(50).fit([[0], [1]] * 10, convert(labels * 10))
    assert repr(model.predict([[0], [1]]).tolist()) == repr(labels)
    assert model.classes_.tolist() == sorted(labels)


@pytest.mark.parametrize(
    ("parameters", "weights"),
    [
        ({"class_weights": [1, 4]}, [1, 4]),
        ({"class_weight": {np.str_("b"): 4}}, [1, 4]),
        ({"scale_pos_weight": 4}, [1, 4]),
        ({"class_weight": "balanced"}, [1, 4]),
        ({"auto_class_weights": "Balanced"}, [1, 4]),
        ({"auto_class_weights": "SqrtBalanced"}, [1, 2]),
    ],
)
def test_class_weights_are_sample_weights(parameters, weights):
    X, score = mixed_table(500, "regression")
    X["size"] = X["size"].round(1)  # So few values that sample weights move no border.
    is_high = score > np.quantile(score, 0.8)
    y = np.where(is_high, "b", "a")
    expected = CatBoostClassifier(20).fit(X, y, np.take(weights, is_high.astype(int)))
    assert np.array_equal(raw(CatBoostClassifier(20, **parameters).fit(X, y), X), raw(expected, X))


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
@pytest.mark.parametrize(
    ("task", "loss_function"),
    [("binary", None), ("multiclass", None), ("multiclass", "MultiClassOneVsAll")],
)
@pytest.mark.parametrize("weightless", [0, 1])
@pytest.mark.filterwarnings("ignore:the model is a constant")
def test_a_class_with_no_weight_is_kept_and_never_predicted(mode, task, loss_function, weightless):
    X, y = mixed_table(300, task)
    model = CatBoostClassifier(20, boosting_type=mode, loss_function=loss_function)
    model.set_params(auto_class_weights="Balanced").fit(X, y, y != weightless)
    assert model.classes_.tolist() == sorted(set(y))
    assert model.predict_proba(X)[:, weightless].max() < 1e-6
