"""The route class of every endpoint. It keeps FastAPI from parsing bodies, which the pool's workers do instead."""

import inspect
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from functools import partial, update_wrapper
from operator import attrgetter
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute
from starlette.types import Receive, Scope, Send

from cutwise.api.bodies import FORM, RawBody
from cutwise.api.middleware import context_of
from cutwise.api.reply import JSON
from cutwise.api.workers.forms import Upload
from cutwise.contract.errors import InputError, quoted, unknown


def api_router(tag: str = "", prefix: str = "/v1", *, needs_full_key: bool = True) -> APIRouter:
    """A router whose operationIds are its functions' names. Generated clients use those, so they never change."""
    return APIRouter(
        prefix=prefix,
        tags=[tag] if tag else [],
        route_class=_FullKeyRoute if needs_full_key else RawBodyRoute,
        generate_unique_id_function=attrgetter("name"),
    )


class RawBodyRoute(APIRoute):
    """Runs a `def` endpoint in a worker process, where FastAPI would run it in a thread.

    Its first parameter is the body's model. If the second is an `Upload`, the body is a form with that file. FastAPI
    supplies the others, which must pickle. An `async def` endpoint stays on the event loop, and takes a `RawBody`.
    """

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint if inspect.iscoroutinefunction(endpoint) else _in_pool(endpoint), **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def with_body_unread(request: Request) -> Response:
            self.check(request)
            return await handler(_UnreadRequest(request.scope, request.receive))

        return with_body_unread

    def check(self, request: Request) -> None:
        """FastAPI would ignore a misspelt `?verson=1`, and the latest version would answer."""
        for name in request.query_params if self.path.startswith("/v1/") else ():
            if not (known := _query_names(self.dependant)):
                raise InputError(f"This call takes no query parameters. Remove {quoted(name)} from the URL.", name)
            if name not in known:
                raise InputError(unknown("query parameter", name, known), name)
            if len(request.query_params.getlist(name)) > 1:
                raise InputError(f"The query parameter {quoted(name)} is given twice. Give it once.", name)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        context_of(scope).route = self.path
        # A request's temporary folder is kept until the reply has been sent.
        async with AsyncExitStack() as scope["cutwise.held"]:
            await super().handle(scope, receive, send)


class _FullKeyRoute(RawBodyRoute):
    def check(self, request: Request) -> None:
        context = context_of(request.scope)
        context.services.guard.admit(context.headers, "full")
        super().check(request)


def _query_names(dependant: Dependant) -> list[str]:
    inherited = [name for dependency in dependant.dependencies for name in _query_names(dependency)]
    return [*inherited, *(field.alias for field in dependant.query_params)]


class _UnreadRequest(Request):
    """Gives FastAPI itself in place of its body, and `RawBody` is made from that."""

    async def body(self) -> Any:
        return self

    json = body


def _in_pool(function: Callable[..., Any]) -> Callable[..., Any]:
    """The `async def` endpoint that hands the raw body and the function to the pool."""
    signature = inspect.signature(function, eval_str=True)
    model, *rest = signature.parameters.values()
    injected = [parameter for parameter in rest if parameter.annotation is not Upload]
    media_type = JSON if injected == rest else FORM

    async def endpoint(body: RawBody[Any], **arguments: Any) -> Response:
        return await body.answer(partial(function, **arguments), media_type)

    raw: Any = RawBody
    body = model.replace(name="body", annotation=Annotated[raw[model.annotation], Body(media_type=media_type)])
    update_wrapper(endpoint, function)
    vars(endpoint).pop("__wrapped__")
    vars(endpoint)["__signature__"] = signature.replace(parameters=[body, *injected])
    return endpoint
