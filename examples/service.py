"""Score rows over HTTP, on this machine alone: python service.py MODEL [--port 8000].

curl localhost:8000/predict --json '{"island": "Dream", "body_mass_g": 3700, ...}'
"""

import argparse

import uvicorn
from fastapi import FastAPI, HTTPException

from tabbyboost import CatBoostError, Model

Row = dict[str, bool | int | float | str | None]


def make_app(model: Model) -> FastAPI:
    """Return a service whose POST /predict takes one row as a JSON object."""
    app = FastAPI(title="tabbyboost scoring")

    # A row takes microseconds, so handing it to a worker thread would only add time.
    @app.post("/predict")
    async def predict(row: Row) -> dict[str, object]:
        try:
            if model.classes is None:
                return {"prediction": model.predict([row]).tolist()[0]}
            labels, chances = model.classes.tolist(), model.predict_proba_one(row)
        except CatBoostError as error:
            raise HTTPException(422, str(error)) from None
        return {
            "prediction": labels[chances.argmax()],
            "probabilities": dict(zip(map(str, labels), chances.tolist(), strict=True)),
        }

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a file that save_model wrote")
    parser.add_argument("--port", type=int, default=8000, help="0 picks a free one")
    arguments = parser.parse_args()
    uvicorn.run(make_app(Model.load(arguments.model)), host="127.0.0.1", port=arguments.port)
