"""Whether the default folds flatter a fit. Seeded simulations.

Given enough rows, folds keep the form that all the rows chose. The settings lie just above that number of rows, where
it could matter most. `python -m benchmarks.folds [SAMPLES [WORD]]` prints those whose names hold the word.
"""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import cutwise
from benchmarks.coverage import holds

SAMPLES, NEW_ROWS = 400, 40_000


class Setting(NamedTuple):
    sizes: tuple[int, int]
    draw: Callable[[np.random.Generator, np.ndarray], np.ndarray]
    """From the labels to the values."""
    miss: float = 1
    model: str = "auto"


def normal(shifts, spread=1.0):
    def draw(rng, y):
        values = rng.normal(size=(len(y), len(shifts))) * spread ** y[:, None] + np.outer(y, shifts)
        return values if len(shifts) > 1 else values[:, 0]

    return draw


def skewed(shifts):
    return lambda rng, y: np.exp(0.6 * normal(shifts)(rng, y))


def heavy(shifts):
    return lambda rng, y: rng.standard_t(3, (len(y), len(shifts))) + np.outer(y, shifts)


SETTINGS = {
    "one feature, noise": Setting((20, 20), normal([0])),
    "one feature, normal": Setting((20, 20), normal([1.5])),
    "one feature, far apart": Setting((20, 20), normal([3.5])),
    "one feature, far apart, a miss costs 20": Setting((40, 20), normal([3]), 20),
    "one feature, skewed and rare, a miss costs 10": Setting((200, 20), skewed([1.5]), 10),
    "one feature, a hard edge, a miss costs 20": Setting((60, 30), lambda rng, y: rng.exponential(1, len(y)) + y, 20),
    "one feature, a ceiling, a false alarm costs 20 misses": Setting(
        (30, 60), lambda rng, y: y - rng.exponential(1, len(y)), 0.05
    ),
    "one feature, rare noise, a miss costs 10": Setting((100, 10), normal([0]), 10),
    "one feature, five rare rows, a miss costs 10": Setting((35, 5), skewed([1.5]), 10),
    "one feature, 5,000 rows": Setting((4000, 1000), skewed([1.5]), 4),
    "6 features, skewed noise": Setting((30, 30), skewed([0] * 6)),
    "6 features, normal": Setting((30, 30), normal([0.9] * 6)),
    "6 features, unequal spreads": Setting((30, 30), normal([0.9] * 6, 1.4)),
    "6 features, heavy tails": Setting((30, 30), heavy([1.3] * 6)),
    "6 features, skewed and rare, a miss costs 10": Setting((300, 30), skewed([0.7] * 6), 10),
    "6 features, logistic regression": Setting((60, 60), normal([0.5] * 6), model="logistic_regression"),
    "6 features, weak": Setting((400, 400), skewed([0.17] * 6)),
    "20 features, skewed": Setting((100, 100), skewed([0.3] * 20)),
}


def simulated(setting, samples):
    """The mean of true cost less validated cost, over its spread; the interval's coverage; how often p < 0.05."""
    rng, gaps, held, significant = np.random.default_rng(setting.sizes), [], [], []
    labels, new = np.repeat([0, 1], setting.sizes), np.repeat([0, 1], NEW_ROWS)
    unseen, share = setting.draw(rng, new), labels.mean()
    losses = np.where(new, setting.miss * share, 1 - share) / NEW_ROWS
    for _ in range(samples):
        fit = cutwise.fit(
            setting.draw(rng, labels), labels, model=setting.model, costs={0: {1: 1}, 1: {0: setting.miss}}
        )
        cost = losses @ (fit.classifier.predict(unseen) != new)
        gaps.append(cost - fit.validation.expected_cost)
        held.append(holds(fit.validation.intervals.expected_cost, cost))
        significant.append(fit.validation.p_value < 0.05)
    return np.mean(gaps) / np.std(gaps), np.mean(held), np.mean(significant)


if __name__ == "__main__":
    count, word = int(sys.argv[1]) if sys.argv[1:] else SAMPLES, " ".join(sys.argv[2:])
    for name, own in SETTINGS.items():
        if word in name:
            print(
                "{:54} optimism {:5.2f}, coverage {:.3f}, p < 0.05 {:.3f}".format(name, *simulated(own, count)),
                flush=True,
            )
