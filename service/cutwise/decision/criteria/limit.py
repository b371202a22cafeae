"""A limit on one probability, and minimising a loss within such limits."""

import math
from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from functools import partial
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.fields import Name, Probability
from cutwise.contract.models import Model, examples, omitted
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.constrained.local_refinement import refine
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.constrained.optimize import OptimizeResult, minimize
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.rule import Rule, midpoint
from cutwise.decision.search.rule_space import RuleSpace

# Atoms meet a limit that they equal on paper. Densities stay inside it by more than any rounding error.
ON_PAPER = 1 + 1e-12
_INSIDE = 1 - 2e-14
_SMALLEST_UNIT = 1e-9


class Limit(Model):
    """A ceiling on one probability. Give `action`, alone or with `given_class` or `class`; or `class` with
    `given_action`."""

    model_config = examples({"action": "sound", "given_class": "cracked", "max": 0.01})

    action: Name | None = None
    """Limits how often this action is taken."""
    given_class: Name | None = None
    """Counts `action` within this true class alone."""
    class_: Annotated[Name | None, Field(alias="class")] = None
    """With `action`, limits the share of all cases that are of this class and get that action. With `given_action`,
    limits this class's share of the cases that get it."""
    given_action: Name | None = None
    """The action among whose cases `class` is counted."""
    max: Probability = Field(default_factory=lambda: math.inf, exclude_if=math.isinf)
    """The highest permitted probability. Give this or `max_gap`."""
    segment: Name | None = omitted()
    """With `segments`: the one within which the probability is counted. Default: the whole population."""
    max_gap: Probability | None = omitted()
    """With `segments`, in place of `max`: the most by which the probability may differ between any two of them."""
    reserve: Probability = Field(default=0.0, exclude_if=lambda value: not value)
    """The share of `max` that the rule leaves unused. A fit may fill it in, so that `max` holds on new cases."""

    @model_validator(mode="after")
    def _has_a_known_form(self) -> Self:
        on_action = self.action is not None and None in (self.class_, self.given_class) and self.given_action is None
        on_class = None not in (self.class_, self.given_action) and self.action is None and self.given_class is None
        if not (on_action or on_class):
            raise InputError(
                "Give action alone, action with given_class, action with class, or class with given_action."
            )
        if math.isinf(self.max) == (self.max_gap is None):
            raise InputError("Give either max or, for the difference between segments, max_gap.", "max")
        if self.max_gap is not None and self.segment:
            raise InputError("A gap lies between all the segments. Remove segment, or give max.", "segment")
        if self.max_gap is not None and self.given_action:
            raise InputError("A gap is in how often an action is taken. Give action, not given_action.", "given_action")
        if self.max_gap is not None and self.reserve:
            raise InputError("A gap has no reserve. Remove it, and lower max_gap instead.", "reserve")
        return self

    @property
    def aim(self) -> float:
        """The bound that the rule is solved for."""
        return self.max * (1 - self.reserve) if self.max_gap is None else self.max_gap

    def aiming_at(self, aim: float) -> Self:
        return self.model_copy(update={"reserve": 1 - aim / self.max if self.max else 0.0})

    def __str__(self) -> str:
        """Each name says what it is, since classes and actions often share theirs."""

        def named(class_: str | None, action: str | None) -> str:
            return " and ".join(
                f"{kind} {quoted(name)}" for kind, name in (("class", class_), ("action", action)) if name
            )

        given = named(self.given_class, self.given_action)
        rate = f"P({named(self.class_, self.action)}{given and f' given {given}'})"
        if self.max_gap is not None:
            return f"the gap between segments in {rate}"
        return f"{rate} in segment {quoted(self.segment)}" if self.segment else rate

    def check(self, payoffs: Payoffs, *path: str | int) -> None:
        names = self.model_dump(exclude_none=True, include={"action", "given_class", "class_", "given_action"})
        for field, name in names.items():
            (payoffs.class_index if field.endswith("class") else payoffs.action_index)(name, *path, field)

    def fraction(self, compiled: CompiledProblem) -> tuple[Floats, Floats | None]:
        """The weights whose sum is the probability, and those of the sum that it is divided by, if any."""
        payoffs = compiled.payoffs
        action = payoffs.actions.index(self.action or self.given_action or "")
        taken = np.zeros(payoffs.utilities.shape)
        taken[:, action] = 1 if self.given_class else compiled.priors
        name = self.given_class or self.class_
        counted = taken if name is None else taken * np.array([[each == name] for each in payoffs.classes])
        return counted, taken if self.given_action else None

    def value(self, compiled: CompiledProblem, confusion: Floats) -> float:
        counted, among = self.fraction(compiled)
        return float((counted * confusion).sum() / (1 if among is None else (among * confusion).sum() or 1))

    def forbids_always(self, action: str, priors: Mapping[str, float]) -> bool:
        """Whether giving every case this action would break the limit."""
        return action in (self.action, self.given_action) and (priors[self.class_] if self.class_ else 1) > self.max

    def shadow_price(self, compiled: CompiledProblem, confusion: Floats, multiplier: float) -> float:
        """What a unit added to `max` gains, given the multiplier of this limit's sum."""
        among = self.fraction(compiled)[1]
        return multiplier if among is None else multiplier * float((among * confusion).sum())


def limited_loss(compiled: CompiledProblem, losses: Floats, limits: list[Limit], on_paper: bool = False) -> Objective:
    """The least expected loss within the limits; of equals, the rule that uses least of them."""
    allowance = ON_PAPER if on_paper or compiled.conditionals.discrete else _INSIDE
    rows, bounds, units = [], [], []
    tie_break = np.zeros(losses.shape)
    for limit in limits:
        counted, among = limit.fraction(compiled)
        most = limit.aim * (allowance if limit.aim < 1 else ON_PAPER)
        rows.append(counted if among is None else counted - most * among)
        bounds.append(most if among is None else 0.0)
        units.append(max(limit.aim, _SMALLEST_UNIT))
        tie_break += counted / units[-1]
    return Objective(np.array([losses, *rows, tie_break]), np.array(bounds), np.array(units))


def minimize_within(
    compiled: CompiledProblem, space: RuleSpace, losses: Floats, limits: list[Limit], unlimited: Rule | None = None
) -> tuple[Objective, OptimizeResult]:
    """`minimize`, then a choice among rules that only rounding parts: at a breakpoint, a limit may be met exactly."""
    conditionals = compiled.conditionals
    objective = strict = limited_loss(compiled, losses, limits)
    result = minimize(space, objective, unlimited)
    if conditionals.discrete or not len(conditionals.breakpoints()):
        return objective, result
    exact, rounding = limited_loss(compiled, losses, limits, on_paper=True), 1e-9 * objective.scale

    def is_better(rule: Rule, by: float) -> bool:
        excess, loss, _ = exact.merit(conditionals, rule)
        return (excess, loss + by) < exact.merit(conditionals, result.rule)[:2]

    def stepped_inside(rule: Rule) -> Rule:
        is_over = any(limit.value(compiled, compiled.confusion(rule)) > limit.aim for limit in limits)
        return refine(space, strict, rule) if is_over else rule

    # A ratio can equal its limit over a whole flat stretch, which the strict limit shuts out.
    other = minimize(space, exact, unlimited) if any(limit.given_action for limit in limits) else None
    if other and is_better(other.rule, rounding):
        objective, result = exact, other
    for tidy in (partial(_snapped, conditionals), stepped_inside):
        if (rule := tidy(result.rule)) is not result.rule and is_better(rule, -rounding):
            result = result._replace(rule=rule)
    return objective, result


def _snapped(conditionals: Conditionals, rule: Rule) -> Rule:
    """A threshold within rounding of a breakpoint goes onto it or, if a gap starts there, to the gap's middle."""
    breaks, thresholds = np.unique(conditionals.breakpoints()), np.array(rule.thresholds)
    nearest = midpoint(breaks[:-1], breaks[1:]).searchsorted(thresholds)
    close = np.abs(breaks[nearest] - thresholds) <= 1e-10 * np.ptp(breaks)
    if not close.any():
        return rule
    # Breakpoints with nothing between them have the same number of filled stretches below.
    filled = conditionals.masses_between(breaks).any(axis=0).cumsum()[:-1]
    first, after = filled.searchsorted(filled[nearest]), filled.searchsorted(filled[nearest], side="right")
    thresholds = np.where(close, breaks[first] / 2 + breaks[after - 1] / 2, thresholds)
    return Rule.tidy(np.sort(thresholds).tolist(), rule.actions)


def reachable(best: float, *, is_highest: bool) -> str:
    """Six digits of the best value, rounded so that asking for it succeeds."""
    context = Context(prec=6, rounding=ROUND_FLOOR if is_highest else ROUND_CEILING)
    return f"{float(context.create_decimal(f'{best:.12g}')):g}"
