"""Fit and predict past 2^32 cells, and check the last rows. It needs about 16 GB."""

import time

import numpy as np

from tabbyboost import CatBoostClassifier

ROWS, COLUMNS, TREES = 22_000_000, 200, 100


def main() -> None:
    """Put the only signal in the last column of the last rows, where an overflow would miss it."""
    X = np.zeros((ROWS, COLUMNS), np.uint8)
    X[-400_000::2, -1] = 1
    y = X[:, -1]
    start = time.perf_counter()
    model = CatBoostClassifier(TREES, depth=1, learning_rate=1).fit(X, y)
    print(f"Fitted {X.size:,} cells in {time.perf_counter() - start:.0f} s")
    assert np.array_equal(model.predict(X), y)
    predictor, request = model._request(X)
    leaves = predictor.evaluator.find_leaves(request.table, 0, 0, TREES)
    assert np.array_equal(leaves[:, -1000:].T, model.calc_leaf_indexes(X[-1000:]))
    print(f"The predictions and {leaves.size:,} leaf indices are right")


if __name__ == "__main__":
    main()
