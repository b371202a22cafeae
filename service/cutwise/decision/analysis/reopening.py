"""A fit may fix its cutoffs. To ask what other numbers would call for, they must be free to move again."""

import math
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.errors import InputError
from cutwise.contract.models import Range
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.conditionals import Conditionals, SampleConditionals
from cutwise.decision.criteria import Criterion, Fixed
from cutwise.decision.rule import Rule, midpoint

_TAILS = np.concatenate([np.geomspace(1e-9, 1e-3, 60), np.linspace(1e-3, 0.5, 500)])


class Margins(NamedTuple):
    """How far inside each of its limits a guarantee holds these thresholds, against the rule that only aims at them."""

    thresholds: list[float]
    sizes: list[float]

    @classmethod
    def of(cls, compiled: CompiledProblem) -> Self | None:
        fixed = compiled.criterion
        if not (isinstance(fixed, Fixed) and fixed.chosen_for):
            return None
        if not (limits := fixed.chosen_for.stated_limits(compiled.payoffs)):
            return cls(fixed.thresholds, [])
        try:
            aimed = _kept_within(fixed.within, fixed.chosen_for, compiled)
            aimed_rule = aimed.choose(compiled._replace(criterion=aimed)).rule
        except InputError:
            # The rows keep a limit that the fitted family cannot.
            return None
        confusions, sizes = [compiled.confusion(rule) for rule in (aimed_rule, fixed.choose(compiled).rule)], []
        for limit in limits:
            loose, kept = (limit.value(compiled, each) for each in confusions)
            # All the room left is margin if the limit binds, though samples stop a step short of it. If not, none is.
            sizes.append(max(min(limit.aim - kept, 2 * (loose - kept)), 0))
        return cls(fixed.thresholds, sizes)

    def applied_to(self, purpose: Criterion) -> Criterion:
        return purpose.tightened(self.sizes) if self.sizes else purpose

    def reopened(self, criterion: Criterion, compiled: CompiledProblem) -> Criterion:
        """What the thresholds were chosen for, with these margins. Other thresholds are someone's own, and stay."""
        if isinstance(criterion, Fixed) and criterion.chosen_for and criterion.thresholds == self.thresholds:
            return _kept_within(criterion.within, self.applied_to(criterion.chosen_for), compiled)
        return criterion


def _kept_within(within: Range | None, purpose: Criterion, compiled: CompiledProblem) -> Criterion:
    """Samples have no values between which to cut beyond the range, but densities do."""
    if within is None or isinstance(purpose, Fixed) or isinstance(compiled.conditionals, SampleConditionals):
        return purpose
    lower, upper = within.ends
    grid = tied_beyond(compiled.conditionals, math.nextafter(lower, -math.inf), upper)
    cuts, actions = purpose.choose(compiled._replace(conditionals=grid, criterion=purpose)).rule
    rule = Rule.tidy(np.clip(cuts, lower, upper).tolist(), actions)
    names = [compiled.payoffs.actions[action] for action in rule.actions]
    return Fixed(thresholds=rule.thresholds, actions=names, chosen_for=purpose, within=within)


def tied_beyond(model: Conditionals, low: float, high: float) -> SampleConditionals:
    """The densities on a fine grid, in which all up to `low` is one point, and so is all from `high`."""
    quantiles = [law.quantiles(_TAILS, upper=upper) for law in model.laws for upper in (False, True)]
    points = np.concatenate([*quantiles, np.nextafter([low, high], [np.inf, -np.inf])])
    points = np.unique([*points[(low < points) & (points < high)], low, high])
    points = points[np.abs(points) < np.finfo(np.float64).max]
    masses = model.masses_between(midpoint(points[:-1], points[1:]))
    # A trace keeps the points next to the limits, so that a cutoff there is the limit itself.
    return SampleConditionals(points, np.maximum(masses, 1e-300))
