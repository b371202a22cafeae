"""A solution as a chart or as SQL."""

from typing import Annotated

from fastapi import Path, Query

from cutwise.api.openapi import one_of_media
from cutwise.api.reply import JSON, Reply
from cutwise.api.routing import api_router
from cutwise.views.charts.chart import draw
from cutwise.views.charts.kinds import Format, Kind
from cutwise.views.charts.pictures import as_bytes
from cutwise.views.charts.request import Drawing
from cutwise.views.sql.export import export

MEDIA_TYPES: dict[Format, str] = {
    "vega-lite": JSON,
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
}

router = api_router()
router.post("/export", tags=["Export"], summary="Write a rule as SQL")(export)


@router.post("/charts/{kind}", tags=["Views"], summary="Draw a chart", **one_of_media(*MEDIA_TYPES.values()))
def chart(
    drawing: Drawing,
    kind: Annotated[Kind, Path(description="Which chart to draw.", examples=["densities"])],
    format: Annotated[Format, Query(description="A Vega-Lite spec, or a picture made from it.")] = "vega-lite",
) -> Reply:
    """Draw a problem's rule, a network or a separator's trial.

    `densities` is the main chart: the classes weighted by their priors, the thresholds, and the error areas shaded.
    """
    return Reply(as_bytes(draw(kind, format, drawing)), MEDIA_TYPES[format])
