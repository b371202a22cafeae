"""What the store holds, as plain data."""

import re
from typing import NamedTuple

from cutwise.store.errors import PreconditionError

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


class Draft(NamedTuple):
    """A solved problem, as JSON, ready to store."""

    format: int
    digest: str
    """The same for equal problems, however their JSON was laid out."""
    problem: str
    solution: str


class Entry(NamedTuple):
    """A version as lists show it."""

    name: str
    version: int
    created_at: str


class Record(NamedTuple):
    """A stored version. It never changes."""

    name: str
    version: int
    created_at: str
    format: int
    digest: str
    problem: str
    solution: str


class Expectation(NamedTuple):
    """What a writer requires of the latest version. In either set, `*` stands for any version."""

    one_of: frozenset[str] | None = None
    none_of: frozenset[str] = frozenset()

    def check(self, name: str, latest: int | None) -> None:
        tags = set() if latest is None else {"*", str(latest)}
        if (self.one_of is not None and not tags & self.one_of) or tags & self.none_of:
            state = "has no current version" if latest is None else f"is at version {latest}"
            raise PreconditionError(
                f"The classifier {name!r} {state}, which If-Match or If-None-Match rules out. "
                "Read it again, and send the change with its ETag in If-Match."
            )
