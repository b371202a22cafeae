"""Under a path prefix: mounted in another application, and behind nginx."""

import subprocess

import httpx2
import pytest
from fastapi import FastAPI
from playwright.sync_api import expect, sync_playwright
from starlette.testclient import TestClient

from cutwise.api import Settings, create_app
from tests.api import trials
from tests.api.conftest import served
from tests.browsers import launch_chromium
from tests.problems import pair, refusal
from tests.servers import eventually, free_port, installed, is_running

NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server { listen 127.0.0.1:%d; location /cutwise/ { proxy_pass %s/; proxy_set_header Host $http_host; } }
}
"""


def host_of(folder, **settings):
    host, app = FastAPI(), create_app(Settings(database_url=f"sqlite:///{folder}/cutwise.db", **settings))
    app.include_router(trials.router)
    host.mount("/cutwise", app)
    host.get("/own")(lambda: "the host's")
    return host


@pytest.fixture
def nginx(tmp_path, start_server):
    """The address of a server with these settings, behind nginx."""
    processes = []

    def start(**settings):
        port, program = free_port(), installed("nginx")
        (tmp_path / "nginx.conf").write_text(NGINX % (port, start_server(**settings).url))
        processes.append(subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]))
        eventually((tmp_path / "nginx.pid").exists)
        return f"http://127.0.0.1:{port}/cutwise"

    yield start
    for process in processes:
        process.terminate()
        process.wait()


def check_api(client):
    stored = client.put("/cutwise/v1/classifiers/a", json=pair())
    assert stored.headers["location"] == "/cutwise/v1/classifiers/a?version=1"
    assert client.get(stored.headers["location"]).json() == stored.json()
    # The first call loads the rule, and the second takes the fast lane.
    for _ in range(2):
        answer = client.post("/cutwise/v1/classifiers/a/classify", json={"observations": [0, 2]})
        assert answer.json()["actions"] == ["low", "high"]
    assert client.get("/cutwise/openapi.json").json()["servers"] == [{"url": "/cutwise"}]
    assert client.get("/cutwise/static/app.js").is_success
    assert 'route="/v1/classifiers/{name}/classify",status="200"} 2.0' in client.get("/cutwise/metrics").text
    assert refusal(client.get("/cutwise/v1/solve"), 405)


def test_mounted_it_starts_with_its_first_request_and_stops_with_the_host(tmp_path):
    with served(host_of(tmp_path, pool_size=1)) as client:
        check_api(client)
        assert client.get("/own").json() == "the host's"
        worker = client.post("/cutwise/v1/work", json={}).json()["pid"]
    eventually(lambda: not is_running(worker))


def test_mounted_it_keeps_its_keys_and_limits_across_event_loops(tmp_path):
    # Outside `with`, the test client runs each request in a new event loop.
    client = TestClient(host_of(tmp_path, api_key="k", max_classes=1), headers={"authorization": "Bearer k"})
    refusal(client.get("/cutwise/v1/classifiers", headers={"authorization": ""}), 401)
    for method, path in [("POST", "solve"), ("PUT", "classifiers/a")]:
        response = client.request(method, f"/cutwise/v1/{path}", json=pair())
        assert "CUTWISE_MAX_CLASSES (now 1)" in refusal(response, 422)["detail"]


@pytest.mark.parametrize(("hosts_prefix", "setting"), [("/outer", ""), ("/outer", "/outer"), ("", "/elsewhere")])
def test_mounted_it_takes_its_prefix_from_the_host(tmp_path, hosts_prefix, setting):
    host = host_of(tmp_path, root_path=setting)
    host.root_path = hosts_prefix
    client, prefix = TestClient(host, base_url="http://127.0.0.1", client=("127.0.0.1", 1)), f"{hosts_prefix}/cutwise"
    # As it comes from a proxy that strips the host's prefix, and from one that does not.
    for path in ("/cutwise", prefix):
        assert client.get(f"{path}/openapi.json").json()["servers"] == [{"url": prefix}]
        assert client.get(f"{path}/static/app.js").is_success
        assert "nothing to GET at '/static'" in refusal(client.get(f"{path}/static"), 404)["detail"]


def test_behind_nginx_the_root_path_is_in_every_address(nginx):
    with httpx2.Client(base_url=nginx(root_path="/cutwise/").removesuffix("/cutwise"), timeout=60) as client:
        check_api(client)


def test_behind_nginx_the_pages_work_with_no_setting(nginx):
    url, strays = nginx(), []
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.on("response", lambda reply: (reply.ok and reply.url.startswith(url)) or strays.append(reply.url))
        page.goto(f"{url}/")
        expect(page.get_by_text("Try it", exact=True)).to_be_visible(timeout=60_000)
        page.goto(f"{url}/docs")
        page.get_by_text("Is the process alive?").click()
        with page.expect_response(f"{url}/healthz"):
            page.get_by_role("button", name="Execute").click()
    assert strays == []
