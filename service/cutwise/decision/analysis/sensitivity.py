"""Which of a problem's numbers matter, and how exactly its thresholds must be kept."""

from contextlib import suppress
from typing import Annotated

import numpy as np
from pydantic import Field

from cutwise.contract.errors import InputError, within
from cutwise.contract.fields import Number
from cutwise.contract.models import Bounds, Model, Notice, Result, omitted
from cutwise.decision.analysis.parameters import Scenario, SweptParameter, default_parameters, parameter_setter
from cutwise.decision.analysis.plateaus import plateaus
from cutwise.decision.analysis.sweeps import DiscriminantSweeper, ScoreSampleSweeper, Sweeper, ThresholdSweeper
from cutwise.decision.criteria import purpose_of
from cutwise.decision.problem import Problem

_PLATEAU_SHARE = 0.01
MOST_SWEEPS = 500
_SWEEPS_IF_TOO_MANY = 100


class Variation(Model):
    """One number of the problem, and the values to try for it."""

    pointer: Annotated[str, Field(max_length=1000)]
    """A JSON Pointer into the problem, such as `/classes/0/prior`, `/costs/0/1` or `/classes/1/distribution/sd`.
    In a network, a cell of a table: `/nodes/0/table/1`, or by name, `/nodes/seal/table/leaking`."""
    values: Annotated[list[Number], Field(min_length=1, max_length=1000, fail_fast=True)]
    """The values to try. A prior is a probability here; the other classes or states share the rest in proportion."""


class RuleInContext(Result):
    """What a network's decision does in one context."""

    decision: str
    """The decision's name."""
    given: dict[str, str]
    """The context, as in the network's `policies`."""
    thresholds: list[float]
    """The cutoffs on its reading, if it has any."""
    actions: list[str]
    """The action, or those around the cutoffs. Empty where several readings leave no cutoffs."""


class PolicyChange(Result):
    """A value at which a network's decision takes other actions in one context. A cutoff that only moves is none."""

    value: float
    """Where the change lies."""
    decision: str
    """The decision's name."""
    given: dict[str, str]
    """The context, as in the network's `policies`."""
    below: list[str]
    """The action just below the value or, with a reading, the actions from its lowest region to its highest."""
    above: list[str]
    """The same just above the value."""


class SweepPoint(Result):
    """The problem solved again with one value changed."""

    value: float
    """The value tried."""
    thresholds: list[float]
    """The best thresholds then. With a class in several features changed, they lie on the changed score."""
    actions: list[str]
    """The actions around those thresholds."""
    expected_utility: float
    """What that rule earns then."""
    regret: float
    """How much less the original rule earns then. Negative if it earns more, at the price of missing the criterion."""
    rules: list[RuleInContext] | None = omitted()
    """For a network: each decision's rule in its 20 likeliest contexts. `thresholds` and `actions` are the first's."""


class Sweep(Result):
    """One number, varied."""

    pointer: str
    """Which number."""
    points: list[SweepPoint]
    """The result for each value."""
    label: str | None = omitted()
    """For a network: the number, in words."""
    present: float | None = omitted()
    """For a network: the number as it stands."""
    changes: list[PolicyChange] | None = omitted()
    """For a network: where its policy changes, between the present value and those tried, in ascending order."""


class Sensitivity(Result):
    """How the best rule moves with the problem's numbers."""

    thresholds: list[float]
    """The original rule's thresholds."""
    plateaus: list[Bounds]
    """For each of them, the stretch within which moving it alone costs less than 1% of `value_of_observation`, and
    breaks no limit. If the rule was not chosen for its cost, it saves less than that too."""
    sweeps: list[Sweep]
    """In the order of `vary` or, without it, from the largest regret down."""
    warnings: list[Notice]
    """Things worth knowing about this answer."""


@np.errstate(all="ignore")
def sweep_problem(problem: Problem, vary: list[Variation] | None) -> Sensitivity:
    problem.require_no_stakes("Sensitivity")
    with within("problem"):
        problem.require_no_segments("sensitivity")
        if not problem.has_axis:
            sweeper: Sweeper = (DiscriminantSweeper if problem.is_joint else ScoreSampleSweeper)(problem)
        else:
            compiled = problem.compile()
            sweeper = ThresholdSweeper(problem, compiled, compiled.criterion.choose(compiled).rule)
    return sweep_solved(problem, sweeper, vary)


def sweep_solved(problem: Problem, sweeper: Sweeper, vary: list[Variation] | None) -> Sensitivity:
    scenario = Scenario.of(problem)
    warnings: list[Notice] = []
    if vary is None:
        sweeps = _default_sweeps(scenario, sweeper, warnings)
    else:
        sweeps = [_stated_sweep(scenario, sweeper, each, at) for at, each in enumerate(vary)]
    if not isinstance(sweeper, ThresholdSweeper):
        return Sensitivity(thresholds=[], plateaus=[], sweeps=sweeps, warnings=warnings)
    compiled, rule = sweeper.compiled, sweeper.rule
    value_of_observation = float(compiled.losses.sum(axis=0).min()) - compiled.loss(rule)
    purpose = purpose_of(problem.criterion)
    purpose = sweeper.margins.applied_to(purpose) if sweeper.margins else purpose
    stretches = plateaus(compiled, purpose, rule, _PLATEAU_SHARE * abs(value_of_observation))
    return Sensitivity(thresholds=rule.thresholds, plateaus=stretches, sweeps=sweeps, warnings=warnings)


def _point(sweeper: Sweeper, varied: Scenario, value: float) -> SweepPoint:
    rule, loss, regret = sweeper.run(varied)
    return SweepPoint(
        value=value,
        thresholds=rule.thresholds,
        actions=[varied.payoffs.actions[action] for action in rule.actions],
        expected_utility=float(varied.priors @ varied.payoffs.utilities.max(axis=1)) - loss + 0.0,
        regret=regret if abs(regret) > 1e-14 * loss else 0.0,
    )


def _stated_sweep(scenario: Scenario, sweeper: Sweeper, variation: Variation, position: int) -> Sweep:
    with within("vary", position, "pointer"):
        scenario_at = parameter_setter(scenario, variation.pointer)
    points = []
    for index, value in enumerate(variation.values):
        try:
            points.append(_point(sweeper, scenario_at(value), value))
        except InputError as error:
            raise InputError(f"With this value: {error}", "vary", position, "values", index) from None
    return Sweep(pointer=variation.pointer, points=points)


def _default_sweeps(scenario: Scenario, sweeper: Sweeper, warnings: list[Notice]) -> list[Sweep]:
    parameters = list(default_parameters(scenario))
    if len(parameters) > MOST_SWEEPS:
        detail = (
            f"Of {len(parameters)} priors and payoffs, the {_SWEEPS_IF_TOO_MANY} weightiest were swept. "
            "Name others in vary."
        )
        warnings.append(Notice(code="sweeps_left_out", detail=detail))
        parameters = sorted(parameters, key=lambda parameter: -_swing(parameter, sweeper))[:_SWEEPS_IF_TOO_MANY]
    sweeps = []
    for parameter in parameters:
        points = []
        for value in parameter.values:
            # The criterion's limits may be out of reach at some of these values.
            with suppress(InputError):
                points.append(_point(sweeper, parameter.scenario_at(value), value))
        sweeps.append(Sweep(pointer=parameter.pointer, points=points))
    return sorted(sweeps, key=lambda sweep: -max((abs(point.regret) for point in sweep.points), default=0))


def _swing(parameter: SweptParameter, sweeper: Sweeper) -> float:
    """How much the original rule's loss changes from one end of the sweep to the other."""
    low, high = (parameter.scenario_at(parameter.values[end]).losses for end in (0, -1))
    return abs(float((sweeper.confusion * (high - low)).sum()))
