"""Classes fitted without labels: the time beside scikit-learn's `GaussianMixture`, and how often a class is found."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

import cutwise
from benchmarks.harness import Row, best

fit = partial(cutwise.fit, classes=["low", "high"], model="normal")
SIZES, DRAWS = (100, 1000, 10_000), 200


def two_classes(share, distance, rng, count):
    return rng.normal(distance * (rng.random(count) < share))


SHAPES = {
    "one normal class": lambda rng, count: rng.normal(size=count),
    "one lognormal class, log sd 0.5": lambda rng, count: rng.lognormal(0, 0.5, count),
    "one gamma class, shape 4": lambda rng, count: rng.gamma(4, size=count),
    "one class of Student's t, 4 df": lambda rng, count: rng.standard_t(4, count),
    "one uniform class": lambda rng, count: rng.random(count),
    "10% at 3 sd": partial(two_classes, 0.1, 3),
    "10% at 4 sd": partial(two_classes, 0.1, 4),
    "2% at 3 sd": partial(two_classes, 0.02, 3),
    "2% at 4 sd": partial(two_classes, 0.02, 4),
}


def measure() -> Iterator[Row]:
    for count in 1000, 10_000, 100_000, 1_000_000:
        values = two_classes(0.1, 4, np.random.default_rng(count), count)
        # By default the peer stops after three or four steps, with the rarer share up to half too high.
        peers = {"GaussianMixture": 1e-3, "GaussianMixture, tol=1e-6": 1e-6}
        calls = (partial(GaussianMixture(2, tol=tol, random_state=0).fit, values[:, None]) for tol in peers.values())
        ours, *theirs = best(partial(fit, values), *calls, rounds=3 if count > 10_000 else 15)
        for name, seconds in zip(peers, theirs, strict=True):
            yield Row(f"Two normal classes in {count:,} readings", "Python", ours, name, seconds, target_ratio=2)


def share_split(draw, count):
    rng, found = np.random.default_rng(count), 0
    for _ in range(DRAWS):
        with suppress(cutwise.InputError):
            found += bool(fit(draw(rng, count)))
    return found / DRAWS


def coverage(count=1000):
    """How often the 95% intervals hold the true threshold and share, for 10% at 4 sd."""
    rng, held = np.random.default_rng(0), []
    for _ in range(DRAWS // 2):
        intervals = fit(two_classes(0.1, 4, rng, count), bootstrap=200, order=["low", "high"]).intervals
        truths = (intervals.thresholds[0], 2 + np.log(9) / 4), (intervals.priors["high"], 0.1)
        held.append([ends.lower <= truth <= ends.upper for ends, truth in truths])
    return np.mean(held, axis=0)


if __name__ == "__main__":
    for name, draw in SHAPES.items():
        print("|", " | ".join([name, *(f"{share_split(draw, count):.1%}" for count in SIZES)]), "|", flush=True)
    print("Coverage of the threshold and the share:", *coverage())
