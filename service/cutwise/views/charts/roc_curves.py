"""Several markers' ROC curves, laid over each other."""

import numpy as np

from cutwise.fitting.comparison.answer import RocCurve
from cutwise.views.charts.figure import COLOURS, GREY, Spec, label
from cutwise.views.charts.request import Drawing
from cutwise.views.charts.roc_figure import roc_figure


def roc_curves(curves: dict[str, RocCurve], drawing: Drawing) -> Spec:
    ranked = sorted(curves.items(), key=lambda item: -item[1].auc)
    names = [f"{curve.auc:.3f}  {name}" for name, curve in ranked]
    rows = [
        {"series": label(name), "fpr": np.array(curve.false_positive_rates), "tpr": np.array(curve.true_positive_rates)}
        for name, (_, curve) in zip(names, ranked, strict=True)
    ]
    figure, named = roc_figure(drawing), len(COLOURS)
    figure.notes.append("The legend gives the area under each curve.")
    if others := rows[named:]:
        each_apart = {"field": "series", "type": "nominal"}
        style = {"color": GREY, "strokeWidth": 0.7, "opacity": 0.5}
        figure.layer(figure.data("others", others), "line", style, x="fpr", y="tpr", detail=each_apart)
        figure.notes.append(f"Grey: {len(others)} more, with areas of {ranked[named][1].auc:.3f} or less.")
    legend = figure.series(names[:named])
    figure.layer(figure.data("roc", rows[:named]), "line", {"strokeWidth": 2}, x="fpr", y="tpr", **legend)
    return figure.spec(drawing.title or "ROC curves")
