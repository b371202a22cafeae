"""The money that a rule lost on labelled cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.constrained.column_generation import best_mix_of_actions
from cutwise.decision.criteria import Criterion
from cutwise.decision.criteria.limit import limited_loss
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.predict.segments import grouped
from cutwise.decision.stakes.amounts import at_mean_stakes, per_stake_of
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.evaluation.cost import CostEstimate, Stratum


class Entries(NamedTuple):
    """One class's cases."""

    actions: Indices
    stakes: Floats
    weights: Floats
    segments: Floats


def deciding(classifier: Classifier, rows: Rows, payoffs: Payoffs) -> Callable[[Floats], Indices]:
    """The actions for these rows' values. A rule whose criterion knows no stakes keeps its thresholds."""

    def actions_at(values: Floats) -> Indices:
        x, context = rows.parted(values)
        if classifier.segments:
            actions, rules = np.zeros(len(x), dtype=np.intp), list(classifier.segments.values())
            for at, cases in grouped(context["segments"].astype(np.intp)):
                actions[cases] = rules[at].decide_at_stakes(x[cases], context["stakes"][cases], payoffs)[0]
            return actions
        if "stakes" in context and classifier.takes_stakes:
            return classifier.decide_at_stakes(x, context["stakes"], payoffs)[0]
        return classifier.actions(x)

    return actions_at


@dataclass(frozen=True)
class Ledger:
    payoffs: Payoffs
    classes: Sequence[Entries]

    @classmethod
    def of(cls, rows: Rows, actions_at: Callable[[Floats], Indices], payoffs: Payoffs) -> Self:
        def entries(values: Floats, weights: Floats) -> Entries:
            actions = actions_at(values) if len(values) else np.zeros(0, dtype=np.intp)
            context = rows.parted(values)[1]
            return Entries(actions, context["stakes"], weights, context.get("segments", np.zeros(len(values))))

        return cls(payoffs, [entries(sample.values, sample.counts) for sample in rows.samples])

    @classmethod
    def joined(cls, ledgers: Sequence[Self]) -> Self:
        by_class = zip(*(each.classes for each in ledgers), strict=True)
        return cls(ledgers[0].payoffs, [Entries(*map(np.concatenate, zip(*own, strict=True))) for own in by_class])

    def within(self, segment: int) -> Self:
        own = [Entries._make(column[each.segments == segment] for column in each) for each in self.classes]
        return type(self)(self.payoffs, own)

    @property
    def counts(self) -> Floats:
        """By class and action."""
        return np.array(
            [np.bincount(own.actions, own.weights, len(self.payoffs.actions)) for own in self.classes], dtype=np.float64
        )

    @cached_property
    def mean_payoffs(self) -> Payoffs:
        """At each class's mean stake. A class without cases is given that of all the others."""
        totals, sizes = np.array([(own.weights @ own.stakes, own.weights.sum()) for own in self.classes]).T
        means = np.divide(totals, sizes, out=np.full(len(sizes), totals.sum() / sizes.sum()), where=sizes > 0)
        return at_mean_stakes(self.payoffs, means)

    def cost(self, shares: Floats, sizes: Floats, rival: Floats | None = None) -> CostEstimate | None:
        """The mean cost, with classes in these shares; or its excess, case by case, over the `rival` mix of actions.

        A cost that the rows do not show is allowed for up to that of the worst action at the class's largest stake.
        """
        fixed, per_stake = -self.payoffs.utilities, per_stake_of(self.payoffs)
        if rival is not None:
            fixed, per_stake = (table - (table @ rival)[:, None] for table in (fixed, per_stake))
        strata = []
        for at in np.flatnonzero(shares).tolist():
            actions, stakes, weights, _ = self.classes[at]
            if not len(stakes):
                return None
            possible = fixed[at] + np.outer([stakes.min(), stakes.max()], per_stake[at])
            costs = np.append(fixed[at, actions] + stakes * per_stake[at, actions], [possible.min(), possible.max()])
            strata.append(Stratum(float(shares[at]), costs, np.append(weights, [0, 0]), float(sizes[at])))
        return CostEstimate(strata)

    def best_blind_mix(self, priors: Floats, criterion: Criterion) -> Floats:
        """The cheapest shares of actions without a reading or a stake: within the limits, if any such mix is."""
        blind = CompiledProblem.without_reading(self.mean_payoffs, priors, criterion)
        limits, costs = criterion.stated_limits(self.payoffs), blind.losses.sum(axis=0)
        mix = best_mix_of_actions(limited_loss(blind, blind.losses, limits)) if limits else None
        return mix.shares if mix else np.asarray(np.eye(len(costs))[costs.argmin()])
