"""What the store holds, as plain data."""

import re
from typing import Literal, NamedTuple

from cutwise.store.errors import PreconditionError

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")
LAST_VERSION = 2**31 - 1


class Draft(NamedTuple):
    """A solved problem, as JSON, ready to store."""

    format: int
    digest: str
    """The same for equal problems, however their JSON was laid out."""
    problem: str
    solution: str
    tolerance: str | None = None
    """The request that the problem was derived from, if it was."""


class Entry(NamedTuple):
    """A version as lists show it."""

    name: str
    version: int
    created_at: str
    comment: str | None


class Record(NamedTuple):
    """A stored version. It never changes."""

    name: str
    version: int
    created_at: str
    format: int
    digest: str
    problem: str
    solution: str
    tolerance: str | None = None
    comment: str | None = None

    @property
    def entry(self) -> Entry:
        return Entry(self.name, self.version, self.created_at, self.comment)


class Expectation(NamedTuple):
    """What a caller requires of a version: its number is in one set and not the other. `*` stands for any version."""

    one_of: frozenset[int | Literal["*"]] | None = None
    none_of: frozenset[int | Literal["*"]] = frozenset()

    def check(self, name: str, version: int | None) -> None:
        tags = set() if version is None else {"*", version}
        if (self.one_of is not None and not tags & self.one_of) or tags & self.none_of:
            state = "has no current version" if version is None else f"is at version {version}"
            raise PreconditionError(
                f"The classifier {name!r} {state}, which If-Match or If-None-Match rules out. "
                "Read it again, and send its version in If-Match, in quotes and without W/."
            )

    def once_applied(self, version: int) -> "Expectation":
        """For a write that `version` already holds. One that expected an earlier version is taken for a retry."""
        is_retry = any(tag != "*" and tag < version for tag in self.one_of or ())
        return self._replace(one_of=None) if is_retry else self
