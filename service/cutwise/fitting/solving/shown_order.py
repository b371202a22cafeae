"""The order of a fitted rule's actions: an action comes back only where the rows show that it should.

A model's tails are guesses. The wider of two normal classes wins on both sides, even where no row has ever been seen.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import xlogy

from cutwise.contract.arrays import Floats
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.rule import Rule
from cutwise.decision.search.free import best_free
from cutwise.fitting.data.design_effects import effective_size
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.solving.empirical import thinned
from cutwise.fitting.solving.template import ProblemTemplate

# A log likelihood ratio. Two rows beyond 200 of another class pass it, and one stray row does not.
_BEYOND_CHANCE = 6.0


@np.errstate(all="ignore")
def with_shown_order(
    template: ProblemTemplate,
    samples: Sequence[Sample],
    model: Conditionals | None = None,
    observed: Conditionals | None = None,
) -> ProblemTemplate:
    """State the order that `auto` finds on the samples, or that of the model's Bayes rule if they bear it out.

    `observed` is the samples at few enough points, if that is at hand.
    """
    terms = template.terms
    if terms.order not in (None, "auto") or terms.criterion.type == "fixed":
        return template
    order = template.compile(observed or thinned(samples)).rule_space("auto").order or []
    if model is not None and terms.order is None:
        losses = terms.criterion.linear_losses(template.compiled)
        order = _with_turns(order, samples, model, template.payoffs.regrets if losses is None else losses)
    return template.with_terms(order=[template.payoffs.actions[action] for action in order])


def _with_turns(order: list[int], samples: Sequence[Sample], model: Conditionals, losses: Floats) -> list[int]:
    """Backward elimination: drop the smaller region at the weakest threshold, until the rows show every threshold."""
    # Only actions that are best for some class mark a turn. The others, such as abstaining, lie between those.
    main = np.unique(losses.argmin(axis=1))
    thresholds, places = best_free(model, losses[:, main]).rule
    actions: list[int] = main[places].tolist()
    counts = np.diff([sample.below(np.array([-np.inf, *thresholds, np.inf])) for sample in samples]).T
    counts *= [effective_size(sample) / sample.size for sample in samples]
    while not Rule([], actions).keeps_to(order):
        evidence = _evidence(counts, (losses[:, actions[1:]] - losses[:, actions[:-1]]).T)
        weakest_first = np.argsort(evidence)[: np.count_nonzero(evidence < _BEYOND_CHANCE)].tolist()
        doubtful = ([at for at in (cut, cut + 1) if actions.count(actions[at]) > 1] for cut in weakest_first)
        if not (repeats := next(filter(None, doubtful), None)):
            is_shown = not weakest_first or len(set(actions)) < len(actions)
            return _filled(actions, order) if is_shown else order
        dropped = min(repeats, key=lambda at: counts[at].sum())
        actions[dropped] = actions[dropped - 1 if dropped else 1]
        starts = np.flatnonzero(np.diff(actions, prepend=-1))
        actions, counts = [actions[start] for start in starts], np.add.reduceat(counts, starts)
    return order


def _evidence(counts: Floats, changes: Floats) -> Floats:
    """For each threshold, the G-test's log likelihood ratio Σ O log(O / E), one-sided and with Yates's correction.

    Its table has the regions on either side, by the classes that lose and those that gain by the change of action.
    """
    sides, classes = np.array([counts[:-1], counts[1:]]), np.array([changes > 0, changes < 0])
    observed = np.einsum("stk,gtk->tsg", sides, classes) + np.array([[-0.5, 0.5], [0.5, -0.5]])
    total = observed.sum(axis=(1, 2), keepdims=True)
    expected = observed.sum(axis=1, keepdims=True) * observed.sum(axis=2, keepdims=True) / total
    return np.where(observed[:, 0, 0] > expected[:, 0, 0], xlogy(observed, observed / expected).sum(axis=(1, 2)), 0)


def _filled(actions: list[int], order: list[int]) -> list[int]:
    """The actions, with each of the order's others wherever they pass its place, or else at the nearer end."""
    filled = actions[:1]
    for start, stop in pairwise(map(order.index, actions)):
        passed = order[start + 1 : stop] if start < stop else order[stop + 1 : start][::-1]
        filled += [*(each for each in passed if each not in actions), order[stop]]
    left_out = [each for each in dict.fromkeys(order) if each not in filled]
    before = [each for each in left_out if order.index(each) < order.index(actions[0])]
    return before + filled + left_out[len(before) :]
