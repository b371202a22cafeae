"""Health, readiness, metrics and the OpenAPI file. Probes and scrapers may add query parameters of their own."""

import asyncio
from typing import Annotated, Literal

from fastapi import Query, Request

from cutwise.api.dependencies import Context
from cutwise.api.openapi import document, errors, one_of_media
from cutwise.api.reply import JSON, Reply
from cutwise.api.routing import api_router
from cutwise.contract.models import Result

router = api_router("Operations", prefix="", needs_full_key=False)


class Health(Result):
    """The service is up."""

    status: Literal["ok"]
    """Always `ok`; anything else is an error status."""


class Readiness(Health):
    """The service can classify."""

    database: Literal["ok", "away"]
    """While it is `away`, classifiers cannot be written, read or listed."""


@router.get("/healthz", summary="Is the process alive?")
async def health() -> Health:
    """For a liveness probe. It needs no key and does not touch the database."""
    return Health(status="ok")


@router.get("/readyz", summary="Can it classify?", responses=errors(503))
async def readiness(context: Context) -> Readiness:
    """For a readiness probe. It needs no key. A process that has read the classifiers stays ready through an outage."""
    catalogue = context.services.catalogue
    if not catalogue.is_ready:
        await catalogue.refresh()
    return Readiness(status="ok", database="ok" if catalogue.is_connected else "away")


@router.get("/metrics", summary="Prometheus metrics", **one_of_media("text/plain"))
async def metrics(context: Context) -> Reply:
    """Requests, latency, and each stored classifier's actions and outliers, over all server processes."""
    context.services.metrics.flush()
    return Reply(await asyncio.to_thread(context.services.metrics.render), "text/plain; version=0.0.4; charset=utf-8")


@router.get("/openapi.json", summary="This description", **one_of_media(JSON))
async def openapi(request: Request, relative: Annotated[str | None, Query(include_in_schema=False)] = None) -> Reply:
    """The OpenAPI file, from which clients can be generated. It needs no key."""
    server = request.scope.get("root_path", "") if relative is None else "."
    return Reply(await asyncio.to_thread(document, request.app, server))
