"""Reading and writing classifiers. Each function is one transaction."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, exists, func, insert, select, update

from cutwise.store.database import Database
from cutwise.store.errors import NotStoredError
from cutwise.store.records import Draft, Entry, Expectation, Record
from cutwise.store.tables import classifiers, clock, decisions, versions

_IS_LATEST = (classifiers.c.name == versions.c.name) & (classifiers.c.last_version == versions.c.version)
_NAMED = select(versions).where(versions.c.name == bindparam("name"))
_LATEST = _NAMED.where(_IS_LATEST, classifiers.c.live)
_NUMBERED = _NAMED.where(versions.c.version == bindparam("version"))
_ENTRIES = select(versions.c.name, versions.c.version, versions.c.created_at, versions.c.comment)
_TICK = select(clock.c.tick)


def put(
    database: Database, name: str, draft: Draft, expectation: Expectation, comment: str | None = None
) -> tuple[Record, bool]:
    """The version that holds the draft's problem, and whether it is new."""
    with database.writing() as connection:
        tick = _take_turn(connection)
        row = connection.execute(_LATEST, {"name": name}).first()
        latest = Record(*row) if row else None
        if latest and latest.digest == draft.digest:
            expectation.once_applied(latest.version).check(name, latest.version)
            return latest, False
        expectation.check(name, latest.version if latest else None)
        return _append(connection, tick, name, draft, comment), True


def roll_back(database: Database, name: str, version: int, expectation: Expectation, comment: str | None) -> Record:
    """A new version that holds an earlier one's problem and solution, as they were stored."""
    with database.writing() as connection:
        tick = _take_turn(connection)
        old = _get(connection, name, version)
        expectation.check(name, _live_version(connection, name))
        copy = Draft(old.format, old.digest, old.problem, old.solution, old.tolerance)
        return _append(connection, tick, name, copy, comment)


def retire(database: Database, name: str, purge: bool, expectation: Expectation) -> None:
    with database.writing() as connection:
        tick = _take_turn(connection)
        latest = _live_version(connection, name)
        if latest is None and not (purge and _has_versions(connection, name)):
            raise _missing(connection, name, None)
        expectation.check(name, latest)
        connection.execute(update(classifiers).filter_by(name=name).values(live=False, changed_at_tick=tick))
        if purge:
            connection.execute(delete(versions).filter_by(name=name))
            end = select(func.max(decisions.c.at) + 1).where(decisions.c.name == name).scalar_subquery()
            connection.execute(update(classifiers).filter_by(name=name).values(purged_until=end))


def get(database: Database, name: str, version: int | None) -> Record:
    with database.reading() as connection:
        return _get(connection, name, version)


def require_stored(connection: Connection, name: str, version: int | None = None) -> None:
    """Raise unless the name has this version, or any. It may be retired."""
    if not _has_versions(connection, name, version):
        raise _missing(connection, name, version)


def list_latest(database: Database, after: str, limit: int) -> list[Entry]:
    live = _ENTRIES.where(_IS_LATEST, classifiers.c.live, classifiers.c.name > after)
    with database.reading() as connection:
        return _entries(connection, live.order_by(classifiers.c.name).limit(limit))


def list_versions(database: Database, name: str, after: int, limit: int) -> list[Entry]:
    later = _ENTRIES.where(versions.c.name == name, versions.c.version > after)
    with database.reading() as connection:
        entries = _entries(connection, later.order_by(versions.c.version).limit(limit))
        if not entries:
            require_stored(connection, name)
        return entries


def changes(database: Database, since: int | None) -> tuple[int, dict[str, int]]:
    """The clock's tick, and the names written since an earlier one, each with the tick of its last write."""
    with database.reading() as connection:
        tick: int = connection.execute(_TICK).scalar_one()
        if since is None or tick == since:
            return tick, {}
        written = select(classifiers.c.name, classifiers.c.changed_at_tick).where(classifiers.c.changed_at_tick > since)
        return tick, dict(connection.execute(written).all())


def written_since(database: Database, tick: int) -> Iterator[tuple[str, Record | None]]:
    """Each name written after this tick, in the order of writing, with its latest version unless it is retired."""
    latest = select(classifiers.c.name, versions).outerjoin_from(classifiers, versions, _IS_LATEST & classifiers.c.live)
    written = latest.where(classifiers.c.changed_at_tick > tick).order_by(classifiers.c.changed_at_tick)
    with database.reading() as connection:
        for name, *record in connection.execute(written.execution_options(yield_per=100)):
            yield name, Record(*record) if record[0] else None


def _take_turn(connection: Connection) -> int:
    """Wait for earlier writers, and keep later ones waiting until this transaction ends."""
    tick: int = connection.execute(update(clock).values(tick=clock.c.tick + 1).returning(clock.c.tick)).scalar_one()
    return tick


def _get(connection: Connection, name: str, version: int | None) -> Record:
    row = connection.execute(_LATEST if version is None else _NUMBERED, {"name": name, "version": version}).first()
    if row is None:
        raise _missing(connection, name, version)
    return Record(*row)


def _live_version(connection: Connection, name: str) -> int | None:
    return connection.execute(select(classifiers.c.last_version).filter_by(name=name, live=True)).scalar()


def _append(connection: Connection, tick: int, name: str, draft: Draft, comment: str | None) -> Record:
    state = {"live": True, "changed_at_tick": tick}
    raised = update(classifiers).filter_by(name=name).values(last_version=classifiers.c.last_version + 1, **state)
    version = connection.scalar(raised.returning(classifiers.c.last_version))
    if version is None:
        version = 1
        connection.execute(insert(classifiers).values(name=name, last_version=version, **state))
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    record = Record(name, version, now, *draft, comment)
    connection.execute(insert(versions), record._asdict())
    return record


def _entries(connection: Connection, query: Select[Any, Any, Any, Any]) -> list[Entry]:
    return [Entry(*row) for row in connection.execute(query)]


def _has_versions(connection: Connection, name: str, version: int | None = None) -> bool:
    stored = exists().where(versions.c.name == name)
    return bool(connection.scalar(select(stored if version is None else stored.where(versions.c.version == version))))


def _missing(connection: Connection, name: str, version: int | None) -> NotStoredError:
    if not _has_versions(connection, name):
        return NotStoredError(f"There is no classifier {name!r}. Store one with PUT, or list them at /v1/classifiers.")
    if version is None:
        return NotStoredError(f"The classifier {name!r} is retired. Name a version with ?version=, or store it again.")
    return NotStoredError(f"The classifier {name!r} has no version {version}. See /v1/classifiers/{name}/versions.")
