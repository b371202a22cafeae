"""The workbench and /docs. Their addresses are relative, so they work behind any prefix."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, HTMLResponse
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_FOLDER = Path(__file__).parents[2] / "workbench"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# The browser asks each time whether a file has changed, so that an upgrade never leaves it with a mix of old and new.
_HEADERS = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}
# Python takes these from Windows's registry, where programs change them, and a browser runs no text/plain module.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_WAY_BACK = (
    b'<nav class="swagger-ui"><p class="wrapper" style="margin: 1em auto 0">'
    b'<a href="./">&larr; Back to the workbench</a></p></nav>'
)

router = APIRouter(include_in_schema=False)


class WorkbenchFiles(StaticFiles):
    def __init__(self) -> None:
        for suffix, media_type in _MEDIA_TYPES.items():
            mimetypes.add_type(media_type, suffix)
        super().__init__(directory=_FOLDER / "static")

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        return response


@router.get("/")
async def workbench() -> Response:
    return FileResponse(_FOLDER / "index.html", headers=_HEADERS)


@router.get("/docs")
async def docs() -> Response:
    page = get_swagger_ui_html(
        title="cutwise - Swagger UI",
        openapi_url="openapi.json?relative",
        swagger_js_url="static-offline-docs/swagger-ui-bundle.js",
        swagger_css_url="static-offline-docs/swagger-ui.css",
        swagger_favicon_url="static-offline-docs/favicon.png",
        # The page must not call on Swagger's online validator.
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True, "defaultModelsExpandDepth": 0},
    )
    return HTMLResponse(bytes(page.body).replace(b"<body>", b"<body>" + _WAY_BACK))
