"""What the gateway routes to and the OpenAPI file describes."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, Field

from cutwise.api.reply import JSON, Reply
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.models import Model
from cutwise.store.records import NAME

if TYPE_CHECKING:
    from cutwise.api.request import Request

FORM = "multipart/form-data"

# Who may call: anyone at all, anyone who may load the pages, the holder of either key, or of the full key.
Access = Literal["open", "page", "classify", "full"]


class Parameters(Model):
    """The base of an endpoint's path and query parameters. They arrive as text, so use plain `int` and `bool`."""


def _check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise InputError(
            f"{quoted(name)} cannot name a classifier. Use up to 128 of the letters A to Z, digits, '.', '_' and '-', "
            "starting with a letter or digit."
        )
    return name


VersionNumber = Annotated[int, Field(ge=1, le=2**31 - 1)]


class Named(Parameters):
    name: Annotated[str, AfterValidator(_check_name)] = Field(
        examples=["line-1"], json_schema_extra={"pattern": f"^{NAME.pattern}$"}
    )
    """The classifier's name: letters, digits, `.`, `_` and `-`. Letter case counts."""


class Versioned(Named):
    version: VersionNumber | None = None
    """The version to use; default: the latest."""


class Outcome(NamedTuple):
    """One status that an endpoint answers with when all is well."""

    description: str
    content: Mapping[str, Any] = {}
    """For each media type, the answer's model, or None for content that has no schema."""
    headers: Mapping[str, str] = {}


@dataclass(frozen=True, eq=False, kw_only=True)
class Endpoint:
    method: str
    path: str
    handle: Callable[["Request"], Awaitable[Reply]]
    name: str
    """The operationId. Generated clients name their methods after it, so it never changes."""
    tag: str
    summary: str
    description: str
    outcomes: Mapping[int, Outcome]
    parameters: type[Parameters] = Parameters
    headers: Mapping[str, str] = field(default_factory=dict)
    """The request headers that it reads, with their descriptions."""
    body: type[Model] | None = None
    body_type: str = JSON
    access: Access = "full"
    errors: tuple[int, ...] = ()
    """Error statuses beyond those that follow from its body, parameters and access."""
