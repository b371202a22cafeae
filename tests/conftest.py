import gc
import os

import pytest
from starlette.testclient import TestClient

from tests.servers import Postgres, Server

# At the usual pace, the collector would keep walking every imported library and collected test.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    """The app in this process, with its real pool and store. Tests share it, so each picks its own names."""
    from cutwise.api.app import create_app
    from cutwise.api.settings import Settings

    settings = Settings(database_url=f"sqlite:///{tmp_path_factory.mktemp('client')}/cutwise.db")
    with TestClient(create_app(settings), base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server that tests share: `server.url`, and `server.client` to call it."""
    server = Server(tmp_path_factory.mktemp("server"))
    try:
        yield server.wait_until_up()
    finally:
        server.stop()


@pytest.fixture
def start_server(tmp_path_factory):
    """Start real servers for one test, as in `start_server(api_key="secret", workers=2)`."""
    servers = []

    def start(**settings):
        servers.append(Server(tmp_path_factory.mktemp("server"), **settings))
        return servers[-1].wait_until_up()

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def postgres():
    if not (binaries := Postgres.binaries()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed (no initdb was found)")
    cluster = Postgres(binaries)
    cluster.start()
    yield cluster
    cluster.remove()


@pytest.fixture
def postgres_url(postgres):
    """An empty PostgreSQL database."""
    return postgres.new_database()
