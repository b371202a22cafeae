"""Whether to move a rule. The outcomes must show both that its problem no longer holds and that a refit saves money."""

from dataclasses import replace
from datetime import UTC

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.censored import numbers_of
from cutwise.contract.errors import InputError, listed
from cutwise.decision.criteria import purpose_of
from cutwise.decision.predict.classifier import Classifier
from cutwise.fitting.data.rows import outside_of, unusable
from cutwise.fitting.performance.answer import Advice, Saving
from cutwise.fitting.performance.change import find_change
from cutwise.fitting.performance.history import Cases, codes_of, own_segments
from cutwise.fitting.performance.priced import NONE, PricedTallies
from cutwise.fitting.performance.proposal import costs_of, decided, fitted_rows, may_be_guaranteed, refitted
from cutwise.fitting.performance.saving import Comparison

_FEWEST_CASES, _FEWEST_OF_A_KIND = 100, 10
_FOLDS = 5
# Of the cost that a rule could avoid if it knew each class. A smaller saving is not worth a new version.
_WORTH_MOVING = 0.02
# The same for the interval's lower end, where the process may be the one that the rule was fitted to.
# A fit to N rows misses the least cost by a share that falls as 1 / N, so this does too, between these bounds.
_WORTH_REFITTING_TIMES_ROWS, _WORTH_REFITTING = 75, (0.05, 0.15)
_LEAST_POSTERIOR = 1e-6
_MOST_READINGS_REFITTED = 100_000


def advise(rule: Classifier, priced: PricedTallies, cases: Cases) -> Advice:
    """`priced` has this rule's tallies, and `cases` the latest of its labelled cases."""
    if unseen := priced.unlabelled_actions:
        return _too_few(f"No case that got {listed(unseen)} has an outcome. Follow up a random few of them.")
    if np.isnan(priced["cost"]).any():
        return _too_few("Cases came with stakes, and the stored problem has no costs_per_stake. Store it with them.")
    earlier = max(int(priced["cases"][priced["label"] != NONE].sum()) - len(cases), 0)
    if len(cases) < _FEWEST_CASES:
        return _too_few(f"This version has {len(cases)} outcomes. Advice takes at least {_FEWEST_CASES}.")
    cases = replace(cases, segments=own_segments(rule, cases.segments.tolist()))
    labels, posteriors = codes_of(cases.labels, rule.solution.classes), decided(rule, cases)[1]
    readings = numbers_of(cases.observations)
    usable = ~(unusable(readings) | outside_of(rule.problem.valid_range, readings))
    usable &= (labels != NONE) & (codes_of(cases.actions, rule.solution.actions) != NONE)
    if rule.segments:
        usable &= codes_of(cases.segments, list(rule.segments)) != NONE
    cases, labels, rows = cases[usable], labels[usable], fitted_rows(rule)
    posteriors = _floored(posteriors[:, usable], rows)

    if len(cases) and (change := find_change(posteriors, labels, cases.at, earlier, rows)):
        margin = 0 if change.is_beyond_estimation else np.clip(_WORTH_REFITTING_TIMES_ROWS / rows, *_WORTH_REFITTING)
        start = max(change.start, len(cases) - _MOST_READINGS_REFITTED // readings[0].size)
        advice = _after_change(rule, priced, cases[start:], labels[start:], posteriors[:, start:], margin)
        return advice.model_copy(update={"since": cases.at[start].item().replace(tzinfo=UTC)})
    if len(labels) - np.bincount(labels, minlength=1).max() < _FEWEST_OF_A_KIND:
        return _too_few(f"Fewer than {_FEWEST_OF_A_KIND} outcomes lie outside the commonest class. Wait for more.")
    return Advice(verdict="keep", detail="The outcomes agree with the stored problem, as far as they can tell.")


def _floored(posteriors: Floats, rows: float) -> Floats:
    """No outcome is taken for impossible. A reading that no class can produce so has even posteriors."""
    raised = np.nan_to_num(posteriors) + max(1 / rows, _LEAST_POSTERIOR)
    return np.asarray(raised / raised.sum(axis=0))


def _after_change(
    rule: Classifier, priced: PricedTallies, cases: Cases, labels: Indices, posteriors: Floats, margin: float
) -> Advice:
    changed, names = "The outcomes no longer fit the stored problem", rule.solution.actions
    priced = priced.where(priced["day"] >= cases.at[0].astype("datetime64[D]"))
    actions = codes_of(cases.actions, names)
    seen = dict(zip(names, np.bincount(actions, minlength=len(names)).tolist(), strict=True))
    # An action that is rare is well known if all its cases are followed up.
    scarce = [name for name, share in priced.labelled_shares.items() if seen[name] < _FEWEST_OF_A_KIND * (1 - share)]
    absent = rule.segments.keys() - cases.segments.tolist()
    scarce += sorted(absent.union(priced.blind_segments(_FEWEST_OF_A_KIND)))
    if scarce or len(cases) < _FEWEST_CASES:
        those = f" for {listed(scarce)}" if scarce else ""
        return _too_few(f"{changed}, but since then there are too few{those} to fit a rule to.")
    weights = _weights(priced, cases, actions, names)
    try:
        proposed = refitted(rule, cases, weights, guarantee=may_be_guaranteed(rule))
        folds, others, their_posteriors = _cross_validated(rule, cases, labels, weights)
    except InputError as error:
        return _too_few(f"{changed}, but no rule could be fitted in its place. {error.faults[0].detail}")
    costs = costs_of(rule, cases, actions)
    gains = costs - costs_of(rule, cases, np.where(np.isnan(their_posteriors[0]), actions, others))
    # On one reading the stored posteriors rank the cases. Otherwise the change may lie in something that they ignore.
    has_context = cases.observations.ndim > 1 or bool(cases.context(rule))
    terms = np.log([posteriors, _floored(their_posteriors, len(cases))] if has_context else [posteriors])
    saving = Comparison(gains, labels, weights / weights.sum(), folds, terms).saving()
    least = np.minimum.reduce([costs_of(rule, cases, np.full(len(cases), each)) for each in range(len(names))])
    avoidable = np.average((costs - least)[labels, np.arange(len(cases))], weights=weights)
    return _verdict(changed, saving, float(avoidable), margin, proposed)


def _verdict(changed: str, saving: Saving, avoidable: float, margin: float, proposed: Classifier) -> Advice:
    lower, upper = saving.interval.lower or 0, saving.interval.upper or 0
    amount = f"{saving.mean:.3g} per case ({lower:.3g} to {upper:.3g})"
    if lower > margin * avoidable and saving.mean > _WORTH_MOVING * avoidable:
        detail = f"{changed}, and a rule fitted to them saves {amount}. To move, store this advice's problem."
        return Advice(
            verdict="move", detail=detail, saving=saving, problem=proposed.problem, solution=proposed.solution
        )
    if saving.mean > _WORTH_MOVING * avoidable:
        detail = f"{changed}. A rule fitted to them may save {amount}, but it takes more outcomes to be sure."
        return Advice(verdict="too_few", detail=detail, saving=saving)
    remedy = "If the cost has risen, look at the process or the measurement."
    if not purpose_of(proposed.problem.criterion).is_plain:
        remedy = "This rule may no longer meet its criterion or limits. If they matter more than the cost, fit again."
    detail = f"{changed}, but a rule fitted to them under the same terms saves little or nothing: {amount}. {remedy}"
    return Advice(verdict="keep", detail=detail, saving=saving)


def _weights(priced: PricedTallies, cases: Cases, actions: Indices, names: list[str]) -> Floats:
    """The tallies' weight for each case's segment and action."""
    table = np.ones((len(priced.segments) + 1, len(priced.actions)))
    labelled = priced.weights > 0
    table[priced["segment"][labelled], priced["action"][labelled]] = priced.weights[labelled]
    in_tallies = np.array([priced.actions.index(name) for name in names])
    return np.asarray(table[codes_of(cases.segments, priced.segments), in_tallies[actions]])


def _cross_validated(
    rule: Classifier, cases: Cases, labels: Indices, weights: Floats
) -> tuple[Indices, Indices, Floats]:
    """Each case's stratified fold, and its action and posteriors under a rule fitted to the other folds.

    Those rules keep their limits with a guarantee, so that no saving comes from breaking one by chance.
    """
    folds, actions = np.empty((2, len(cases)), dtype=np.intp)
    folds[np.lexsort([np.random.default_rng(0).random(len(cases)), labels])] = np.arange(len(cases)) % _FOLDS
    posteriors = np.empty((len(rule.solution.classes), len(cases)))
    for fold in range(_FOLDS):
        held = folds == fold
        without = refitted(rule, cases[~held], weights[~held], guarantee=True)
        actions[held], posteriors[:, held] = decided(without, cases[held])
    return folds, actions, posteriors


def _too_few(detail: str) -> Advice:
    return Advice(verdict="too_few", detail=detail)
