"""Charts, as specs or as pictures."""

from pydantic import Field

from cutwise.api.declare import post
from cutwise.api.endpoint import Parameters
from cutwise.api.reply import JSON, Reply
from cutwise.views.charts.chart import draw
from cutwise.views.charts.kinds import Format, Kind
from cutwise.views.charts.pictures import as_bytes
from cutwise.views.charts.request import Drawing

_MEDIA_TYPES: dict[Format, str] = {"vega-lite": JSON, "svg": "image/svg+xml", "png": "image/png"}


class ChartChoice(Parameters):
    kind: Kind = Field(examples=["densities"])
    """Which chart to draw."""
    format: Format = "vega-lite"
    """A Vega-Lite spec, or a picture made from it."""


def chart(choice: ChartChoice, drawing: Drawing) -> Reply:
    """Draw a problem's rule, a network or a separator's trial.

    `densities` is the main chart: the classes weighted by their priors, the thresholds, and the error areas shaded.
    """
    drawn = draw(choice.kind, choice.format, drawing)
    return Reply(as_bytes(drawn), _MEDIA_TYPES[choice.format])


ROUTES = [
    post("/v1/charts/{kind}", chart, name="chart", tag="Views", summary="Draw a chart", media=[*_MEDIA_TYPES.values()])
]
