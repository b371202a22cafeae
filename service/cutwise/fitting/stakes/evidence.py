"""What a reading and a stake say of the class, as curves that SQL can hold."""

import numpy as np
from numpy.polynomial.legendre import legvander

from cutwise.contract.arrays import Floats
from cutwise.contract.fields import LARGEST_AMOUNT
from cutwise.decision.multivariate.discriminants import Forms
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.stakes.model import Curve, StakeEvidence, ratios_of
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.multivariate.folds import Folds
from cutwise.fitting.estimators.multivariate.logistic import ridge_logistic
from cutwise.fitting.estimators.multivariate.logistic_model import Cases, probabilities_of
from cutwise.fitting.estimators.multivariate.out_of_fold import scored

# Closer together towards both ends, where a large stake puts the cutoff.
_SHARES = np.sin(np.linspace(0, np.pi / 2, 300)) ** 2
_MOST_KNOTS, _TOLERANCE = 32, 0.04
_STAKE_KNOTS, _STAKE_RANGE, _HIGHEST_DEGREE = 13, np.array([0.005, 0.998]), 3
# The log likelihood that a coefficient must gain: twice Akaike's, so that noise seldom passes.
_GAIN_PER_COEFFICIENT = 2


def reading_curve(classifier: Classifier, rows: Rows) -> Curve:
    """The classifier's log likelihood ratios along its axis, over the range of these rows."""
    scores = [Sample.of(classifier.scores(sample.values), sample.weights) for sample in rows.samples]
    points = np.unique(np.concatenate([each.quantiles(_SHARES) for each in scores]))
    # Readings such as 0 and 1e-320 would give a line no finite slope.
    points = points[np.diff(points, prepend=-np.inf) > 1 / LARGEST_AMOUNT]
    ratios = ratios_of(classifier.log_likelihoods_of_scores(points))
    kept = _simplified(points, ratios)
    return Curve(knots=points[kept].tolist(), values=ratios[:, kept].tolist())


def _simplified(x: Floats, y: Floats) -> list[int]:
    """Douglas-Peucker: add the point that the lines miss most. A large ratio, which settles little, may be rougher."""
    kept, allowed = sorted({0, len(x) - 1}), _TOLERANCE * np.maximum(1, (y / 4) ** 2)
    while len(kept) < _MOST_KNOTS:
        misses = (np.abs(y - [np.interp(x, x[kept], own[kept]) for own in y]) / allowed).max(axis=0)
        if not misses.max() > 1:
            break
        kept = sorted({*kept, int(misses.argmax())})
    return kept


def stake_evidence(rows: Rows, reading: Curve | None) -> StakeEvidence:
    """From rows of the reading's log ratios and the stake: logistic regression on those ratios and a polynomial in
    the log stake, so that a score which already knows the stake does not count it twice.

    The degree is chosen by penalised likelihood, beside leaving the ratios as they are.
    """
    cases, later = Cases.of(rows), len(rows.classes) - 1
    knots = _stake_knots(rows)
    degrees = min(_HIGHEST_DEGREE, len(knots) - 1)
    terms = legvander(np.linspace(-1, 1, len(knots)), degrees).T[1:]

    def merit(evidence: StakeEvidence, coefficients: int) -> float:
        log_odds = evidence.log_ratios(cases.points[:-1], cases.points[-1]) + cases.log_shares[:, None]
        likelihood = np.vdot(cases.hits(), log_odds) - probabilities_of(log_odds)[1] @ cases.counts
        return float(likelihood) - _GAIN_PER_COEFFICIENT * coefficients

    def regression(degree: int) -> Forms:
        def design(values: Floats) -> Floats:
            return np.column_stack([values[:, :-1], *(np.interp(values[:, -1], knots, own) for own in terms[:degree])])

        return ridge_logistic(Folds.single(scored(rows, design)))[0]

    best = StakeEvidence(reading=reading)
    best_merit = merit(best, 0)
    for degree in range(degrees + 1):
        forms, shown = regression(degree), slice(None if degree else 1)
        values = forms.offsets[:, None] + forms.weights[:, later:] @ terms[:degree]
        stake = Curve(knots=knots[shown].tolist(), values=values[:, shown].tolist())
        evidence = StakeEvidence(reading=reading, weights=forms.weights[:, :later].tolist(), stake=stake)
        if (own := merit(evidence, forms.weights.size + later)) > best_merit:
            best, best_merit = evidence, own
    return best


def _stake_knots(rows: Rows) -> Floats:
    """Evenly spaced in the logarithm, over all but the extremes of each class's positive stakes."""
    positive = [(each.values[:, -1], each.counts, each.values[:, -1] > 0) for each in rows.samples]
    ends = [Sample.of(own[kept], counts[kept]).quantiles(_STAKE_RANGE) for own, counts, kept in positive if kept.any()]
    if not ends or np.max(ends) < np.min(ends) * (1 + 1e-6):
        return np.zeros(1)
    return np.geomspace(np.min(ends), np.max(ends), _STAKE_KNOTS)
