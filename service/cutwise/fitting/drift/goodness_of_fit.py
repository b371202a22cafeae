"""Whether observations come from a mix of a problem's classes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import kolmogorov

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Result
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.predict.univariate import NO_RANGE
from cutwise.distributions.families.catalogue import Distribution
from cutwise.distributions.families.multivariate import Independent, MultivariateEmpirical
from cutwise.distributions.families.unbounded import Normal
from cutwise.fitting.data.sample import Sample

# Quantiles at which the test compares; its statistic is then right to one part in this many.
_COMPARED = 20_000
_EXACT_UP_TO = 10_000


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


def goodness_of_fit(classifier: Classifier, sample: Sample, priors: Floats, span: tuple[float, float]) -> GoodnessOfFit:
    """The shares are compared within `span`, beyond which readings are censored."""
    if not classifier.problem.has_axis:
        rows, score = sample.values.reshape(len(sample.values), -1), classifier.problem.score
        columns = (score.at(rows) if score else rows).T
        by_feature = zip(*(_marginals(each.distribution) for each in classifier.problem.classes), strict=True)
        gaps = [
            _largest_gap(Sample.of(column, sample.weights), Conditionals([each.law() for each in marginals]), priors)
            for column, marginals in zip(columns, by_feature, strict=True)
            if any(each != marginals[0] for each in marginals)
        ] or [0.0]
    else:
        gaps = [_largest_gap(on_the_axis(classifier, sample), classifier.compiled.conditionals, priors, span)]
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


def _largest_gap(
    sample: Sample, conditionals: Conditionals, priors: Floats, span: tuple[float, float] = NO_RANGE
) -> float:
    points = sample.values
    if len(points) > _COMPARED:
        points = np.unique(sample.quantiles(np.linspace(0, 1, _COMPARED)))
    # Just below each point and just above it, which differ for a discrete class too.
    cuts = np.stack([points, np.nextafter(points, np.inf)], axis=1).ravel()
    cuts = np.unique(cuts.clip(*span)) if span != NO_RANGE else cuts
    cuts = cuts[np.isfinite(cuts)]
    expected = (priors @ conditionals.masses_between(cuts)).cumsum()[:-1]
    return float(np.abs(sample.below(cuts) / sample.size - expected).max(initial=0))
