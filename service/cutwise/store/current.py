"""A server's database, opened by a command or a function."""

from collections.abc import Iterator
from contextlib import contextmanager

from cutwise.contract.errors import InputError
from cutwise.store.database import Database, revision_of
from cutwise.store.errors import NO_STORE, NotStoredError
from cutwise.store.tables import REVISION


@contextmanager
def current_database(url: str) -> Iterator[Database]:
    """One that has today's tables. Upgrading is left to the server, since an older one may be running on it."""
    with Database(url) as database:
        if database.is_absent:
            raise InputError(NO_STORE)
        with database.reading() as connection:
            revision = revision_of(connection)
        if revision != REVISION:
            mismatch = "The database is of another release. Use that release, or upgrade with `cutwise migrate`."
            raise InputError(mismatch if revision else NO_STORE)
        try:
            yield database
        except NotStoredError as error:
            raise InputError(str(error)) from None
