"""One rule that does what a lottery over several does. A rule is never randomised."""

from itertools import pairwise

import numpy as np

from cutwise.decision.goals.mixing import Lottery
from cutwise.decision.line import Line
from cutwise.decision.rule import Rule
from cutwise.decision.search.shape import Shape


def blend(shape: Shape, lottery: Lottery) -> Rule:
    """Where the rules disagree their actions are equally good, so each gets its share of that stretch."""
    ends = np.unique([-np.inf, *(cut for rule in lottery.rules for cut in rule.thresholds), np.inf])
    choices = np.array([rule.actions_at(ends[:-1]) for rule in lottery.rules]).T.tolist()
    table = shape.line.cumulative(np.union1d(shape.line.points(), ends[1:-1]))
    cuts, pooled = table.cuts[1:-1], table.below.sum(axis=0)[1:-1]
    lowers: list[float] = []
    actions: list[int] = []
    for cell, (lower, upper) in enumerate(pairwise(ends.tolist())):
        shares = dict.fromkeys(choices[cell], 0.0)
        for action, share in zip(choices[cell], lottery.shares, strict=True):
            shares[action] += share
        taken = _sequence(list(shares), actions, choices[cell + 1] if cell + 1 < len(choices) else [], shape.order)
        start, end = np.interp([lower, upper], cuts, pooled)
        inner = np.interp(start + (end - start) * np.cumsum([shares[action] for action in taken[:-1]]), pooled, cuts)
        lowers += [lower, *inner.clip(lower, upper).tolist()]
        actions += taken
    return Rule.tidy(lowers[1:], actions)


def _sequence(taken: list[int], before: list[int], after: list[int], order: list[int] | None) -> list[int]:
    """The order within one stretch that adds the fewest thresholds."""
    if order is None:
        return sorted(taken, key=lambda action: (action not in before[-1:], action in after))
    place = 0
    for action in before:
        place = order.index(action, place) if action in order[place:] else place
    return sorted(taken, key=lambda action: order.index(action, place) if action in order[place:] else len(order))


def common_order(line: Line, rules: list[Rule]) -> list[int]:
    """A short order that each of these rules keeps to."""
    order = max((rule.actions for rule in rules), key=len)
    for rule in rules:
        if not rule.keeps_to(order):
            return blend(Shape(line, 0, None), Lottery(rules, [1 / len(rules)] * len(rules), 0, np.zeros(0))).actions
    return order
