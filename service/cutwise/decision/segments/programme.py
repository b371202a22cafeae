"""The choice of a rule for each segment, as a programme that only its limits hold together.

Minimise Σₛ lossₛ subject to A·rates + B·t <= bounds. Each segment has a loss and one rate for each limit, all linear in
its confusion table. A limit with `max` is one row, on the sum of its rates. A gap is a window from t to t + max_gap
on each segment's rate, which makes two rows a segment.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.criteria.limit import Limit
from cutwise.decision.rule import Rule
from cutwise.decision.segments.population import Segments

# Densities cannot be made to agree more closely than this.
_NARROWEST_WINDOW = 1e-11
SMALLEST_UNIT = 1e-6
# In units of a limit: what rounding may add to it on atoms, and a linear programme on densities.
_ON_ATOMS, _ON_DENSITIES = 2e-12, 1e-9
ROUNDING = 1e-12
PROVEN = 5e-9
# Among many atoms, as shares of the loss: the gap that a search aims at, and the one that is too small to matter.
_NEAR_ENOUGH, _NEGLIGIBLE = 2e-3, 0.01
_MANY_MASSES, _MANY_ROWS = 200, 3000


class Plan(NamedTuple):
    rules: list[Rule]
    sums: Floats
    """For each segment: its loss, then its rates."""

    @property
    def loss(self) -> float:
        return float(self.sums[:, 0].sum())


def limit_weights(segments: Segments, limit: Limit) -> tuple[Floats, Floats | None]:
    """`Limit.fraction` by segment: the probability is the sum over them all or, for a gap, each one's own."""
    counted, among = limit.fraction(segments.parts[0]._replace(priors=np.ones(len(segments.priors))))
    if limit.segment or limit.max_gap is not None:
        by_class = np.ones(segments.joint.shape) if limit.given_class else segments.joint / segments.shares[:, None]
        by_class = by_class * [[limit.segment in (None, name)] for name in segments.names]
    else:
        by_class = segments.given_class if limit.given_class else segments.joint
    return by_class[..., None] * counted, None if among is None else by_class[..., None] * among


def limit_row(segments: Segments, limit: Limit) -> tuple[Floats, float]:
    """The limit as a linear inequality: its weights, and their sum's bound. A ratio a / b <= m is a - m·b <= 0."""
    counted, among = limit_weights(segments, limit)
    return (counted, limit.aim) if among is None else (counted - limit.aim * among, 0.0)


def limited_value(segments: Segments, limit: Limit, confusions: Floats) -> float:
    """The probability, or the gap, that the limit caps."""
    counted, among = limit_weights(segments, limit)
    rates = (counted * confusions).sum(axis=(1, 2))
    if limit.max_gap is not None:
        return float(np.ptp(rates))
    return float(rates.sum() / (1 if among is None else (among * confusions).sum() or 1))


class Programme:
    def __init__(self, segments: Segments, limits: Sequence[Limit]) -> None:
        self.segments, self.limits = segments, limits
        self.spaces = [part.rule_space("free") for part in segments.parts]
        losses = segments.shares[:, None, None] * [part.losses for part in segments.parts]
        tables, count = [losses], len(self.spaces)
        rows: list[Any] = []
        bounds, units = [], []
        for position, limit in enumerate(limits):
            table, bound = limit_row(segments, limit)
            tables.append(table)
            places = np.arange(count) * len(limits) + position
            shape = (count, count * len(limits))
            each = scipy.sparse.csr_array((np.ones(count), places, np.arange(count + 1)), shape)
            if limit.max_gap is None:
                rows.append(scipy.sparse.csr_array(np.ones((1, count))) @ each)
                bounds.append([bound])
                units.append(max(limit.aim, SMALLEST_UNIT))
            else:
                rows.append(scipy.sparse.vstack([each, -each]))
                bounds.append([max(bound, 0 if segments.discrete else _NARROWEST_WINDOW)] * count + [0] * count)
                units.append(1.0)
        self.weights: Floats = np.stack(tables, axis=1)
        self.matrix = scipy.sparse.csr_array(scipy.sparse.vstack(rows))
        self.bounds: Floats = np.concatenate(bounds)
        self.row_limits: Indices = np.repeat(np.arange(len(limits)), [len(own) for own in bounds])
        self.units: Floats = np.array(units)[self.row_limits]
        self.gaps = [position for position, limit in enumerate(limits) if limit.max_gap is not None]
        self.signs: Floats = np.sign(self.matrix.sum(axis=1))
        self.windows: Floats = -self.signs[:, None] * (self.row_limits[:, None] == np.array(self.gaps, dtype=int))
        self.scale = float(losses.max(axis=2).sum()) or 1.0

    @cached_property
    def tolerance(self) -> float:
        """The share of the loss that a search may leave unproven. Among many atoms, the last of it takes seconds."""
        samples = [space.conditionals for space in self.spaces if isinstance(space.conditionals, SampleConditionals)]
        is_smoothed = any((each.counts != np.rint(each.counts)).any() for each in samples)
        is_long = sum(len(each.values) for each in samples) > (_MANY_MASSES if is_smoothed else _MANY_ROWS)
        return _NEAR_ENOUGH if is_long else 0.0

    def is_settled(self, plan: Plan, bound: float) -> bool:
        return plan.loss - bound <= max(PROVEN * self.scale, self.tolerance * plan.loss)

    def is_close(self, plan: Plan, bound: float) -> bool:
        """Whether what is left unproven is worth neither a longer search nor a warning."""
        return self.is_settled(plan, bound) or (self.tolerance > 0 and plan.loss - bound < _NEGLIGIBLE * plan.loss)

    @cached_property
    def objectives(self) -> list[Objective]:
        """Each segment's sums, as the plain searches take them."""
        return [Objective(own) for own in np.pad(self.weights, [(0, 0), (0, 1), (0, 0), (0, 0)])]

    def prices(self, multipliers: Floats, of_loss: float = 1.0) -> Floats:
        """What the Lagrangian charges for each of each segment's sums."""
        rates = (multipliers @ self.matrix).reshape(len(self.spaces), -1)
        return np.column_stack([np.full(len(rates), of_loss), rates])

    def lagrangians(self, prices: Floats) -> Floats:
        return np.asarray(np.einsum("sj,sjka->ska", prices, self.weights))

    def best_at(self, prices: Floats) -> Plan:
        """One plain search in each segment."""
        return self.plan(
            [space.best(own).rule for space, own in zip(self.spaces, self.lagrangians(prices), strict=True)]
        )

    def plan(self, rules: list[Rule]) -> Plan:
        return Plan(rules, np.einsum("sjka,ska->sj", self.weights, self.segments.confusions(rules)))

    def residuals(self, sums: Floats) -> Floats:
        """By how much each row exceeds its bound, with each window centred on its rates."""
        residuals: Floats = self.matrix @ sums[:, 1:].ravel() - self.bounds
        for window in self.windows.T:
            residuals += window * (residuals[window < 0].max() - residuals[window > 0].max()) / 2
        return residuals

    def is_met(self, plan: Plan) -> bool:
        allowance = _ON_ATOMS if self.segments.discrete else _ON_DENSITIES
        return bool((self.residuals(plan.sums) <= allowance * self.units).all())

    def dual_bound(self, multipliers: Floats, best: Plan) -> float:
        """No plan within the limits has a lower loss. `best` is the one at these multipliers."""
        return best.loss + float(multipliers @ self.residuals(best.sums))

    def by_limit(self, multipliers: Floats) -> Floats:
        """What a unit added to each limit's bound saves."""
        return np.asarray(np.bincount(self.row_limits, multipliers * (self.signs > 0)), dtype=np.float64)
