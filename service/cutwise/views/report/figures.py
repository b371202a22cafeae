"""The charts that suit each kind of rule."""

from collections.abc import Iterator

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored, numbers_of
from cutwise.contract.errors import InputError
from cutwise.contract.models import Bounds, Range
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import Problem
from cutwise.decision.rule import Rule
from cutwise.fitting.answer import Fit
from cutwise.fitting.comparison.delong import roc_curve
from cutwise.fitting.data.design_effects import effective_size
from cutwise.fitting.data.rows import outside_of
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.evaluation.auc import area_under_curve
from cutwise.fitting.reading import rows_of
from cutwise.fitting.request import FitRequest
from cutwise.trades.conformance import conformance
from cutwise.trades.tolerance import ACCEPT, REJECT, Tolerance, ToleranceRequest
from cutwise.views.charts.boundary import boundary
from cutwise.views.charts.densities import densities
from cutwise.views.charts.detection import roc, roc_title
from cutwise.views.charts.figure import Spec, colour, short
from cutwise.views.charts.readings import readings
from cutwise.views.charts.request import Drawing
from cutwise.views.charts.roc_figure import mark_points, roc_figure, shade_band
from cutwise.views.charts.segments import by_segment
from cutwise.views.charts.stakes import cutoff_by_stake

_MOST_SEGMENTS = 6
# Unchecked, since checking would first build the validators of every kind of subject.
WIDE, SQUARE = Drawing.model_construct(height=300), Drawing.model_construct(height=420)


def of_rule(classifier: Classifier, specification: Range | None = None) -> Iterator[Spec | str]:
    """The classes along the rule's axis or the cutoff by stake, in each segment; and two features' plane."""
    problem, segments = classifier.problem, list(classifier.segments)
    draw = cutoff_by_stake if problem.stakes else densities
    drawing = WIDE.model_copy(update={"specification": specification})
    with np.errstate(all="ignore"):
        try:
            for name in segments[:_MOST_SEGMENTS]:
                yield by_segment(draw, classifier, drawing.model_copy(update={"segment": name}))
            if len(segments) > _MOST_SEGMENTS:
                yield f"The first {_MOST_SEGMENTS} of {len(segments):,} segments are drawn."
            if not segments and problem.has_axis:
                yield draw(classifier, drawing)
            if not segments and not problem.stakes and problem.is_joint and len(problem.features or ()) == 2:
                yield boundary(classifier, Drawing())
        except InputError as error:
            yield f"A figure is left out. {error.faults[0].detail}"


def of_readings(
    sent: Floats | Censored, weights: Floats | None, classifier: Classifier, specification: Range | None = None
) -> Spec | str:
    """For a model that was fitted to readings whose classes are not known. Censored ones lie beyond the chart."""
    values, drawing = numbers_of(sent).ravel(), WIDE.model_copy(update={"specification": specification})
    used = ~(np.isnan(values) | outside_of(classifier.problem.valid_range, values))
    if weights is not None:
        used &= weights > 0
    if isinstance(sent, Censored):
        below, above = (used & (np.sign(sent.signs.ravel()) == sign) for sign in (-1, 1))
        ends = Bounds.of(values[below].max(initial=-np.inf), values[above].min(initial=np.inf))
        drawing = drawing.model_copy(update={"x_range": Range.model_construct(**dict(ends))})
        values = np.select([below, above], [-np.inf, np.inf], values)
    sample = Sample.of(values[used], None if weights is None else weights[used])
    with np.errstate(all="ignore"):
        try:
            return readings(sample, classifier, drawing)
        except InputError as error:
            return f"A figure is left out. {error.faults[0].detail}"


def of_tolerance(request: ToleranceRequest, answer: Tolerance, reading: str | None) -> Iterator[Spec | str]:
    if answer.solution and isinstance(answer.problem, Problem):
        problem = answer.problem.model_copy(update={"features": [reading or "Reading"]})
        classifier: Classifier | None = Classifier(problem, answer.solution)
    else:
        classifier = _first_stage(request, answer)
    if classifier:
        yield from of_rule(classifier, request.specification)
    if classifier and request.readings is not None:
        yield of_readings(request.readings, None, classifier, request.specification)


@np.errstate(all="ignore")
def _first_stage(request: ToleranceRequest, answer: Tolerance) -> Classifier | None:
    """Where a first reading is accepted, retested or rejected."""
    process = answer.process_fit.process if answer.process_fit else request.process
    if process is None or not answer.retest or not answer.retest.within:
        return None
    first, last = _ends(answer.retest.within)
    inner = _ends(answer.acceptance) if answer.acceptance else (first, first)
    actions, rule = [REJECT, "retest", ACCEPT], Rule.tidy([first, *inner, last], [0, 1, 2, 1, 0])
    fixed = {"type": "fixed", "thresholds": rule.thresholds, "actions": [actions[at] for at in rule.actions]}
    classes = conformance(process, request.specification, request.noise_sd)[0]
    terms = {"features": ["first reading"], "actions": actions, "costs": [[1, 0, 0], [0, 0, 1]], "criterion": fixed}
    return Classifier({"classes": classes, **terms})


def _ends(bounds: Bounds) -> tuple[float, float]:
    return -np.inf if bounds.lower is None else bounds.lower, np.inf if bounds.upper is None else bounds.upper


def roc_of_model(classifier: Classifier) -> list[Spec]:
    problem = classifier.problem
    if problem.segments or problem.stakes or not problem.has_axis:
        return []
    with np.errstate(all="ignore"):
        return [roc(classifier, SQUARE)]


def roc_of_rows(request: FitRequest, fit: Fit) -> list[Spec]:
    """The curve whose area is the fit's `auc`: that of the rows themselves, whatever the model."""
    if fit.auc is None or fit.positive is None or fit.diagnostics is None:
        return roc_of_model(fit.classifier)
    place, samples = fit.solution.classes.index(fit.positive), _scores(request, fit.classifier)
    positive, negative = samples[place], samples[1 - place]
    upward = area_under_curve(negative, positive)[0]
    is_upward = abs(upward - fit.auc) <= abs(1 - upward - fit.auc)
    curve = roc_curve(negative, positive, fit.auc, is_positive_higher=is_upward)
    true, false = rates = np.array([curve.true_positive_rates, curve.false_positive_rates])

    figure = roc_figure(SQUARE)
    figure.notes.append(f"Detecting {short(fit.positive)}, on the fitted rows. Area under the curve: {fit.auc:.3f}.")
    shade_band(figure, rates, map(effective_size, (positive, negative)), request.level, colour(place))
    style = {"strokeWidth": 2, "color": colour(place)}
    figure.layer(figure.data("roc", [{"fpr": false, "tpr": true}]), "line", style, x="fpr", y="tpr")
    actions, cuts = [region.action for region in fit.solution.regions], fit.solution.thresholds
    if cuts and len(set(actions)) == len(actions):
        below = np.array([sample.below(np.array(cuts)) / sample.size for sample in (positive, negative)])
        mark_points(figure, zip(*(1 - below if is_upward else below).tolist(), map(fit.cutoffs, cuts), strict=True))
        figure.notes.append("A dot is a cutoff.")
    elif (own := fit.diagnostics).sensitivity is not None and own.specificity is not None:
        mark_points(figure, [(own.sensitivity, 1 - own.specificity, "the rule")])
        figure.notes.append("The rule is not one cutoff, so it may lie off the curve.")
    if request.is_multivariate:
        figure.notes.append("The score was fitted to these rows, which flatters both curve and band.")
    return [figure.spec(roc_title(fit.problem))]


def _scores(request: FitRequest, classifier: Classifier) -> list[Sample]:
    samples = rows_of(request).ranked().without_context().samples
    return [each if each.values.ndim == 1 else each.with_values(classifier.scores(each.values)) for each in samples]
