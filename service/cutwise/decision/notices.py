"""What is worth knowing about a chosen rule."""

from collections.abc import Iterator

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import listed, quoted
from cutwise.contract.models import Notice
from cutwise.decision.compiled import Choice, CompiledProblem
from cutwise.decision.cutoffs import Cutoff
from cutwise.decision.search.ordered import best_ordered

_TIES_LISTED = 1000
# An outermost region is a far tail if it holds less than this share of its action's cases.
_FAR_TAIL = 0.25
_REGIONS_PER_ACTION = 6


def notices_of(compiled: CompiledProblem, choice: Choice, masses: Floats) -> Iterator[Notice]:
    taken = set(choice.rule.actions)
    yield from _unused([name for action, name in enumerate(compiled.payoffs.actions) if action not in taken])
    if choice.ties:
        yield Notice(
            code="tied_optima",
            detail=f"Other cutoffs are just as good: {listed(map(Cutoff, choice.ties))}. "
            "The middle one of its equals is used.",
            thresholds=list(choice.ties[:_TIES_LISTED]),
        )
    # Among many more regions than actions, as on noisy data, the outermost are nothing special.
    if choice.order is None and len(taken) < len(choice.rule.actions) <= _REGIONS_PER_ACTION * len(taken):
        yield from _tail_reversal(compiled, choice, masses)


def _tail_reversal(compiled: CompiledProblem, choice: Choice, masses: Floats) -> Iterator[Notice]:
    """Warns of an action that wins again in a far tail, and names the order that removes that region."""
    rule, probabilities = choice.rule, (compiled.priors @ masses).tolist()
    rates = [0.0] * len(compiled.payoffs.actions)
    for action, probability in zip(rule.actions, probabilities, strict=True):
        rates[action] += probability
    far = [share < _FAR_TAIL * rates[action] for action, share in zip(rule.actions, probabilities, strict=True)]
    first, last = 0, len(far) - 1
    while first < last and far[first] and rule.actions[first] in rule.actions[first + 1 :]:
        first += 1
    while first < last and far[last] and rule.actions[last] in rule.actions[first:last]:
        last -= 1
    names = compiled.payoffs.actions
    places = []
    if first > 0:
        places.append(f"{quoted(names[rule.actions[0]])} wins again below {rule.thresholds[0]:.6g}")
    if last < len(far) - 1:
        places.append(f"{quoted(names[rule.actions[-1]])} wins again from {rule.thresholds[-1]:.6g} up")
    if places and len(order := rule.actions[first : last + 1]) <= 2 * len(names):
        cost, remedy = _cost_of_order(compiled, choice, masses, first, last), [names[action] for action in order]
        price = "" if cost is None else f", which costs about {cost:.3g} more per observation"
        yield Notice(
            code="tail_reversal",
            detail=f"{', and '.join(places)}. If you do not trust the distributions that far out, set order to "
            f"[{listed(remedy)}]{price}.",
            order=remedy,
            cost=cost,
        )


def _cost_of_order(compiled: CompiledProblem, choice: Choice, masses: Floats, first: int, last: int) -> float | None:
    """Exact for expected utility; to first order with limits or minimax; None for criteria that ignore costs."""
    weights = compiled.losses if compiled.criterion.is_plain else choice.lagrangian
    if weights is None:
        return None
    rule, losses = choice.rule, (masses.T @ weights).tolist()
    order = rule.actions[first : last + 1]

    def cost_of_giving(regions: range, action: int) -> float:
        return float(sum([losses[region][action] - losses[region][rule.actions[region]] for region in regions]))

    extended = cost_of_giving(range(first), order[0]) + cost_of_giving(range(last + 1, len(losses)), order[-1])
    if len(order) == 1:
        return extended
    # The outermost kept regions spread over the tails, unless it is nearly as cheap to give one of them up.
    given_up = min(cost_of_giving(range(first, first + 1), order[1]), cost_of_giving(range(last, last + 1), order[-2]))
    if 10 * extended < given_up:
        return extended
    ordered = best_ordered(compiled.conditionals, weights, order).rule
    return float(((compiled.confusion(ordered) - compiled.confusion(rule)) * weights).sum())


def never_chosen(actions: list[str], confusion: Floats) -> list[Notice]:
    """For a rule that has no thresholds."""
    return _unused([action for action, rates in zip(actions, confusion.T, strict=True) if not rates.any()])


def _unused(actions: list[str]) -> list[Notice]:
    return [Notice(code="action_never_chosen", detail=f"No observation leads to {listed(actions)}.")] if actions else []
