"""Reading, labelling and erasing what a stored classifier decided."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response
from pydantic import AfterValidator

from cutwise.api.bodies import answer_in_pool
from cutwise.api.dependencies import Context, Name, NamedRule, Since, Store, Until
from cutwise.api.openapi import one_of_media
from cutwise.api.reply import Reply, attachment
from cutwise.api.routing import api_router
from cutwise.api.sharing.spool import file_in
from cutwise.api.workers.forms import Upload
from cutwise.contract.errors import InputError
from cutwise.contract.models import Result, omitted
from cutwise.contract.writing import to_json
from cutwise.store.database import Database
from cutwise.store.decisions.ids import as_id
from cutwise.store.decisions.outcomes import Outcomes, OutcomesForm, OutcomesTaken, take_outcomes, take_outcomes_file
from cutwise.store.decisions.selection import Selection
from cutwise.store.records import LAST_VERSION
from cutwise.store.rules import StoredRule

_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_PAGE, _LARGEST_PAGE = 100, 1000

CaseId = Annotated[
    str | None,
    AfterValidator(as_id),
    Query(alias="id", description="Only the case with this id.", examples=["part-4711"]),
]

router = api_router("Decisions and outcomes", "/v1/classifiers/{name}")


class RecordedDecision(Result):
    """What a stored rule decided for one case."""

    id: str
    """The id that the case was sent with."""
    at: datetime
    """When the decision was recorded."""
    version: int
    """The version that decided."""
    observation: Any
    """The observation as it was sent."""
    action: str | None
    """The action; null if it got none."""
    label: str | None
    """The id's latest label; null while it has none."""
    segment: str | None = omitted()
    """The segment, if one was sent."""
    stake: float | None = omitted()
    """The stake, if one was sent."""


class DecisionPage(Result):
    """One page of decisions."""

    items: list[RecordedDecision]
    """The decisions on this page: fewer than `limit` if their observations are long."""
    next: str | None
    """Send this as `after` for the next page; null on the last."""


@router.get(
    "/decisions",
    summary="List recorded decisions",
    response_model=DecisionPage,
    responses=one_of_media(*(kind.partition(";")[0] for kind in _MEDIA_TYPES.values()))["responses"],
)
async def list_decisions(
    name: Name,
    request: Request,
    context: Context,
    case_id: CaseId = None,
    since: Since = None,
    until: Until = None,
    version: Annotated[int | None, Query(ge=1, le=LAST_VERSION, description="Only this version's decisions.")] = None,
    limit: Annotated[
        int | None, Query(ge=1, le=_LARGEST_PAGE, description=f"The most entries; default: {_PAGE}, or all in a file.")
    ] = None,
    after: Annotated[int, Query(ge=0, le=2**53, description="The `next` of the page before.")] = 0,
    format: Annotated[
        Literal["json", "csv", "parquet", "xlsx"],
        Query(description="A page of JSON, or one file. For a spreadsheet: xlsx."),
    ] = "json",
) -> Reply:
    """The decisions for cases that were sent with ids, oldest first, each with its id's latest label."""
    selection = Selection(name, since, until, version, case_id)
    if format == "json":
        return Reply(await context.services.recorder.page(selection, after, limit or _PAGE))
    work = partial(_download, context.services.database, selection, after, limit, format)
    return await answer_in_pool(request, work)


@router.delete("/decisions", summary="Erase recorded decisions", status_code=204)
async def erase_decisions(name: Name, context: Context, case_id: CaseId = None, until: Until = None) -> Response:
    """Erase one id's decisions, or those before a time, with their labels, for good."""
    if case_id is None and until is None:
        raise InputError("Say what to erase: ?id= for one case, or ?until= for the decisions before a time.")
    await context.services.recorder.erase(Selection(name, until=until, id=case_id))
    return Response(status_code=204)


@router.post("/outcomes", summary="Say how cases turned out", response_model=OutcomesTaken)
def outcomes(request: Outcomes, rule: NamedRule, database: Store) -> Reply:
    """Give recorded cases their true classes, in any order. A later label corrects an earlier one."""
    return _counted(rule, take_outcomes(database, rule, request))


@router.post("/outcomes/file", summary="Take outcomes from a file", response_model=OutcomesTaken)
def outcomes_file(form: OutcomesForm, upload: Upload, rule: NamedRule, database: Store) -> Reply:
    """Give recorded cases their true classes, from a table's columns of ids and labels."""
    return _counted(rule, take_outcomes_file(database, rule, upload.path, form))


def _counted(rule: StoredRule, taken: OutcomesTaken) -> Reply:
    reply = Reply(to_json(taken))
    reply.records = [(rule.record.name, "labelled", taken.matched), (rule.record.name, "unknown", len(taken.unknown))]
    return reply


def _download(
    database: Database, selection: Selection, after: int, limit: int | None, kind: str, folder: Path
) -> Reply:
    from cutwise.store.decisions.download import write_decisions

    write_decisions(database, selection, path := file_in(folder, f"decisions.{kind}"), after, limit)
    return Reply(path, _MEDIA_TYPES[kind], headers=attachment(f"{selection.name}-{path.name}"))
