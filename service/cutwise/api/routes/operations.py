"""Health, readiness, metrics and the OpenAPI file."""

import asyncio
from typing import Literal

from cutwise.api import openapi
from cutwise.api.endpoint import Endpoint, Outcome
from cutwise.api.reply import JSON, Reply
from cutwise.api.request import Request
from cutwise.contract.models import Result
from cutwise.contract.writing import to_json

_TAG = "Operations"
_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


class Health(Result):
    """The service is up."""

    status: Literal["ok"]
    """Always `ok`; anything else is an error status."""


async def health(_request: Request) -> Reply:
    return Reply(to_json(Health(status="ok")))


async def readiness(request: Request) -> Reply:
    await request.services.catalogue.refresh()
    return await health(request)


async def metrics(request: Request) -> Reply:
    return Reply(await asyncio.to_thread(request.services.metrics.render), _PROMETHEUS_TEXT)


async def description(_request: Request) -> Reply:
    return Reply(await asyncio.to_thread(openapi.document))


ROUTES = [
    Endpoint(
        method="GET",
        path="/healthz",
        handle=health,
        name="health",
        tag=_TAG,
        summary="Is the process alive?",
        description="For a liveness probe. It needs no key and does not touch the database.",
        outcomes={200: Outcome("The process answers.", {JSON: Health})},
        access="open",
    ),
    Endpoint(
        method="GET",
        path="/readyz",
        handle=readiness,
        name="readiness",
        tag=_TAG,
        summary="Can it serve every call?",
        description="For a readiness probe. It needs no key, and answers 503 while the database is away.",
        outcomes={200: Outcome("The database answers.", {JSON: Health})},
        access="open",
        errors=(503,),
    ),
    Endpoint(
        method="GET",
        path="/metrics",
        handle=metrics,
        name="metrics",
        tag=_TAG,
        summary="Prometheus metrics",
        description="Requests, latency, and each stored classifier's actions and outliers, over all server processes.",
        outcomes={200: Outcome("The metrics, in Prometheus's text format.", {"text/plain": None})},
    ),
    Endpoint(
        method="GET",
        path="/openapi.json",
        handle=description,
        name="openapi",
        tag=_TAG,
        summary="This description",
        description="The OpenAPI file, from which clients can be generated. It needs no key.",
        outcomes={200: Outcome("The OpenAPI document.", {JSON: None})},
        access="page",
    ),
]
