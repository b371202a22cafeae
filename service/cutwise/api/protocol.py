"""uvicorn's HTTP protocol, with the gaps closed that callers would fall into."""

import asyncio
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from cutwise.api.errors import HttpError, error_reply

_MOST_HEAD_BYTES = 2**20


class _Outlet:
    """Sends an answer's head along with its body. uvicorn writes them apart, and a write is a fifth of a small call."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head = transport, b""

    def write(self, data: bytes) -> None:
        if self._head:
            data, self._head = self._head + data, b""
        elif data.startswith(b"HTTP/1.1 200"):
            self._head = data
            return
        self._transport.write(data)

    def flush(self) -> None:
        """The answer to a HEAD request has no body to go along with."""
        if self._head:
            self.write(b"")

    def is_closing(self) -> bool:
        return self._transport.is_closing()

    def close(self) -> None:
        if not self.is_closing():
            self.flush()
        self._transport.close()


class Protocol(HttpToolsProtocol):
    """Bounds a request's head in size and time, and keeps the body of a request that offers an upgrade."""

    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._outlet = _Outlet(transport)
        self._idle_check = self.loop.call_later(self.timeout_keep_alive, self._close_if_idle, None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle_check.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        """Unlike uvicorn's, sets no timer: one for each request costs a tenth of a small call."""
        self._outlet.flush()
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()

    def data_received(self, data: bytes) -> None:
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            self._decline_upgrade(data[offer.args[0] :])
            return
        except httptools.HttpParserError:
            self.send_400_response("This is not an HTTP/1.1 request. Use plain http://, with no spaces in the URL.")
            return
        if self.cycle is None or self.cycle.scope is not self.scope:
            self._head_bytes += len(data)
            if self._head_bytes > _MOST_HEAD_BYTES:
                self.send_400_response(f"The URL and headers pass {_MOST_HEAD_BYTES:,} bytes. Send less in them.")
        else:
            self._head_bytes = 0

    def send_400_response(self, msg: str) -> None:
        reply = error_reply(HttpError(400, msg), "")
        assert isinstance(reply.content, bytes)
        head = b"HTTP/1.1 400 Bad Request\r\ncontent-type: %b\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
        self.transport.write(head % (reply.media_type.encode(), len(reply.content)) + reply.content)
        self.transport.close()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        cycle.transport = cast("asyncio.Transport", self._outlet)
        super()._start_asgi_task(cycle, app)

    def _close_if_idle(self, answered_before: RequestResponseCycle | None) -> None:
        """Close the connection if no request has been in hand since the last check."""
        if self.cycle is answered_before:
            self.transport.abort()
        else:
            answered = self.cycle if self.cycle.response_complete else None
            self._idle_check = self.loop.call_later(self.timeout_keep_alive, self._close_if_idle, answered)

    def _should_upgrade(self) -> bool:
        """Keeps uvicorn from starting on such a request, whose body the parser skips."""
        return True

    def _decline_upgrade(self, rest: bytes) -> None:
        """Java's HttpClient offers HTTP/2 with each request. Parse the request again as if it had not."""
        method = self.parser.get_method()
        if method == b"CONNECT":
            self.send_400_response("This service is no proxy. /docs lists its endpoints.")
            return
        lines = [b"%b %b HTTP/1.1" % (method, self.url)]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = httptools.HttpRequestParser(self)
        self.data_received(b"\r\n".join([*lines, b"", rest]))
