"""From a method, a path and a query string to an endpoint and its parameters."""

from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import parse_qsl

from starlette.routing import compile_path

from cutwise.api.endpoint import Endpoint, Parameters
from cutwise.api.errors import HttpError
from cutwise.contract.errors import Fault, InputError, quoted, unknown
from cutwise.contract.reading import read

_REMEMBERED = 4096


class Router:
    """Callers repeat the same few addresses, so both steps remember their answers."""

    def __init__(self, endpoints: Sequence[Endpoint]) -> None:
        self._patterns = {endpoint: compile_path(endpoint.path)[0] for endpoint in endpoints}
        self.find = lru_cache(_REMEMBERED)(self._find)
        self.parameters = lru_cache(_REMEMBERED)(self._parameters)

    def refusal(self, method: str, path: str) -> HttpError:
        """Why there is no endpoint."""
        if allowed := ", ".join(endpoint.method for endpoint in self._at(path)):
            return HttpError(405, f"This path takes {allowed}, not {method}.", (b"allow", allowed.encode()))
        return HttpError(404, f"There is nothing at {quoted(path)}. /docs lists every endpoint.")

    def has_path(self, path: str) -> bool:
        return bool(self._at(path))

    def _at(self, path: str) -> list[Endpoint]:
        return [endpoint for endpoint, pattern in self._patterns.items() if pattern.fullmatch(path)]

    def _find(self, method: str, path: str) -> Endpoint | None:
        wanted = "GET" if method == "HEAD" else method
        return next((endpoint for endpoint in self._at(path) if endpoint.method == wanted), None)

    def _parameters(self, endpoint: Endpoint, path: str, query: bytes) -> Parameters:
        match = self._patterns[endpoint].fullmatch(path)
        assert match is not None
        given = match.groupdict()
        known = [name for name in endpoint.parameters.model_fields if name not in given]
        # Probes and scrapers add parameters of their own.
        pairs = parse_qsl(query.decode("latin-1"), keep_blank_values=True) if path.startswith("/v1") else []
        for name, value in pairs:
            if not known:
                raise InputError(f"This call takes no query parameters. Remove {quoted(name)} from the URL.", name)
            if name not in known:
                raise InputError(unknown("query parameter", name, known), name)
            if name in given:
                raise InputError(f"The query parameter {quoted(name)} is given twice. Give it once.", name)
            given[name] = value
        try:
            return read(endpoint.parameters, given)
        except InputError as error:
            raise InputError.of([Fault(fault.path, f"In the URL: {fault.detail}") for fault in error.faults]) from None
