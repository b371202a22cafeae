"""The whole store as a stream of JSON lines, which loads into either kind of database.

    {"cutwise_dump": 1, "revision": "0002"}
    {"table": "cutwise_clock", "columns": ["tick"]}     for each table, parents first,
    [7]                                                 and then its rows
    {"sha256": "..."}                                   of the lines above, without their line ends

Tables and their types are read from the database, so one that a migration adds needs nothing here.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import chain
from typing import Any, BinaryIO

import orjson
from alembic.util import CommandError
from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import JSON, Connection, MetaData, Table, delete, exists, func, insert, select
from sqlalchemy.exc import DataError, IntegrityError

from cutwise.contract.errors import InputError
from cutwise.store.database import REVISION_TABLE, Database, revision_of, upgrade
from cutwise.store.errors import NO_STORE
from cutwise.store.tables import REVISION, clock

SIGNATURE = b'{"cutwise_dump":'
_LAYOUT = 1
_ROWS_FETCHED = 500
_BYTES_INSERTED = 2**20
_LOSSLESS = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")


def dump(database: Database, file: BinaryIO) -> dict[str, int]:
    """Write the store as it was at one moment, without changing it. Gives the rows of each table."""
    digest, counts = sha256(), {}

    def write(lines: Sequence[bytes]) -> None:
        digest.update(b"".join(lines))
        file.write(b"\n".join(lines) + b"\n")

    if database.is_absent:
        raise InputError(NO_STORE)
    with database.snapshot() as connection:
        if not (revision := revision_of(connection)):
            raise InputError(NO_STORE)
        write([orjson.dumps({"cutwise_dump": _LAYOUT, "revision": revision})])
        for table in _tables(connection):
            write([orjson.dumps({"table": str(table.name), "columns": list(map(str, table.c.keys()))})])
            to_json, counts[table.name] = _row_type(table, table.c.keys()).dump_json, 0
            ordered = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_FETCHED)
            for rows in connection.execute(ordered).partitions():
                write([to_json(tuple(row)) for row in rows])
                counts[table.name] += len(rows)
    write([orjson.dumps({"sha256": digest.hexdigest()})])
    return counts


def load(database: Database, file: BinaryIO) -> dict[str, int]:
    """Fill an empty store from a dump, in one transaction. Gives the rows of each table."""
    first = file.readline(1000)
    revision = _revision_in(first)
    database.migrate()
    with database.writing(may_idle=True) as connection:
        # Every writer starts at the clock, so none gets in from here on.
        connection.execute(delete(clock))
        if any(connection.scalar(select(exists().select_from(table))) for table in _tables(connection)):
            raise InputError("The database already holds classifiers, and nothing was changed. Load into an empty one.")
        try:
            if revision != REVISION:
                # An older dump goes into the tables of its day, and the migrations then do their usual work.
                _reflected(connection).drop_all(connection)
                upgrade(connection, revision)
                connection.execute(delete(clock))
            counts = _insert(connection, _verified(first, file))
        except (ValueError, LookupError, TypeError, CommandError, IntegrityError, DataError) as error:
            cause = str(error) if isinstance(error, InputError) else "The dump is damaged."
            raise InputError(
                f"{cause} Nothing was loaded. Dump the store again, and copy the file unchanged."
            ) from None
        if revision != REVISION:
            upgrade(connection, REVISION)
    return counts


def _revision_in(header: bytes) -> str:
    try:
        fields = orjson.loads(header)
        is_newer = fields["cutwise_dump"] > _LAYOUT or fields["revision"] > REVISION
    except (ValueError, LookupError, TypeError):
        raise InputError(
            "This is not what `cutwise store dump` writes. Give that file, unpacked and unchanged."
        ) from None
    if is_newer:
        raise InputError("The dump was written by a newer release of cutwise. Upgrade, and load it again.")
    return str(fields["revision"])


def _verified(first: bytes, file: BinaryIO) -> Iterator[bytes]:
    """The lines between the first and the checksum, which must hold."""
    digest, lines = sha256(first.strip()), filter(None, map(bytes.strip, file))
    for line in lines:
        if line.startswith(b'{"sha256":'):
            if orjson.loads(line)["sha256"] != digest.hexdigest() or any(lines):
                raise InputError("The dump has changed since it was written: its checksum does not hold.")
            return
        digest.update(line)
        yield line
    raise InputError("The dump stops before its end.")


def _insert(connection: Connection, lines: Iterable[bytes]) -> dict[str, int]:
    tables, counts = {table.name: table for table in _tables(connection)}, {}
    for heading, rows in _batches(lines):
        table, columns = tables[heading["table"]], heading["columns"]
        if table.name not in counts:
            from_json, counts[table.name] = _row_type(table, columns).validate_json, 0
        if rows:
            connection.execute(insert(table), [dict(zip(columns, from_json(row), strict=True)) for row in rows])
            counts[table.name] += len(rows)
    if connection.dialect.name == "postgresql":
        for table in tables.values():
            # A sequence does not notice the numbers that are inserted past it.
            if (serial := table.autoincrement_column) is not None:
                connection.execute(
                    select(func.setval(func.pg_get_serial_sequence(table.name, serial.name), func.max(serial)))
                )
    return counts


def _batches(lines: Iterable[bytes]) -> Iterator[tuple[dict[str, Any], list[bytes]]]:
    """Runs of rows of a bounded size, each with its table's heading."""
    heading: dict[str, Any] = {}
    rows: list[bytes] = []
    size = 0
    for line in chain(lines, [b"{}"]):
        is_heading = line.startswith(b"{")
        if heading and (is_heading or size > _BYTES_INSERTED):
            yield heading, rows
            rows, size = [], 0
        if is_heading:
            heading = orjson.loads(line)
        else:
            rows.append(line)
            size += len(line)


def _reflected(connection: Connection) -> MetaData:
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name.startswith("cutwise_"))
    return found


def _tables(connection: Connection) -> list[Table]:
    return [table for table in _reflected(connection).sorted_tables if table.name != REVISION_TABLE]


def _row_type(table: Table, columns: Sequence[str]) -> TypeAdapter[tuple[Any, ...]]:
    kinds = [table.c[name].type for name in columns]
    cells = tuple(Any if isinstance(kind, JSON) else kind.python_type | None for kind in kinds)
    return TypeAdapter(tuple[cells], config=_LOSSLESS)  # type: ignore[valid-type]
