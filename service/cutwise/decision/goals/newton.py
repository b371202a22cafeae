"""Newton's method on the prices of a goal's objectives and limits.

The best rule under the right prices meets the goal exactly. On smooth densities this takes a few searches, and
its success proves the rule the best. Where thresholds jump as prices change, it gives up.
"""

from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.decision.goals.goal import Goal
from cutwise.decision.rule import Rule
from cutwise.decision.search.shape import Shape

_SEARCHES = 40
_SETBACKS = 10
_OBJECTIVE_ACCURACY = 2e-12
_LIMIT_ACCURACY = 3e-13


class Priced(NamedTuple):
    prices: Floats
    rule: Rule
    sums: Floats
    gaps: Floats
    """The objectives, then each limit's sum less its bound: the slopes of `floor`."""

    @property
    def floor(self) -> float:
        """No permitted rule has a lower loss."""
        return float(self.prices @ self.gaps)


def at_prices(shape: Shape, goal: Goal, prices: Floats, known: Rule | None = None) -> Priced:
    rule = known or shape.best(goal.priced(prices)).rule
    sums = goal.sums(shape.line, rule)
    gaps = sums[:-1].copy()
    gaps[goal.objectives :] -= goal.bounds
    return Priced(prices, rule, sums, gaps)


def first_prices(goal: Goal) -> Floats:
    count = goal.objectives
    prices = np.concatenate([np.full(count, 1 / count), np.zeros(len(goal.bounds))])
    if count == 1 and np.count_nonzero(goal.weights[0].any(axis=1)) < 2:
        # An objective that cares for one class has no threshold to move until the limits have a price.
        prices[1:] = goal.scale / np.abs(goal.weights[1:-1]).max(axis=(1, 2))
    return prices


def newton(shape: Shape, goal: Goal, prices: Floats, tried: list[Priced], first: Rule | None = None) -> Priced | None:
    """The proven best rule, or None. Every rule that it looks at is added to `tried`.

    `first` is the best rule at these prices, if that is known.
    """
    count, gross = goal.objectives, goal._replace(weights=np.abs(goal.weights))
    accepted: Priced | None = None
    setbacks = 0
    accuracy = np.repeat([_OBJECTIVE_ACCURACY, _LIMIT_ACCURACY], [count, len(goal.bounds)])
    while len(tried) < _SEARCHES and setbacks < _SETBACKS:
        tried.append(now := at_prices(shape, goal, prices, None if tried else first))
        sizes = gross.sums(shape.line, now.rule)[:-1]
        sizes[:count] = sizes[:count].max()
        # Aim just inside each limit, so that the last digits cannot carry the rule over it.
        misses = now.gaps + accuracy * sizes
        misses[:count] = now.gaps[:count] - now.prices[:count] @ now.gaps[:count]
        active = (now.prices > 0) | (misses > 0)
        if (np.abs(misses) <= accuracy * sizes)[active].all():
            return now
        target = None
        if accepted is None or (now.floor >= accepted.floor - 1e-14 * (prices @ sizes) and now.rule != accepted.rule):
            misses = _in_logs(misses, sizes, now.sums[:-1], count)
            target = _step(_curvature(shape, goal, now), misses, prices, active, count)
        if target is not None:
            accepted, prices = now, _by_ratios(prices, target, count)
        elif accepted is None:
            return None
        else:
            setbacks += 1
            prices = (prices + accepted.prices) / 2
    return None


def _by_ratios(prices: Floats, target: Floats, count: int) -> Floats:
    """Thresholds move with the logs of the objectives' prices, so that is where the step is taken."""
    if count == 1 or min(prices.min(), target.min()) == 0:
        return target
    moved: Floats = prices * np.exp(np.minimum(target / prices - 1, 2))
    return moved / moved[:count].sum()


def _in_logs(misses: Floats, sizes: Floats, sums: Floats, count: int) -> Floats:
    """A limit's sum is a tail area, so its log is far nearer to linear in the price than it is itself."""
    spent = (sizes + sums) / 2
    logged = -spent * np.log1p(-misses / spent)
    return np.where((np.arange(len(misses)) >= count) & np.isfinite(logged) & (misses > 0), logged, misses)


def _curvature(shape: Shape, goal: Goal, now: Priced) -> Floats:
    """How fast each sum falls as each price rises, through the thresholds that this moves."""
    line, cuts = shape.line, np.array(now.rule.thresholds)
    step = np.maximum(1e-5 * line.spacing_at(cuts), 2 * np.spacing(np.abs(cuts)))
    logs = line.log_densities(np.concatenate([cuts - step, cuts + step])).reshape(len(line.laws), 2, -1)
    below, above = (goal.rates(now.rule, np.exp(logs[:, side]))[:-1] for side in (0, 1))
    stiffness = now.prices @ (above - below) / (2 * step)
    rates = (below + above) / 2
    curvature: Floats = (rates * np.where(stiffness > 0, 1 / stiffness, 0)) @ rates.T
    return curvature


def _step(curvature: Floats, misses: Floats, prices: Floats, active: Mask, count: int) -> Floats | None:
    """The prices at which the misses vanish, none of them negative and those of the objectives adding up to 1."""
    is_objective = (np.arange(len(prices)) < count).astype(float)
    while active[:count].any():
        free = np.flatnonzero(active)
        system = np.zeros((len(free) + 1, len(free) + 1))
        system[:-1, :-1] = curvature[free][:, free]
        system[-1, :-1] = system[:-1, -1] = is_objective[free]
        dropped = np.where(active, 0, prices)
        try:
            step = np.linalg.solve(system, np.append((misses + curvature @ dropped)[free], is_objective @ dropped))
        except np.linalg.LinAlgError:
            return None
        target = prices - dropped
        target[free] += step[:-1]
        if not (np.abs(target) < 1e150).all():
            return None
        if target.min() >= 0:
            return target
        active = active & (np.arange(len(prices)) != target.argmin())
    return None
