"""The main chart: each class's density, with the thresholds marked and the error areas shaded."""

import math
from typing import Literal, NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.conditionals import Conditionals, SampleConditionals
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.rule import Rule
from cutwise.views.charts.along import along_the_line, mark_rule
from cutwise.views.charts.figure import Spec, as_given, colour, label, short
from cutwise.views.charts.request import Drawing
from cutwise.views.charts.span import Span, whole_numbers

_FEWEST_BINS, _MOST_BINS, _MOST_COUNTS = 12, 60, 120
_ENVELOPE_BINS = 120
_INVISIBLE, _FLAT = 1e-4, 0.1
_ERRORS_NAMED = 4


class _Curves(NamedTuple):
    x: Floats
    heights: Floats
    """One row per class."""
    actions: Indices
    """The action at each x."""
    measure: str = "Density"


class _Weighting(NamedTuple):
    weights: Floats
    """Each class's area."""
    in_title: str
    notes: tuple[str, ...] = ()

    def flattened(self, heights: Floats) -> list[int]:
        """The classes whose small weights lay their curves along the axis."""
        peaks = heights.max(axis=1) * self.weights
        is_flat = (peaks < _FLAT * peaks.max()) & (self.weights < _FLAT * self.weights.max())
        return np.flatnonzero(is_flat).tolist()


def densities(classifier: Classifier, drawing: Drawing) -> Spec:
    figure, span = along_the_line(classifier, drawing)
    conditionals, solution = classifier.compiled.conditionals, classifier.solution
    curves = (_histograms if conditionals.discrete else _smooth)(conditionals, classifier.rule, span)
    weighting = _weighting(classifier, curves.heights, drawing.weighted)
    weights = weighting.weights[:, None]
    heights = curves.heights * weights
    figure.notes += [*weighting.notes, _errors_in_words(solution.error_areas)]
    peak = heights.max()
    if not conditionals.discrete and peak > (ceiling := _ceiling(conditionals, span, weights, peak)) > 0:
        figure.notes.append("A narrow peak is cut off.")
        heights = np.minimum(heights, ceiling)
    if flat := weighting.flattened(curves.heights):
        names = ", ".join(short(solution.classes[at]) for at in flat[:_ERRORS_NAMED])
        figure.notes.append(f"Too rare to see unless drawn without the priors: {names}.")
    errors = heights * classifier.payoffs.errors[:, curves.actions]

    figure.axis("y", curves.measure + weighting.in_title, format=",.5~g", zero=True, nice=True)
    rows = []
    for at, name in enumerate(solution.classes):
        own = _visible(heights[at])
        curve = {"x": curves.x[own], "density": heights[at, own], "error": errors[at, own]}
        rows.append({"series": label(name), "colour": colour(at), **curve})
    source = figure.data("densities", rows)
    by_class = {"fill": as_given("colour"), "detail": {"field": "series"}}
    for column, opacity in (("density", 0.07), ("error", 0.55)):
        figure.layer(source, "area", {"opacity": opacity}, x="x", y=column, **by_class)
    style = {"strokeWidth": 2, "strokeJoin": "round"}
    figure.layer(source, "line", style, x="x", y="density", **figure.series(solution.classes))
    mark_rule(figure, classifier, span)
    return figure.spec(drawing.title or "The classes and the rule")


def _weighting(classifier: Classifier, heights: Floats, asked: bool | Literal["costs"] | None) -> _Weighting:
    """The one asked for, or else the first under which every class shows."""
    times = " \N{MULTIPLICATION SIGN} "
    by_priors = _Weighting(classifier.priors, f"{times}prior")
    by_costs = _Weighting(
        classifier.payoffs.losses(classifier.priors).max(axis=1),
        f"{times}prior{times}cost",
        ("Each class is weighted by its prior and by the cost of its worst mistake.",),
    )
    alike = _Weighting(np.ones(len(heights)), " within each class", ("Each class has an area of 1, however rare.",))
    if asked is not None:
        return by_costs if asked == "costs" else by_priors if asked else alike
    return next(each for each in (by_priors, by_costs, alike) if each.weights.any() and not each.flattened(heights))


def _smooth(conditionals: Conditionals, rule: Rule, span: Span) -> _Curves:
    x = span.points(conditionals, rule.thresholds)
    per_unit = x * math.log(10) if span.log else 1
    heights = np.nan_to_num(np.exp(conditionals.log_densities(x)) * per_unit, posinf=1e300)
    return _Curves(x, heights, rule.actions_at(x), "Density per decade" if span.log else "Density")


def _histograms(conditionals: Conditionals, rule: Rule, span: Span) -> _Curves:
    """Steps whose bins part at the thresholds, so that the shaded areas are the true errors."""
    cuts = np.array(rule.thresholds)
    bins = _bin_count(conditionals)
    if whole_numbers(conditionals) and not span.log:
        extent = span.upper - span.lower
        step = 1 if extent <= (_MOST_COUNTS if bins == _MOST_BINS else 2 * bins) else np.ceil(extent / bins)
        edges, cuts = np.arange(math.floor(span.lower - 0.5) + 0.5, span.upper + step, step), np.ceil(cuts) - 0.5
        measure = "Probability" if step == 1 else "Density"
    else:
        edges = _within_values(conditionals, span).even(bins + 1)
        measure = "Density per decade" if span.log else "Density"
    # A sliver of a bin beside a threshold would stand out as a spike.
    cuts = cuts[(cuts > edges[0]) & (cuts < edges[-1])]
    replaced = np.rint(np.interp(cuts, edges, np.arange(len(edges)))).astype(int)
    edges = np.union1d(np.delete(edges, replaced[(replaced > 0) & (replaced < len(edges) - 1)]), cuts)
    heights = np.pad(_binned(conditionals, span, edges).repeat(2, axis=1), ((0, 0), (1, 1)))
    actions = np.pad(rule.actions_at(edges[:-1] / 2 + edges[1:] / 2).repeat(2), 1, mode="edge")
    return _Curves(edges.clip(span.lower, span.upper).repeat(2), heights, actions, measure)


def _within_values(conditionals: Conditionals, span: Span) -> Span:
    """Bins that reached past the sample would show readings that cannot occur, such as a negative size."""
    values = conditionals.points()
    lower, upper = max(span.lower, values[0]), min(span.upper, np.nextafter(values[-1], np.inf))
    return span._replace(lower=lower, upper=upper) if upper - lower > (span.upper - span.lower) / 2 else span


def _bin_count(conditionals: Conditionals) -> int:
    rows = sum(conditionals.sizes()) if isinstance(conditionals, SampleConditionals) else math.inf
    return int(np.clip(3 * rows ** (1 / 3), _FEWEST_BINS, _MOST_BINS))


def _binned(conditionals: Conditionals, span: Span, edges: Floats) -> Floats:
    densities: Floats = np.nan_to_num(conditionals.masses_between(edges)[:, 1:-1] / np.diff(span.straightened(edges)))
    return densities


def _ceiling(conditionals: Conditionals, span: Span, weights: Floats, peak: float) -> float:
    """The peak, unless it is a spike or a pole that would flatten all the rest."""
    envelope = (_binned(conditionals, span, span.even(_ENVELOPE_BINS + 1)) * weights).max(axis=0)
    if peak < 3 * envelope.max():
        return peak
    return float(np.clip(3 * np.quantile(envelope, 0.95), envelope.max() / 20, 2 * envelope.max()))


def _visible(heights: Floats) -> slice:
    """From just before a curve leaves the axis to just after it returns."""
    raised = np.flatnonzero(heights >= _INVISIBLE * heights.max())
    return slice(max(0, raised[0] - 1), raised[-1] + 2)


def _errors_in_words(error_areas: dict[str, float]) -> str:
    if len(error_areas) > _ERRORS_NAMED:
        return "Shaded: the cases that get a wrong action."
    shares = ", ".join(f"{100 * area:.3g}% of {short(name)}" for name, area in error_areas.items())
    return f"Shaded: the cases that get a wrong action, {shares}."
