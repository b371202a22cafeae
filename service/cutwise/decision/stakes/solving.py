"""Solving a problem whose costs grow with the stake."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.contract.models import Notice
from cutwise.decision.describe import performance
from cutwise.decision.notices import never_chosen
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.problem import Problem
from cutwise.decision.segments.population import Segments
from cutwise.decision.solution import RuleAtStake, Solution
from cutwise.decision.stakes.amounts import at_mean_stakes
from cutwise.decision.stakes.model import Stakes
from cutwise.decision.stakes.rule import StakedRule
from cutwise.decision.stakes.samples import StakedSamples

_STAKES_SHOWN = 0.1, 0.5, 0.9, 0.99, 0.999
_NOT_COUNTED = Notice(
    code="stakes_not_counted",
    detail="The problem does not say how large stakes are, so these thresholds and costs are those at a stake of 0. "
    "Classifying uses each case's stake. To count the money, validate or fit with stakes.",
)


def solve_with_stakes(problem: Problem, plain: Solution) -> Solution:
    """`plain` is the solution without the stakes and the limits, which states the score."""
    if (stakes := problem.stakes) is None:
        return plain.model_copy(update={"warnings": [_NOT_COUNTED, *plain.warnings]})
    payoffs, priors = problem.payoffs(problem.class_names), problem.priors()
    losses, _, prices = StakedSamples.of(stakes.cases, payoffs, priors).best_rule(payoffs, priors, problem.criterion)
    own = {"shadow_prices": prices, "decision_costs": prices and losses.tolist(), "score": plain.score}
    return _described(stakes, payoffs, priors, losses, discriminants=plain.discriminants, **own)


def solve_segments_with_stakes(problem: Problem, stakes: Stakes) -> Solution:
    """The multipliers are found on all the cases. A segment's losses are the population's, under its own priors."""
    segments, parts = Segments.of(problem), problem.parts()
    payoffs, priors = segments.payoffs, segments.priors
    losses, _, prices = StakedSamples.of(stakes.cases, payoffs, priors).best_rule(payoffs, priors, problem.criterion)
    each = {}
    for name, part, factors in zip(segments.names, parts, segments.given_class / segments.shares[:, None], strict=True):
        assert part.stakes is not None
        own = losses * factors[:, None]
        each[name] = _described(
            part.stakes, payoffs, part.priors(), own, decision_costs=own.tolist(), score=problem.score
        )
    value = _value_of_segments(problem, stakes, payoffs, priors, losses)
    own_fields = {"shadow_prices": prices, "score": problem.score, "segments": each, "value_of_segments": value}
    return _described(stakes, payoffs, priors, losses, **own_fields)


def regret_with_stakes(stakes: Stakes, payoffs: Payoffs, old: Solution, new: Solution) -> float:
    """The old rule's posterior risk less the new one's, under the new one's priors."""
    actions = []
    for solution in old, new:
        priors = np.array(list(solution.priors.values()))
        samples = StakedSamples.of(stakes.cases, payoffs, priors)
        actions.append(samples.actions(StakedRule.of(payoffs, priors, solution.decision_costs).losses))
    return max(samples.risk(actions[0]) - samples.risk(actions[1]), 0.0)


def _value_of_segments(
    problem: Problem, stakes: Stakes, payoffs: Payoffs, priors: Floats, losses: Floats
) -> float | None:
    """The posterior risk of the best rule that is not told the segments, less that of this one."""
    told, blind = (StakedSamples.of(cases, payoffs, priors) for cases in (stakes.cases, stakes.blind_cases()))
    try:
        actions = blind.actions(blind.best_rule(payoffs, priors, problem.criterion).losses)
    except InputError:
        return None
    return max(told.risk(actions) - told.risk(told.actions(losses)), 0.0)


def _described(stakes: Stakes, payoffs: Payoffs, priors: Floats, losses: Floats, **fields: Any) -> Solution:
    samples = StakedSamples.of(stakes.cases, payoffs, priors)

    def cost_of(losses: Floats) -> float:
        return samples.cost_of_stakes(losses) - float(priors @ np.vecdot(samples.confusion(losses), payoffs.utilities))

    confusion = samples.confusion(losses)
    figures, cost = performance(at_mean_stakes(payoffs, samples.mean_stakes), priors, confusion), cost_of(losses)
    figures |= {
        "expected_cost": cost + 0.0,
        "expected_utility": 0.0 - cost,
        "value_of_observation": 0.0 - cost - figures["baseline"]["expected_utility"],
        "value_of_perfect_information": max(cost - samples.cost_if_known, 0.0),
    }
    rule, has_cutoffs = StakedRule.of(payoffs, priors, losses), stakes.reading and not stakes.segments
    return Solution(
        **figures,
        **fields,
        order="free",
        thresholds=[],
        regions=[],
        rules_by_stake=list(_rules_by_stake(stakes, rule, priors, payoffs.actions)) if has_cutoffs else None,
        regret=max(0.0, cost - cost_of(payoffs.losses(priors))),
        warnings=never_chosen(payoffs.actions, confusion),
    )


def _rules_by_stake(stakes: Stakes, rule: StakedRule, priors: Floats, actions: list[str]) -> Iterator[RuleAtStake]:
    shown = np.unique([float(f"{each:.1g}") for each in stakes.quantiles(priors, _STAKES_SHOWN)])
    for stake, own in zip(shown.tolist(), rule.at(shown, stakes), strict=True):
        yield RuleAtStake(stake=stake, thresholds=own.thresholds, actions=[actions[at] for at in own.actions])
