"""The best rule that ignores the segments: one plain problem, whose classes are mixtures over them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.conditionals import Conditionals, conditionals_of
from cutwise.decision.constrained.objective import Objective
from cutwise.decision.constrained.optimize import minimize
from cutwise.decision.criteria.limit import ON_PAPER, Limit
from cutwise.decision.search.rule_space import RuleSpace
from cutwise.decision.segments.population import Segments
from cutwise.decision.segments.programme import SMALLEST_UNIT, limit_row
from cutwise.distributions.laws.mixture import mixture_of

# Classes that cannot be pooled, since their payoffs or their limits differ.
_MOST_WITH_LIMITS, _MOST_SAMPLED = 60, 200
_MOST_PAIRS = 12


def blind_loss(segments: Segments, limits: Sequence[Limit]) -> float | None:
    """Its expected cost above that of knowing the class. None if none was found within the limits."""
    has_gap = any(limit.max_gap is not None for limit in limits)
    apart = set(segments.names) if has_gap else {limit.segment for limit in limits}
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for at, (name, part) in enumerate(zip(segments.names, segments.parts, strict=True)):
        alike[name in apart and name, part.payoffs.utilities.tobytes()].append(at)
    groups = list(alike.values())
    if len(groups) > 1 and len(groups) * len(segments.priors) > (
        _MOST_WITH_LIMITS if limits else _MOST_SAMPLED if segments.discrete else np.inf
    ):
        return None

    def stacked(tables: Floats) -> Floats:
        return np.concatenate([tables[group].sum(axis=0) for group in groups])

    whole = _pooled(segments, [list(range(len(segments.names)))])
    plain = segments.parts[0]._replace(payoffs=segments.payoffs, priors=segments.priors, conditionals=whole)
    space = plain.rule_space("free")._replace(conditionals=_pooled(segments, groups) if len(groups) > 1 else whole)
    losses = stacked(segments.shares[:, None, None] * [part.losses for part in segments.parts])
    rows, gaps = [], []
    for limit in limits:
        table, bound = limit_row(segments, limit)
        if limit.max_gap is None:
            rows.append((stacked(table), bound))
        else:
            gaps.append((np.array([stacked(table * own[:, None, None]) for own in np.eye(len(groups))]), bound))
    return _least_loss(space, losses, rows, gaps)


def _least_loss(
    space: RuleSpace, losses: Floats, rows: list[tuple[Floats, float]], gaps: list[tuple[Floats, float]]
) -> float | None:
    """A gap limits every pair of segments. Only the pairs that break it are added, one round at a time."""
    rule = space.best(losses).rule
    for _ in range(_MOST_PAIRS):
        if rows:
            tables, bounds = (np.array(each) for each in zip(*rows, strict=True))
            units = bounds.clip(SMALLEST_UNIT)
            objective = Objective(np.array([losses, *tables, np.abs(tables).sum(axis=0)]), bounds * ON_PAPER, units)
            rule = minimize(space, objective).rule
            if objective.merit(space.conditionals, rule).excess > 1e-9:
                return None
        confusion, count = space.confusion(rule), len(rows)
        for by_segment, most in gaps:
            if np.ptp(rates := (by_segment * confusion).sum(axis=(1, 2))) > most + 1e-9:
                rows.append((by_segment[rates.argmax()] - by_segment[rates.argmin()], most))
        if len(rows) == count:
            return float((losses * confusion).sum())
    return None


def _pooled(segments: Segments, groups: list[list[int]]) -> Conditionals:
    """Each class within each group."""
    laws, mixtures = [part.conditionals.laws for part in segments.parts], []
    for group in groups:
        for position, weights in enumerate(segments.joint[group].T):
            shares = (weights if weights.any() else segments.shares[group]).tolist()
            mixtures.append(mixture_of([(share, laws[at][position]) for share, at in zip(shares, group, strict=True)]))
    return conditionals_of(mixtures)
