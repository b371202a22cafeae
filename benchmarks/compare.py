"""Comparing markers, beside a loop over scikit-learn. Run as a program, it simulates the comparison's claims.

python -m benchmarks.compare [samples]
"""

import sys
from collections.abc import Iterator

import numpy as np
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedKFold

import cutwise
from benchmarks.harness import Row, best

YOUDEN = {"type": "youden"}


def markers(rows: int, shifts: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    labels = (np.arange(rows) % 5 < 2).astype(int)
    return np.random.default_rng(seed).normal(size=(rows, len(shifts))) + np.outer(labels, shifts), labels


def with_scikit_learn(values: np.ndarray, labels: np.ndarray) -> list[float]:
    """Each marker's AUC and Youden cutoff, and a logistic regression of all, on all rows and in five shared folds."""
    splits = [(slice(None), slice(None)), *StratifiedKFold(5, shuffle=True, random_state=0).split(values, labels)]
    figures = [roc_auc_score(labels, column) for column in values.T]
    for training, test in splits:
        fitted, unseen = values[training], values[test]
        model = LogisticRegression().fit(fitted, labels[training])
        scores = model.decision_function(fitted), model.decision_function(unseen)
        for own, new in [*zip(fitted.T, unseen.T, strict=True), scores]:
            false, true, cutoffs = roc_curve(labels[training], own)
            figures.append(np.mean((new >= cutoffs[(true - false).argmax()]) != labels[test]))
    return figures


def measure() -> Iterator[Row]:
    values, labels = markers(100_000, np.linspace(0, 1, 20), 0)
    *ours, theirs = best(
        lambda: cutwise.compare(values, labels, criterion=YOUDEN),
        lambda: cutwise.compare(values, labels, criterion=YOUDEN, model="logistic_regression"),
        lambda: with_scikit_learn(values, labels),
        rounds=2,
        warm_up=False,
    )
    for what, seconds in zip(("", ", combined by `logistic_regression`"), ours, strict=True):
        yield Row(f"20 markers, 100,000 rows{what}", "Python", seconds, "scikit-learn loop", theirs, target_ratio=5)


def main(samples: int) -> None:
    terms = {"criterion": YOUDEN, "model": "lda", "validation": {"repeats": 1}}
    noise = [cutwise.compare(*markers(200, np.zeros(50), seed), **terms) for seed in range(samples)]
    print(f"best of 50 noise columns, p < 0.05: {sum(each.p_value < 0.05 for each in noise)} of {samples}")
    differing = sum(each.combined.p_value < 0.05 for each in noise)
    print(f"  combined differs from it, p < 0.05: {differing}", flush=True)
    shifts, held = np.array([1.2, 0.7]), np.zeros(2)
    for seed in range(10 * samples):
        compared = cutwise.compare(*markers(200, shifts, seed), model="lda")
        costs = [
            _true_cost(each.solution, shift) for each, shift in zip(compared.markers.values(), shifts, strict=True)
        ]
        truths = np.subtract(*norm.cdf(shifts / 2**0.5)), np.subtract(*costs)
        intervals = dict(compared.pairs[0].intervals).values()
        held += [bounds.lower <= truth <= bounds.upper for bounds, truth in zip(intervals, truths, strict=True)]
    print(f"95% intervals hold the differences in AUC and in cost: {held / (10 * samples)} of {10 * samples}")


def _true_cost(solution: cutwise.Solution, shift: float) -> float:
    ends = np.array([-np.inf, *solution.thresholds, np.inf])
    is_flagged = np.array([region.action == "1" for region in solution.regions])
    return 0.6 * np.diff(norm.cdf(ends)) @ is_flagged + 0.4 * np.diff(norm.cdf(ends - shift)) @ ~is_flagged


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
