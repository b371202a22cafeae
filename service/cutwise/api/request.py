"""One call in progress: its headers, its body, and the work done for it."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any, TypeVar

from starlette.types import Receive

from cutwise.api.endpoint import FORM
from cutwise.api.errors import HttpError
from cutwise.api.reply import JSON
from cutwise.contract import limits
from cutwise.contract.errors import InputError, MalformedJsonError

if TYPE_CHECKING:
    from cutwise.api.services import Services

T = TypeVar("T")

# A larger body goes to a temporary file, so that the serving process never holds or copies much.
_BYTES_IN_MEMORY = 256 * 2**10
# Work that nobody waits for gets this long to end by itself, which is cheaper than starting a new worker.
_GRACE_SECONDS = 1


class CallerGoneError(Exception):
    """The connection closed before the answer was ready."""


class Request:
    __slots__ = ("_receive", "headers", "held", "id", "parameters", "services", "version")

    def __init__(self, services: "Services", headers: dict[bytes, bytes], receive: Receive, request_id: bytes) -> None:
        self.services, self.headers, self._receive, self.id = services, headers, receive, request_id
        self.parameters: Any = None
        # The version of the stored classifier that answered, or 0.
        self.version = 0
        # What a spooled body holds until the reply has been sent: its folder and its place in the queue.
        self.held: AsyncExitStack | None = None

    async def body(self, media_type: str) -> bytes | Path:
        """The body, or the file that holds it if it is large or an upload."""
        headers = self.headers
        if headers.get(b"content-type") != media_type.encode() or b"content-encoding" in headers:
            self._check_type(media_type)
        # A declared length over the limit is refused before any of the body is read.
        _check_size(int(headers.get(b"content-length", 0)), media_type)
        content, more = await self._chunk()
        if media_type == JSON:
            while more and len(content) <= _BYTES_IN_MEMORY:
                chunk, more = await self._chunk()
                content += chunk
            if not more and len(content) <= _BYTES_IN_MEMORY:
                limits.BODY_BYTES.check(len(content))
                return content
        return await self._spool(content, more, media_type)

    async def offload(self, work: Callable[..., T], *arguments: Any) -> T:
        """Do the work in the pool, for as long as the caller waits."""
        pool = self.services.pool
        if self.held is None:
            self.held = AsyncExitStack()
            self.held.enter_context(pool.place())
        started = asyncio.Event()
        working = asyncio.ensure_future(pool.run(work, arguments, self.id.decode(), started))
        # With the body read, the only message left to come is that the caller has gone.
        leaving = asyncio.ensure_future(self._receive())
        try:
            await asyncio.wait((working, leaving), return_when=asyncio.FIRST_COMPLETED)
            if not working.done() and started.is_set():
                await asyncio.wait([working], timeout=_GRACE_SECONDS)
            if not working.done():
                working.cancel()
                await asyncio.wait([working])
            if working.cancelled():
                raise CallerGoneError
            return working.result()
        finally:
            working.cancel()
            leaving.cancel()

    def _check_type(self, expected: str) -> None:
        """Whatever is no form is read as JSON: `curl -d` and urllib give it another type unless told."""
        is_form = self.headers.get(b"content-type", b"").partition(b";")[0].strip().lower() == FORM.encode()
        if expected == FORM and not is_form:
            raise InputError(f"This path takes an upload. Send {FORM}, as curl -F does, or send JSON without /file.")
        if expected == JSON and is_form:
            raise MalformedJsonError("The body is a form, not JSON. Send JSON, or upload to a path that ends in /file.")
        if self.headers.get(b"content-encoding", b"identity").lower() != b"identity":
            raise HttpError(415, "A body with a Content-Encoding is not read. Send it uncompressed.")

    async def _chunk(self) -> tuple[bytes, bool]:
        patience = self.services.patience
        try:
            message = await patience.wait(self._receive())
        except TimeoutError:
            detail = f"No more of the body came for {patience.seconds:g} s (CUTWISE_MAX_IDLE_SECONDS). Send it again."
            raise HttpError(408, detail, (b"connection", b"close")) from None
        if message["type"] == "http.disconnect":
            raise CallerGoneError
        return message.get("body", b""), message.get("more_body", False)

    async def _spool(self, start: bytes, more: bool, media_type: str) -> Path:
        self.held = AsyncExitStack()
        folder = mkdtemp(prefix="cutwise-")
        self.held.push_async_callback(asyncio.to_thread, shutil.rmtree, folder, ignore_errors=True)
        self.held.enter_context(self.services.pool.place())
        path = Path(folder, "body")
        with path.open("wb") as file:
            size = file.write(start)
            while more:
                chunk, more = await self._chunk()
                size += len(chunk)
                _check_size(size, media_type)
                file.write(chunk)
        _check_size(size, media_type)
        return path


def _check_size(size: int, media_type: str) -> None:
    if media_type == JSON:
        limits.BODY_BYTES.check(size)
    elif size > limits.UPLOAD_BYTES.value + limits.BODY_BYTES.value:
        # Until the form is parsed, its fields' share of the bytes is not known.
        limits.UPLOAD_BYTES.check(size, "file")
