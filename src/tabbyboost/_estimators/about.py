"""What the estimators say about themselves."""

import textwrap

from tabbyboost._parameters import PARAMETERS

CAPABILITIES = (
    "ordered target statistics for categorical features",
    "feature combinations",
    "one-hot splits",
    "ordered boosting",
    "plain boosting",
    "oblivious trees",
    "missing values",
    "dates, amounts, free text and vectors",
    "derived numeric features",
    "blends of unlike boosters",
    "sample weights",
    "Bayesian bagging",
    "row and column sampling",
    "early stopping",
    "monotone and interaction constraints",
    "virtual ensembles",
    "multithreaded training and prediction",
    "checksummed model files",
)

COMPLEXITY = (
    "Training: O(T·n·d·D). Prediction: O(T·D) a row. For T trees, n rows, d features and depth D."
)

REFERENCES = (
    (
        "L. Prokhorenkova, G. Gusev, A. Vorobev, A. V. Dorogush and A. Gulin. CatBoost: unbiased "
        "boosting with categorical features. NeurIPS 2018. arXiv:1706.09516."
    ),
    (
        "A. V. Dorogush, V. Ershov and A. Gulin. CatBoost: gradient boosting with categorical "
        "features support. 2018. arXiv:1810.11363."
    ),
)


def with_parameters(docstring: str | None) -> str:
    """Put the parameters, in numpydoc form, where a class's docstring has ``{parameters}``."""
    lines = []
    for parameter in PARAMETERS.values():
        lines.append(f"{parameter.name} : {parameter.kind.words}, default {parameter.default!r}")
        aliases = f" Aliases: {', '.join(parameter.aliases)}." if parameter.aliases else ""
        lines += [f"    {line}" for line in textwrap.wrap(parameter.description + aliases, 88)]
    head, _, tail = (docstring or "").partition("{parameters}")
    return head + head[head.rfind("\n") :].join(lines) + tail
