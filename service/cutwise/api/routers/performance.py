"""How a stored classifier has done on its recorded cases."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Query, Request
from pydantic import BaseModel, Field

from cutwise.api.bodies import answer_in_pool
from cutwise.api.dependencies import Context, Name, Since, Until
from cutwise.api.openapi import one_of_media
from cutwise.api.reply import Reply
from cutwise.api.routers.views import MEDIA_TYPES
from cutwise.api.routing import api_router
from cutwise.contract.writing import to_json
from cutwise.fitting.performance.answer import Performance, PeriodLength
from cutwise.fitting.performance.assess import performance
from cutwise.store.database import Database
from cutwise.store.decisions.history import read_history
from cutwise.store.decisions.selection import Selection
from cutwise.store.records import LAST_VERSION
from cutwise.views.charts.kinds import Format
from cutwise.views.charts.performance import performance_chart
from cutwise.views.charts.pictures import as_bytes, in_format

_VERSION = "Only this version's decisions. Default: the figures count every version, and the advice is on the latest."
_PERIOD = "The length of each of `periods`. Default: days for up to 6 weeks, weeks for up to 80, and then months."

router = api_router("Decisions and outcomes", "/v1/classifiers/{name}")


class VegaLiteSpec(BaseModel):
    """The chart, with `format=vega-lite`."""

    schema_url: str = Field(alias="$schema", description="The Vega-Lite schema, which describes the other fields.")


@router.get(
    "/performance",
    summary="Price a stored rule on its outcomes",
    response_model=Performance | VegaLiteSpec,
    responses=one_of_media(MEDIA_TYPES["svg"], MEDIA_TYPES["png"], MEDIA_TYPES["pdf"])["responses"],
)
async def get_performance(
    name: Name,
    request: Request,
    context: Context,
    since: Since = None,
    until: Until = None,
    version: Annotated[int | None, Query(ge=1, le=LAST_VERSION, description=_VERSION)] = None,
    period: Annotated[PeriodLength | None, Query(description=_PERIOD)] = None,
    format: Annotated[Literal["json", Format], Query(description="The figures, or their chart.")] = "json",
    width: Annotated[int, Query(ge=280, le=4000, description="About how wide a chart is, in pixels.")] = 720,
    height: Annotated[int, Query(ge=200, le=4000, description="About how high a chart is, in pixels.")] = 380,
) -> Reply:
    """The realised cost against the promise, over time, and whether to move the rule. It stores nothing."""
    services = context.services
    work = partial(_answer, services.database, Selection(name, since, until, version), period, format, (width, height))
    reply = await answer_in_pool(request, work)
    if until is None and version is None:
        services.metrics.set_costs(name, reply.costs)
    return reply


def _answer(
    database: Database,
    selection: Selection,
    period: PeriodLength | None,
    format: Literal["json", Format],
    size: tuple[int, int],
    _: Path,
) -> Reply:
    answer = performance(read_history(database, selection), period)
    if format == "json":
        reply = Reply(to_json(answer))
    else:
        reply = Reply(
            as_bytes(in_format(performance_chart(answer, selection.name, *size), format)), MEDIA_TYPES[format]
        )
    reply.costs = answer.expected_cost, answer.promised_cost
    return reply
