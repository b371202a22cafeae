"""Receiving a request's body without parsing it, and handing it to the pool."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from types import GenericAlias
from typing import Any, Generic, TypeVar, get_args

from fastapi import Request
from pydantic import BaseModel, GetJsonSchemaHandler, TypeAdapter
from pydantic_core import CoreSchema, core_schema
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from cutwise.api.errors import HttpError
from cutwise.api.middleware import context_of
from cutwise.api.reply import JSON, Reply
from cutwise.api.sharing.idle import IdleTimeout
from cutwise.api.sharing.spool import BYTES_IN_MEMORY, file_in
from cutwise.api.workers import jobs
from cutwise.contract import limits
from cutwise.contract.errors import InputError, MalformedJsonError

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

FORM = "multipart/form-data"
# A body that trickles in more slowly than this much in each idle period is as good as stopped.
_LEAST_PIECE_BYTES = 4096


class RawBody(Generic[M]):
    """A body that is yet to be read. OpenAPI describes `RawBody[M]` as the model M."""

    def __init__(self, model: type[M], request: Request) -> None:
        self.model, self._request, self._context = model, request, context_of(request.scope)
        self._content: bytes | Path | None = None

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, _handler: object) -> CoreSchema:
        (model,) = get_args(source)
        return core_schema.no_info_plain_validator_function(partial(cls, model), metadata={"model": model})

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> Any:
        # Built only now, to keep start-up short. pydantic would spell out a reference that is not wrapped.
        listed: Any = GenericAlias(list, schema["metadata"]["model"])
        return {"allOf": [handler(TypeAdapter(listed).core_schema)["items"]]}

    def read_as(self, model: type[BaseModel]) -> "RawBody[Any]":
        """For a body with several forms, where something other than the body says which it is."""
        self.model = model  # type: ignore[assignment]
        return self

    async def if_within(self, most_bytes: int) -> bytes | None:
        """The JSON, if it is small enough for the event loop to parse."""
        content = await self._read(JSON)
        return content if isinstance(content, bytes) and len(content) <= most_bytes else None

    async def run(self, work: Callable[[M], T]) -> T:
        """`work(model)`, parsed and computed in the pool."""
        result: T = await _in_pool(self._request, partial(jobs.run, work, self.model, await self._read(JSON)))
        return result

    async def answer(self, work: Callable[[M], Any], media_type: str = JSON) -> Reply:
        """The same as a reply, which the worker writes too."""
        form_type = self._context.headers.get(b"content-type") if media_type == FORM else None
        content = await self._read(media_type)
        return await answer_in_pool(self._request, partial(jobs.answer, work, self.model, content, form_type))

    async def _read(self, media_type: str) -> bytes | Path:
        """The body, or the file that holds it if it is large or an upload."""
        if self._content is None:
            headers, idle = self._context.headers, self._context.services.idle
            _check_type(headers, media_type)
            # A declared length over the limit is refused before any of the body is read.
            _check_size(int(headers.get(b"content-length", 0)), media_type)
            start, more = await receive_piece(self._request.receive, idle)
            while more and media_type == JSON and len(start) <= BYTES_IN_MEMORY:
                piece, more = await receive_piece(self._request.receive, idle)
                start += piece
            _check_size(len(start), media_type)
            fits = media_type == JSON and len(start) <= BYTES_IN_MEMORY
            self._content = start if fits else await self._spool(start, more, media_type)
        return self._content

    async def _spool(self, start: bytes, more: bool, media_type: str) -> Path:
        services, folder = self._context.services, await _folder_of(self._request)
        # The body takes no place until it is whole, but need not be sent if there is none.
        services.pool.require_place()
        services.spool.reserve(folder, len(start))
        with (path := file_in(folder, "body")).open("wb") as file:
            file.write(start)
            while more:
                piece, more = await receive_piece(self._request.receive, services.idle)
                _check_size(file.tell() + len(piece), media_type)
                services.spool.reserve(folder, len(piece))
                file.write(piece)
        return path


async def answer_in_pool(request: Request, work: Callable[[Path], Reply]) -> Reply:
    """`work(folder)` in a worker, with what it did counted in the metrics."""
    services, folder = context_of(request.scope).services, await _folder_of(request)
    reply = await _in_pool(request, partial(work, folder))
    if reply.file:
        services.spool.reserve(folder, reply.file.stat().st_size)
    if reply.decisions:
        services.metrics.count_decisions(reply.decisions)
    for counted in reply.records:
        services.metrics.count_records(*counted)
    return reply


async def _in_pool(request: Request, job: Callable[[], T]) -> T:
    async def abandoned() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    context = context_of(request.scope)
    return await context.services.pool.run(job, context.id.decode(), abandoned)


async def _folder_of(request: Request) -> Path:
    """The request's own temporary folder, which is kept until the reply has been sent."""
    context = context_of(request.scope)
    if context.folder is None:
        held: AsyncExitStack = request.scope["cutwise.held"]
        context.folder = await held.enter_async_context(context.services.spool.folder())
    return context.folder


async def joined(request: Request, texts: list[str]) -> bytes | Path:
    """An answer that the server already has in pieces: as bytes or, if it is large, as a file in the spool."""
    if (size := sum(map(len, texts))) <= BYTES_IN_MEMORY:
        return "".join(texts).encode()
    folder = await _folder_of(request)
    context_of(request.scope).services.spool.reserve(folder, size)
    with (path := file_in(folder, "reply")).open("wb") as file:
        for text in texts:
            for start in range(0, len(text), BYTES_IN_MEMORY):
                file.write(text[start : start + BYTES_IN_MEMORY].encode())
                await asyncio.sleep(0)
    return path


async def receive_piece(receive: Receive, idle: IdleTimeout) -> tuple[bytes, bool]:
    """The body's next few kilobytes or more, or its end, within the idle limit; and whether more is to come."""
    piece, more = b"", True
    try:
        with idle:
            while more and len(piece) < _LEAST_PIECE_BYTES:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ClientDisconnect
                piece, more = piece + message.get("body", b""), message.get("more_body", False)
    except TimeoutError:
        detail = (
            f"Under {_LEAST_PIECE_BYTES:,} bytes of the body came in {idle.seconds:g} s (CUTWISE_MAX_IDLE_SECONDS). "
            "Send it again, faster."
        )
        raise HttpError(408, detail, {"connection": "close"}) from None
    return piece, more


def _check_type(headers: dict[bytes, bytes], expected: str) -> None:
    """Whatever is no form is read as JSON: `curl -d` and urllib give it another type unless told."""
    is_form = headers.get(b"content-type", b"").partition(b";")[0].strip().lower() == FORM.encode()
    if expected == FORM and not is_form:
        raise InputError(f"This path takes an upload. Send {FORM}, as curl -F does, or send JSON without /file.")
    if expected == JSON and is_form:
        raise MalformedJsonError("The body is a form, not JSON. Send JSON, or upload to a path that ends in /file.")
    if headers.get(b"content-encoding", b"identity").lower() != b"identity":
        raise HttpError(415, "A body with a Content-Encoding is not read. Send it uncompressed.")


def _check_size(size: int, media_type: str) -> None:
    if media_type == JSON:
        limits.BODY_BYTES.check(size)
    elif size > limits.UPLOAD_BYTES.value + limits.BODY_BYTES.value:
        # Until the form is parsed, its fields' share of the bytes is not known.
        limits.UPLOAD_BYTES.check(size, "file")
