import io
import math
import shutil
import subprocess
import sys
import tracemalloc
from datetime import UTC, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa

from cutwise.cli import main
from cutwise.contract.errors import InputError
from cutwise.store import database as database_module
from cutwise.store import dump as dump_module
from cutwise.store import queries, tables
from cutwise.store.database import Database
from cutwise.store.dump import dump, load
from cutwise.store.errors import NotStoredError
from cutwise.store.records import Draft, Expectation
from tests.servers import environment

# A table such as a later migration might add.
EVENTS = sa.Table(
    "cutwise_events",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.String(128), sa.ForeignKey(tables.classifiers.c.name)),
    sa.Column("at", sa.DateTime(timezone=True)),
    sa.Column("value", sa.Double),
    sa.Column("raw", sa.LargeBinary),
    sa.Column("extra", sa.JSON),
)


def put(database, name, text):
    return queries.put(database, name, Draft(1, str(len(text)), text, "[0.10000000000000002]"), Expectation())[0]


def contents(database, *others):
    with database.reading() as connection:
        every = [*tables.metadata.sorted_tables, *others]
        return [connection.execute(sa.select(table).order_by(*table.primary_key)).all() for table in every]


def dumped(database):
    dump(database, file := io.BytesIO())
    return file.getvalue()


def add_events(database):
    database.migrate()
    with database.writing() as connection:
        EVENTS.create(connection)


@pytest.fixture
def source(tmp_path):
    with Database(f"sqlite:///{tmp_path}/source.db") as database:
        database.migrate()
        for name in ("live", "retired", "purged"):
            for text in ("{}", "\"é😀\u2028\r\n\\u0000' "):
                put(database, name, text)
        queries.retire(database, "retired", False, Expectation())
        queries.retire(database, "purged", True, Expectation())
        yield database


@pytest.fixture
def target(database_url):
    with Database(database_url) as database:
        yield database


def test_the_commands_move_everything_to_postgresql_and_back(source, postgres_url, tmp_path, monkeypatch):
    file, back_url = str(tmp_path / "store.jsonl"), f"sqlite:///{tmp_path}/new/back.db"
    for url, verb in ((f"sqlite:///{tmp_path}/source.db", "dump"), (postgres_url, "load")):
        monkeypatch.setenv("CUTWISE_DATABASE_URL", url)
        assert main(["store", verb, file]) == 0
    words = [sys.executable, "-m", "cutwise", "store"]
    piped = subprocess.check_output([*words, "dump"], env=environment(database_url=postgres_url))
    subprocess.run([*words, "load"], input=piped, env=environment(database_url=back_url), check=True)
    for url in (postgres_url, back_url):
        with Database(url) as copy:
            assert contents(copy) == contents(source)
            with pytest.raises(NotStoredError, match="retired"):
                queries.get(copy, "retired", None)
            assert put(copy, "purged", "{}").version == 3


def test_a_dump_replaces_only_a_dump_and_only_when_whole(source, tmp_path, monkeypatch):
    monkeypatch.setenv("CUTWISE_DATABASE_URL", f"sqlite:///{tmp_path}/source.db")
    file = tmp_path / "store.jsonl"
    assert [main(["store", "dump", str(path)]) for path in (file, file, tmp_path / "source.db")] == [0, 0, 2]
    monkeypatch.setenv("CUTWISE_DATABASE_URL", f"sqlite:///{tmp_path}/misspelt.db")
    assert main(["store", "dump", str(file)]) == 2
    assert file.read_bytes() == dumped(source)
    assert {path.stem for path in tmp_path.iterdir()} == {"source", "store"}


def test_a_damaged_dump_loads_nothing(source, target):
    whole = dumped(source)
    lines = whole.splitlines(keepends=True)
    target.migrate()
    empty = contents(target)
    damaged = [
        *(b"".join(lines[:count]) for count in (0, 1, 5, len(lines) - 1)),
        whole[:-150],
        whole + whole,
        b"".join([*lines[:-1], *lines[-2:]]),
        whole.replace(b"0.1000", b"0.2000"),
        whole.replace(b"cutwise_versions", b"other"),
        whole.replace(b'"0002"', b'"9999"'),
        whole.replace(b'"0002"', b'"0000"'),
        whole.decode().encode("utf-16"),
    ]
    for text in damaged:
        with pytest.raises(InputError):
            load(target, io.BytesIO(text))
        assert contents(target) == empty
    load(target, io.BytesIO(whole.replace(b"\n", b"\r\n")))
    with pytest.raises(InputError, match="already holds"):
        load(target, io.BytesIO(whole))
    assert contents(target) == contents(source)


def test_a_dump_is_of_one_moment_and_holds_up_no_writer(source, target):
    class Busy(io.BytesIO):
        def write(self, content):
            put(target, f"at-{self.tell()}", "{}")
            return super().write(content)

    load(target, io.BytesIO(dumped(source)))
    dump(target, file := Busy())
    assert sorted(file.getvalue().splitlines()) == sorted(dumped(source).splitlines())


def test_a_new_table_travels_with_its_types(source, target):
    at = datetime(2026, 3, 29, 1, 30, 0, 123456, UTC)
    values = [(at, 0.1 + 0.2, b"\x00\xff", {"a": [1, None]}), (None, -math.inf, None, [])]
    for database in (source, target):
        add_events(database)
    with source.writing() as connection:
        connection.execute(EVENTS.insert().values([(7 + n, "live", *row) for n, row in enumerate(values)]))
    load(target, io.BytesIO(dumped(source)))
    assert [
        (row.at and row.at.replace(tzinfo=row.at.tzinfo or UTC), *row[3:]) for row in contents(target, EVENTS)[-1]
    ] == values
    with target.writing() as connection:
        assert connection.scalar(EVENTS.insert().returning(EVENTS.c.id)) == 9


def test_memory_does_not_grow_with_the_store(source, target, tmp_path):
    for database in (source, target):
        add_events(database)
    with source.writing() as connection:
        connection.execute(EVENTS.insert(), [{"raw": bytes(2_000)}] * 10_000)
    tracemalloc.start()
    try:
        with (tmp_path / "dump").open("w+b") as file:
            dump(source, file)
            file.seek(0)
            load(target, file)
            assert dump(target, file)["cutwise_events"] == 10_000
        assert tracemalloc.get_traced_memory()[1] < 15e6
    finally:
        tracemalloc.stop()


def test_a_later_release_loads_todays_dump_and_migrates_it(source, target, tmp_path, monkeypatch):
    from alembic.config import Config

    today, scripts = dumped(source), tmp_path / "migrations"
    shutil.copytree(Path(tables.__file__).with_name("migrations"), scripts)
    (scripts / "versions/9000_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', {tables.REVISION!r}\n"
        "def upgrade(): op.execute('UPDATE cutwise_versions SET format = format + 1')\n"
    )
    set_option = Config.set_main_option
    monkeypatch.setattr(Config, "set_main_option", lambda config, name, _: set_option(config, name, str(scripts)))
    for module in (database_module, dump_module):
        monkeypatch.setattr(module, "REVISION", "9000")
    load(target, io.BytesIO(today))
    assert queries.get(target, "live", None) == queries.get(source, "live", None)._replace(format=2)
    assert not target.migrate()
