"""Logs: one JSON object a line, on standard error. They never hold a body, a query string or a key."""

import asyncio
import logging
import sys
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

_FLUSH_SECONDS = 0.05


def _line(fields: dict[str, Any]) -> bytes:
    return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {"time": datetime.now(UTC), "level": record.levelname.lower(), "message": record.getMessage()}
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        return _line(fields | getattr(record, "fields", {})).decode().rstrip()


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in ("cutwise", "uvicorn"):
        logging.getLogger(name).setLevel(level.upper())


class RequestLog:
    """A line for each request, written in batches: through `logging`, it would cost more than classifying does."""

    def __init__(self) -> None:
        self._enabled = logging.getLogger("cutwise").isEnabledFor(logging.INFO)
        self._lines: list[bytes] = []

    def add(self, request_id: bytes, method: str, path: str, status: int, seconds: float, version: int | None) -> None:
        if not self._enabled:
            return
        if not self._lines:
            asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self.flush)
        fields = {
            "time": datetime.now(UTC),
            "level": "info",
            "message": "request",
            "request_id": request_id.decode(),
            "method": method,
            "path": path[:300],
            "status": status,
            "microseconds": int(seconds * 1e6),
            "version": version,
        }
        self._lines.append(_line(fields))

    def flush(self) -> None:
        lines, self._lines = self._lines, []
        if lines:
            # A full disk under the log must not stop the service.
            with suppress(OSError):
                sys.stderr.buffer.write(b"".join(lines))
                sys.stderr.buffer.flush()
