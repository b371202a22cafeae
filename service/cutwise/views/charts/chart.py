"""The chart operation."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cutwise.contract.errors import InputError, quoted
from cutwise.decision.predict.classifier import Classifier
from cutwise.views.charts import pictures
from cutwise.views.charts.boundary import boundary
from cutwise.views.charts.densities import densities
from cutwise.views.charts.detection import decision_curve, roc
from cutwise.views.charts.figure import Spec
from cutwise.views.charts.grade_efficiency import grade_efficiency
from cutwise.views.charts.kinds import Format, Kind
from cutwise.views.charts.network import network
from cutwise.views.charts.policy_sensitivity import policy_sensitivity
from cutwise.views.charts.posteriors import posteriors
from cutwise.views.charts.request import ChartRequest, Drawing
from cutwise.views.charts.roc_curves import roc_curves
from cutwise.views.charts.segments import by_segment
from cutwise.views.charts.sensitivity import sensitivity
from cutwise.views.charts.stakes import cutoff_by_stake
from cutwise.views.charts.utility import utility


class _Chart(NamedTuple):
    draw: Callable[[Any, Drawing], Spec]
    subject: str
    settings: tuple[str, ...] = ()


CHARTS: dict[Kind, _Chart] = {
    "densities": _Chart(densities, "problem", ("x_range", "specification", "weighted")),
    "posteriors": _Chart(posteriors, "problem", ("x_range", "specification")),
    "utility": _Chart(utility, "problem", ("x_range", "specification")),
    "roc": _Chart(roc, "problem", ("positive",)),
    "roc_curves": _Chart(roc_curves, "curves"),
    "decision_curve": _Chart(decision_curve, "problem", ("positive", "probabilities")),
    "sensitivity": _Chart(sensitivity, "problem", ("vary",)),
    "boundary": _Chart(boundary, "problem", ("x_range", "y_range")),
    "stakes": _Chart(cutoff_by_stake, "problem", ("x_range",)),
    "network": _Chart(network, "network"),
    "grade_efficiency": _Chart(grade_efficiency, "trial"),
}
_OF_NETWORKS = {"sensitivity": _Chart(policy_sensitivity, "network", ("vary",))}
_COMMON_SETTINGS = ("title", "width", "height")


def chart(request: ChartRequest) -> Spec | str | bytes:
    """A chart: a dict for `vega-lite`, text for `svg`, and bytes for `png` and `pdf`."""
    return draw(request.kind, request.format, request)


def draw(kind: Kind, format: Format, drawing: Drawing) -> Spec | str | bytes:
    wanted = _OF_NETWORKS[kind] if drawing.network and kind in _OF_NETWORKS else CHARTS[kind]
    subject = getattr(drawing, wanted.subject)
    if subject is None:
        raise InputError(f"The chart {quoted(kind)} draws a {wanted.subject}. Add that field.", wanted.subject)
    has_segments = wanted.subject == "problem" and bool(subject.segments)
    settings = (*wanted.settings, *_COMMON_SETTINGS, *["segment"] * has_segments)
    for name in Drawing.model_fields:
        if name not in (wanted.subject, *settings) and getattr(drawing, name) is not None:
            raise InputError(f"The chart {quoted(kind)} has no use for {quoted(name)}. Remove it.", name)
    if kind != "stakes" and drawing.problem:
        drawing.problem.require_no_stakes(f"The chart {quoted(kind)}")
    if kind == "sensitivity" and drawing.problem:
        drawing.problem.require_no_segments("The chart 'sensitivity'", "problem")
    if kind != "boundary" and drawing.problem and not drawing.problem.has_axis:
        raise InputError(
            f"The chart {quoted(kind)} lies along one axis, and three or more classes in several features have none. "
            "Draw 'boundary' for two of the features, or keep two of the classes.",
            *("problem", "classes"),
        )
    with np.errstate(all="ignore"):
        drawn = Classifier.solving(subject) if wanted.subject == "problem" else subject
        spec = by_segment(wanted.draw, drawn, drawing) if has_segments else wanted.draw(drawn, drawing)
    return pictures.in_format(spec, format)
