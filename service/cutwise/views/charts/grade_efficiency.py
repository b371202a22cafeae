"""A separator's grade-efficiency curve, with its cut size."""

import numpy as np

from cutwise.contract.errors import within
from cutwise.trades.separation.analyse import separation
from cutwise.trades.separation.result import Separation
from cutwise.trades.separation.trial import Trial
from cutwise.views.charts.figure import GREY, INK, PERCENT, Figure, Spec, colour, written
from cutwise.views.charts.request import Drawing

_MARGIN = 1.15
_NOTABLE_BYPASS = 0.005


def grade_efficiency(trial: Trial, drawing: Drawing) -> Spec:
    with within("trial"):
        return efficiency_curve(separation(trial), drawing)


def efficiency_curve(result: Separation, drawing: Drawing) -> Spec:
    sizes = np.array(result.sizes)
    curves = {"Measured": np.array(result.grade_efficiency, dtype=np.float64)}
    if result.bypass >= _NOTABLE_BYPASS:
        curves["Without the bypass"] = np.array(result.corrected.grade_efficiency, dtype=np.float64)

    figure = Figure(drawing.width, drawing.height)
    ends = sizes[0] / _MARGIN, sizes[-1] * _MARGIN
    figure.axis("x", "Particle size (log scale)", log_over=ends)
    figure.axis("y", "Share that leaves as coarse", format=PERCENT, domain=[0, 1])
    half = figure.data("half", [{"size": np.array(ends), "share": 0.5}])
    figure.layer(half, "line", {"color": GREY, "strokeWidth": 1, "strokeDash": [2, 3]}, x="size", y="share")
    rows = [
        {"series": name, "size": sizes[~np.isnan(own)], "share": own[~np.isnan(own)]} for name, own in curves.items()
    ]
    legend = figure.series(list(curves), dashes=[[1, 0], [7, 3]])
    figure.layer(figure.data("curves", rows), "line", {"strokeWidth": 2}, x="size", y="share", **legend)
    dots = {"filled": True, "size": 45, "opacity": 1, "color": colour(0)}
    figure.layer(figure.data("measured", rows[:1]), "point", dots, x="size", y="share")

    size = result.cut_size
    cuts = [] if size is None else [{"size": size, "label": f"Cut size {written(size)}"}]
    cut = figure.data("cut_size", cuts)
    figure.layer(cut, "rule", {"y": 0, "y2": figure.height, "color": INK, "strokeWidth": 1.25}, x="size")
    figure.layer(cut, "text", {"y": -9, "fontWeight": "bold"}, x="size", text="label")
    if len(curves) > 1 and (size := result.corrected.cut_size) is not None:
        corrected = figure.data("corrected", [{"size": size, "share": 0.5, "label": f"Corrected {written(size)}"}])
        figure.layer(corrected, "point", dots | {"color": colour(1)}, x="size", y="share")
        figure.layer(corrected, "text", {"align": "left", "dx": 6, "dy": 12}, x="size", y="share", text="label")
    figure.notes.append(
        f"{result.overall_efficiency:.1%} of the feed leaves as coarse. The bypass is {result.bypass:.1%}."
    )
    if not cuts:
        figure.notes.append("The curve never crosses 50%, so there is no cut size.")
    return figure.spec(drawing.title or "Grade efficiency")
