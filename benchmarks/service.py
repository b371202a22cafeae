"""The HTTP service: one worker, with the key check, metrics and the request log on. It needs wrk."""

import json
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import Row, Server, best, cutwise_server
from benchmarks.peers.servers import MLSERVER_PATH, mlserver, mlserver_body, sklearn_route
from cutwise.decision.problem import THREE_EVENTS
from cutwise.store import queries, tables
from cutwise.store.database import Database

KEY = {"authorization": "Bearer benchmark"}
STORED = "/v1/classifiers/events/classify"
ROUTE = "FastAPI route around scikit-learn"
_EXAMPLES = Path(__file__).parents[1] / "examples"

# Sends the file's lines, each a path and a body, in turn. SERIAL in a body becomes a number that is never repeated.
_WRK_SCRIPT = """
local requests, turn, serial = {}, 0, 0
function init(arguments)
  local headers = {["Content-Type"] = "application/json", ["Authorization"] = "Bearer benchmark"}
  for line in io.lines(arguments[1]) do
    local path, body = line:match("(%S+) (.*)")
    requests[#requests + 1] = wrk.format("POST", path, headers, (body:gsub("SERIAL", "SERIAL__________")))
  end
  serial = tonumber(arguments[2])
end
function request()
  turn = turn % #requests + 1
  local text = requests[turn]
  local at = text:find("SERIAL", 1, true)
  if not at then return text end
  serial = serial + 1
  return text:sub(1, at - 1) .. string.format("%016.0f", serial) .. text:sub(at + 16)
end
function done(summary, latency)
  local e = summary.errors
  local failures = e.connect + e.read + e.write + e.status + e.timeout
  print(summary.requests, summary.duration, latency:percentile(99), failures)
end
"""


class Load(NamedTuple):
    requests: int
    per_second: float
    p99: float


def wrk(server: Server, calls: list[tuple[str, bytes]], seconds: int, connections: int = 16) -> Load:
    with tempfile.TemporaryDirectory() as folder:
        script, lines = Path(folder, "script.lua"), Path(folder, "calls")
        script.write_text(_WRK_SCRIPT)
        lines.write_bytes(b"\n".join(path.encode() + b" " + body for path, body in calls))
        words = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", str(script), server.url, "--", str(lines)]
        words.append(str(secrets.randbelow(10**15)))
        requests, microseconds, p99, failures = map(float, subprocess.check_output(words).splitlines()[-1].split())
    if failures:
        raise RuntimeError(f"{failures:.0f} of {requests:.0f} requests to {calls[0][0]} failed")
    return Load(int(requests), requests / microseconds * 1e6, p99 / 1e6)


def readings(count: int) -> list[float]:
    return np.random.default_rng(count).normal(5, 2.5, count).round(6).tolist()


def batch(observations: list[Any], **fields: object) -> bytes:
    return json.dumps({"observations": observations, **fields}).encode()


def resident_bytes(server: Server) -> int:
    return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)]))


ONE_BY_ONE = [(STORED, batch([x])) for x in readings(1000)]


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        database = f"sqlite:///{folder}/cutwise.db"
        settings = {"CUTWISE_API_KEY": "benchmark", "CUTWISE_DATABASE_URL": database}
        with cutwise_server(**settings) as first:
            first.request("PUT", "/v1/classifiers/events", json.dumps(THREE_EVENTS).encode(), **KEY)
        with cutwise_server(**settings) as ours:
            yield Row("Start the server on a new database", "HTTP", first.startup_seconds, target=1.5)
            yield Row("Start the server again", "HTTP", ours.startup_seconds, target=1.5)
            with sklearn_route() as route, mlserver() as model_server:
                yield from one_observation(ours, route, model_server)
                yield from many_observations(ours, route, model_server)
            yield from one_case_of_a_network(ours)
            yield from beside_heavy_work(ours)
            yield from memory(ours, database)


def one_observation(ours: Server, route: Server, model_server: Server) -> Iterator[Row]:
    contenders = [
        (ours, ONE_BY_ONE),
        (route, [("/plain", body) for _, body in ONE_BY_ONE]),
        (model_server, [(MLSERVER_PATH, mlserver_body([x])) for x in readings(1000)]),
    ]
    rounds = [[wrk(server, calls, seconds=2) for server, calls in contenders] for _ in range(2)]
    own, *peers = (max(loads, key=lambda load: load.per_second) for loads in zip(*rounds, strict=True))
    what = "Classify one observation with a stored rule, 16 connections"
    for peer, load in zip((ROUTE, "MLServer"), peers, strict=True):
        yield Row(what, "HTTP", own.per_second, peer, load.per_second, "requests/s", target_ratio=10)
    yield Row(f"{what}: 99th percentile", "HTTP", own.p99, "MLServer", peers[1].p99, target=0.002)


def one_case_of_a_network(ours: Server) -> Iterator[Row]:
    cases: dict[str, tuple[str, list[Any]]] = {
        "one reading": (
            "measurement-fee",
            [{"supplier": "new", "scan": "order", "echo": 20 + x} for x in readings(99)],
        ),
        "a second reading": (
            "measure-again",
            [{"drop": 6, "triage": "retest", "second drop": x} for x in readings(99)],
        ),
    }
    for what, (name, own) in cases.items():
        ours.request("PUT", f"/v1/classifiers/{name}", (_EXAMPLES / f"network-{name}.json").read_bytes(), **KEY)
        calls = [(f"/v1/classifiers/{name}/classify", batch([case])) for case in own]
        rounds = [[wrk(ours, each, seconds=1).per_second for each in (calls, ONE_BY_ONE)] for _ in range(4)]
        network, plain = map(max, zip(*rounds, strict=True))
        job = f"Classify one case with a stored network, 16 connections: {what}"
        yield Row(job, "HTTP", network, "a stored rule between normals", plain, "requests/s", target_ratio=0.5)


def many_observations(ours: Server, route: Server, model_server: Server) -> Iterator[Row]:
    observations = readings(100_000)
    body, with_problem, tensor = (
        batch(observations),
        batch(observations, problem=THREE_EVENTS),
        mlserver_body(observations),
    )
    stored, sent_along, by_route, by_typed_route, by_mlserver = best(
        lambda: ours.post(STORED, body, **KEY),
        lambda: ours.post("/v1/classify", with_problem, **KEY),
        lambda: route.post("/plain", body),
        lambda: route.post("/typed", body),
        lambda: model_server.post(MLSERVER_PATH, tensor),
        rounds=7,
    )
    what = "Classify 100,000 observations, with posteriors"
    yield Row(what, "HTTP", sent_along, ROUTE, by_route, target_ratio=6)
    yield Row(what, "HTTP", sent_along, f"{ROUTE}, with a response model", by_typed_route, target_ratio=2)
    yield Row(f"{what}, stored rule", "HTTP", stored, ROUTE, by_route, target_ratio=6)
    yield Row(f"{what}, stored rule", "HTTP", stored, "MLServer", by_mlserver, target_ratio=2)


def beside_heavy_work(ours: Server) -> Iterator[Row]:
    idle = wrk(ours, ONE_BY_ONE, seconds=3)
    with repeatedly_posting(ours, STORED, batch(readings(1_000_000))):
        busy = wrk(ours, ONE_BY_ONE, seconds=3)
    what = "One observation while batches of 1,000,000 run: 99th percentile"
    yield Row(what, "HTTP", busy.p99, "the same, idle", idle.p99, target_ratio=1 / 3)


@contextmanager
def repeatedly_posting(server: Server, path: str, body: bytes) -> Iterator[None]:
    done = threading.Event()

    def keep_posting() -> None:
        while not done.is_set():
            server.post(path, body, **KEY)

    caller = threading.Thread(target=keep_posting)
    caller.start()
    try:
        yield
    finally:
        done.set()
        caller.join()


def memory(ours: Server, database_url: str) -> Iterator[Row]:
    before, calls = resident_bytes(ours), 0
    while calls < 1_000_000:
        calls += wrk(ours, ONE_BY_ONE, seconds=3, connections=64).requests
    yield Row("Memory gained over 1,000,000 calls", "HTTP", max(resident_bytes(ours) - before, 0), unit="B", target=4e6)

    names = [f"line-{number}" for number in range(10_000)]
    # In one transaction: storing them one by one would wait for the disk 10,000 times.
    with Database(database_url) as database:
        record = queries.get(database, "events", None)._asdict()
        with database.writing() as connection:
            state = {"last_version": 1, "live": True, "changed_at_tick": 0}
            connection.execute(tables.classifiers.insert(), [{"name": name, **state} for name in names])
            connection.execute(tables.versions.insert(), [record | {"name": name} for name in names])
    sizes = []
    for half in (names[:5_000], names[5_000:]):
        for name in half:
            ours.post(f"/v1/classifiers/{name}/classify", batch([3.1]), **KEY)
        sizes.append(resident_bytes(ours))
    what = "Memory gained from 5,000 to 10,000 stored classifiers in use"
    yield Row(what, "HTTP", max(sizes[1] - sizes[0], 0), unit="B", target=16e6, peak_bytes=sizes[1])
