"""Readings without labels beside the model that was fitted to them, which shows whether to believe it."""

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.predict.classifier import Classifier
from cutwise.fitting.data.sample import Sample
from cutwise.views.charts.along import along_the_line, mark_rule
from cutwise.views.charts.figure import GREY, INK, Spec
from cutwise.views.charts.request import Drawing
from cutwise.views.charts.span import Span

_FEWEST_BINS, _MOST_BINS = 12, 60


def readings(sample: Sample, classifier: Classifier, drawing: Drawing) -> Spec:
    figure, span = along_the_line(classifier, drawing)
    edges = _edges(sample, span)
    counts = np.diff(sample.below(edges))
    expected = sample.size * classifier.priors @ classifier.compiled.conditionals.masses_between(edges)[:, 1:-1]
    straight = span.straightened(edges)
    widths = np.diff(straight) / np.median(np.diff(straight))

    figure.axis("y", "Readings per bar", zero=True, nice=True)
    bars = figure.data("readings", [{"x": edges.repeat(2)[1:-1], "count": (counts / widths).repeat(2)}])
    figure.layer(bars, "area", {"color": GREY, "opacity": 0.45}, x="x", y="count")
    middles = span.restored(straight[:-1] / 2 + straight[1:] / 2)
    model = figure.data("model", [{"x": middles, "count": expected / widths}])
    figure.layer(model, "line", {"color": INK, "strokeWidth": 2, "interpolate": "monotone"}, x="x", y="count")
    figure.notes.append(f"Grey: {sample.size:,.0f} readings. The line is what the fitted model expects of them.")
    if beyond := round(sample.size - counts.sum()):
        figure.notes.append(f"Beyond the chart: {beyond:,} of them.")
    mark_rule(figure, classifier, span)
    return figure.spec(drawing.title or "The readings and the fitted model")


def _edges(sample: Sample, span: Span) -> Floats:
    """Each is midway between two of the gauge's steps. Even bins would hold unlike numbers of those."""
    edges = span.even(int(np.clip(4 * sample.size ** (1 / 3), _FEWEST_BINS, _MOST_BINS)) + 1)
    values, extent = span.inside(sample.values), span.upper - span.lower
    first, step = values.min(initial=span.upper), np.diff(values).min(initial=extent).clip(1e-9 * extent)
    return np.unique((first + (np.floor((edges - first) / step) + 0.5) * step).clip(span.lower, span.upper))
