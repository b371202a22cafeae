"""The swept parameters of a sensitivity analysis, each named by a JSON Pointer into the problem."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import Fault, InputError, quoted, unknown
from cutwise.contract.fields import LARGEST_AMOUNT
from cutwise.contract.reading import read
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.problem import Problem

FACTORS = np.array([1 / 3, 1 / 2, 4 / 5, 1, 5 / 4, 2, 3])
# A prior of 0 or 1 has no odds to scale.
_NEAR_CERTAIN = 0.01


class Scenario(NamedTuple):
    """A problem with one number changed. Its priors and payoffs are these, whatever the problem states."""

    problem: Problem
    payoffs: Payoffs
    priors: Floats

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls(problem, problem.payoffs(problem.class_names), problem.priors())

    @property
    def losses(self) -> Floats:
        return self.payoffs.losses(self.priors)


class SweptParameter(NamedTuple):
    pointer: str
    values: list[float]
    scenario_at: Callable[[float], Scenario]


def default_parameters(scenario: Scenario) -> Iterator[SweptParameter]:
    """Each prior's odds, and each payoff's distance from its alternative, from a third to three times what they are."""
    for row, prior in enumerate(scenario.priors.tolist()):
        yield SweptParameter(f"/classes/{row}/prior", with_odds_scaled(prior), partial(_with_prior, scenario, row))
    problem, payoffs, regrets = scenario.problem, scenario.payoffs, scenario.payoffs.regrets
    field, table, sign = _payoff_table(problem)
    typical = float(regrets.max()) or 1.0
    for (row, column), regret in np.ndenumerate(regrets):
        if column >= len(problem.actions or payoffs.classes):
            # An added `abstain` has no place in the table.
            continue
        lead = -regret or float(regrets[row][regrets[row] > 0].min(initial=typical))
        values = np.unique(sign * (payoffs.utilities[row, column] + lead * (FACTORS - 1)) + 0.0)
        steps = (row, column) if isinstance(table, list) else (payoffs.classes[row], payoffs.actions[column])
        pointer = Fault((field, *steps), "").pointer
        yield SweptParameter(pointer, values.tolist(), partial(_with_payoff, scenario, row, column))
    if (cost := problem.abstain_cost) is not None:
        values = np.unique(cost * FACTORS if cost else typical / 10 * (FACTORS - FACTORS[0]))
        yield SweptParameter("/abstain_cost", values.tolist(), parameter_setter(scenario, "/abstain_cost"))


def with_odds_scaled(probability: float) -> list[float]:
    start = probability if 0 < probability < 1 else abs(probability - _NEAR_CERTAIN)
    return sorted({probability, *np.delete(start * FACTORS / (start * FACTORS + 1 - start), 3).tolist()})


def with_share(shares: Floats, place: int, value: float) -> Floats:
    """The others share the rest in proportion or, if they were all 0, equally."""
    varied = shares.copy() if np.delete(shares, place).any() else np.ones(len(shares))
    varied[place] = 0
    varied *= (1 - value) / varied.sum()
    varied[place] = value
    return varied


def steps_of(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.removeprefix("/problem").split("/")[1:]]


def parameter_setter(scenario: Scenario, pointer: str) -> Callable[[float], Scenario]:
    """From a value for the number at `pointer` to the scenario with it. Priors and payoffs may be defaulted ones."""
    if not pointer.startswith("/"):
        raise InputError("A pointer starts with a slash, as in /classes/0/prior.")
    steps = steps_of(pointer)
    problem, payoffs = scenario.problem, scenario.payoffs
    field, table, _ = _payoff_table(problem)
    match steps:
        case ["classes", row, "prior"]:
            return partial(_with_prior, scenario, position_of("class", row, payoffs.classes, by_number=True))
        case [name, row, column] if name == field:
            by_number = not isinstance(table, dict)
            actions = problem.actions or payoffs.classes
            place = (
                position_of("class", row, payoffs.classes, by_number),
                position_of("action", column, actions, by_number),
            )
            return partial(_with_payoff, scenario, *place)
        case ["abstain_cost"] if problem.abstain_cost is not None:
            return partial(_with_payoff, scenario, slice(None), len(payoffs.actions) - 1)
        case ["abstain_cost"]:
            raise InputError("The problem has no abstain_cost to vary. Give it one.")
        case ["costs" | "utilities", *_]:
            raise InputError(f"Point at one payoff, by its class and then its action, as in /{field}/0/1.")
        case ["score" | "valid_range", *_]:
            raise InputError("The thresholds do not depend on this. Point at a prior, a payoff or a parameter.")
    data = problem.model_dump(exclude_none=True)
    targets = [_place(data, steps)]
    if steps[-3:-2] == ["covariance"]:
        targets.append(_place(data, [*steps[:-2], steps[-1], steps[-2]]))

    def scenario_at(value: float) -> Scenario:
        for holder, key in targets:
            holder[key] = value
        return Scenario.of(read(Problem, data))

    return scenario_at


def _payoff_table(problem: Problem) -> tuple[str, Any, int]:
    """The field that holds the payoffs, its value, and the sign that makes them utilities."""
    return ("costs", problem.costs, -1) if problem.utilities is None else ("utilities", problem.utilities, 1)


def position_of(kind: str, step: str, names: list[str], by_number: bool) -> int:
    numbers = [str(number) for number in range(len(names))]
    for known in (numbers, names) if by_number else (names, numbers):
        if step in known:
            return known.index(step)
    raise InputError(unknown(kind, step, numbers if by_number else names))


def _place(data: Any, steps: list[str]) -> tuple[Any, Any]:
    holder, key = None, None
    for step in steps:
        keys = list(data) if isinstance(data, dict) else list(range(len(data))) if isinstance(data, list) else []
        known = {str(key): key for key in keys}
        if step not in known:
            dead_end = f"Nothing lies at {quoted(step)}. Shorten the pointer."
            raise InputError(unknown("place", step, known) if known else dead_end)
        holder, key, data = data, known[step], data[known[step]]
    if isinstance(data, bool) or not isinstance(data, int | float):
        raise InputError("Point at a number in the problem, such as /classes/0/prior or /classes/1/distribution/mean.")
    return holder, key


def _with_prior(scenario: Scenario, row: int, value: float) -> Scenario:
    if not 0 <= value <= 1:
        raise InputError("A varied prior is a probability. Give a value from 0 to 1.")
    return scenario._replace(priors=with_share(scenario.priors, row, value))


def _with_payoff(scenario: Scenario, rows: int | slice, column: int, value: float) -> Scenario:
    if abs(value) > LARGEST_AMOUNT:
        raise InputError(f"A payoff lies within {LARGEST_AMOUNT:g} of zero. Give a smaller value.")
    problem, utilities = scenario.problem, scenario.payoffs.utilities.copy()
    utilities[rows, column] = -value if isinstance(rows, slice) else _payoff_table(problem)[2] * value
    payoffs = scenario.payoffs._replace(utilities=utilities)
    problem.criterion.check(payoffs, problem.order)
    return scenario._replace(payoffs=payoffs)
