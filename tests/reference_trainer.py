"""Boosting by brute force, in the rows' given order and with no randomness (docs/algorithm.md)."""

import numpy as np


def derivatives(task, y, scores, weights):
    """Negative gradients and hessians, by row and output."""
    if task == "regression":
        gradient, hessian = y[:, None] - scores, np.ones_like(scores)
    elif task == "binary":
        probability = 1 / (1 + np.exp(-scores))
        gradient, hessian = y[:, None] - probability, probability * (1 - probability)
    else:
        classes = scores.shape[1]
        probability = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
        gradient = np.eye(classes)[y] - probability
        hessian = probability * (1 - probability) * classes / (classes - 1)
    return np.stack([gradient, hessian]) * weights[:, None]


def starting_scores(task, y, weights):
    if task == "regression":
        return np.array([np.average(y, weights=weights)])
    shares = np.bincount(y, weights) / weights.sum()
    return np.log(shares if task == "multiclass" else shares[1:] / shares[0])


def leaf_sums(pairs, leaves, rows, leaf_count):
    return np.eye(leaf_count)[leaves[rows]].T @ pairs[:, rows]


def tree_score(models, leaves, leaf_count, l2, ordered):
    fit = norm = 0
    for pairs, body, tail in models:
        gradient, hessian = leaf_sums(pairs, leaves, body, leaf_count)
        values = gradient / (hessian + l2)
        if ordered:
            gradient, hessian = leaf_sums(pairs, leaves, tail, leaf_count)
            norm += (values**2 * hessian).sum()
        fit += (values * gradient).sum()
    return fit / np.sqrt(norm if ordered else fit)


def train(task, candidates, y, weights, *, trees, depth, rate, l2, ordered, supports=2):
    """Yield each tree's chosen candidates and leaf values. A candidate says which rows go right."""
    rows = len(y)
    weights = weights / weights.mean()
    spans = [(slice(rows), None)]
    if ordered:
        ends = [rows >> halvings for halvings in range(supports + 1)]
        spans += [(slice(ends[i + 1]), slice(ends[i + 1], ends[i])) for i in range(supports)]
    scores = [np.tile(starting_scores(task, y, weights), (rows, 1)) for _ in spans]
    for _ in range(trees):
        models = [
            (derivatives(task, y, own, weights), *span)
            for own, span in zip(scores, spans, strict=True)
        ]
        searched = models[1:] if ordered else models
        leaves, chosen = np.zeros(rows, int), []
        for level in range(depth):
            tried = [leaves + (right << level) for right in candidates.astype(int)]
            merits = [tree_score(searched, option, 2 << level, l2, ordered) for option in tried]
            separates = [len(set(option)) > len(set(leaves)) for option in tried]
            chosen.append(np.argmax(np.where(separates, merits, -np.inf)))
            leaves = tried[chosen[-1]]
        steps = []
        for own, (pairs, body, _) in zip(scores, models, strict=True):
            gradient, hessian = leaf_sums(pairs, leaves, body, 1 << depth)
            steps.append(rate * gradient / (hessian + l2))
            own += steps[-1][leaves]
        yield chosen, steps[0].T


def ordered_sums(groups, values):
    """For each row, the sum of the values of the earlier rows of its group."""
    return np.array([values[:row][groups[:row] == group].sum() for row, group in enumerate(groups)])
