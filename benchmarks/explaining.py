"""SHAP values of the very same model in each library: the table of docs/explaining.md."""

import argparse
from pathlib import Path

import catboost
from measure import quickest
from serving import NUMERIC, Trio


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of tables")
    parser.add_argument("--models", type=Path, required=True, help="keeps CatBoost's models")
    arguments = parser.parse_args()
    arguments.models.mkdir(exist_ok=True)
    print("| model | rows | ours, ms | CatBoost's, ms | ratio |\n" + "|---" * 5 + "|")
    for name in (NUMERIC, "adult", "amazon"):
        trio = Trio(name, arguments)
        for rows in (10_000, 1):
            X = trio.table.train[:rows]
            pool = catboost.Pool(X, cat_features=trio.table.categorical)
            ours, peer = (
                quickest(
                    lambda m=model, x=data: m.get_feature_importance(
                        x, "ShapValues", thread_count=2
                    )
                )
                for model, data in ((trio.ours, X), (trio.catboost, pool))
            )
            print(
                f"| `{name}` | {rows:,} | {1e3 * ours:.1f} | {1e3 * peer:,.0f} "
                f"| {peer / ours:.0f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
