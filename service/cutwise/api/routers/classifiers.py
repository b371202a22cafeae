"""Storing, reading, listing and retiring classifiers."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import quote

import orjson
from fastapi import Query, Request, Response
from pydantic import ConfigDict, Discriminator, Field, RootModel, Tag

from cutwise.api.bodies import RawBody, joined
from cutwise.api.dependencies import Context, Name, Preconditions, Version
from cutwise.api.middleware import context_of
from cutwise.api.reply import Reply
from cutwise.api.routing import api_router
from cutwise.api.workers.json_body import read_inline
from cutwise.contract.models import Result
from cutwise.decision.problem import THREE_EVENTS, Problem
from cutwise.decision.solution import Solution
from cutwise.decision.solve import solve
from cutwise.networks.model.network import EXAMPLE
from cutwise.networks.serving.extraction import policy_of
from cutwise.networks.serving.policy import StoredNetworkSolution
from cutwise.networks.serving.subject import Subject
from cutwise.networks.solve import solve_network
from cutwise.store.changes import Comment, Rollback
from cutwise.store.records import LAST_VERSION, NAME, Draft, Entry, Record
from cutwise.store.rules import draft
from cutwise.trades.tolerance import SHAFTS, ToleranceRequest, tolerance

_ETAG = {"headers": {"ETag": {"description": "The version in quotes, for `If-Match`.", "schema": {"type": "string"}}}}
_AFTER = "The `next` of the page before."
_INLINE_BYTES = 8 * 2**10

PageSize = Annotated[int, Query(ge=1, le=1000, description="The most entries on a page.")]

router = api_router("Stored classifiers", "/v1/classifiers")


def _form(body: Any) -> str:
    is_tolerance = isinstance(body, ToleranceRequest) or (isinstance(body, Mapping) and "specification" in body)
    return "(tolerancerequest)" if is_tolerance else "(subject)"


class Storable(RootModel[Any]):
    """A problem; a network, if it has `nodes`; or a tolerance, if it has a `specification`."""

    model_config = ConfigDict(defer_build=True, json_schema_extra={"examples": [THREE_EVENTS, EXAMPLE, SHAFTS]})

    # As a type argument, pydantic would build its validator on import.
    root: Annotated[
        Annotated[Subject, Tag("(subject)")] | Annotated[ToleranceRequest, Tag("(tolerancerequest)")],
        Discriminator(_form),
    ]


class ClassifierVersion(Result):
    """One version of a stored classifier."""

    name: str
    """The classifier's name."""
    version: int
    """The version's number. Numbers count from 1 and are never used twice for a name."""
    created_at: datetime
    """When the version was stored."""
    comment: str | None
    """What was said about it then."""


class StoredClassifier(ClassifierVersion):
    """One version of a stored classifier, with its rule."""

    problem: Subject
    """The problem or the network that was stored."""
    solution: Solution | StoredNetworkSolution
    """Its solution at that time, which is the rule that it classifies with."""
    tolerance: ToleranceRequest | None = Field(None, exclude_if=lambda value: value is None)
    """The tolerance that `problem` was derived from, if one was stored. A fitted process stands for its readings."""


class ClassifierPage(Result):
    """One page of a list."""

    items: list[ClassifierVersion]
    """The entries on this page."""
    next: str | None
    """Send this as `after` for the next page; null on the last."""


@router.put(
    "/{name}",
    summary="Store a classifier",
    response_model=StoredClassifier,
    responses={
        200: {"description": "The latest version already holds this problem.", **_ETAG},
        201: {"description": "A new version is stored.", "model": StoredClassifier, **_ETAG},
    },
)
async def store_classifier(
    body: RawBody[Storable],
    name: Name,
    request: Request,
    context: Context,
    expectation: Preconditions,
    comment: Annotated[Comment | None, Query(description="Why it is stored. It is kept if the version is new.")] = None,
) -> Reply:
    """Solve a problem, a network or a tolerance and keep it, with its rule, as the next version."""
    record, is_new = await context.services.catalogue.put(name, await body.run(_solved), expectation, comment)
    return await _written(request, record, 201 if is_new else 200)


@router.post(
    "/{name}/rollback",
    summary="Go back to an earlier version",
    status_code=201,
    response_model=StoredClassifier,
    responses={201: _ETAG},
)
async def rollback(
    body: RawBody[Rollback], name: Name, request: Request, context: Context, expectation: Preconditions
) -> Reply:
    """Store an earlier version's problem and solution as the next version. Nothing is solved again."""
    text = await body.if_within(_INLINE_BYTES)
    # Going back is urgent, and does not wait in the pool's queue.
    wanted = read_inline(Rollback, text) if text else None
    if wanted is None:
        wanted = await body.run(_unchanged)
    record = await context.services.catalogue.roll_back(name, wanted.version, expectation, wanted.comment)
    return await _written(request, record, 201)


@router.get(
    "/{name}",
    summary="Read a classifier",
    response_model=StoredClassifier,
    responses={200: _ETAG, 304: {"description": "The caller already has this version.", **_ETAG}},
)
async def get_classifier(
    name: Name, request: Request, context: Context, expectation: Preconditions, version: Version = None
) -> Response:
    """The latest version, or the one asked for, with its problem and its rule."""
    record = await context.services.catalogue.get(name, version)
    expectation._replace(none_of=frozenset()).check(name, record.version)
    if expectation.none_of & {"*", record.version}:
        return Response(status_code=304, headers=_cache_headers(record))
    return await _show(request, record)


@router.delete("/{name}", summary="Retire a classifier", status_code=204)
async def delete_classifier(
    name: Name,
    context: Context,
    expectation: Preconditions,
    purge: Annotated[bool, Query(description="Also erase every version and decision, for good.")] = False,
) -> Response:
    """The name stops classifying. Its versions stay usable by number, unless they are purged."""
    await context.services.catalogue.retire(name, purge, expectation)
    if purge:
        await context.services.recorder.erase_purged(name)
    return Response(status_code=204)


@router.get("", summary="List the classifiers", response_model=ClassifierPage)
async def list_classifiers(
    context: Context,
    limit: PageSize = 100,
    after: Annotated[str | None, Query(pattern=f"^{NAME.pattern}$", description=_AFTER)] = None,
) -> Reply:
    """The latest version of each classifier that is not retired, by name."""
    return _page(await context.services.catalogue.list_latest(after or "", limit + 1), limit, lambda entry: entry.name)


@router.get("/{name}/versions", summary="List a classifier's versions", response_model=ClassifierPage)
async def list_versions(
    name: Name,
    context: Context,
    limit: PageSize = 100,
    after: Annotated[int, Query(ge=0, le=LAST_VERSION, description=_AFTER)] = 0,
) -> Reply:
    """Every version that has not been purged, oldest first. A retired name still has its versions."""
    entries = await context.services.catalogue.list_versions(name, after, limit + 1)
    return _page(entries, limit, lambda entry: str(entry.version))


def _solved(body: Storable) -> Draft:
    subject, source = _derived(body.root) if isinstance(body.root, ToleranceRequest) else (body.root, None)
    if isinstance(subject, Problem):
        return draft(subject, solve(subject), source)
    return draft(subject, StoredNetworkSolution(**dict(solve_network(subject)), policy=policy_of(subject)), source)


def _derived(request: ToleranceRequest) -> tuple[Subject, ToleranceRequest]:
    """A tolerance's problem, and the request that gives it without any readings."""
    answer = tolerance(request)
    return answer.problem, request.stating(answer.process_fit) if answer.process_fit else request


def _unchanged(request: Rollback) -> Rollback:
    return request


async def _written(request: Request, record: Record, status: int) -> Reply:
    context_of(request.scope).version = record.version
    reply, prefix = await _show(request, record, status), quote(request.scope.get("root_path", ""))
    reply.headers["location"] = f"{prefix}/v1/classifiers/{record.name}?version={record.version}"
    return reply


async def _show(request: Request, record: Record, status: int = 200) -> Reply:
    entry = orjson.dumps(record.entry._asdict()).decode().removesuffix("}")
    source = [',"tolerance":', record.tolerance] if record.tolerance else []
    texts = [entry, ',"problem":', record.problem, ',"solution":', record.solution, *source, "}"]
    return Reply(await joined(request, texts), status=status, headers=_cache_headers(record))


def _cache_headers(record: Record) -> dict[str, str]:
    return {"etag": f'"{record.version}"', "cache-control": "no-cache"}


def _page(entries: list[Entry], limit: int, cursor: Callable[[Entry], str]) -> Reply:
    following = cursor(entries[limit - 1]) if len(entries) > limit else None
    return Reply(orjson.dumps({"items": [entry._asdict() for entry in entries[:limit]], "next": following}))
