"""The model's best rule among those that the rows show to keep every limit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import is_

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.conditionals import Conditionals, SampleConditionals
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.constrained.optimize import minimize
from cutwise.decision.criteria.limit import ON_PAPER
from cutwise.decision.rule import Rule, midpoint
from cutwise.decision.search.rule_space import RuleSpace
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.guarantee.bounds import LOWERINGS, STEEPEST_LOWERING, LimitedRate, Strata
from cutwise.fitting.guarantee.fixed_sequence import PermittedCutoffs, Tail, landmarks

# A search that can move an action's cutoffs against each other gets, in effect, this many tries for each one beyond
# the first: sliding a window by its own width passes z about z² + 2 times as often as a fixed one (Slepian).
_TRIES_PER_CUTOFF = 8
# Each class gets this much mass everywhere, so that a gap in the model does not keep a cutoff short of its limit.
_FLOOR = 1e-7
# In standard errors.
_CLEAR = 2.5


@dataclass(frozen=True)
class Calibration:
    """Minimise the model's loss, subject to each limit's upper confidence bound on the rows being within its max.

    The model only ranks the permitted rules, so the limits hold however wrong it is.
    """

    samples: Sequence[Sample]
    """Each class's readings, or scores that were computed without the row itself."""
    model: Conditionals
    losses: Floats
    order: list[int]
    is_order_stated: bool
    in_sample: Sequence[Sample] = ()
    """The final score of the same rows, if some tie. The folds' scores part them, and the rule cannot."""

    @np.errstate(all="ignore")
    def rule(self, rates: Sequence[LimitedRate], strata: Strata, alpha: float) -> Rule | None:
        """None if the rows support no rule."""
        aims = list(rates)
        for lowering in LOWERINGS:
            if not (rule := self._on_samples(aims, strata, alpha)) or not self.in_sample:
                return rule
            shares, before = replace(self, samples=self.in_sample).shares(rule), list(aims)
            for at, rate in enumerate(rates):
                own = shares[:, [rate.action]]
                if own.any() and (bound := rate.upper_bound(own, strata, alpha)[0]) > rate.limit.max:
                    lowered = aims[at].limit.max * min(max(rate.limit.max / bound, STEEPEST_LOWERING), lowering)
                    aims[at] = replace(rate, limit=rate.limit.model_copy(update={"max": lowered}))
            if all(map(is_, aims, before)):
                return rule
        return None

    def _on_samples(self, rates: Sequence[LimitedRate], strata: Strata, alpha: float) -> Rule | None:
        """A limit on an action that is not worth taking holds without evidence."""
        taken = self._unlimited.actions
        if all(rate.action in taken for rate in rates):
            return self._in_order(rates, strata, alpha)
        without = replace(self, order=taken)._in_order(rates, strata, alpha)
        return without if without == self._unlimited else self._in_order(rates, strata, alpha) or without

    def _in_order(self, rates: Sequence[LimitedRate], strata: Strata, alpha: float) -> Rule | None:
        # Rows that hardly show which class lies higher could as well have chosen the reverse order: a second try.
        halves = 1 if self.is_order_stated or self._shows_order(strata) else 2
        spans: list[tuple[bool, PermittedCutoffs]] = []
        inner: list[LimitedRate] = []
        for rate in rates:
            if rate.limit.max >= 1 or rate.action not in self.order:
                continue
            if self.cutoffs_around(rate.action) != 1:
                inner.append(rate)
            else:
                is_upper = rate.action == self.order[-1]
                if not (found := Tail(self.samples, is_upper).permitted(rate, strata, alpha / halves, self._marks)):
                    return None
                spans.append((is_upper, self._nearest(found, is_upper)))
        return self._tightening(_Cells(self, spans, rates), inner, strata, alpha)

    def cutoffs_around(self, action: int) -> int:
        return self.order[1:].count(action) + self.order[:-1].count(action)

    def shares(self, rule: Rule) -> Floats:
        """The rule's confusion table on the rows."""
        return rule.confusion(self.masses(np.array(rule.thresholds)), self.losses.shape[1]).clip(0, 1)

    def masses(self, cuts: Floats) -> Floats:
        ends = np.concatenate([[-np.inf], cuts, [np.inf]])
        return np.array([np.diff(sample.below(ends)) / sample.size for sample in self.samples])

    @cached_property
    def is_separated(self) -> bool:
        """Whether the gaps between the classes are wider than the classes, so that no cutoff in one gains anything."""
        ranges = sorted(tuple(sample.values[[0, -1]]) for sample in self.samples)
        return all(c - b > max(b - a, d - c) for (a, b), (c, d) in pairwise(ranges))

    @cached_property
    def _marks(self) -> Floats:
        return landmarks(self.samples)

    @cached_property
    def _unlimited(self) -> Rule:
        return RuleSpace(self.model, self.losses.shape[1], self.order).best(self.losses).rule

    @cached_property
    def cuts(self) -> Floats:
        return np.concatenate([midpoint(self._marks[:-1], self._marks[1:]), self._unlimited.thresholds])

    @cached_property
    def _mean_ranks(self) -> Floats:
        masses = self.masses(self._marks)
        pooled = masses.mean(axis=0)
        return np.asarray(masses @ (pooled.cumsum() - pooled / 2))

    def _shows_order(self, strata: Strata) -> bool:
        """Whether neighbouring classes' mean ranks differ beyond chance. A rank in [0, 1] has variance 1 / 12."""
        ranked = self._mean_ranks.argsort()
        variances = 1 / (12 * strata.sizes[ranked])
        return bool((np.diff(self._mean_ranks[ranked]) > _CLEAR * np.sqrt(variances[:-1] + variances[1:])).all())

    def _nearest(self, spans: list[PermittedCutoffs], is_upper: bool) -> PermittedCutoffs:
        """Of spans from narrow regions to wide, the nearest to where this cutoff would be without limits."""
        side, rule = -1 if is_upper else 0, self._unlimited
        if rule.actions[side] != self.order[side]:
            return spans[0]
        if not rule.thresholds:
            return spans[-1]
        aim = rule.thresholds[side]
        return min(spans, key=lambda span: max(span.lower - aim, aim - span.upper))

    def _tightening(self, cells: "_Cells", inner: list[LimitedRate], strata: Strata, alpha: float) -> Rule | None:
        """For actions between several cutoffs: cap each one's rate on the rows, lower and lower, until all pass."""
        caps = [rate.limit.max for rate in inner]
        while rule := cells.best(inner, caps):
            shares, before = self.shares(rule), list(caps)
            for position, rate in enumerate(inner):
                own = shares[:, [rate.action]]
                tries = _TRIES_PER_CUTOFF ** max(self.cutoffs_around(rate.action) - 1 + rate.is_ratio, 0)
                if (bound := rate.upper_bound(own, strata, alpha / tries)[0]) <= rate.limit.max:
                    continue
                if not (seen := rate.estimate(own)[0]):
                    return None
                caps[position] = seen * min(rate.limit.max / bound, 1 - 1e-4)
            if caps == before:
                return rule
        return None


class _Cells:
    """The axis cut at every candidate cutoff, as a sample of cells that the constrained solver can search.

    Its classes are the model's, which carry the loss; the rows', which carry the caps; and one that is uniform over
    the cells, whose share of an end action says where that action's cutoff is.
    """

    def __init__(
        self, calibration: Calibration, spans: list[tuple[bool, PermittedCutoffs]], rates: Sequence[LimitedRate]
    ) -> None:
        self._order, self._losses, self._spans = calibration.order, calibration.losses, spans
        cuts = np.unique(np.concatenate([calibration.cuts, *(span for _, span in spans)]))
        self._cuts = cuts = cuts[np.isfinite(cuts)]
        rows, uniform = calibration.masses(cuts), np.full(len(cuts) + 1, 1 / (len(cuts) + 1))
        model = rows if calibration.is_separated else calibration.model.masses_between(cuts) + _FLOOR * uniform
        # Of equal rules, the one that uses least of the limits.
        self._tie_break = np.zeros(self._losses.shape)
        for rate in rates:
            self._tie_break[:, rate.action] += rate.weights * rate.counted
        cells = SampleConditionals(np.arange(len(uniform), dtype=float), np.vstack([model, rows, uniform]))
        self._space = RuleSpace(cells, self._losses.shape[1], self._order)

    def best(self, rates: list[LimitedRate], caps: list[float]) -> Rule | None:
        count = len(self._losses)
        limits = [*self._on_cutoffs(), *map(self._on_rate, rates, caps)]
        weights = np.zeros((len(limits) + 2, 2 * count + 1, self._losses.shape[1]))
        weights[0, :count], weights[-1, count:-1] = self._losses, self._tie_break
        for table, (action, column, _) in zip(weights[1:], limits, strict=False):
            table[count:, action] = column
        objective = Objective(weights, np.array([bound for *_, bound in limits]), np.ones(len(limits)))
        rule = minimize(self._space, objective).rule
        if objective.merit(self._space.conditionals, rule).excess > 0:
            return None
        return Rule([float(self._cuts[int(place)]) for place in rule.thresholds], rule.actions)

    def _on_cutoffs(self) -> list[tuple[int, Floats, float]]:
        total, uniform = len(self._cuts) + 1, np.eye(len(self._losses) + 1)[-1]
        limits = []
        for is_upper, span in self._spans:
            below = np.where(np.equal(span, np.inf), total, self._cuts.searchsorted(span, "right"))
            fewest, most = total - below[::-1] if is_upper else below
            action = self._order[-1 if is_upper else 0]
            limits.append((action, uniform, (most + 0.5) / total))
            if fewest:
                limits.append((action, -uniform, (0.5 - fewest) / total))
        return limits

    @staticmethod
    def _on_rate(rate: LimitedRate, cap: float) -> tuple[int, Floats, float]:
        cap *= ON_PAPER
        column = rate.weights * (rate.counted - cap * rate.is_ratio)
        return rate.action, np.append(column, 0), 0.0 if rate.is_ratio else cap
