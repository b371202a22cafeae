"""Whether observations come from a mix of a problem's classes."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import kolmogorov

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Result
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.predict.univariate import NO_RANGE
from cutwise.decision.rule import midpoint
from cutwise.distributions.families.catalogue import Distribution
from cutwise.distributions.families.multivariate import Independent, MultivariateEmpirical
from cutwise.distributions.families.unbounded import Normal
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.drift.truncation import Truncation

_EXACT_UP_TO = 10_000
_LARGEST = sys.float_info.max


class GoodnessOfFit(Result):
    """A Kolmogorov-Smirnov test of the observations against the classes, mixed by the new priors."""

    statistic: float
    """The largest gap between the observed and the expected share below any point."""
    p_value: float
    """The chance of a gap this large if only the priors have moved. It allows for the classes' `sample_size`."""


def sample_sizes(classifier: Classifier) -> Floats:
    return np.array([each.sample_size or math.inf for each in classifier.problem.classes])


def on_the_axis(classifier: Classifier, sample: Sample) -> Sample:
    problem = classifier.problem
    return Sample.of(classifier.scores(sample.values), sample.weights) if problem.is_joint or problem.score else sample


def goodness_of_fit(
    classifier: Classifier, sample: Sample, priors: Floats, span: tuple[float, float], truncation: Truncation
) -> GoodnessOfFit:
    """The shares are compared within `span`, beyond which readings are censored."""
    # A fitted score's classes are the scores of held-out rows, which lie near the rule's own and not on them.
    gap = _largest_gap_between if classifier.problem.score else _largest_gap
    if not classifier.problem.has_axis:
        rows, score = sample.values.reshape(len(sample.values), -1), classifier.problem.score
        columns = (score.at(rows) if score else rows).T
        by_feature = zip(*(_marginals(each.distribution) for each in classifier.problem.classes), strict=True)
        gaps = [
            gap(Sample.of(column, sample.weights), Conditionals([each.law() for each in marginals]), priors)
            for column, marginals in zip(columns, by_feature, strict=True)
            if any(each != marginals[0] for each in marginals)
        ] or [0.0]
    elif classifier.problem.score:
        gaps = [gap(on_the_axis(classifier, sample), classifier.compiled.conditionals, priors, span)]
    else:
        on_axis = on_the_axis(classifier, sample)
        gaps = [_largest_gap(on_axis, classifier.compiled.conditionals, priors, span, truncation)]
    size = 1 / (1 / sample.size + float(priors**2 @ (1 / sample_sizes(classifier))))
    if size > _EXACT_UP_TO:
        chance = float(kolmogorov(math.sqrt(size) * max(gaps)))
    else:
        from scipy.stats import kstwo

        chance = float(kstwo.sf(max(gaps), max(round(size), 1)))
    return GoodnessOfFit(statistic=max(gaps), p_value=min(chance * len(gaps), 1.0))


def _marginals(distribution: Any) -> Sequence[Distribution]:
    if isinstance(distribution, Independent | MultivariateEmpirical):
        return distribution.marginals
    sds = np.sqrt(np.diagonal(distribution.covariance)).tolist()
    return [Normal(mean=mean, sd=sd) for mean, sd in zip(distribution.mean, sds, strict=True)]


def _largest_gap_between(
    sample: Sample, conditionals: Conditionals, priors: Floats, span: tuple[float, float] = NO_RANGE
) -> float:
    """Only midway between the observations, so that a pile of equal ones need not lie exactly on its class's."""
    lower, upper = sample.values[:-1], sample.values[1:]
    # A product's last bit may depend on the row's place.
    is_apart = upper - lower > 1e-12 * np.maximum(np.abs(lower), 1)
    if not (conditionals.discrete and is_apart.any()):
        return _largest_gap(sample, conditionals, priors, span)
    cuts = np.unique(midpoint(lower, upper)[is_apart].clip(*span))
    expected = (priors @ conditionals.masses_between(cuts)).cumsum()[:-1]
    return float(np.abs(sample.below(cuts) / sample.size - expected).max())


def _largest_gap(
    sample: Sample,
    conditionals: Conditionals,
    priors: Floats,
    span: tuple[float, float] = NO_RANGE,
    truncation: Truncation | None = None,
) -> float:
    """By branch and bound: both shares only rise, so their values at a block's ends bound the gap within it."""
    lowest, highest = max(span[0], -_LARGEST), min(span[1], _LARGEST)

    def shares_below(points: Floats) -> tuple[Floats, Floats]:
        cuts, places = np.unique(np.fmax(np.fmin(points, highest), lowest), return_inverse=True)
        masses = conditionals.masses_between(cuts)
        expected = truncation.shares_below(priors, masses) if truncation else (priors @ masses).cumsum()
        return (sample.below(cuts) / sample.size).take(places), expected.take(places)

    # Chance alone leaves a gap of about √n rows, so most blocks of far fewer are ruled out.
    length = math.isqrt(len(sample.values)) // 8 + 1
    observed, expected = (np.append(shares, 1) for shares in shares_below(sample.values[::length]))
    bounds = np.maximum(observed[1:] - expected[:-1], expected[1:] - observed[:-1])
    is_open = bounds >= np.abs(observed - expected).max() - 1e-12
    points = sample.values[is_open.repeat(length)[: len(sample.values)]]
    # Just below each point and just above it, which differ for a discrete class too.
    return float(np.abs(np.subtract(*shares_below(np.append(points, np.nextafter(points, np.inf))))).max())
