"""Every error as RFC 9457 problem details."""

import logging
import os
import traceback
from errno import EDQUOT, EFBIG, ENOMEM, ENOSPC
from http import HTTPStatus
from typing import NoReturn, cast

from fastapi import Request
from fastapi.exceptions import RequestValidationError

from cutwise.api.reply import Reply
from cutwise.contract.errors import Fault, InputError, MalformedJsonError, TooLargeError
from cutwise.contract.models import Result, omitted
from cutwise.contract.reading import faults_at
from cutwise.contract.writing import to_json
from cutwise.store.errors import NotStoredError, PreconditionError, StoreUnavailableError

PROBLEM_JSON = "application/problem+json"
RETRY_SOON = {"retry-after": "1"}

_STATUSES: dict[type[Exception], int] = {
    MalformedJsonError: 400,
    NotStoredError: 404,
    PreconditionError: 412,
    TooLargeError: 413,
    InputError: 422,
    StoreUnavailableError: 503,
}

logger = logging.getLogger("cutwise")


class InputFault(Result):
    """One thing wrong with the request."""

    pointer: str
    """A JSON Pointer to the place in the request; empty for the request as a whole."""
    detail: str
    """What is wrong there, and the remedy."""


class ErrorDetails(Result):
    """Why a request was not answered, in the form of RFC 9457."""

    type: str
    """Always `about:blank`: the status says what kind of error it is."""
    title: str
    """The name of the status."""
    status: int
    """The HTTP status."""
    detail: str
    """The cause and the remedy."""
    errors: list[InputFault] | None = omitted()
    """For bad input: each fault and its place."""


class HttpError(Exception):
    """A refusal that belongs to HTTP rather than to the request's content."""

    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(status, detail, headers)
        self.status, self.detail, self.headers = status, detail, headers


class WorkFailedError(Exception):
    """A worker's job raised an error. The argument is the reply for it."""


async def refuse_parameters(_request: Request, error: RequestValidationError) -> NoReturn:
    """Word FastAPI's complaints about the path and the query as those about a body are."""
    found = [fault for each in error.errors() for fault in faults_at(Result, {each["loc"][1]: None}, each)]
    raise InputError.of([Fault(fault.path, f"In the URL: {fault.detail}") for fault in found])


def error_reply(error: Exception, request_id: str) -> Reply:
    if isinstance(error, WorkFailedError):
        return cast("Reply", error.args[0])
    if isinstance(error, HttpError):
        return _reply(error.status, error.detail, error.headers)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), None)
    if isinstance(error, InputError) and status:
        faults = [InputFault(pointer=_text(fault.pointer), detail=_text(fault.detail)) for fault in error.faults]
        return _reply(status, str(error), faults=faults)
    if status:
        return _reply(status, str(error), RETRY_SOON if status == 503 else None)
    # The exception's own message may quote observations, so only its kind and place are logged.
    where = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s", type(error).__name__, extra={"fields": {"request_id": request_id, "traceback": where}})
    if _is_exhaustion(error):
        detail = "The server is out of memory or disk space for this request. Send less at a time, or try again later."
        return _reply(503, detail, RETRY_SOON)
    return _reply(500, f"The service failed, through no fault of the request. Its log has more under {request_id}.")


def _is_exhaustion(error: BaseException) -> bool:
    """Out of memory or disk. polars and XlsxWriter keep only the system's words for that, and drop its number."""
    codes = (ENOMEM, ENOSPC, EDQUOT, EFBIG)
    is_worded = any(os.strerror(code) in str(error) for code in codes)
    return isinstance(error, MemoryError) or getattr(error, "errno", None) in codes or is_worded


def _reply(
    status: int, detail: str, headers: dict[str, str] | None = None, faults: list[InputFault] | None = None
) -> Reply:
    title = HTTPStatus(status).phrase
    details = ErrorDetails(type="about:blank", title=title, status=status, detail=_text(detail), errors=faults)
    return Reply(to_json(details), PROBLEM_JSON, status, headers)


def _text(text: str) -> str:
    """Without lone surrogates, which JSON cannot carry."""
    return text.encode(errors="replace").decode()
