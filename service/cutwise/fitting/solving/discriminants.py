"""Three or more classes as held-out samples of a score's formulas, thinned so that the rule keeps its figures."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import InputError
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.multivariate.areas import best_actions
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.multivariate.score_samples import SampledRule, ScoreSamples, likelihoods_of
from cutwise.decision.multivariate.solving import require_no_axis_needed
from cutwise.decision.rule import Rule
from cutwise.distributions.families.multivariate import MultivariateEmpirical
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import MOST_POINTS, Sample
from cutwise.fitting.solving.estimates import Estimate, Refit
from cutwise.fitting.solving.template import ProblemTemplate, Solved

_MOST_NUMBERS = 200_000


@dataclass
class SampledEstimate(Estimate):
    """Its rule is a table of losses, with multipliers that are found on held-out cases, and has no thresholds."""

    held_out: Rows

    @abstractmethod
    def rule(self, template: ProblemTemplate) -> SampledRule: ...


@dataclass
class SampledDiscriminants(SampledEstimate):
    score: DiscriminantScore
    described: Rows
    """As `held_out`, but a crowd of equal rows has its one final score."""

    def solve(self, template: ProblemTemplate) -> Solved:
        losses, most = self.rule(template).losses, most_points(len(self.described.samples))
        samples = [own if len(own.values) <= most else _thinned(own, losses, most) for own in self.described.samples]
        return replace(template, score=self.score).solve(
            [
                MultivariateEmpirical(
                    values=each.values.tolist(), weights=None if each.weights is None else each.weights.tolist()
                )
                for each in samples
            ]
        )

    def refit(self, template: ProblemTemplate) -> Refit:
        losses, confusion, _ = self.rule(template)
        return Refit(Rule([], []), confusion, lambda x: best_actions(losses, likelihoods_of(self.score.at(x))))

    def conditionals(self, template: ProblemTemplate) -> Conditionals:
        raise InputError("Three or more classes in several features share no axis. Merge them into two.", "classes")

    def rule(self, template: ProblemTemplate) -> SampledRule:
        require_no_axis_needed(template.terms, takes_limits=True)
        return _sampled(self.described).best_rule(template.payoffs, template.priors, template.terms.criterion)

    def confusion(self, losses: Floats) -> Floats:
        return _sampled(self.described).confusion(losses)


def _sampled(scores: Rows) -> ScoreSamples:
    return ScoreSamples([each.values for each in scores.samples], [each.counts for each in scores.samples])


def most_points(class_count: int) -> int:
    return min(MOST_POINTS, _MOST_NUMBERS // (class_count * (class_count - 1)))


def _thinned(sample: Sample, losses: Floats, most: int) -> Sample:
    order, starts, kept = alike_groups(losses, likelihoods_of(sample.values), most)
    return Sample(sample.values[kept], np.add.reduceat(sample.counts[order], starts))


@np.errstate(all="ignore")
def alike_groups(losses: Floats, likelihoods: Floats, most: int) -> tuple[Indices, Indices, Indices]:
    """Systematic sampling within each action, by the margin to the next best. The closest calls are all kept.

    Gives an order of the cases, where in it each group starts, and the case that stands for each group.
    """
    if (every := np.arange(likelihoods.shape[1])).size <= most:
        return every, every, every
    actions, risks = best_actions(losses, likelihoods), np.sort(losses.T @ likelihoods, axis=0)
    order = np.lexsort([-risks[0] / risks[min(1, len(risks) - 1)], actions])
    ends = np.unique(np.append(0, np.bincount(actions).cumsum()))
    places = max(most // (len(ends) - 1), 1)
    starts = np.concatenate(
        [start + _starts(length, places) for start, length in zip(ends, np.diff(ends), strict=False)]
    )
    middles = (starts + np.append(starts[1:], len(order))) // 2
    return order, starts, order[middles]


def _starts(length: int, places: int) -> Indices:
    """Of at most this many groups, which begin as single rows and grow."""
    if length <= places:
        return np.arange(length)
    steps = np.arange(places)
    return np.asarray(steps + (length - places) * (steps / places) ** 3, dtype=np.intp)
