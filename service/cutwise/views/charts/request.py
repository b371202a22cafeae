"""What to draw, and how."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from cutwise.contract.fields import Count, Flag, Name
from cutwise.contract.models import Model, Range
from cutwise.decision.analysis.sensitivity import Variation
from cutwise.decision.problem import INSPECTION, Problem
from cutwise.fitting.comparison.answer import RocCurve
from cutwise.networks.model.network import Network
from cutwise.trades.separation.trial import Trial
from cutwise.views.charts.kinds import Format, Kind


class Drawing(Model):
    """The subject of a chart, and its settings. Give the `problem`, `network`, `trial` or `curves` that it needs."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"problem": INSPECTION}]})

    problem: Problem | None = None
    """The problem whose rule to draw, for every chart but `network`, `grade_efficiency` and `roc_curves`."""
    network: Network | None = None
    """For `network`, or for `sensitivity` in place of a problem: the network."""
    trial: Trial | None = None
    """For `grade_efficiency`: the separator's trial."""
    segment: Name | None = None
    """For a problem with `segments`: the one to draw. Default: each, one below the other, if they are 12 at most."""
    curves: Annotated[dict[Name, RocCurve], Field(min_length=1, max_length=500)] | None = None
    """For `roc_curves`: the `curves` of a comparison's answer."""
    title: Name | None = None
    """The chart's heading. Default: what the chart shows."""
    width: Annotated[Count, Field(ge=280, le=4000)] = 720
    """About how wide the chart is, in pixels. A PNG has twice as many."""
    height: Annotated[Count, Field(ge=200, le=4000)] = 380
    """About how high the chart is, in pixels, without its heading. A network is as high as it needs to be."""
    x_range: Range | None = None
    """For `densities`, `posteriors`, `utility`, `boundary` and `stakes`: the horizontal axis's ends. Default: all that
    shows."""
    y_range: Range | None = None
    """For `boundary`: the vertical axis's ends."""
    weighted: Flag | Literal["costs"] | None = None
    """For `densities`: each class's area. With true it is the prior, with `costs` the prior times the cost of the
    class's worst mistake, and with false 1. Default: the first of these under which every class shows."""
    specification: Range | None = None
    """For `densities`, `posteriors` and `utility`: a tolerance's limits, to mark on the axis."""
    positive: Name | None = None
    """For `roc` and `decision_curve`: the class to detect. Default: the criterion's; else the one called 1, true or
    yes; else the rarest. With more than two classes, `roc` shows each."""
    probabilities: Flag | None = None
    """For `decision_curve`: whether a reading is a predicted probability, to be acted on as it stands. Default: true
    for two classes whose readings all lie from 0 to 1."""
    vary: Annotated[list[Variation], Field(min_length=1, max_length=24)] | None = None
    """For `sensitivity`: what to vary, one panel each. Default: the six priors and payoffs that matter most."""


class ChartRequest(Drawing):
    """A drawing, with the two things that HTTP takes in the URL."""

    kind: Kind
    """Which chart to draw."""
    format: Format = "vega-lite"
    """A Vega-Lite spec, or a picture made from it."""
