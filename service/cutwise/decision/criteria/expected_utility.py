"""The highest expected utility, within any limits."""

from functools import partial
from typing import Annotated, Literal, Self

from pydantic import Field

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.compiled import Choice, CompiledProblem, Findings
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.constrained.optimize import OptimizeResult, marginal_values, minimize
from cutwise.decision.criteria.base import BaseCriterion, example
from cutwise.decision.criteria.limit import ON_PAPER, Limit, limited_loss, minimize_within, reachable
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.rule import Rule
from cutwise.decision.search.rule_space import RuleSpace


class ExpectedUtility(BaseCriterion):
    """The highest expected utility, which is the lowest expected cost."""

    model_config = example("expected_utility")

    type: Literal["expected_utility"] = "expected_utility"
    """The criterion's name."""
    limits: Annotated[list[Limit], Field(max_length=20, fail_fast=True)] | None = None
    """Probabilities that the rule must keep within."""

    @property
    def is_plain(self) -> bool:
        return not self.limits

    def stated_limits(self, payoffs: Payoffs) -> list[Limit]:
        return self.limits or []

    def tightened(self, margins: list[float]) -> Self:
        pairs = zip(self.limits or (), margins, strict=True)
        return self.model_copy(update={"limits": [own.aiming_at(max(own.aim - margin, 0)) for own, margin in pairs]})

    def check(self, payoffs: Payoffs, order: str | list[str] | None) -> None:
        for position, limit in enumerate(self.limits or []):
            limit.check(payoffs, "criterion", "limits", position)

    def linear_losses(self, compiled: CompiledProblem) -> Floats | None:
        return None if self.limits else compiled.losses

    def objective(self, compiled: CompiledProblem) -> Objective:
        return limited_loss(compiled, compiled.losses, self.limits or [])

    def choose(self, compiled: CompiledProblem) -> Choice:
        space = compiled.rule_space("free")
        rule, ties = space.best(compiled.losses)
        optimum = rule if compiled.order is None else None
        if not (limits := self.limits):
            return Choice(rule, space.order, ties, optimum=optimum)
        if not ties and _meets(compiled, limits, rule):
            slack = Findings(shadow_prices=[0.0] * len(limits))
            return Choice(rule, space.order, ties, lambda: slack, compiled.losses, optimum)
        objective, result = minimize_within(compiled, space, compiled.losses, limits, rule)
        if not _meets(compiled, limits, result.rule):
            raise _out_of_reach(compiled, space, limits)
        findings = partial(_findings, compiled, space, objective, limits, result)
        return Choice(result.rule, space.order, result.ties, findings, result.lagrangian(objective), optimum)


def _meets(compiled: CompiledProblem, limits: list[Limit], rule: Rule) -> bool:
    confusion = compiled.confusion(rule)
    return all(limit.value(compiled, confusion) <= limit.aim * ON_PAPER**2 for limit in limits)


def _findings(
    compiled: CompiledProblem, space: RuleSpace, objective: Objective, limits: list[Limit], result: OptimizeResult
) -> Findings:
    confusion = compiled.confusion(result.rule)
    multipliers = zip(limits, marginal_values(space, objective, result).tolist(), strict=True)
    shadow_prices = [limit.shadow_price(compiled, confusion, multiplier) for limit, multiplier in multipliers]
    return Findings(shadow_prices=shadow_prices, notices=result.notices("expected utility"))


def _out_of_reach(compiled: CompiledProblem, space: RuleSpace, limits: list[Limit]) -> InputError:
    """Names the first limit that cannot join those before it."""

    def best(losses: Floats, count: int) -> Rule:
        return minimize(space, limited_loss(compiled, losses, limits[:count])).rule

    counts = range(1, len(limits))
    broken = (count - 1 for count in counts if not _meets(compiled, limits[:count], best(compiled.losses, count)))
    position = next(broken, len(counts))
    limit = limits[position]
    counted, among = limit.fraction(compiled)
    reached = limit.aim
    # The least ratio is found by taking each result as the next target (Dinkelbach).
    for _ in range(1 if among is None else 8):
        rule = best(counted if among is None else counted - reached * among, position)
        reached = limit.value(compiled, compiled.confusion(rule))
    beside = "Within the limits listed before it" if position else "In this order"
    return InputError(
        f"No rule keeps {limit} within {limit.aim:g}. {beside}, the lowest that can be reached is "
        f"{reachable(reached, is_highest=False)}. Raise a max, or remove a limit.",
        *("criterion", "limits", position),
    )
