"""Column generation (Dantzig-Wolfe) for the best plan that may toss coins, whose loss bounds that of every other."""

from typing import Any, NamedTuple

import numpy as np
import scipy

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.decision.conditionals import Cumulative
from cutwise.decision.constrained.branch_and_bound import parts_of_sums
from cutwise.decision.constrained.column_generation import LP_OPTIONS
from cutwise.decision.rule import Rule
from cutwise.decision.segments.programme import Plan, Programme

_ROUNDS = 80
_EVEN_CUTS = 400
_GAP = 1e-9
# At tight tolerances the simplex method now and then gives up on a programme that has a solution.
_METHODS: Any = "highs-ds", "highs-ipm"
_NUMERICAL_TROUBLE = 4


class Columns:
    """The rules that each segment may choose from, with their sums."""

    def __init__(self, programme: Programme) -> None:
        self._programme = programme
        self._known: set[tuple[int, tuple[float, ...], tuple[int, ...]]] = set()
        self.rules: list[Rule] = []
        self._owners: list[int] = []
        self._sums: list[Floats] = []
        for segment, (space, weights) in enumerate(zip(programme.spaces, programme.weights, strict=True)):
            for action in sorted(set(space.order or range(space.action_count))):
                self.add(segment, Rule([], [action]), weights[:, :, action].sum(axis=1))

    def add(self, segment: int, rule: Rule, sums: Floats) -> bool:
        """Whether the rule is new."""
        if (key := (segment, tuple(rule.thresholds), tuple(rule.actions))) in self._known:
            return False
        self._known.add(key)
        self.rules.append(rule)
        self._owners.append(segment)
        self._sums.append(sums)
        return True

    def add_plan(self, plan: Plan) -> bool:
        return sum(self.add(segment, *own) for segment, own in enumerate(zip(*plan, strict=True))) > 0

    def add_even_cuts(self) -> None:
        """Where a rule is one cut between atoms, a spread of those saves most rounds."""
        programme = self._programme
        for segment, (space, objective) in enumerate(zip(programme.spaces, programme.objectives, strict=True)):
            if space.conditionals.discrete and space.order and len(space.order) == 2:
                table = space.conditionals.every_cut()
                places = np.linspace(0, len(table.cuts) - 1, _EVEN_CUTS // len(programme.spaces)).astype(int)[1:-1]
                sums = parts_of_sums(Cumulative(*(each[..., places] for each in table)), objective, space.order)[0, :-1]
                for cut, own in zip(table.cuts[places].tolist(), sums.T, strict=True):
                    self.add(segment, Rule.tidy([cut], space.order), own)

    @property
    def owners(self) -> Indices:
        return np.array(self._owners)

    @property
    def sums(self) -> Floats:
        return np.array(self._sums)

    def matrices(self, further: Floats) -> tuple[Any, Any]:
        """On a share for each column, then further variables: the limits' rows in their units, and a row that adds
        up each segment's shares."""
        programme, owners, count = self._programme, self.owners, len(self.rules)
        width = len(programme.limits)
        places = (owners[:, None] * width + np.arange(width)).ravel()
        shape = programme.matrix.shape[1], count
        rates = scipy.sparse.csc_array((self.sums[:, 1:].ravel(), places, np.arange(count + 1) * width), shape)
        rows = scipy.sparse.hstack([programme.matrix @ rates, scipy.sparse.csr_array(further)])
        totals = scipy.sparse.csr_array((np.ones(count), (owners, np.arange(count))), (owners.max() + 1, rows.shape[1]))
        return scipy.sparse.csr_array(rows.multiply(1 / programme.units[:, None])), totals


class Relaxed(NamedTuple):
    mixtures: list[list[Rule]]
    """The rules that each segment mixes."""
    sums: Floats
    """Each segment's mean over those."""
    multipliers: Floats
    bound: float
    """No plan within the limits does better."""


def relax(programme: Programme, columns: Columns) -> Relaxed | None:
    """Adds to `columns`. None if not even a plan that tosses coins meets the limits."""
    if relaxed := _generate(programme, columns, None):
        return relaxed
    _generate(programme, columns, np.ones(len(programme.bounds), dtype=np.bool_))
    return _generate(programme, columns, None)


def least_excess(programme: Programme, columns: Columns) -> float | None:
    """At least how far the last limit's bound must rise, given the others."""
    is_last = (programme.row_limits == len(programme.limits) - 1) & (programme.signs > 0)
    relaxed = _generate(programme, columns, is_last)
    return relaxed and relaxed.bound * float(programme.units[is_last][0])


def _generate(programme: Programme, columns: Columns, elastic: Mask | None) -> Relaxed | None:
    """With `elastic` it is phase one: those rows may stretch, and the loss is how many units they do."""
    relaxed, bound, of_loss = None, -np.inf, float(elastic is None)
    scale = programme.scale if elastic is None else 1.0
    stretch = np.zeros(len(programme.bounds)) if elastic is None else -programme.units * elastic
    for _ in range(_ROUNDS):
        rows, totals = columns.matrices(np.column_stack([programme.windows, stretch]))
        costs = np.concatenate([columns.sums[:, 0] * of_loss / scale, [0] * len(programme.gaps), [1]])
        ends = [(0, None)] * len(columns.rules) + [(None, None)] * len(programme.gaps) + [(0, None)]
        bounds = programme.bounds / programme.units
        for method in _METHODS:
            master = scipy.optimize.linprog(
                costs, rows, bounds, totals, np.ones(totals.shape[0]), ends, method=method, options=LP_OPTIONS
            )
            if master.status != _NUMERICAL_TROUBLE:
                break
        if master.x is None or master.fun is None or not master.success:
            break
        multipliers = (-master.ineqlin.marginals * scale / programme.units).clip(0)
        best = programme.best_at(programme.prices(multipliers, of_loss))
        if (newest := programme.dual_bound(multipliers, best) - (1 - of_loss) * best.loss) > bound:
            bound, best_multipliers = newest, multipliers
        relaxed = Relaxed(*_mixed(columns, master.x[: len(columns.rules)]), best_multipliers, bound)
        if not columns.add_plan(best) or master.fun - bound / scale <= max(
            _GAP, of_loss * master.fun * programme.tolerance / 4
        ):
            break
    return relaxed


def _mixed(columns: Columns, shares: Floats) -> tuple[list[list[Rule]], Floats]:
    owners, sums = columns.owners, columns.sums
    mixtures: list[list[Rule]] = [[] for _ in range(owners.max() + 1)]
    means = np.zeros((len(mixtures), sums.shape[1]))
    for column in np.flatnonzero(shares > 0):
        mixtures[owners[column]].append(columns.rules[column])
        means[owners[column]] += shares[column] * sums[column]
    return mixtures, means
