"""Acceptance limits for a noisy gauge."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from cutwise.contract.arrays import Column
from cutwise.contract.errors import InputError, listed, quoted
from cutwise.contract.fields import Names, Positive
from cutwise.contract.models import Bounds, Model, Notice, Range, Result, examples, finite_or_none, omitted
from cutwise.contract.reading import read
from cutwise.decision import wording
from cutwise.decision.criteria import ExpectedUtility, Fixed
from cutwise.decision.payoffs import PayoffTable
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Region, Solution
from cutwise.decision.solve import solve
from cutwise.decision.terms import Terms
from cutwise.distributions.families.catalogue import Distribution, Measured
from cutwise.networks.model.network import Network
from cutwise.networks.serving.subject import Subject
from cutwise.trades.conformance import conformance
from cutwise.trades.process_fit import ProcessFamily, ProcessFit, fit_process
from cutwise.trades.retest import NOTHING, Interval, retest_nodes, two_stages
from cutwise.trades.true_values import TrueValues
from cutwise.trades.valid_range import within_valid_range

ACCEPT, REJECT = "accept", "reject"
_RIGHT_ACTIONS = {"conforming": ACCEPT, "nonconforming": REJECT}
_EQUAL_COSTS = {"conforming": {ACCEPT: 0, REJECT: 1}, "nonconforming": {ACCEPT: 1, REJECT: 0}}
_MEASURING = "meas|test|check|inspect|gaug|read|weigh|scan|look"
_MEASURING_AGAIN = re.compile(rf"\b(re ?|second |repeat )({_MEASURING})|({_MEASURING})\w* again")
_NOTHING_ACCEPTED = Notice(
    code="nothing_accepted",
    detail="No reading is sure enough to accept on these terms. A finer gauge or a steadier process would help.",
)

SHAFTS: dict[str, Any] = {
    "process": {"family": "normal", "mean": 25.002, "sd": 0.008},
    "specification": {"lower": 24.98, "upper": 25.02},
    "noise_sd": 0.002,
    "costs": {"conforming": {"reject": 6}, "nonconforming": {"accept": 150}},
}


class _Inspection(Model):
    process: Distribution | None = None
    """How the parts' true values are distributed, without the gauge's noise. Give this or `readings`."""
    readings: Column | None = None
    """This gauge's readings of unsorted parts, one each. The process is fitted to them, with the noise taken out."""
    model: ProcessFamily | None = None
    """With `readings`: the process's family. Default: `normal`."""
    sample_size: Positive | None = None
    """With `process`: how many readings it was estimated from, if it was. Tests of drift allow for it."""
    specification: Range
    """The true values that conform, ends included. Give one limit or both."""
    noise_sd: Positive
    """The standard deviation of the gauge's error (its standard uncertainty), which is normal and unbiased."""


class ToleranceRequest(Terms, _Inspection):
    """A process, its specification and the gauge that checks each part."""

    model_config = examples(SHAFTS)

    actions: Annotated[Names, Field(min_length=2)] | None = None
    """`accept` and `reject`, which are the default, and any others that settle a part, such as `rework`. To measure
    again, give `retest_cost`."""
    costs: PayoffTable | None = None
    """`{class: {action: cost}}` for `conforming` and `nonconforming`, where accepting the first and rejecting the
    second may be left out (0); or one row for each. Default: 1 for either mistake."""
    retest_cost: Positive | None = None
    """What a second reading with the same gauge costs. A doubtful part is then measured again, and judged by the mean
    of its two readings. It goes with `costs` or `utilities`, and no other terms."""

    @model_validator(mode="after")
    def _has_one_process(self) -> Self:
        if (self.process is None) == (self.readings is None):
            raise InputError("Give either the process, or readings to fit it to.", "process")
        if self.model is not None and self.readings is None:
            raise InputError("model is the family to fit to readings, and the process is given. Remove it.", "model")
        if self.sample_size is not None and self.process is None:
            raise InputError("The readings are counted, so they need no sample_size. Remove it.", "sample_size")
        return self

    @model_validator(mode="after")
    def _can_accept_and_reject(self) -> Self:
        if self.specification.lower is None and self.specification.upper is None:
            raise InputError("The specification has no limit. Give lower, upper or both.", "specification")
        if self.actions is not None and not {ACCEPT, REJECT} <= set(self.actions):
            raise InputError(
                f"The actions must include 'accept' and 'reject', not only {listed(self.actions)}.", "actions"
            )
        for place, action in enumerate(self.actions or ()):
            if _MEASURING_AGAIN.search(re.sub(r"[\W_]+", " ", action.lower())):
                raise InputError(
                    f"An action ends a part's inspection, so the parts that get {quoted(action)} would count in "
                    "neither risk, and their mistakes would cost nothing. Remove it, and give its cost as retest_cost.",
                    *("actions", place),
                )
        return self

    @model_validator(mode="after")
    def _retest_stands_alone(self) -> Self:
        if self.retest_cost is None:
            return self
        others = {
            name: getattr(self, name) is not None
            for name in ("abstain_cost", "order", "valid_range", "fallback_action")
        }
        others |= {"actions": len(self.actions or ()) > 2, "criterion": self.criterion != ExpectedUtility()}
        for name in filter(others.get, others):
            detail = "With retest_cost, the limits are those at which accepting, rejecting and retesting cost least."
            raise InputError(f"{detail} Remove {name} or retest_cost.", name)
        return self

    def stating(self, fit: ProcessFit) -> Self:
        """The same request, with the fitted process in place of the readings."""
        stated = {"process": fit.process, "sample_size": float(fit.n), "readings": None, "model": None}
        return self.model_copy(update=stated)

    @property
    def states_shape(self) -> bool:
        """Whether the user has said which actions follow which."""
        return self.order is not None or isinstance(self.criterion, Fixed)


class Retest(Result):
    """Which parts get a second reading, and which of those are accepted."""

    within: Bounds | None
    """Reject a first reading beyond these at once, and retest the others outside `acceptance`. Null: reject all."""
    acceptance: Bounds | None
    """Accept a retested part if the mean of its two readings is from `lower` to below `upper`. Null if none is."""
    rate: float
    """The share of all parts that are retested."""


class Tolerance(Result):
    """Which readings to accept, and the risks that remain."""

    acceptance: Bounds | None
    """Accept a reading from `lower` to below `upper`. Null if the accepted readings are not one interval, or none.
    With a retest: where one reading is enough."""
    guard_bands: Bounds | None
    """How far each acceptance limit lies inside its specification limit; negative if it lies outside."""
    consumer_risk: float
    """The probability that a part is nonconforming and accepted. To cap it, give the criterion the limit
    `{"class": "nonconforming", "action": "accept", "max": ...}`."""
    producer_risk: float
    """The probability that a part is conforming and rejected. Its limit is
    `{"class": "conforming", "action": "reject", "max": ...}`."""
    expected_cost: float
    """The mean cost per part. With a retest, it and both risks cover both stages."""
    retest: Retest | None = omitted()
    """With `retest_cost`: the second stage."""
    other_actions: dict[str, dict[str, float]] | None = omitted()
    """For each action besides `accept` and `reject`: the shares of all parts that get it and are `conforming` or
    `nonconforming`. They are in neither risk."""
    process_fit: ProcessFit | None = omitted()
    """With `readings`: the fitted process, and how well it fits."""
    problem: Subject
    """The same question as an ordinary problem, to store or classify with. With a retest it is a network, which takes
    `{"reading": ...}`, and then `{"reading": ..., "first": "retest", "again": ...}`."""
    solution: Solution | None
    """That problem's solution, in which readings outside your `valid_range` get the fallback action, as they do in
    every figure here. Null with a retest."""
    warnings: list[Notice]
    """Things worth knowing about the acceptance limits."""

    def summary(self) -> list[str]:
        """In sentences: the rule, its cost beside not measuring, and what it assumes."""
        if self.solution is None or isinstance(self.problem, Network):
            rate = self.retest.rate if self.retest else 0
            return [
                f"Retest {100 * rate:.3g}% of the parts. Both stages together cost {self.expected_cost:.4g} per part."
            ]
        sentences = wording.summary(self.problem, self.solution, wording.cutoffs_of(self.problem, self.solution))
        return [*sentences, "Either mistake is taken to cost 1."] if self.problem.costs == _EQUAL_COSTS else sentences


def tolerance(request: ToleranceRequest) -> Tolerance:
    """Find the best acceptance limits (guard bands) for a noisy gauge, with the consumer's and the producer's risk."""
    with np.errstate(all="ignore"):
        if request.process is not None:
            return _for_process(request, request.process)
        assert request.readings is not None
        fit, notices = fit_process(
            request.readings, request.model or "normal", request.noise_sd, request.specification, request.valid_range
        )
        answer = _for_process(request.stating(fit), fit.process)
        return answer.model_copy(update={"process_fit": fit, "warnings": [*notices, *answer.warnings]})


def _for_process(request: ToleranceRequest, process: Distribution) -> Tolerance:
    problem, fee = _problem(request, process), request.retest_cost
    return _with_one_reading(request, problem) if fee is None else _with_retest(request, process, problem, fee)


def _with_one_reading(request: ToleranceRequest, problem: Problem) -> Tolerance:
    solution, overruling = within_valid_range(problem, solve(problem), REJECT)
    others = {
        action: {name: prior * solution.confusion[name][action] for name, prior in solution.priors.items()}
        for action in solution.actions
        if action not in (ACCEPT, REJECT)
    }
    accepted = [region for region in solution.regions if region.action == ACCEPT]
    acceptance = Bounds(lower=accepted[0].lower, upper=accepted[0].upper) if len(accepted) == 1 else None
    valid_range = None if acceptance is None else _valid_range(request, problem, acceptance)
    if valid_range is not None:
        fallback = request.fallback_action or REJECT
        problem = problem.model_copy(update={"valid_range": valid_range, "fallback_action": fallback})
    return Tolerance(
        acceptance=acceptance,
        guard_bands=None if acceptance is None else _guard_bands(request.specification, acceptance),
        consumer_risk=solution.priors["nonconforming"] * solution.confusion["nonconforming"][ACCEPT],
        producer_risk=solution.priors["conforming"] * solution.confusion["conforming"][REJECT],
        expected_cost=solution.expected_cost,
        other_actions=others or None,
        problem=problem,
        solution=solution,
        warnings=[*overruling, *_notices(accepted, valid_range), *_sent_on(others)],
    )


def _with_retest(request: ToleranceRequest, process: Distribution, problem: Problem, retest_cost: float) -> Tolerance:
    payoffs = problem.payoffs(problem.class_names)
    utilities = payoffs.utilities[:, [payoffs.actions.index(ACCEPT), payoffs.actions.index(REJECT)]]
    if not (utilities[0, 0] > utilities[0, 1] and utilities[1, 1] > utilities[1, 0]):
        raise InputError(
            "A retest can pay only if accepting is better for a conforming part, and rejecting for a nonconforming "
            "one. Check the order of the rows and columns, or remove retest_cost.",
            "costs" if request.utilities is None else "utilities",
        )
    parts = TrueValues.of(process.law(), request.specification, request.noise_sd)
    stages = two_stages(parts, request.noise_sd, utilities, retest_cost)
    acceptance = _bounds(stages.acceptance)
    return Tolerance(
        acceptance=acceptance,
        guard_bands=None if acceptance is None else _guard_bands(request.specification, acceptance),
        consumer_risk=stages.outcomes[1, 0],
        producer_risk=stages.outcomes[0, 1],
        expected_cost=retest_cost * stages.rate - (stages.outcomes * utilities).sum(),
        retest=Retest(within=_bounds(stages.within), acceptance=_bounds(stages.second), rate=min(stages.rate, 1)),
        problem=read(Network, {"nodes": retest_nodes(parts, request.noise_sd, utilities, retest_cost)}),
        solution=None,
        warnings=[_NOTHING_ACCEPTED] if stages.within == NOTHING else [],
    )


def _bounds(interval: Interval) -> Bounds | None:
    return None if interval == NOTHING else Bounds.of(*interval)


def _problem(request: ToleranceRequest, process: Distribution) -> Problem:
    classes, fails_both_ways = conformance(process, request.specification, request.noise_sd)
    # All the readings went into each class's distribution.
    classes = [each | {"sample_size": request.sample_size} for each in classes]
    terms = {name: getattr(request, name) for name in Terms.model_fields}
    terms["actions"] = request.actions or [ACCEPT, REJECT]
    if request.costs is None and request.utilities is None:
        terms["costs"] = _EQUAL_COSTS
    elif isinstance(stated := request.costs, dict):
        terms["costs"] = stated | {name: {right: 0} | stated.get(name, {}) for name, right in _RIGHT_ACTIONS.items()}
    problem = read(Problem, terms | {"classes": classes})
    if not fails_both_ways or request.states_shape:
        return problem
    # Under normal noise the odds of conforming rise and then fall, so this order loses nothing against a free rule.
    # `auto` would drop the limit on the side that seldom fails.
    payoffs = problem.payoffs(problem.class_names)
    inwards = [payoffs.actions[at] for at in np.argsort(payoffs.regrets[1] - payoffs.regrets[0], kind="stable")]
    return problem.model_copy(update={"order": inwards + inwards[-2::-1]})


def _valid_range(request: ToleranceRequest, problem: Problem, acceptance: Bounds) -> Range | None:
    """Where the process gives no reason for a limit, a station must still not accept what the process cannot make."""
    lower, upper = request.specification.ends
    is_open_below = acceptance.lower is None and lower > -np.inf
    is_open_above = acceptance.upper is None and upper < np.inf
    if request.valid_range is not None or request.states_shape or not (is_open_below or is_open_above):
        return None
    # Readings beyond these are too rare for turning them away to change any risk.
    occurring = [each.distribution for each in problem.classes if each.prior]
    readings = np.concatenate([each.law().scan_points() for each in occurring if isinstance(each, Measured)])
    return Range(
        lower=min(lower, float(readings.min())) if is_open_below else None,
        upper=max(upper, float(readings.max())) if is_open_above else None,
    )


def _guard_bands(specification: Range, acceptance: Bounds) -> Bounds:
    lower, upper = specification.ends
    return Bounds(
        lower=None if acceptance.lower is None else finite_or_none(acceptance.lower - lower),
        upper=None if acceptance.upper is None else finite_or_none(upper - acceptance.upper),
    )


def _sent_on(others: dict[str, dict[str, float]]) -> Iterator[Notice]:
    for action, shares in others.items():
        if any(shares.values()):
            yield Notice(
                code="parts_sent_on",
                detail=f"Of a million parts, {1e6 * shares['nonconforming']:,.1f} bad and "
                f"{1e6 * shares['conforming']:,.1f} good ones get {quoted(action)}, and are in neither risk. Its cost "
                "must cover all that follows, later mistakes too. If it means measuring again, give retest_cost.",
            )


def _notices(accepted: list[Region], valid_range: Range | None) -> Iterator[Notice]:
    if not accepted:
        yield _NOTHING_ACCEPTED
    if len(accepted) > 1:
        detail = f"Readings are accepted in {len(accepted)} separate stretches. See the solution's regions."
        yield Notice(code="acceptance_not_an_interval", detail=detail)
    if valid_range is not None:
        sides = [("below", valid_range.lower), ("above", valid_range.upper)]
        beyond = " or ".join(f"{side} {end:.10g}" for side, end in sides if end is not None)
        yield Notice(
            code="no_acceptance_limit",
            detail=f"For the process as stated, no reading {beyond} is to be expected, and no limit short of that "
            "pays. Such a reading means that the process or the gauge has changed, so the problem's valid_range "
            "gives it the fallback_action.",
        )
