"""What the ROC charts share: the square, the marked cutoffs, and the confidence band."""

from collections.abc import Iterable

import numpy as np
from scipy.special import bdtrik

from cutwise.contract.arrays import Floats
from cutwise.fitting.evaluation.rates import Rate
from cutwise.views.charts.figure import CHARACTER_PIXELS, GREY, PERCENT, Figure, as_given
from cutwise.views.charts.request import Drawing

_FALSE_RATES = np.linspace(0, 1, 201)
# More than the rounding of a thinned curve's rates.
_BESIDE = 1e-4


def roc_figure(drawing: Drawing) -> Figure:
    """The square, with the diagonal of chance."""
    figure = Figure(min(drawing.width, drawing.height + 20), drawing.height)
    figure.axis("x", "False positive rate (1 \N{MINUS SIGN} specificity)", format=PERCENT, domain=[0, 1])
    figure.axis("y", "True positive rate (sensitivity)", format=PERCENT, domain=[0, 1])
    diagonal = figure.data("chance", [{"x": np.array([0.0, 1.0])}])
    figure.layer(diagonal, "line", {"color": GREY, "strokeDash": [4, 4], "strokeWidth": 1}, x="x", y="x")
    return figure


def mark_points(figure: Figure, points: Iterable[tuple[float, float, str]]) -> None:
    """A dot at each true and false positive rate. Its words go below the curve, where there is room."""
    rows = []
    for true, false, words in points:
        fits = (1 - false) * figure.width > len(words) * CHARACTER_PIXELS + 8
        rows.append({"x": false, "y": true, "label": words, "align": "left" if fits else "right"})
    figure.dots("rule", rows)
    style = {"align": {"expr": "datum.align"}, "dx": 6, "dy": 13, "fontWeight": "bold"}
    figure.layer({"data": {"name": "rule"}}, "text", style, x="x", y="y", text="label")


def shade_band(figure: Figure, rates: Floats, sizes: Iterable[float], level: float, colour: str) -> None:
    """`rates` are the curve's true and false positive rates, and `sizes` the rows behind each."""
    lower, upper = confidence_band(rates, _FALSE_RATES, *sizes, level=level)
    source = figure.data("band", [{"fpr": _FALSE_RATES, "lower": lower, "upper": upper, "colour": colour}])
    figure.layer(source, "area", {"opacity": 0.16}, x="fpr", y="lower", y2="upper", fill=as_given("colour"))
    figure.notes.append(f"Shaded: a pointwise {100 * level:g}% confidence band.")


def confidence_band(rates: Floats, at: Floats, positives: float, negatives: float, *, level: float) -> Floats:
    """The ends of an interval for the sensitivity at each false positive rate p, by MOVER.

    The sensitivity at a known cutoff has Clopper-Pearson's interval. The cutoff itself has Binomial(negatives, p) of
    the negative rows beyond it, so it lies between two order statistics. The two margins are added in quadrature.
    """
    true, false = rates
    rows, tail = max(round(negatives), 1), (1 - level) / 2
    fewest, most = (np.nan_to_num(np.ceil(bdtrik(q, rows, at)) / rows, nan=0) for q in (tail, 1 - tail))
    fewest, most = np.where(at == 1, 1, fewest * (at > 0)), np.where(at == 1, 1, most * (at > 0))
    estimate = np.interp(at, false, true)
    by_cutoff = np.array([np.interp(fewest - _BESIDE, false, true), np.interp(most + _BESIDE, false, true)])
    by_count = np.array([Rate(share, positives).ends(level) for share in estimate.tolist()]).T
    margins = np.hypot(by_cutoff - estimate, by_count - estimate)
    # Widened so as never to fall, as the true curve does not.
    lower, upper = (estimate + margins * [[-1], [1]]).clip(0, 1)
    return np.array([np.minimum.accumulate(lower[::-1])[::-1], np.maximum.accumulate(upper)])
