"""Record AutoGluon's losses and times, for accuracy.py to compare with.

It needs an environment of its own, with ``autogluon.tabular[lightgbm,catboost]`` and pyarrow.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import tables
from autogluon.tabular import TabularPredictor, __version__
from autogluon.tabular.configs.hyperparameter_configs import get_hyperparameter_config
from measure import held_out_loss

SECONDS = 200
EVERY = 4  # The tables are every fourth in the alphabet, which leaves no room to pick them.


def fit_and_score(table: tables.Table, folder: str) -> dict[str, object]:
    """Fit five-fold bags of the three models, and their weighted ensemble, on two threads."""
    metric = "root_mean_squared_error" if table.task == "regression" else "log_loss"
    predictor = TabularPredictor("target", table.task, metric, path=folder, verbosity=0)
    generated_features = get_hyperparameter_config("zeroshot_2025_12_18_cpu")["GBM_PREP"][0]
    began = time.perf_counter()
    predictor.fit(
        table.train.assign(target=table.train_target),
        time_limit=SECONDS,
        hyperparameters={"CAT": {}, "GBM": {}, "GBM_PREP": generated_features},
        num_bag_folds=5,
        num_cpus=2,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    seconds = time.perf_counter() - began
    predict = predictor.predict if table.task == "regression" else predictor.predict_proba
    loss = held_out_loss(table, predict(table.test).to_numpy())
    return {"loss": loss, "fit": seconds, "models": predictor.model_names()}


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    record = Path(__file__).with_suffix(".json")
    data = parser.parse_args().data
    results = json.loads(record.read_text(encoding="utf-8")) if record.exists() else {}
    for name in sorted(tables.read_index(data))[::EVERY]:
        if name not in results:
            with tempfile.TemporaryDirectory() as folder:
                results[name] = fit_and_score(tables.load(name, data), folder)
            results[name]["version"] = __version__
            record.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
