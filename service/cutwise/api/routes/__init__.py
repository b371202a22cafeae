"""One module per resource. Each lists its endpoints, or plain Starlette routes for pages, in `ROUTES`."""

from importlib import import_module
from pkgutil import iter_modules

from starlette.routing import BaseRoute

from cutwise.api.endpoint import Endpoint


def _declared() -> list[Endpoint | BaseRoute]:
    return [route for module in iter_modules(__path__) for route in import_module(f"{__name__}.{module.name}").ROUTES]


def endpoints() -> list[Endpoint]:
    return [route for route in _declared() if isinstance(route, Endpoint)]


def pages() -> list[BaseRoute]:
    return [route for route in _declared() if isinstance(route, BaseRoute)]
