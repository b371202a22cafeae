"""The way in for every request: access, routing, errors, metrics and the log.

Endpoints are dispatched here, ahead of FastAPI's own stack, which costs several times as much as classifying an
observation. Pages and the documentation go on to FastAPI.
"""

import itertools
import re
import secrets
from collections.abc import Sequence
from http import HTTPMethod
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cutwise.api.access import Guard
from cutwise.api.endpoint import Endpoint
from cutwise.api.errors import error_reply
from cutwise.api.pool import WorkFailedError
from cutwise.api.reply import Header, Reply
from cutwise.api.request import CallerGoneError, Request
from cutwise.api.routing import Router
from cutwise.api.services import Services

_USABLE_ID = re.compile(rb"[\w.:=/+-]{1,128}")
# Never sent: the status that logs and metrics give to a call whose caller left.
_CALLER_GONE = 499


class Gateway:
    def __init__(self, services: Services, endpoints: Sequence[Endpoint], pages: ASGIApp) -> None:
        self.services, self._pages = services, pages
        self._router, self._guard = Router(endpoints), Guard(services.settings)
        self._id_format, self._serial = secrets.token_hex(6).encode() + b"-%x", itertools.count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._pages(scope, receive, send)
            return
        started = perf_counter()
        services, method, path, headers = self.services, scope["method"], scope["path"], dict(scope["headers"])
        request_id = headers.get(b"x-request-id")
        if request_id is None or not _USABLE_ID.fullmatch(request_id):
            request_id = self._id_format % next(self._serial)
        common: list[Header] = [(b"x-request-id", request_id)]
        request = Request(services, headers, receive, request_id)
        endpoint = self._router.find(method, path)
        reply: Reply | None = None
        try:
            try:
                if endpoint is None:
                    status = await self._serve_page(scope, receive, send, headers, common)
                else:
                    self._guard.admit(headers, endpoint.access)
                    request.parameters = self._router.parameters(endpoint, path, scope["query_string"])
                    reply = await endpoint.handle(request)
            except CallerGoneError:
                status = _CALLER_GONE
            except WorkFailedError as failure:
                reply = failure.reply
            except Exception as error:
                reply = error_reply(error, request_id.decode())
            if reply is not None:
                status = reply.status
            # Counted before the reply leaves, so that a caller who then reads the metrics finds its call there.
            seconds = perf_counter() - started
            if endpoint is None:
                services.metrics.count_request(method if method in HTTPMethod.__members__ else "", "", status, seconds)
            else:
                services.metrics.count_request(method, endpoint.path, status, seconds)
            services.log.add(request_id, method, path, status, seconds, request.version)
            if reply is not None:
                await reply.send(send, common, services.patience)
        finally:
            if request.held is not None:
                await request.held.aclose()

    async def _serve_page(
        self, scope: Scope, receive: Receive, send: Send, headers: dict[bytes, bytes], common: list[Header]
    ) -> int:
        path = scope["path"]
        is_api = f"{path}/".startswith("/v1/") or self._router.has_path(path)
        self._guard.admit(headers, "classify" if is_api else "page")
        if is_api:
            raise self._router.refusal(scope["method"], path)
        status = _CALLER_GONE

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *common]
            await send(message)

        await self._pages(scope, receive, send_marked)
        return status
