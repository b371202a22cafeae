"""The best rules of many samples at once, such as folds or resamples."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import InputError
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.rule import Rule, midpoint
from cutwise.fitting.solving.estimates import Refit, best_rule
from cutwise.fitting.solving.pruning import Blocks, Pruner


def optima(
    compiled: CompiledProblem, pruner: Pruner, runs: Indices, points: Floats, below: Floats
) -> Iterator[Refit | None]:
    """Each run's best rule, from the rows below each of its points. Where bounds leave several, the search chooses."""
    starts = np.flatnonzero(np.diff(runs, prepend=-1))
    best = pruner.best(Blocks(runs, below, below))
    is_settled = (np.add.reduceat(best, starts, axis=1, dtype=np.intp) == 1).all(axis=0)
    cuts = np.maximum.reduceat(best * np.arange(len(runs)), starts, axis=1)
    thresholds = np.where(cuts > starts, midpoint(points[cuts - 1], points[cuts]), -np.inf).T.tolist()
    masses = np.diff(below[:, cuts] / below[:, -1, None, None], axis=1, prepend=0, append=1)
    confusions = np.einsum("kpr,pa->rka", masses, np.eye(len(compiled.payoffs.actions))[pruner.order])
    counts = np.diff(below)
    for run, (start, stop) in enumerate(pairwise([*starts.tolist(), len(runs)])):
        if is_settled[run]:
            rule = Rule.tidy(thresholds[run], pruner.order)
            yield Refit(rule, confusions[run], rule.actions_at)
        else:
            resample = SampleConditionals(points[start : stop - 1], counts[:, start : stop - 1])
            yield searched(compiled._replace(conditionals=resample))


def searched(compiled: CompiledProblem) -> Refit | None:
    """None if no rule meets the limits."""
    try:
        return best_rule(compiled)
    except InputError:
        return None
