"""The workbench: one page, and its scripts and styles."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

import cutwise

_FOLDER = Path(cutwise.__file__).with_name("workbench")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# The browser asks each time whether a file has changed, so that an upgrade never leaves it with a mix of old and new.
_HEADERS = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


async def page(_request: Request) -> Response:
    return FileResponse(_FOLDER / "index.html", headers=_HEADERS)


ROUTES = [Route("/", page), Mount("/static", _Files(directory=_FOLDER / "static"))]
