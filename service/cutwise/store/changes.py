"""What callers say when they change a stored classifier."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from cutwise.contract.errors import InputError
from cutwise.contract.fields import Count
from cutwise.contract.models import Model, examples
from cutwise.store.records import LAST_VERSION


def _without_nul(comment: str) -> str:
    if "\0" in comment:
        raise InputError("A comment cannot hold a NUL character. Remove it.")
    return comment


Comment = Annotated[str, StringConstraints(max_length=1000), AfterValidator(_without_nul)]


class Rollback(Model):
    """The version to go back to."""

    model_config = examples({"version": 1, "comment": "Too much scrap"})

    version: Annotated[Count, Field(ge=1, le=LAST_VERSION)]
    """The version whose problem and solution are copied."""
    comment: Comment | None = None
    """Why. The list of versions shows it."""
