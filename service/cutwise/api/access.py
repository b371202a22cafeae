"""Who may call: the holders of a key or, with no key set, programs on this machine."""

import re
from functools import lru_cache
from hashlib import blake2s
from hmac import compare_digest
from ipaddress import ip_address
from typing import Literal

from cutwise.api.errors import HttpError
from cutwise.api.settings import Settings

# Who may call: anyone at all, anyone who may load the pages, the holder of either key, or of the full key.
Access = Literal["open", "page", "classify", "full"]

_AUTHORITY = re.compile(rb"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::(\d+))?", re.IGNORECASE)
_CHALLENGE = {"www-authenticate": "Bearer"}
_REMEDY = "Set CUTWISE_API_KEY to serve other callers, or CUTWISE_AUTH=off behind a gateway that checks them."


def least_access(path: str) -> Access:
    """What is checked before routing. Most routes then ask for the full key."""
    if path.startswith("/v1/") or path == "/v1":
        return "classify"
    if path == "/metrics":
        return "full"
    return "open" if path in ("/healthz", "/readyz") else "page"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._local_only = settings.local_only
        self._keys = [(_digest(key.encode()), False) for key in settings.classify_api_key]
        self._keys += [(_digest(key.encode()), True) for key in settings.api_key]
        # A refusal raises, so only keys that passed are remembered.
        self._require_key = lru_cache(64)(self._check_key)

    def admit(self, headers: dict[bytes, bytes], access: Access) -> None:
        if access == "open":
            return
        if self._local_only:
            _require_local(headers.get(b"host", b"localhost"), headers.get(b"origin"))
        elif self._keys and access != "page":
            self._require_key(headers.get(b"authorization", b""), access)

    def _check_key(self, authorization: bytes, access: Access) -> None:
        scheme, _, key = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            raise HttpError(401, "This call needs a key. Send the header 'Authorization: Bearer <key>'.", _CHALLENGE)
        offered, allows_all = _digest(key.strip()), None
        for digest, is_full in self._keys:
            if compare_digest(digest, offered):
                allows_all = is_full
        if allows_all is None:
            raise HttpError(401, "The key is not one that this server knows. Send a current one.", _CHALLENGE)
        if access == "full" and not allows_all:
            raise HttpError(403, "This key only classifies with a stored rule. Send a key from CUTWISE_API_KEY.")


def _digest(key: bytes) -> bytes:
    """Digests have one length, so comparing them does not give away a key's."""
    return blake2s(key).digest()


@lru_cache(maxsize=64)
def _require_local(host: bytes, origin: bytes | None) -> None:
    port = _local_port(host)
    if port is None:
        raise HttpError(403, f"Without a key, the Host header must be localhost or a loopback address. {_REMEDY}")
    if origin is not None and _local_port(origin.partition(b"://")[2]) != port:
        raise HttpError(403, f"Without a key, a web page from another Origin may not call this service. {_REMEDY}")


def _local_port(authority: bytes) -> bytes | None:
    """The port, which may be empty, if the authority names this machine."""
    match = _AUTHORITY.fullmatch(authority)
    return (match[3] or b"") if match and is_loopback((match[1] or match[2]).decode()) else None
