import pytest
from starlette.testclient import TestClient

from cutwise.api.app import create_app
from cutwise.api.settings import Settings

KINDS = ["sqlite", "postgresql"]


def new_database(request, folder):
    if request.param == "sqlite":
        return f"sqlite:///{folder}/cutwise.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(params=KINDS)
def database_url(request, tmp_path):
    return new_database(request, tmp_path)


@pytest.fixture(params=KINDS, scope="module")
def api(request, tmp_path_factory):
    """The app on each kind of database."""
    settings = Settings(database_url=new_database(request, tmp_path_factory.mktemp("store")))
    with TestClient(create_app(settings), base_url="http://127.0.0.1") as client:
        yield client
