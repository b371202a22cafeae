"""What every request gets: an id, the size limits, the access check, errors as problem details, metrics and a log."""

import itertools
import re
import secrets
from collections.abc import Awaitable
from dataclasses import dataclass
from http import HTTPMethod
from pathlib import Path
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cutwise.api.access import least_access
from cutwise.api.errors import error_reply
from cutwise.api.services import Services
from cutwise.contract import limits

_USABLE_ID = re.compile(rb"[\w.:=/+-]{1,128}")
# Never sent: the status that logs and metrics give to a call whose caller left.
_CALLER_GONE = 499


@dataclass(slots=True)
class RequestContext:
    services: Services
    headers: dict[bytes, bytes]
    id: bytes
    method: str
    path: str
    """Without the prefix at which the application is mounted or proxied."""
    route: str = ""
    """The path's template, for the metrics; empty for pages and unknown paths."""
    version: int = 0
    """The version of the stored classifier that was used or written, for the log."""
    folder: Path | None = None
    """Its place in the spool, once it needs one."""


def context_of(scope: Scope) -> RequestContext:
    context: RequestContext = scope["cutwise"]
    return context


class RequestMiddleware:
    def __init__(self, app: ASGIApp, services: Services) -> None:
        self._app, self._services, self._limits = app, services, services.settings.size_limits()
        self._id_format, self._serial = secrets.token_hex(6).encode() + b"-%x", itertools.count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, services, headers = perf_counter(), self._services, dict(scope["headers"])
        # A mount's prefix, or the server's, comes before the setting.
        prefix = scope["root_path"] = scope.get("root_path") or services.settings.root_path
        if prefix and not scope["path"].startswith(f"{prefix}/"):
            # A proxy has taken its part of the prefix off, and ASGI's path includes it.
            scope["path"] = scope.get("app_root_path", prefix) + scope["path"]
        request_id = headers.get(b"x-request-id")
        if request_id is None or not _USABLE_ID.fullmatch(request_id):
            request_id = self._id_format % next(self._serial)
        method, path, is_answered = scope["method"], scope["path"].removeprefix(prefix), False
        context = scope["cutwise"] = RequestContext(services, headers, request_id, method, path)

        def send_recorded(message: Message) -> Awaitable[None]:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                is_answered = True
                message["headers"] = [(b"x-request-id", context.id), *message["headers"]]
                # Before the reply leaves, so that a caller who then asks this process for metrics finds its call there.
                _record(context, message["status"], perf_counter() - started)
            return context.services.idle.send(send, message) if "more_body" in message else send(message)

        token = limits.overrides.set(self._limits)
        try:
            if not services.is_running:
                await services.start()
            services.guard.admit(headers, least_access(path))
            # The server leaves the body out of the answer to HEAD.
            await self._app({**scope, "method": "GET"} if method == "HEAD" else scope, receive, send_recorded)
        except ClientDisconnect:
            _record(context, _CALLER_GONE, perf_counter() - started)
        except Exception as error:
            if not is_answered:
                await error_reply(error, request_id.decode())(scope, receive, send_recorded)
            # Otherwise the caller stopped reading, and the unfinished reply makes the server close the connection.
            elif not isinstance(error, TimeoutError):
                raise
        finally:
            limits.overrides.reset(token)


def _record(context: RequestContext, status: int, seconds: float) -> None:
    services, method, route = context.services, context.method, context.route
    services.metrics.count_request(method if route or method in HTTPMethod.__members__ else "", route, status, seconds)
    services.log.add(context.id, method, context.path, status, seconds, context.version)
