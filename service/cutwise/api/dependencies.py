"""What FastAPI supplies to endpoints."""

import re
from datetime import datetime
from typing import Annotated, Literal

from fastapi import Depends, Header, Path, Query, Request
from pydantic import AfterValidator, BeforeValidator

from cutwise.api.middleware import RequestContext, context_of
from cutwise.contract.errors import InputError, quoted
from cutwise.store.database import Database
from cutwise.store.decisions.selection import read_time
from cutwise.store.records import LAST_VERSION, NAME, Expectation
from cutwise.store.rules import StoredRule

_ENTITY_TAG = re.compile(r'(W/)?("[^"]*"|[^",\s]+)')
_VERSION_TAG = re.compile(r'"?([1-9][0-9]{0,9})"?')
_IF_MATCH = 'Go ahead only if the version has this ETag, such as `"3"`; `*`: if there is one.'
_IF_NONE_MATCH = "Go ahead only if the version lacks this ETag; `*`: if there is none."


def _check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise InputError(
            f"{quoted(name)} cannot name a classifier. Use up to 128 of the letters A to Z, digits, '.', '_' and '-', "
            "starting with a letter or digit."
        )
    return name


Name = Annotated[
    str,
    Path(
        description="The classifier's name: letters, digits, `.`, `_` and `-`. Letter case counts.",
        examples=["line-1"],
        json_schema_extra={"pattern": f"^{NAME.pattern}$"},
    ),
    AfterValidator(_check_name),
]
Version = Annotated[int | None, Query(ge=1, le=LAST_VERSION, description="The version to use; default: the latest.")]
_Time = Annotated[datetime | None, BeforeValidator(read_time)]
Since = Annotated[_Time, Query(description="Only decisions from this date or time on; in UTC unless it has a zone.")]
Until = Annotated[_Time, Query(description="Only decisions before this date or time; in UTC unless it has a zone.")]


async def _context(request: Request) -> RequestContext:
    return context_of(request.scope)


Context = Annotated[RequestContext, Depends(_context)]


async def _database(context: Context) -> Database:
    return context.services.database


Store = Annotated[Database, Depends(_database)]


async def _preconditions(
    request: Request,
    if_match: Annotated[str | None, Header(alias="If-Match", description=_IF_MATCH)] = None,
    if_none_match: Annotated[str | None, Header(alias="If-None-Match", description=_IF_NONE_MATCH)] = None,
) -> Expectation:
    """RFC 9110, section 13.1. Each header is a list that may span lines, and only If-None-Match heeds a weak tag."""
    return Expectation(
        None if if_match is None else _versions_in(request.headers.getlist("if-match"), weak=False),
        _versions_in(request.headers.getlist("if-none-match"), weak=True) if if_none_match else frozenset(),
    )


def _versions_in(lines: list[str], weak: bool) -> frozenset[int | Literal["*"]]:
    tags = {tag for is_weak, tag in _ENTITY_TAG.findall(",".join(lines)) if weak or not is_weak}
    numbers = (int(number[1]) for tag in tags if (number := _VERSION_TAG.fullmatch(tag)))
    return frozenset(["*"]) if "*" in tags else frozenset(numbers)


Preconditions = Annotated[Expectation, Depends(_preconditions)]


async def _named_rule(context: Context, name: Name, expectation: Preconditions, version: Version = None) -> StoredRule:
    catalogue = context.services.catalogue
    rule = catalogue.loaded((name, version)) or await catalogue.load((name, version))
    expectation.check(name, rule.record.version)
    context.version = rule.record.version
    return rule


NamedRule = Annotated[StoredRule, Depends(_named_rule)]
