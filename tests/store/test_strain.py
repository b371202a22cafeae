"""Real servers under writers, crashes and outages."""

import itertools
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.problems import pair, refusal
from tests.servers import environment, eventually

URL = "/v1/classifiers/line"


def classify(server, name="line"):
    return server.client.post(f"/v1/classifiers/{name}/classify", json={"observations": [0]})


def check_that_changes_reach(reader, writer):
    path = "/v1/classifiers/other"
    writer.client.put(path, json=pair(1))
    assert classify(reader, "other").json()["version"] == 1
    writer.client.put(path, json=pair(-1))
    eventually(lambda: classify(reader, "other").json()["actions"] == ["high"])
    writer.client.delete(path)
    eventually(lambda: classify(reader, "other").status_code == 404)


def test_two_servers_share_versions_and_a_kill_loses_no_acknowledged_write(start_server, database_url):
    with ThreadPoolExecutor(6) as threads:
        doomed, survivor = threads.map(lambda _: start_server(database_url=database_url), range(2))
        check_that_changes_reach(survivor, doomed)
        cuts, acknowledged, refused = itertools.count(), [], []

        def write(server):
            while len(acknowledged) < 90 and not refused:
                try:
                    response = server.client.put(URL, json=pair(cut := next(cuts)))
                except httpx2.TransportError:
                    return
                (acknowledged if response.status_code == 201 else refused).append((response.json(), cut, server))

        writers = [threads.submit(write, server) for server in (doomed, survivor) * 3]
        eventually(lambda: refused or len(acknowledged) >= 40)
        doomed.process.kill()
        for writer in writers:
            writer.result()
    assert not refused
    assert len({answer["version"] for answer, _, _ in acknowledged}) == len(acknowledged) >= 90
    for answer, cut, _ in acknowledged:
        stored = survivor.client.get(URL, params={"version": answer["version"]}).json()
        assert stored["solution"]["thresholds"] == [pytest.approx(cut, abs=1e-9)]
    numbers = [item["version"] for item in survivor.client.get(f"{URL}/versions?limit=1000").json()["items"]]
    assert numbers == list(range(1, len(numbers) + 1))


def test_replicas_may_migrate_at_once(database_url):
    words, env = [sys.executable, "-m", "cutwise", "migrate"], environment(database_url=database_url)
    migrations = [subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [migration.wait() for migration in migrations] == [0, 0, 0]


def test_the_service_outlasts_its_database(start_server, postgres, postgres_url):
    server = start_server(database_url=postgres_url.replace("cutwise@", "cutwise:password-1@"))
    for name in ("line", "unused", "retired"):
        server.client.put(f"/v1/classifiers/{name}", json=pair(1))
    server.client.delete("/v1/classifiers/retired")
    assert classify(server).status_code == 200
    postgres.stop("immediate")
    try:
        assert classify(server, "unused").json()["actions"] == ["low"]
        refusal(classify(server, "retired"), 503)
        eventually(lambda: server.client.get("/readyz").raise_for_status().json()["database"] == "away")
        write = server.client.put(URL, json=pair(2))
        assert "retry-after" in write.headers
        refusal(write, 503)
        assert classify(server).json()["version"] == 1
        assert server.client.post("/v1/solve", json=pair()).status_code == 200
        latecomer = start_server(database_url=postgres_url)
        refusal(classify(latecomer), 503)
        assert "database" in refusal(latecomer.client.get("/readyz"), 503)["detail"]
    finally:
        postgres.start()
    eventually(lambda: all(each.client.get("/readyz").json().get("database") == "ok" for each in (server, latecomer)))
    assert server.client.put(URL, json=pair(2)).json()["version"] == 2
    assert classify(latecomer).json()["version"] == 2
    assert "password-1" not in server.log.read_text()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux to limit a running process's files")
def test_a_full_disk_refuses_writes_and_loses_nothing(start_server):
    server = start_server()
    server.client.put(URL, json=pair(1))
    before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100, before[1]))
    refusal(server.client.put(URL, json=pair(2)), 503)
    assert "disk" in refusal(server.client.post("/v1/solve", content=b" " * 300_000), 503)["detail"]
    assert classify(server).json()["version"] == 1
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
    assert server.client.put(URL, json=pair(2)).json()["version"] == 2


def test_lowering_a_limit_does_not_lock_stored_rules_away(start_server, tmp_path):
    url = f"sqlite:///{tmp_path}/cutwise.db"
    start_server(database_url=url).client.put(URL, json=pair(1))
    server = start_server(database_url=url, max_classes=1)
    refusal(server.client.put(URL, json=pair(2)), 422)
    assert classify(server).json()["actions"] == ["low"]
    assert server.client.post(f"{URL}/classify", json={"observations": [0] * 50_000}).status_code == 200
