"""The constructor that all estimators share. `_parameters` defines what it takes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tabbyboost._files import FilePath
from tabbyboost._sklearn import BaseEstimator

ClassWeights = Sequence[float] | Mapping[Any, float] | str | None


class Constructor(BaseEstimator):
    """Stores its arguments, unchecked, as scikit-learn requires."""

    def __init__(
        self,
        iterations: int | None = None,
        depth: int = 6,
        learning_rate: float | None = None,
        l2_leaf_reg: float = 3.0,
        border_count: int = 128,
        bagging_temperature: float = 1.0,
        random_strength: float = 1.0,
        cat_features: Iterable[int | str] | None = None,
        verbose: bool | int = False,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        *,
        loss_function: Any = None,
        boosting_type: str | None = None,
        thread_count: int | None = None,
        has_time: bool = False,
        permutation_count: int | None = None,
        bootstrap_type: str | None = None,
        subsample: float | None = None,
        rsm: float | None = None,
        leaf_estimation_iterations: int | None = None,
        min_data_in_leaf: int = 1,
        nan_mode: str | None = None,
        ignored_features: Iterable[int | str] | None = None,
        feature_weights: Sequence[float] | Mapping[int | str, float] | None = None,
        monotone_constraints: Sequence[int] | Mapping[int | str, int] | str | None = None,
        interaction_constraints: Iterable[Iterable[int | str]] | None = None,
        posterior_sampling: bool = False,
        one_hot_max_size: int = 10,
        max_ctr_complexity: int = 4,
        model_size_reg: float = 0.5,
        unknown_categories: str = "prior",
        used_ram_limit: int | str | None = None,
        class_weights: ClassWeights = None,
        auto_class_weights: str | None = None,
        scale_pos_weight: float | None = None,
        eval_metric: Any = None,
        custom_metric: Any = None,
        metric_period: int = 1,
        early_stopping_rounds: int | None = None,
        od_type: str | None = None,
        use_best_model: bool | None = None,
        time_limit: float | None = None,
        snapshot_file: FilePath | None = None,
        snapshot_interval: float = 5.0,
        save_snapshot: bool | None = None,
        allow_writing_files: bool = True,
        task_type: str = "CPU",
        grow_policy: str = "SymmetricTree",
        leaf_estimation_method: str | None = None,
        devices: None = None,
        max_leaves: None = None,
        text_features: None = None,
        embedding_features: None = None,
        od_pval: None = None,
        train_dir: None = None,
        n_estimators: int | None = None,
        num_boost_round: int | None = None,
        num_trees: int | None = None,
        max_depth: int | None = None,
        eta: float | None = None,
        reg_lambda: float | None = None,
        max_bin: int | None = None,
        silent: bool | None = None,
        logging_level: str | None = None,
        random_seed: int | None = None,
        objective: Any = None,
        n_jobs: int | None = None,
        colsample_bylevel: float | None = None,
        min_child_samples: int | None = None,
        class_weight: ClassWeights = None,
        custom_loss: Any = None,
        od_wait: int | None = None,
        num_leaves: None = None,
    ) -> None:
        arguments = dict(locals())
        del arguments["self"]
        vars(self).update(arguments)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Parameters that a pickle lacks take their defaults.
        Constructor.__init__(self)
        vars(self).update({name: state[name] for name in state if name != "_sklearn_version"})
