"""A solution as a chart, a report or SQL."""

from pathlib import PureWindowsPath
from typing import Annotated

from fastapi import Path, Query

from cutwise.api.openapi import one_of_media
from cutwise.api.reply import JSON, Reply
from cutwise.api.routing import api_router
from cutwise.api.workers.forms import Upload
from cutwise.views.charts.chart import draw
from cutwise.views.charts.kinds import Format, Kind
from cutwise.views.charts.pictures import as_bytes
from cutwise.views.charts.request import Drawing
from cutwise.views.report import report as reporting
from cutwise.views.report.page import POLICY, Report
from cutwise.views.report.request import ReportForm, ReportRequest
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


@router.post("/report", tags=["Views"], summary="Write a report", **one_of_media("text/html"))
def report(request: ReportRequest) -> Reply:
    """Run a fit, a comparison, a problem, a tolerance, a trial or a network, and write it up as one HTML page.

    Send that operation's request as it is. The page needs no other file, has no scripts, and prints well.
    """
    return _as_page(reporting.report(request))


@router.post("/report/file", tags=["Views"], summary="Write a report on a file", **one_of_media("text/html"))
def report_file(form: ReportForm, upload: Upload) -> Reply:
    """Write up a fit or a comparison of a file's rows, a sieve table, or a network's file, as `/v1/report` does."""
    return _as_page(reporting.report_file(upload.path, PureWindowsPath(upload.name).name, form))


def _as_page(page: Report) -> Reply:
    headers = {"content-security-policy": f"{POLICY}; frame-ancestors 'none'", "x-content-type-options": "nosniff"}
    return Reply(page.encode(), "text/html; charset=utf-8", headers=headers)
