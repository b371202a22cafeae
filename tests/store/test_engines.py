"""The addresses that operators give, on real databases."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from urllib.parse import quote, urlsplit

import pytest

from cutwise.contract.errors import InputError
from cutwise.store import queries
from cutwise.store.database import Database
from cutwise.store.dump import dump
from cutwise.store.records import Draft, Expectation
from tests.servers import Server, free_port, installed, pgbouncer


def write(database, digest="first"):
    return queries.put(database, "a", Draft(1, str(digest), "{}", "{}"), Expectation())[0].version


def test_a_tilde_is_the_home_folder_unless_a_release_took_it_literally(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    with Database("sqlite:///~/x.db") as database:
        database.migrate()
        write(database)
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    (tmp_path / "home").rename(tmp_path / "~")
    with Database("sqlite:///~/x.db") as database:
        assert queries.get(database, "a", None).digest == "first"
    assert "move it" in caplog.text


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://cutwise@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
        "postgres://cutwise:secret@127.0.0.1:{closed},127.0.0.1:{port}/{name}?target_session_attrs=read-write",
        "postgresql:///{name}?host=127.0.0.1,127.0.0.1&port={closed},{port}&user=cutwise",
        "postgresql://cutwise@{quoted_folder}:{port}/{name}",
        "postgresql://cutwise@/{name}?host={folder}&port={port}",
        "postgresql://127.0.0.1:{port}/{name}?user=cutwise&application_name=a@b&sslmode=disable",
        "postgresql+psycopg://cutwise:12/a+b%?=@127.0.0.1:{port}/{name}",
    ],
)
def test_libpqs_addresses_work(postgres, postgres_url, form):
    plain, folder = urlsplit(postgres_url), str(postgres.socket_folder)
    places = {"port": plain.port, "name": plain.path[1:], "folder": folder, "quoted_folder": quote(folder, safe="")}
    with Database(form.format(closed=free_port(), **places)) as database, Database(postgres_url) as same:
        database.migrate()
        assert [write(database, 1), write(same, 2)] == [1, 2]


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("cutwise.db", "not a database address"),
        ("sqlite://", "neither"),
        ("sqlite://~/x.db", "neither"),
        ("sqlite:///:memory:", "neither"),
        ("mysql://user:secret@localhost/x", "neither"),
        ("sqlite:///x.db?timout=5", "Remove 'timout'"),
        ("postgresql://user:secret@localhost/x?ssl_mode=require", "Did you mean 'sslmode'"),
        ("postgresql://user:secret@localhost/x?sslmode=required", "Did you mean 'require'"),
        ("postgresql://user:secret@localhost/x?connect_timeout=3s", "whole number"),
        ("postgresql://user:secret@/x?host=localhost:1&host=localhost:2", "twice"),
        ("postgresql://user:secret@localhost/x?sslmode", "a value"),
        ("postgresql://user:secret@localhost:port/x", "port"),
        ("postgresql://user:my@secret@localhost/x", "%40"),
        ("postgresql://user:secret@[::1/x", "cannot read"),
    ],
)
def test_an_unusable_address_is_refused_without_its_password(url, words):
    with pytest.raises(InputError, match="CUTWISE_DATABASE_URL") as refused:
        Database(url)
    assert words in str(refused.value)
    assert "secret" not in str(refused.value)


def test_a_server_does_not_start_with_an_unknown_option(tmp_path):
    server = Server(tmp_path, database_url=f"postgresql://127.0.0.1:{free_port()}/x?pool_size=5")
    try:
        assert server.process.wait(90) == 2
    finally:
        server.stop()
    assert "Unknown option 'pool_size'" in server.log.read_text()


def test_every_write_gets_through_pgbouncer_in_transaction_mode(postgres_url):
    program = installed("pgbouncer")

    def replica(number):
        with Database(url) as database:
            written = [write(database, (number, turn)) for turn in range(25)]
            assert queries.changes(database, 0)[0] >= written[-1]
            return written

    with pgbouncer(program, postgres_url) as url, Database(url) as database, ThreadPoolExecutor(4) as replicas:
        database.migrate()
        assert sorted(version for written in replicas.map(replica, range(4)) for version in written) == [*range(1, 101)]
        assert dump(database, BytesIO())["cutwise_versions"] == 100
