"""Things to draw, and a way to read what was drawn."""

import numpy as np


def normal(mean, sd=1):
    return {"family": "normal", "mean": mean, "sd": sd}


def sample(values):
    return {"family": "empirical", "values": list(values)}


def problem(*distributions, names="abcdefghijklmnopqrstuvwxyz", priors=None, **terms):
    priors = priors or [1] * len(distributions)
    classes = zip(names, priors, distributions, strict=False)
    return {"classes": [{"name": name, "prior": prior, "distribution": each} for name, prior, each in classes], **terms}


def round_normals(*means, **terms):
    classes = ({"family": "independent", "marginals": [normal(x), normal(y)]} for x, y in means)
    return problem(*classes, **{"features": ["u", "v"], **terms})


def curves(spec, dataset):
    """Each series' columns as arrays, with NaN for null."""
    return {
        row["series"]: {key: np.array(value, dtype=float) for key, value in row.items() if isinstance(value, list)}
        for row in spec["datasets"][dataset]
    }


def x_range(spec):
    regions = spec["datasets"]["regions"]
    return regions[0]["lower"], regions[-1]["upper"]


TWO = problem(normal(0), normal(2), priors=[0.8, 0.2], costs=[[0, 1], [10, 0]])
TWO_THRESHOLD = 1 + np.log(0.8 / 2) / 2
NETWORK = {
    "nodes": [
        {"name": "part", "type": "chance", "states": ["good", "bad"], "table": [0.9, 0.1]},
        {"name": "reading", "type": "observation", "parents": ["part"], "table": [normal(0), normal(3)]},
        {"name": "verdict", "type": "decision", "states": ["ship", "scrap"], "parents": ["reading"]},
        {"name": "profit", "type": "utility", "parents": ["part", "verdict"], "table": [[5, 0], [-50, 0]]},
    ]
}
TRIAL = {"edges": [1, 4, 16, 64], "fines": [8, 5, 1], "coarse": [2, 5, 9], "flows": {"fines": 14, "coarse": 16}}
