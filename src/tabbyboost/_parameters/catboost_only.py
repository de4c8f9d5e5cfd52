"""The parameters that exist only for scripts that were written for CatBoost."""

from tabbyboost._parameters import kinds
from tabbyboost._parameters.parameter import Parameter

FOR_GPUS = ("devices", "gpu_ram_part", "gpu_cat_features_storage", "pinned_memory_size")
"""These say nothing unless task_type is "GPU"."""

WITHOUT_EFFECT = (
    *("approx_on_full_history", "best_model_min_trees", "combinations_ctr", "counter_calc_method"),
    *("ctr_leaf_count_limit", "ctr_target_border_count", "diffusion_temperature"),
    *("feature_border_type", "fold_len_multiplier", "fold_permutation_block"),
    *("leaf_estimation_backtracking", "model_shrink_mode", "model_shrink_rate", "mvs_reg"),
    *("od_pval", "per_feature_ctr", "sampling_frequency", "score_function", "simple_ctr"),
    *("dictionaries", "feature_calcers", "text_processing", "tokenizers"),
)
"""These tune parts of CatBoost that we do not have."""

CATBOOST_DEFINITIONS = (
    Parameter(
        "class_names",
        kinds.LABELS,
        None,
        "A classifier's labels, in the order of its probabilities.",
    ),
    Parameter(
        "classes_count",
        kinds.integer(2, 10_000),
        None,
        "Makes the labels 0, 1, and so on to this many.",
    ),
    Parameter(
        "allow_const_label",
        kinds.FLAG,
        None,
        "Lets a classifier be fitted on labels that are all 0 or all 1.",
    ),
    Parameter(
        "boost_from_average",
        kinds.FLAG,
        None,
        "False starts the scores at 0, and not at the best constant.",
    ),
    Parameter("langevin", kinds.FLAG, None, "True turns on posterior_sampling."),
    Parameter(
        "task_type",
        kinds.choice("CPU", "GPU"),
        "CPU",
        "'GPU' warns, and trains on the CPU.",
        shapes_model=False,
    ),
    Parameter(
        "grow_policy",
        kinds.choice("SymmetricTree", advice="for richer trees, raise depth"),
        "SymmetricTree",
        "Depthwise and Lossguide are refused.",
    ),
    Parameter(
        "max_leaves",
        kinds.lacking("trees are symmetric; set depth"),
        None,
        "It is refused.",
        ("num_leaves",),
    ),
    Parameter(
        "leaf_estimation_method",
        kinds.choice("Newton", "Gradient", "Exact"),
        None,
        "The loss decides, so the last two warn.",
        shapes_model=False,
    ),
    Parameter("train_dir", kinds.PATH, None, "Nothing is written there.", shapes_model=False),
    *(
        Parameter(name, kinds.ANYTHING, None, "It has no effect.", shapes_model=False)
        for name in ("name", *FOR_GPUS)
    ),
    *(
        Parameter(name, kinds.ANYTHING, None, "It warns, and has no effect.", shapes_model=False)
        for name in WITHOUT_EFFECT
    ),
)
