"""Storing, reading, listing and retiring classifiers."""

import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import orjson
from pydantic import Field

from cutwise.api.bodies import read_body
from cutwise.api.endpoint import Endpoint, Named, Outcome, Parameters, Versioned
from cutwise.api.reply import JSON, Header, Reply
from cutwise.api.request import Request
from cutwise.contract.models import Result
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.decision.solve import solve
from cutwise.store.records import NAME, Draft, Entry, Expectation, Record
from cutwise.store.rules import draft

_TAG = "Stored classifiers"
_ETAG = {"ETag": "The version's number in quotes, for `If-Match`."}
_IF_MATCH = {"If-Match": 'Go ahead only if the latest version has this ETag, such as `"3"`; `*` for any.'}


class ClassifierVersion(Result):
    """One version of a stored classifier."""

    name: str
    """The classifier's name."""
    version: int
    """The version's number. Numbers count from 1 and are never used twice for a name."""
    created_at: datetime
    """When the version was stored."""


class StoredClassifier(ClassifierVersion):
    """One version of a stored classifier, with its rule."""

    problem: Problem
    """The problem that was stored."""
    solution: Solution
    """Its solution at that time, which is the rule that it classifies with."""


class ClassifierPage(Result):
    """One page of a list."""

    items: list[ClassifierVersion]
    """The entries on this page."""
    next: str | None
    """Send this as `after` for the next page; null on the last."""


class Paged(Parameters):
    limit: int = Field(100, ge=1, le=1000)
    """The most entries on a page."""


class NamePage(Paged):
    after: str | None = Field(None, pattern=f"^{NAME.pattern}$")
    """The `next` of the page before."""


class VersionPage(Paged, Named):
    after: int = Field(0, ge=0, le=2**31 - 1)
    """The `next` of the page before."""


class Removal(Named):
    purge: bool = False
    """Also erase every version, for good."""


def solved(body: bytes | Path) -> Draft:
    problem = read_body(Problem, body)
    return draft(problem, solve(problem))


async def store(request: Request) -> Reply:
    solution = await request.offload(solved, await request.body(JSON))
    record, is_new = await request.services.catalogue.put(request.parameters.name, solution, _expectation(request))
    request.version = record.version
    reply = _show(record, 201 if is_new else 200)
    reply.headers = [*reply.headers, (b"location", f"/v1/classifiers/{record.name}?version={record.version}".encode())]
    return reply


async def get(request: Request) -> Reply:
    record = await request.services.catalogue.get(request.parameters.name, request.parameters.version)
    if _expectation(request).none_of & {"*", str(record.version)}:
        return Reply(status=304, headers=_cache_headers(record))
    return _show(record)


async def retire(request: Request) -> Reply:
    await request.services.catalogue.retire(request.parameters.name, request.parameters.purge, _expectation(request))
    return Reply(status=204)


async def list_latest(request: Request) -> Reply:
    page = request.parameters
    entries = await request.services.catalogue.list_latest(page.after or "", page.limit + 1)
    return _page(entries, page.limit, lambda entry: entry.name)


async def list_versions(request: Request) -> Reply:
    page = request.parameters
    entries = await request.services.catalogue.list_versions(page.name, page.after, page.limit + 1)
    return _page(entries, page.limit, lambda entry: str(entry.version))


def _expectation(request: Request) -> Expectation:
    def tags(header: bytes) -> frozenset[str] | None:
        value = request.headers.get(header)
        # Proxies that compress mark an ETag as weak; the version is the same.
        return None if value is None else frozenset(re.findall(r'(?:W/)?"?([^",\s]+)"?', value.decode("latin-1")))

    return Expectation(tags(b"if-match"), tags(b"if-none-match") or frozenset())


def _show(record: Record, status: int = 200) -> Reply:
    stored = {"problem": orjson.Fragment(record.problem), "solution": orjson.Fragment(record.solution)}
    content = orjson.dumps(Entry(*record[:3])._asdict() | stored)
    return Reply(content, status=status, headers=_cache_headers(record))


def _cache_headers(record: Record) -> list[Header]:
    return [(b"etag", b'"%d"' % record.version), (b"cache-control", b"no-cache")]


def _page(entries: list[Entry], limit: int, cursor: Callable[[Entry], str]) -> Reply:
    following = cursor(entries[limit - 1]) if len(entries) > limit else None
    return Reply(orjson.dumps({"items": [entry._asdict() for entry in entries[:limit]], "next": following}))


ROUTES = [
    Endpoint(
        method="PUT",
        path="/v1/classifiers/{name}",
        handle=store,
        name="store_classifier",
        tag=_TAG,
        summary="Store a classifier",
        description="Solve the problem and keep it, with its rule, as the name's next version. "
        "To roll back, store an older version's problem again.",
        parameters=Named,
        headers=_IF_MATCH | {"If-None-Match": "`*`: go ahead only if the name has no current version."},
        body=Problem,
        outcomes={
            200: Outcome("The latest version already holds this problem.", {JSON: StoredClassifier}, _ETAG),
            201: Outcome("A new version is stored.", {JSON: StoredClassifier}, _ETAG),
        },
        errors=(404, 412),
    ),
    Endpoint(
        method="GET",
        path="/v1/classifiers/{name}",
        handle=get,
        name="get_classifier",
        tag=_TAG,
        summary="Read a classifier",
        description="The latest version, or the one asked for, with its problem and its rule.",
        parameters=Versioned,
        headers={"If-None-Match": "Answer 304 if the version has this ETag."},
        outcomes={
            200: Outcome("The version.", {JSON: StoredClassifier}, _ETAG),
            304: Outcome("The caller already has this version.", headers=_ETAG),
        },
        errors=(404,),
    ),
    Endpoint(
        method="DELETE",
        path="/v1/classifiers/{name}",
        handle=retire,
        name="delete_classifier",
        tag=_TAG,
        summary="Retire a classifier",
        description="The name stops classifying. Its versions stay usable by number, unless they are purged.",
        parameters=Removal,
        headers=_IF_MATCH,
        outcomes={204: Outcome("The name is retired.")},
        errors=(404, 412),
    ),
    Endpoint(
        method="GET",
        path="/v1/classifiers",
        handle=list_latest,
        name="list_classifiers",
        tag=_TAG,
        summary="List the classifiers",
        description="The latest version of each classifier that is not retired, by name.",
        parameters=NamePage,
        outcomes={200: Outcome("One page.", {JSON: ClassifierPage})},
    ),
    Endpoint(
        method="GET",
        path="/v1/classifiers/{name}/versions",
        handle=list_versions,
        name="list_versions",
        tag=_TAG,
        summary="List a classifier's versions",
        description="Every version that has not been purged, oldest first. A retired name still has its versions.",
        parameters=VersionPage,
        outcomes={200: Outcome("One page.", {JSON: ClassifierPage})},
        errors=(404,),
    ),
]
