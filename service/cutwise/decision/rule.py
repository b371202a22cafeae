"""A rule: thresholds, and the action between each pair."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.solution import Solution

_FEW_EDGES, _MANY_VALUES = 16, 2000


class Rule(NamedTuple):
    thresholds: list[float]
    actions: list[int]
    """Positions in the problem's actions; one more than there are thresholds."""

    @classmethod
    def tidy(cls, thresholds: Sequence[float], actions: Sequence[int]) -> Self:
        """The same rule without empty regions, infinite thresholds or neighbours that share an action."""
        kept_thresholds: list[float] = []
        kept_actions: list[int] = []
        for lower, upper, action in zip([-np.inf, *thresholds], [*thresholds, np.inf], actions, strict=True):
            if lower < upper and (not kept_actions or kept_actions[-1] != action):
                kept_thresholds.append(float(lower))
                kept_actions.append(int(action))
        return cls(kept_thresholds[1:], kept_actions)

    @classmethod
    def of(cls, solution: Solution) -> Self:
        position = {action: index for index, action in enumerate(solution.actions)}
        return cls(solution.thresholds, [position[region.action] for region in solution.regions])

    def keeps_to(self, order: Sequence[int]) -> bool:
        """Whether the actions come in this order, some of whose places may stay empty."""
        remaining = iter(order)
        return all(action in remaining for action in self.actions)

    def actions_at(self, x: Floats) -> Indices:
        return np.array(self.actions).take(digitize(x, np.array(self.thresholds)))

    def confusion(self, masses: Floats, action_count: int) -> Floats:
        """P(action given class), from each class's mass in each region."""
        confusion = np.zeros((action_count, len(masses)))
        np.add.at(confusion, self.actions, masses.T)
        return confusion.T


def digitize(x: Floats, edges: Floats) -> Indices:
    """How many of the ascending edges are at most each value; all of them for NaN."""
    if len(x) < _MANY_VALUES or len(edges) > _FEW_EDGES:
        return edges.searchsorted(x, side="right")
    # Comparing with each of a few edges beats a binary search's mispredicted branches.
    above = (x < edges[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8)
    return np.asarray(len(edges) - above, dtype=np.intp)


def midpoint(lower: Floats | float, upper: Floats | float) -> Floats:
    """The cut that parts `lower` from `upper`: halfway, or `upper` if no double lies between."""
    middle = lower / 2 + upper / 2
    return np.where(middle > lower, middle, upper)


class Found(NamedTuple):
    """The best rule, and any separate cutoffs that would have been as good."""

    rule: Rule
    ties: list[float]
