"""What one would write without cutwise: a FastAPI route around scikit-learn. Run alone, it saves the model."""

import sys

import joblib
import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.naive_bayes import GaussianNB

readings = np.random.default_rng(0).normal([2, 5, 8], [1, 2, 1], size=(10_000, 3))
model = GaussianNB().fit(readings.reshape(-1, 1), np.tile(["e1", "e2", "e3"], len(readings)))
app = FastAPI()


class Batch(BaseModel):
    observations: list[float]


class Answer(BaseModel):
    actions: list[str]
    posteriors: dict[str, list[float]]


# With a response model FastAPI writes the JSON in Rust; without one, in Python.
@app.post("/typed", response_model=Answer)
@app.post("/plain")
def classify(batch: Batch):
    posteriors = model.predict_proba(np.array(batch.observations).reshape(-1, 1))
    return {
        "actions": model.classes_[posteriors.argmax(axis=1)].tolist(),
        "posteriors": dict(zip(model.classes_.tolist(), posteriors.T.tolist(), strict=True)),
    }


if __name__ == "__main__":
    joblib.dump(model, sys.argv[1])
