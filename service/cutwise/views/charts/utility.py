"""The expected utility as each threshold moves and the others stay."""

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.criteria import purpose_of
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.search.auto_order import auto_order
from cutwise.views.charts.along import along_the_line, mark_rule
from cutwise.views.charts.figure import GREY, Spec, colour, cut_off_below, written
from cutwise.views.charts.request import Drawing

_BASELINE = "Without observing"
_THRESHOLDS_NAMED = 7
_ROUNDING = 1e-12


def utility(classifier: Classifier, drawing: Drawing) -> Spec:
    figure, span = along_the_line(classifier, drawing)
    solution, thresholds = classifier.solution, classifier.rule.thresholds
    x = span.points(classifier.compiled.conditionals, thresholds)
    curves = _moving_each(classifier, x) if thresholds else [_with_one_cutoff(classifier, x)]

    # Where no cutoff makes a difference, the axis would zoom in on rounding errors.
    flat = all(np.allclose(y, solution.expected_utility, rtol=_ROUNDING, atol=0) for _, y in curves)

    # The worst cutoffs can lose so much that the peak would look flat.
    blind, peak = solution.baseline.expected_utility, max(y.max(initial=solution.expected_utility) for _, y in curves)
    depth = peak - blind if peak > blind + 1e-9 * abs(blind) else np.inf
    floor = min(blind - depth / 2, solution.expected_utility)
    one_by_one = 1 < len(curves) <= _THRESHOLDS_NAMED
    names = [f"Moving threshold {at + 1}" if one_by_one else "Moving a threshold" for at in range(len(curves))]
    rows = [
        {"series": name, "curve": at, "x": own, "utility": cut_off_below(y, floor)}
        for at, (name, (own, y)) in enumerate(zip(names, curves, strict=True))
        if len(own)
    ]
    rows.append({"series": _BASELINE, "curve": -1, "x": x[[0, -1]], "utility": np.array([blind, blind])})

    figure.axis("y", "Expected utility (minus the cost)", nice=True, zero=flat)
    kinds = len(set(names))
    legend = figure.series(
        [*dict.fromkeys(names), _BASELINE], [*map(colour, range(kinds)), GREY], [*[[1, 0]] * kinds, [5, 4]]
    )
    style = {"strokeWidth": 2, "interpolate": "step" if classifier.compiled.conditionals.discrete else "linear"}
    figure.layer(figure.data("utility", rows), "line", style, x="x", y="utility", detail={"field": "curve"}, **legend)
    mark_rule(figure, classifier, span)
    figure.dots("rule", ({"x": cut, "y": solution.expected_utility} for cut in span.inside(np.array(thresholds))))
    worth = f"{'gains' if solution.expected_utility > 0 else 'costs'} {written(abs(solution.expected_utility))}"
    figure.notes.insert(0, f"Higher is better. The rule {worth} per case.")
    if not purpose_of(classifier.problem.criterion).is_plain:
        figure.notes.insert(1, "It was not chosen for that alone: a higher point may miss its criterion or limits.")
    return figure.spec(drawing.title or "What the cutoff is worth")


def _moving_each(classifier: Classifier, x: Floats) -> list[tuple[Floats, Floats]]:
    """For each threshold: the points between its neighbours, and the utility with the threshold there."""
    thresholds, actions = classifier.rule
    losses, conditionals = classifier.compiled.losses, classifier.compiled.conditionals
    below, below_rule = (conditionals.cumulative(np.array(cuts)).below[:, 1:-1] for cuts in (x, thresholds))
    ends = x.searchsorted([-np.inf, *thresholds, np.inf], side="right")
    curves = []
    for at in range(len(thresholds)):
        room = slice(ends[at], ends[at + 2])
        gains = (losses[:, actions[at + 1]] - losses[:, actions[at]]) @ (below[:, room] - below_rule[:, [at]])
        curves.append((x[room], classifier.solution.expected_utility + gains))
    return curves


def _with_one_cutoff(classifier: Classifier, x: Floats) -> tuple[Floats, Floats]:
    """For a rule that has no threshold: a cutoff between its action and a neighbour in the natural order."""
    compiled, (own,) = classifier.compiled, classifier.rule.actions
    order = list(dict.fromkeys([*auto_order(compiled.conditionals, compiled.payoffs, compiled.losses), own]))
    if len(order) < 2:
        raise InputError("With one action there is no cutoff to move. Add an action.", "problem", "actions")
    start = max(0, order.index(own) - 1)
    low, high = order[start : start + 2]
    table = compiled.conditionals.cumulative(x)
    losses = compiled.losses[:, low] @ table.below[:, 1:-1] + compiled.losses[:, high] @ table.above[:, 1:-1]
    return x, classifier.solution.expected_utility + compiled.losses[:, own].sum() - losses
