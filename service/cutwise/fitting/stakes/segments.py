"""With stakes, a segment is further evidence on the class, and all the segments share each limit's multiplier."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.problem import Problem
from cutwise.decision.stakes.model import SegmentEvidence, StakeEvidence
from cutwise.distributions.families.tabulated import Empirical
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import MOST_POINTS, Sample
from cutwise.fitting.estimators.multivariate.logistic_model import Cases, probabilities_of
from cutwise.fitting.estimators.nonparametric import condensed

# Of the segments' offsets, and of their slopes, from alike to far apart.
_PRIOR_SDS = np.array([[0.25, 0.06], [0.7, 0.2], [2, 0.5]])
_NEWTON_STEPS, _FEWEST_POINTS = 6, 40


def with_segments(evidence: StakeEvidence, rows: Rows, count: int) -> StakeEvidence:
    """From rows of the reading's log ratios, the stake and the segment: a random intercept and slope for each segment.

    Their spread, which may be 0, is chosen by Laplace's approximation to the marginal likelihood. So a small segment
    borrows from the others.
    """
    cases = Cases.of(rows)
    ratios, owners, hits = cases.points[:-2], cases.points[-1].astype(np.intp), cases.hits()
    pooled = evidence.log_ratios(ratios, cases.points[-2]) + cases.log_shares[:, None]

    def log_odds(effects: Floats) -> Floats:
        return np.asarray(pooled + effects[:, owners, 0] + effects[:, owners, 1] * ratios)

    def likelihood(effects: Floats) -> float:
        odds = log_odds(effects)
        return float(np.vdot(hits, odds) - probabilities_of(odds)[1] @ cases.counts)

    def moments(weights: Floats, powers: int) -> Floats:
        """Σ weight · ratioᵖ, by later class, segment and p."""
        sums = [[np.bincount(owners, own, count) for own in weights * ratios**power] for power in range(powers)]
        return np.moveaxis(np.array(sums, dtype=np.float64), 0, -1)

    best = effects = np.zeros((len(ratios), count, 2))
    best_merit = likelihood(best)
    for sds in _PRIOR_SDS:
        for _ in range(_NEWTON_STEPS):
            shares = probabilities_of(log_odds(effects))[0]
            gradient = moments(hits - shares * cases.counts, 2) - effects / sds**2
            hessian = moments(shares * (1 - shares) * cases.counts, 3)[..., [[0, 1], [1, 2]]] + np.diag(sds**-2)
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
            effects = effects + step / np.maximum(np.abs(step / [1, 0.3]).max(axis=-1, keepdims=True), 1)
        penalty = ((effects / sds) ** 2).sum() + np.log(np.linalg.det(hessian) * sds.prod() ** 2).sum()
        if (merit := likelihood(effects) - penalty / 2) > best_merit:
            best, best_merit = effects, merit
    each = [SegmentEvidence(offsets=own[0], slopes=own[1]) for own in best.transpose(1, 2, 0).tolist()]
    return evidence.model_copy(update={"segments": each})


def segments_of(pooled: Problem, names: Sequence[str], counts: Floats, priors: Floats) -> list[dict[str, Any]]:
    """A problem's segments, from their rows by segment and class. Each class gets one more row, spread over them."""
    if pooled.is_joint or pooled.has_score_samples:
        raise InputError("With stakes and segments the model must give one score. Use auto, with two classes.", "model")
    sizes = counts.sum(axis=1, keepdims=True) + 1
    spread = counts + sizes / sizes.sum()
    joint = spread / spread.sum(axis=0) * priors
    most = max(MOST_POINTS // len(names), _FEWEST_POINTS)
    classes = [{"name": each.name, "distribution": _condensed(each.distribution, most)} for each in pooled.classes]
    return [
        {
            "name": name,
            "share": sum(row),
            "classes": [
                own | {"prior": part / sum(row), "sample_size": size or None}
                for own, part, size in zip(classes, row, rows, strict=True)
            ],
        }
        for name, row, rows in zip(names, joint.tolist(), counts.tolist(), strict=True)
    ]


def _condensed(distribution: Any, most: int) -> Any:
    """Every segment repeats the pooled distributions, which only say what is an outlier."""
    if not isinstance(distribution, Empirical):
        return distribution
    points = condensed(Sample.of(distribution.values, distribution.weights), most)
    return Empirical(values=points.values, weights=points.weights)
