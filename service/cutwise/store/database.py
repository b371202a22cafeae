"""The connection to SQLite or PostgreSQL: transactions, durability and migrations."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, Engine, create_engine, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from cutwise.contract.errors import InputError
from cutwise.store.errors import StoreUnavailableError
from cutwise.store.tables import REVISION

_LOCK_SECONDS = 10
_MIGRATION_LOCK = int.from_bytes(b"cutwise")
_EXAMPLES = "Use sqlite:///path/to/file.db or postgresql://user:password@host/database."
# libpq waits for ever by default on a host that has gone silent.
_POSTGRES_DEFAULTS = {"connect_timeout": "3", "tcp_user_timeout": "10000", "keepalives_idle": "5"}

logger = logging.getLogger("cutwise")


class Database:
    def __init__(self, url: str) -> None:
        self._engine = _engine(url)
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        self._last_failure = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._failures_explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is on disk once the block has ended."""
        with self._failures_explained(), self._engine.begin() as connection:
            if self._is_sqlite:
                # Deleting the journal is the commit, and only EXTRA waits for that to reach the disk.
                connection.exec_driver_sql("PRAGMA synchronous = EXTRA")
                connection.exec_driver_sql("PRAGMA secure_delete = ON")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A frozen replica must not keep the others from writing.
                connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{_LOCK_SECONDS}s'")
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'")
            yield connection

    def migrate(self) -> bool:
        """Bring the tables up to date, and say whether that took a change. Any number of servers may at once."""
        if self._is_sqlite:
            with self._failures_explained():
                Path(str(self._engine.url.database)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.reading() as connection:
            revision = _revision(connection)
        if revision == REVISION:
            return False
        if revision > REVISION:
            raise InputError("The database was written by a newer release of cutwise. Upgrade, or restore a backup.")
        from alembic import command, config

        with self.writing() as connection:
            if not self._is_sqlite:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "cutwise.store:migrations")
            command.upgrade(settings, REVISION)
        return True

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, OSError) as error:
            # The driver's first line names the cause; the rest may quote the statement's values.
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            if cause != self._last_failure:
                logger.error("The database failed: %s", cause)
            self._last_failure = cause
            raise StoreUnavailableError(
                "The database does not answer or cannot write; the service's log has the cause. Try again shortly."
            ) from error


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table("cutwise_revision"):
        return ""
    return connection.scalar(text("SELECT version_num FROM cutwise_revision")) or ""


def _engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise InputError(f"CUTWISE_DATABASE_URL is not a database address. {_EXAMPLES}") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgres_engine(url)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise InputError(f"CUTWISE_DATABASE_URL names neither a SQLite file nor PostgreSQL. {_EXAMPLES}")
    return create_engine(url, connect_args={"timeout": _LOCK_SECONDS})


def _postgres_engine(url: URL) -> Engine:
    url = url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query})
    try:
        return create_engine(url, pool_pre_ping=True, isolation_level="READ COMMITTED", pool_timeout=_LOCK_SECONDS)
    except ImportError:
        raise InputError(
            "PostgreSQL needs the extra 'postgres'. In cutwise's folder, run: pip install '.[postgres]'"
        ) from None
