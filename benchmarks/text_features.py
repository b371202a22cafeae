"""Features that are text, beside scikit-learn's one-hot pipeline."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import cutwise
from benchmarks.harness import Row, best

PEER = "scikit-learn OneHotEncoder and LogisticRegression"


def measure() -> Iterator[Row]:
    rng, count = np.random.default_rng(0), 100_000
    numbers, sites = rng.normal(size=(count, 3)), rng.integers(10, size=count)
    frame = pd.DataFrame(numbers, columns=list("abc")).assign(
        site=np.array([f"site {letter}" for letter in "ABCDEFGHIJ"])[sites], sex=rng.choice(["f", "m"], count)
    )
    labels = numbers.sum(axis=1) + sites / 5 + rng.logistic(size=count) > 1
    coder = make_column_transformer((OneHotEncoder(drop="first"), ["site", "sex"]), remainder="passthrough")
    peer = make_pipeline(coder, LogisticRegression(C=np.inf))

    def fit() -> cutwise.Fit:
        return cutwise.fit(frame, labels, model="logistic_regression", validation={"folds": 0})

    ours, theirs = best(fit, lambda: peer.fit(frame, labels), rounds=3)
    yield Row("Fit 100,000 rows with two columns of text", "Python", ours, PEER, theirs, target_ratio=2)
    rule = fit().classifier
    for what, rows in ("100,000 rows", frame), ("one row", frame[:1]):
        ours, theirs = best(lambda rows=rows: rule.predict(rows), lambda rows=rows: peer.predict(rows), rounds=5)
        yield Row(f"Classify {what} with two columns of text", "Python", ours, PEER, theirs, target_ratio=2)
