"""Values that are out of range, in conflict or unsupported are refused by name."""

import pytest

from tabbyboost import CatBoostClassifier, CatBoostError


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"depth": 17}, "depth must be an integer from 1 to 16, not 17"),
        ({"max_depth": 0}, "max_depth must be"),
        ({"learning_rate": float("nan")}, "learning_rate must be"),
        ({"depth": 3, "max_depth": 4}, "conflict"),
        ({"n_estimators": 3, "num_trees": 4}, "conflict"),
        ({"bootstrap_type": "MVS", "bagging_temperature": 2}, "bagging_temperature"),
        ({"bootstrap_type": "No", "subsample": 0.5}, "subsample"),
        ({"has_time": True, "permutation_count": 3}, "permutation_count"),
        ({"use_best_model": True}, "needs an eval_set"),
        ({"grow_policy": "Lossguide"}, "grow_policy .*raise depth"),
        ({"text_features": [0], "cat_features": [0]}, "in both cat_features and text_features"),
        ({"num_leaves": 31}, "num_leaves .*set depth"),
        ({"od_type": "Never"}, "od_type must be one of 'Iter'"),
        ({"silent": True, "verbose": 10}, "conflict"),
        ({"class_weights": [1, 2]}, "2 weights for 3 classes"),
        ({"class_weights": {"0": 2}}, "keys .'0'."),
        ({"class_weights": [0, 0, 0]}, "weight zero"),
        ({"class_weight": "balanced", "auto_class_weights": "Balanced"}, "conflict"),
        ({"scale_pos_weight": 2}, "two classes"),
        ({"feature_weights": [1, 2]}, "2 values for 1 columns"),
        ({"ignored_features": ["a"]}, "ignored_features has the name 'a'"),
        ({"eval_metric": "F1"}, "TotalF1"),
        ({"eval_metric": "R2"}, "'R2' is not a metric of classification"),
        ({"custom_metric": "MCC:top=3"}, "no setting called top"),
        ({"snapshot_file": "s", "allow_writing_files": False}, "conflicts"),
        ({"save_snapshot": True}, "snapshot_file"),
        ({"loss_function": "RMSE"}, "does not suit"),
        ({"loss_function": "Logloss"}, "3 classes"),
    ],
)
def test_fit_refuses(parameters, message):
    model = CatBoostClassifier(**parameters)
    with pytest.raises(CatBoostError, match=message):
        model.fit([[0], [1], [2]], [0, 1, 2])
