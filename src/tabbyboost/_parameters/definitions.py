"""The one definition of each parameter. Validation, the JSON Schema and the docs come from it."""

from tabbyboost._parameters import kinds
from tabbyboost._parameters.parameter import Parameter

DEFINITIONS = (
    Parameter(
        "iterations",
        kinds.integer(1, 1_000_000),
        None,
        "The number of trees. None finds it on held-out training rows, then fits on all rows.",
        ("n_estimators", "num_boost_round", "num_trees"),
    ),
    Parameter(
        "depth",
        kinds.integer(1, 16),
        None,
        "The depth of each tree, which has 2^depth leaves. None is 6, and others in a blend.",
        ("max_depth",),
    ),
    Parameter(
        "learning_rate",
        kinds.real(0, 2, above=True),
        None,
        "The factor on each tree's leaf values. None suits it to the rows and the tree count.",
        ("eta",),
    ),
    Parameter(
        "l2_leaf_reg",
        kinds.real(0, 1e30),
        None,
        "The L2 penalty on leaf values, in units of the mean sample weight. None is 3, and others "
        "in a blend.",
        ("reg_lambda",),
    ),
    Parameter(
        "border_count",
        kinds.integer(1, 65_535),
        128,
        "The most borders that cut a numeric column, into bins of nearly equal sample weight. "
        "Up to 254 is fastest.",
        ("max_bin",),
    ),
    Parameter(
        "bagging_temperature",
        kinds.real(0, 100),
        1.0,
        "Splits are chosen with a random weight (-ln u)^temperature on each row. 0 turns that off.",
    ),
    Parameter(
        "random_strength",
        kinds.real(0, 1e6),
        1.0,
        "The noise on split scores, which fades as boosting goes on. 0 turns it off.",
    ),
    Parameter(
        "cat_features",
        kinds.COLUMNS,
        None,
        "Columns to treat as categorical, besides those of short text or of a category dtype.",
    ),
    Parameter(
        "verbose",
        kinds.VERBOSITY,
        False,
        "True shows a progress bar with the losses. An integer N logs every N trees.",
        ("silent", "logging_level"),
        shapes_model=False,
    ),
    Parameter(
        "random_state",
        kinds.SEED,
        None,
        "The seed of all random draws. None means 0.",
        ("random_seed",),
    ),
    Parameter(
        "loss_function",
        kinds.CODE,
        None,
        "The loss; see Losses. None means RMSE, Logloss, MultiClass or YetiRank, by the task, and "
        "MultiRMSE or MultiLogloss for several targets.",
        ("objective",),
    ),
    Parameter(
        "effort",
        kinds.choice("fast", "best"),
        None,
        "How much time to spend on accuracy. It sets only what is left as None. 'fast' is one "
        "short booster, None a blend of two unless iterations is given, and 'best' one of more.",
    ),
    Parameter(
        "derived_features",
        kinds.FORMULAS,
        None,
        "Formulas of numeric columns that trees also see. None lets the members of a blend find "
        "some, and False turns that off.",
    ),
    Parameter(
        "members",
        kinds.MEMBERS,
        None,
        "The boosters of a blend, each as the parameters that it overrides. None lets effort "
        "choose them, and [{}] is a single booster.",
    ),
    Parameter(
        "boosting_type",
        kinds.choice("Ordered", "Plain"),
        None,
        "Whether gradients come from models fitted on earlier rows only. None is "
        "Ordered for classification on 100 to 10,000 rows, or to 100,000 with two classes.",
    ),
    Parameter(
        "thread_count",
        kinds.integer(1, 1024, also=-1),
        None,
        "The threads for fitting and predicting. None or -1 means all that the process may use. "
        "Results do not depend on it.",
        ("n_jobs",),
        shapes_model=False,
    ),
    Parameter(
        "has_time",
        kinds.FLAG,
        False,
        "Whether the rows are in time order. Then that order is used in place of permutations. "
        "A `timestamp` in `fit` or `Pool` gives the order of rows that are not sorted.",
    ),
    Parameter(
        "validation",
        kinds.VALIDATION,
        None,
        "The held-out rows that choose the tree count. None is random rows, with a guard against "
        "rows that are related. 'random' says that new rows will be like these, repeats included.",
    ),
    Parameter(
        "group_copies",
        kinds.FLAG,
        None,
        "Whether rows with equal features are kept from seeing each other's labels. None does so "
        "if they seem to be copies, unless validation is 'random'.",
    ),
    Parameter(
        "permutation_count",
        kinds.integer(1, 32),
        None,
        "The number of permutations for ordered statistics and ordered boosting. "
        "None means 2, 3 or 4 by the effort, and 2 above 500,000 rows.",
    ),
    Parameter(
        "bootstrap_type",
        kinds.choice("Bayesian", "MVS", "Bernoulli", "No"),
        None,
        "How rows are weighted when splits are chosen. None is Bayesian weights with minimal "
        "variance sampling (MVS) on top; a name selects that scheme alone.",
    ),
    Parameter(
        "subsample",
        kinds.real(0, 1, above=True),
        None,
        "The share of rows that choose each tree's splits; leaf values use all rows. "
        "None falls from 0.6 to 0.15 as the table grows, and is 1 under 100 rows.",
    ),
    Parameter(
        "rsm",
        kinds.real(0, 1, above=True),
        1.0,
        "The share of the columns that is drawn for each depth of a tree.",
        ("colsample_bylevel",),
    ),
    Parameter(
        "features_per_tree",
        kinds.integer(1, 10**9),
        None,
        "How many features each tree sees. They take turns, and those that have come near to "
        "giving splits get more. None means five times the root of their number, at least 24.",
    ),
    Parameter(
        "border_step",
        kinds.integer(1, 4),
        None,
        "Most trees try only one in so many of a column's borders, but at least 20. None means "
        "up to 4 for Ordered or multiclass classifiers of small tables, and otherwise 1.",
    ),
    Parameter(
        "leaf_estimation_iterations",
        kinds.integer(1, 100),
        None,
        "The most Newton steps for a tree's leaf values. They stop once they converge. "
        "None is 1, or 5 for MultiLogloss.",
    ),
    Parameter(
        "min_data_in_leaf",
        kinds.integer(0, 2**31),
        1,
        "A leaf with fewer training rows takes the value of its nearest ancestor that has enough.",
        ("min_child_samples",),
    ),
    Parameter(
        "nan_mode",
        kinds.choice("Min", "Max", "Forbidden"),
        None,
        "Whether missing numbers count as the least or the greatest, or are refused, in prediction "
        "too. None lets each split learn their side.",
    ),
    Parameter(
        "text_features",
        kinds.COLUMNS,
        None,
        "The columns of free text. None finds them, and [] makes all text categorical.",
    ),
    Parameter(
        "embedding_features",
        kinds.COLUMNS,
        None,
        "The columns that hold a vector of numbers in each row.",
    ),
    Parameter(
        "column_formats",
        kinds.FORMATS,
        None,
        "How columns of text spell their dates or numbers, where the rows cannot tell.",
    ),
    Parameter(
        "date_parts",
        kinds.FLAG,
        True,
        "Whether trees also see the calendar parts of dates, and the days between date columns.",
    ),
    Parameter(
        "smoothed_dates",
        kinds.COLUMNS,
        None,
        "The date columns in which later dates are treated like the recent past, and not like the "
        "very last dates. None chooses them by how well each way would have done in training.",
    ),
    Parameter(
        "ignored_features",
        kinds.COLUMNS,
        None,
        "Columns that are never read. A table with names may lack them at prediction.",
    ),
    Parameter(
        "feature_weights",
        kinds.each(kinds.real(0, 1e6), "column"),
        None,
        "Multiplies the gain of a column's splits. A column of weight 0 is never split on.",
    ),
    Parameter(
        "monotone_constraints",
        kinds.DIRECTIONS,
        None,
        "1 for a numeric column that the prediction must never fall with, and -1 for the reverse.",
    ),
    Parameter(
        "interaction_constraints",
        kinds.COLUMN_SETS,
        None,
        "Each tree uses the columns of one of these lists, or else a single column.",
    ),
    Parameter(
        "posterior_sampling",
        kinds.FLAG,
        False,
        "Adds a little noise to leaf values, most where rows are few, for virtual ensembles.",
    ),
    Parameter(
        "one_hot_max_size",
        kinds.integer(0, 65_535),
        10,
        "Categorical columns with at most this many levels, and at most 254, get equality splits "
        "in place of statistics.",
    ),
    Parameter(
        "max_ctr_complexity",
        kinds.integer(1, 8),
        4,
        "The most features in a combination. 1 turns combinations off.",
    ),
    Parameter(
        "model_size_reg",
        kinds.real(0, 1000),
        0.5,
        "The penalty on a new combination with many values, each of which enlarges the model.",
    ),
    Parameter(
        "unknown_categories",
        kinds.choice("prior", "warn", "error"),
        "prior",
        "What a category that training never saw gets, in prediction or an eval_set: the prior, "
        "the prior and a warning, or an error.",
        shapes_model=False,
    ),
    Parameter(
        "used_ram_limit",
        kinds.BYTE_SIZE,
        None,
        "The memory for statistics that are cached between trees. "
        "None keeps those of single columns, "
        "and up to 96 MB of combinations. "
        "Results do not depend on it.",
        shapes_model=False,
    ),
    Parameter(
        "class_weights",
        kinds.each(kinds.real(0, 1e30), "class", "balanced"),
        None,
        "Multiplies the weight of each class's rows, in eval sets too. A list follows `classes_`.",
        ("class_weight",),
    ),
    Parameter(
        "auto_class_weights",
        kinds.choice("Balanced", "SqrtBalanced", "None"),
        None,
        "Gives each class the largest class's total weight over its own, or the root of that.",
    ),
    Parameter(
        "scale_pos_weight",
        kinds.real(0, 1e30, above=True),
        None,
        "The weight of the second of two classes.",
    ),
    Parameter(
        "eval_metric",
        kinds.CODE,
        None,
        "The metric behind early stopping and the best tree. None means the loss.",
    ),
    Parameter(
        "custom_metric",
        kinds.CODES,
        None,
        "More metrics to record in `evals_result_`.",
        ("custom_loss",),
        shapes_model=False,
    ),
    Parameter(
        "metric_period",
        kinds.integer(1, 1_000_000),
        1,
        "Metrics are recorded after the first tree, every this many more, and the last. "
        "eval_metric on the last eval_set is recorded after each.",
        shapes_model=False,
    ),
    Parameter(
        "early_stopping_rounds",
        kinds.integer(1, 1_000_000),
        None,
        "Stop when eval_metric on the last eval_set has not improved for this many trees. While it "
        "stays at its best, as F1 can, a lower loss counts as improving.",
        ("od_wait",),
    ),
    Parameter(
        "od_type",
        kinds.choice("Iter", "IncToDec"),
        None,
        "Turns on early stopping, after 20 trees unless early_stopping_rounds says otherwise.",
    ),
    Parameter(
        "use_best_model",
        kinds.FLAG,
        None,
        "Keep the trees up to the best eval_metric on the last eval_set. "
        "None does so if there is one.",
    ),
    Parameter(
        "time_limit",
        kinds.real(0, 1e9, above=True),
        None,
        "The seconds after which no further tree is built. The result then depends on the machine.",
        shapes_model=False,
    ),
    Parameter(
        "snapshot_file",
        kinds.PATH,
        None,
        "Where progress is saved. If the file is there, the fit resumes from it.",
        shapes_model=False,
    ),
    Parameter(
        "snapshot_interval",
        kinds.real(0, 1e9),
        5.0,
        "The seconds between snapshots. There is also one after the first tree and the last.",
        shapes_model=False,
    ),
    Parameter(
        "save_snapshot",
        kinds.FLAG,
        None,
        "If given, it must agree with whether there is a snapshot_file.",
        shapes_model=False,
    ),
    Parameter(
        "allow_writing_files",
        kinds.FLAG,
        True,
        "False refuses a snapshot_file. A fit writes nothing else.",
        shapes_model=False,
    ),
)
