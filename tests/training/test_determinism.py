"""One answer: no thread count, instruction set or cache size changes a bit of the result."""

import hashlib
import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pytest
from tables import estimator, mixed_table, raw

from tabbyboost import _core

# Large enough for many sampling blocks, shards, chunks and histogram parts.
CASES = [
    ("binary", 90_000, {"boosting_type": "Plain", "subsample": 0.9}),
    ("regression", 50_000, {"boosting_type": "Ordered", "bagging_temperature": 0.5}),
    ("multiclass", 20_000, {"boosting_type": "Plain", "depth": 8, "rsm": 0.8}),
    ("multiclass", 9_000, {"boosting_type": "Ordered", "bootstrap_type": "Bernoulli"}),
    ("regression", 30_000, {"border_count": 1000, "depth": 10}),
    ("binary", 3_000, {"iterations": None}),
    # Each depth has its own way of looking leaves up.
    *(("regression", 700, {"depth": depth}) for depth in range(1, 10)),
]


def fingerprint(task, rows, parameters, **more):
    X, y = mixed_table(rows, task)
    weights = np.random.default_rng(0).exponential(size=rows) if task == "regression" else None
    model = estimator(task, **{"iterations": 12, **parameters, **more}).fit(X, y, weights)
    return hashlib.sha256(raw(model, X).tobytes()).hexdigest()


def all_fingerprints(**more):
    return [fingerprint(*case, **more) for case in CASES]


@pytest.fixture(scope="module")
def expected():
    return all_fingerprints(thread_count=1)


@pytest.mark.parametrize("threads", [2, 5, 16])
def test_threads(expected, threads):
    assert all_fingerprints(thread_count=threads) == expected


def test_cache_size(expected):
    assert all_fingerprints(used_ram_limit=0) == expected


@pytest.mark.parametrize("cap", ["baseline", "avx2", "avx512"])
def test_instruction_sets(expected, cap):
    # The child runs this file, so it needs the path to the shared helpers.
    environment = {**os.environ, "TABBYBOOST_SIMD": cap, "PYTHONPATH": os.pathsep.join(sys.path)}
    used, *found = subprocess.check_output([sys.executable, __file__], env=environment).split()
    if used.decode() != cap:
        pytest.skip(f"this processor lacks {cap}")
    assert [digest.decode() for digest in found] == expected


def test_an_unknown_instruction_set_is_refused():
    environment = {**os.environ, "TABBYBOOST_SIMD": "avx3"}
    command = [sys.executable, "-c", "import tabbyboost"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "TABBYBOOST_SIMD must be" in result.stderr


def test_the_seed_matters_and_defaults_to_zero():
    digests = [fingerprint("binary", 500, {"random_state": seed}) for seed in (None, 0, 1)]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_after_a_threaded_fit():
    case = ("binary", 20_000, {"thread_count": 2})
    in_parent = fingerprint(*case)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fingerprint, case).get(timeout=120) == in_parent


if __name__ == "__main__":
    print(_core.INSTRUCTION_SET, *all_fingerprints())
