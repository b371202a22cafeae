"""The application factory."""

from collections.abc import Sequence

from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from cutwise.api import routes
from cutwise.api.endpoint import Endpoint
from cutwise.api.errors import HttpError, error_reply
from cutwise.api.gateway import Gateway
from cutwise.api.services import Services
from cutwise.api.settings import Settings
from cutwise.contract.errors import quoted


def create_app(settings: Settings, endpoints: Sequence[Endpoint] | None = None) -> Gateway:
    services = Services(settings)
    # The gateway answers /openapi.json itself. The page must not call on Swagger's online validator.
    pages = FastAPIOffline(
        title="cutwise",
        redoc_url=None,
        lifespan=services.running,
        exception_handlers={HTTPException: _page_error},
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True, "defaultModelsExpandDepth": 0},
    )
    pages.router.routes.extend(routes.pages())
    return Gateway(services, routes.endpoints() if endpoints is None else endpoints, pages)


async def _page_error(request: Request, error: HTTPException) -> Response:
    detail = f"There is nothing to {request.method} at {quoted(request.scope['path'])}. /docs lists every endpoint."
    reply = error_reply(HttpError(error.status_code, detail), "")
    headers = {"Allow": "GET, HEAD"} if error.status_code == 405 else None
    return Response(reply.content, reply.status, headers, reply.media_type)
