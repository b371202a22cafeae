"""Telling one class from the rest: the ROC curve and the decision curve."""

from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.positive import default_positive
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import Problem
from cutwise.decision.rule import midpoint
from cutwise.decision.search.auto_order import class_order, outer_class
from cutwise.distributions.families.tabulated import Kde
from cutwise.views.charts.along import cutoff_writer
from cutwise.views.charts.figure import GREY, INK, PERCENT, Figure, Spec, colour, cut_off_below, label, short
from cutwise.views.charts.request import Drawing
from cutwise.views.charts.roc_figure import mark_points, roc_figure, shade_band
from cutwise.views.charts.span import Span

_FEWEST_INTERVALS = 1000
_ROC_STEPS = 400
_AREAS_NAMED = 6
_LEVEL = 0.95
# Divided, so that each is the very number that a reading such as 0.35 is.
_RISKS = np.arange(199) / 200


class _Intervals(NamedTuple):
    """The axis in small intervals. Both tables have a row per class and a column per interval."""

    masses: Floats
    likelihoods: Floats


def roc(classifier: Classifier, drawing: Drawing) -> Spec:
    classes = classifier.solution.classes
    every_class = drawing.positive is None and len(classes) > 2
    detected = list(range(len(classes))) if every_class else [_positive(classifier, drawing)]
    intervals = _intervals(classifier)
    by_cutoff = len(classes) == 2 and _is_one_sided(classifier)
    trace = _roc_by_cutoff if by_cutoff else _roc_by_likelihood_ratio
    curves = [trace(intervals, _against_rest(classifier, at)) for at in detected]
    names = [classes[at] for at in detected]

    figure = roc_figure(drawing)
    conditionals, first = classifier.compiled.conditionals, detected[0]
    if by_cutoff and isinstance(conditionals, SampleConditionals) and max(sizes := conditionals.sizes()) < np.inf:
        shade_band(figure, curves[0], (sizes[first], sizes[1 - first]), _LEVEL, colour(first))
    thinned = [_thinned(curve) for curve in curves]
    rows = ({"series": label(name), "fpr": own[1], "tpr": own[0]} for name, own in zip(names, thinned, strict=True))
    legend = figure.series(names, [colour(at) for at in detected])
    figure.layer(figure.data("roc", rows), "line", {"strokeWidth": 2}, x="fpr", y="tpr", **legend)
    if by_cutoff and classifier.rule.thresholds:
        is_upward = _area(_rates((_against_rest(classifier, first) @ intervals.masses)[:, ::-1])) >= 0.5
        mark_points(figure, _points_of_rule(classifier, first, is_upward))
    else:
        rates = (_rates_of_rule(classifier, at) for at in detected)
        mark_points(figure, ((true, false, "") for true, false in rates))

    if len(curves) <= _AREAS_NAMED:
        areas = ", ".join(f"{_area(curve):.3f} for {short(name)}" for name, curve in zip(names, curves, strict=True))
        figure.notes.append(f"Area under the curve: {areas}.")
    figure.notes.append("A dot is a cutoff." if by_cutoff else "Cases are ranked by likelihood. A dot is the rule.")
    return figure.spec(drawing.title or roc_title(classifier.problem))


def roc_title(problem: Problem) -> str:
    if problem.is_joint or problem.score:
        return "ROC curve of the score"
    return f"ROC curve of {short(problem.features[0])}" if problem.features else "ROC curve"


def _points_of_rule(classifier: Classifier, positive: int, is_upward: bool) -> list[tuple[float, float, str]]:
    """Each cutoff of a rule that moves along the curve, at its true and false positive rates."""
    compiled, cuts = classifier.compiled, classifier.rule.thresholds
    below = (_against_rest(classifier, positive) @ compiled.conditionals.masses_between(np.array(cuts))).cumsum(axis=1)
    write = cutoff_writer(classifier, Span.of(compiled.conditionals, cuts, None))
    points = (1 - below if is_upward else below).clip(0, 1).T.tolist()
    return [(true, false, write(cut)) for (true, false), cut in zip(points, cuts, strict=False)]


def decision_curve(classifier: Classifier, drawing: Drawing) -> Spec:
    positive = _positive(classifier, drawing)
    name, prior = classifier.solution.classes[positive], classifier.priors[positive]
    shares, sides = np.array([prior, 1 - prior]), _against_rest(classifier, positive)
    if _reads_probabilities(classifier, drawing):
        is_complement = len(sides.T) == 2 and class_order(classifier.compiled.conditionals)[0] == positive
        strategy, acted_on = "Act on the predicted risk", sides @ _reaching_each_risk(classifier, is_complement)
        meaning = f"{'1 minus the' if is_complement else 'The'} reading is taken as the probability of {short(name)}."
    else:
        strategy, acted_on = "Best cutoff for each risk", _best_at_each_risk(classifier, sides, shares)
        meaning = "The risks are the problem's own posteriors, so calibration is not tested."

    def net_benefit(rates: Floats) -> Floats:
        """prior·TPR - (1 - prior)·FPR·risk / (1 - risk)."""
        return cut_off_below(shares[0] * rates[0] - shares[1] * rates[1] * _RISKS / (1 - _RISKS), -prior / 10)

    curves = {
        strategy: net_benefit(acted_on),
        "This rule": net_benefit(_rates_of_rule(classifier, positive)),
        "Act on all": net_benefit(np.ones(2)),
        "Act on none": net_benefit(np.zeros(2)),
    }
    figure = Figure(drawing.width, drawing.height)
    figure.axis("x", f"Risk of {short(name)} at which acting pays", format=PERCENT, domain=[0, 1])
    figure.axis("y", "Net benefit")
    rows = ({"series": series, "risk": _RISKS, "net_benefit": y} for series, y in curves.items())
    legend = figure.series(list(curves), [colour(0), colour(1), GREY, INK], [[1, 0], [7, 3], [1, 0], [2, 3]])
    figure.layer(figure.data("net_benefit", rows), "line", {"strokeWidth": 2}, x="risk", y="net_benefit", **legend)
    figure.notes.append("Net benefit is true positives per case, less false ones weighted by the odds of the risk.")
    figure.notes.append(meaning)
    return figure.spec(drawing.title or "Decision curve")


def _reads_probabilities(classifier: Classifier, drawing: Drawing) -> bool:
    """As the drawing says or else, for two classes, whether every reading lies from 0 to 1."""
    problem = classifier.problem
    if drawing.probabilities:
        _require_probabilities(classifier)
    if drawing.probabilities is not None:
        return drawing.probabilities
    if problem.is_joint or len(problem.classes) > 2:
        return False
    if kernels := [each.distribution.values for each in problem.classes if isinstance(each.distribution, Kde)]:
        # Kernels spill over the ends, though the rows do not.
        return all(values.min() >= 0 and values.max() <= 1 for values in kernels)
    return not _beyond_probabilities(classifier).any()


def _require_probabilities(classifier: Classifier) -> None:
    problem = classifier.problem
    if problem.is_joint or (problem.score and _beyond_probabilities(classifier).any()):
        detail = "This rule cuts a score of several features, which is no probability."
        raise InputError(f"{detail} Remove this, or fit the one column of probabilities.", "probabilities")
    # A family that was fitted to probabilities spills over their ends, but not this far.
    if (share := classifier.priors @ _beyond_probabilities(classifier)) > 0.5:
        detail = f"{share:.0%} of the readings lie outside 0 to 1."
        raise InputError(f"{detail} Remove this or, if they are percentages, divide them by 100.", "probabilities")


def _beyond_probabilities(classifier: Classifier) -> Floats:
    """Each class's mass below 0 or above 1."""
    masses = classifier.compiled.conditionals.masses_between(np.array([0, np.nextafter(1, 2)]))
    return np.asarray(masses[:, ::2].sum(axis=1))


def _reaching_each_risk(classifier: Classifier, is_complement: bool) -> Floats:
    """Vickers and Elkin's strategy. By class and risk t: P(reading >= t), or P(1 - reading >= t)."""
    conditionals = classifier.compiled.conditionals
    if is_complement:
        cuts = np.nextafter((1 - _RISKS).round(12), 2)[::-1]
        return conditionals.masses_between(cuts).cumsum(axis=1)[:, -2::-1]
    return conditionals.masses_between(_RISKS)[:, ::-1].cumsum(axis=1)[:, -2::-1]


def _best_at_each_risk(classifier: Classifier, sides: Floats, shares: Floats) -> Floats:
    """By side and risk t: the share of cases whose posterior of the positive class is t or more."""
    intervals = _intervals(classifier)
    joint = shares[:, None] * (sides @ intervals.likelihoods)
    steps = _RISKS.searchsorted(np.nan_to_num(joint[0] / joint.sum(axis=0)), side="right") - 1
    return np.array([np.bincount(steps, row, len(_RISKS))[::-1].cumsum()[::-1] for row in sides @ intervals.masses])


def _positive(classifier: Classifier, drawing: Drawing) -> int:
    payoffs = classifier.payoffs
    name = drawing.positive or default_positive(payoffs.classes, classifier.priors, classifier.problem.criterion)
    return payoffs.class_index(name, "positive")


def _against_rest(classifier: Classifier, positive: int) -> Floats:
    """Two rows of weights on the classes: the positive one, and the others in their usual mix."""
    own = np.eye(len(classifier.priors))[positive]
    rest = classifier.priors * (1 - own)
    rest = rest if rest.any() else 1 - own
    return np.array([own, rest / rest.sum()])


def _rates_of_rule(classifier: Classifier, positive: int) -> Floats:
    """How often the positive class, and the rest, get the positive class's right action."""
    compiled = classifier.compiled
    taken = compiled.confusion(classifier.rule)[:, compiled.payoffs.right[positive]]
    return np.asarray(_against_rest(classifier, positive) @ taken).clip(0, 1)


def _is_one_sided(classifier: Classifier) -> bool:
    actions = classifier.rule.actions
    if len(actions) == 1:
        return outer_class(classifier.compiled.conditionals) is None
    return len(set(actions)) == len(actions)


def _intervals(classifier: Classifier) -> _Intervals:
    conditionals = classifier.compiled.conditionals
    points = conditionals.points()
    if isinstance(conditionals, SampleConditionals):
        return _Intervals(
            conditionals.counts / conditionals.totals, np.exp(classifier.log_likelihoods_of_scores(points))
        )
    if conditionals.discrete:
        cuts = midpoint(points[:-1], points[1:])
    else:
        parts = -(-_FEWEST_INTERVALS // len(points))
        cuts = np.interp(np.arange(len(points) * parts) / parts, np.arange(len(points)), points)
    masses = conditionals.masses_between(np.union1d(cuts, classifier.rule.thresholds))
    return _Intervals(masses, masses)


def _rates(masses: Floats) -> Floats:
    """The true and false positive rates as one interval after another is called positive."""
    return np.pad(masses.cumsum(axis=1), ((0, 0), (1, 0))).clip(0, 1)


def _roc_by_cutoff(intervals: _Intervals, sides: Floats) -> Floats:
    masses = sides @ intervals.masses
    return max(_rates(masses[:, ::-1]), _rates(masses), key=_area)


def _roc_by_likelihood_ratio(intervals: _Intervals, sides: Floats) -> Floats:
    own, rest = sides @ intervals.likelihoods
    rank = np.unique(np.nan_to_num(np.log(rest) - np.log(own)), return_inverse=True)[1]
    return _rates(np.array([np.bincount(rank, row) for row in sides @ intervals.masses]))


def _area(rates: Floats) -> float:
    return float(np.trapezoid(rates[0], rates[1]))


def _thinned(rates: Floats) -> Floats:
    """Both ends of each run of points that lie closer together than a pixel."""
    changes = np.flatnonzero(np.diff((rates.sum(axis=0) * _ROC_STEPS).astype(int)))
    return rates[:, np.unique([0, *changes, *changes + 1, rates.shape[1] - 1])]
