"""Recording decisions, and working with many of them: one worker, with keys, metrics and the log on. It needs wrk.

`python -m benchmarks.records --records 200000` runs it smaller, and `--database URL` runs two servers on PostgreSQL.
"""

import json
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import cutwise
from benchmarks.__main__ import HEADER, hardware, table_line
from benchmarks.files import family_peaks
from benchmarks.harness import Row, Server, cutwise_server, median
from benchmarks.peers.servers import MLSERVER_PATH, mlserver, mlserver_body
from benchmarks.service import KEY, ONE_BY_ONE, STORED, Load, batch, readings, wrk
from cutwise.decision.problem import THREE_EVENTS
from cutwise.store.database import Database
from cutwise.store.decisions import writing

MANY = "/v1/classifiers/many"
# wrk puts a number of its own in the place of SERIAL, so that no call is a retry.
WITH_IDS = [(STORED, batch([x], ids=["part-SERIAL"])) for x in readings(1000)]
_PIECE = 100_000


def measure(records: int = 10_000_000, seconds: int = 3) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/cutwise.db"
        with cutwise_server(CUTWISE_API_KEY="benchmark", CUTWISE_DATABASE_URL=url) as ours:
            store(ours)
            with mlserver() as peer:
                calls = [(MLSERVER_PATH, mlserver_body([x])) for x in readings(1000)]
                rounds = [(wrk(ours, WITH_IDS, seconds, 64), wrk(peer, calls, seconds, 64)) for _ in range(2)]
            own, theirs = (max(load.per_second for load in loads) for loads in zip(*rounds, strict=True))
            what = "Classify and record one observation, 64 connections"
            yield Row(what, "HTTP", own, "MLServer, which records nothing", theirs, "requests/s", target_ratio=3)
            yield from with_many(ours, url, records, seconds, "SQLite")


def on_postgresql(url: str, records: int, seconds: int) -> Iterator[Row]:
    """The database must be empty, and is left with the benchmark's classifiers."""
    settings = {"CUTWISE_API_KEY": "benchmark", "CUTWISE_DATABASE_URL": url}
    with cutwise_server(**settings) as first, cutwise_server(**settings) as second, ThreadPoolExecutor(2) as callers:
        store(first)
        loads = callers.map(lambda server: wrk(server, WITH_IDS, seconds, 32), (first, second))
        what = "Classify and record one observation, 64 connections to two servers, PostgreSQL"
        yield Row(what, "HTTP", sum(load.per_second for load in loads), unit="requests/s")
        yield from with_many(second, url, records, seconds, "PostgreSQL")


def store(server: Server) -> None:
    for name in ("events", "many"):
        server.request("PUT", f"/v1/classifiers/{name}", json.dumps(THREE_EVENTS).encode(), **KEY)


def with_many(ours: Server, url: str, records: int, seconds: int, kind: str) -> Iterator[Row]:
    fill(ours, url, records)
    among, chance = f"among {records:,} records, {kind}", np.random.default_rng(0)
    for order, spelt in (
        ("serial", "batch-{}-{:06}".format),
        ("random", lambda *_: f"part-{chance.integers(records)}r"),
    ):
        bodies = iter([batch(readings(_PIECE), ids=[spelt(turn, n) for n in range(_PIECE)]) for turn in range(4)])
        (took,) = median(lambda bodies=bodies: ours.post(STORED, next(bodies), **KEY), rounds=3)
        yield Row(f"Classify and record 100,000 with {order} ids, {among}", "HTTP", took, target=2)
    (took,) = median(lambda: ours.request("GET", f"{MANY}/decisions?id=part-{chance.integers(records)}", **KEY))
    yield Row(f"Find one id {among}", "HTTP", took, target=0.01)

    def judge() -> None:
        ours.request("GET", f"{MANY}/performance", **KEY)

    (took,) = median(judge, rounds=3)
    pool_peak = max(list(family_peaks(ours.pid))[1:], default=0)
    yield Row(f"Performance {among}, a tenth labelled", "HTTP", took, target=5, peak_bytes=pool_peak)
    idle = [wrk(ours, calls, seconds) for calls in (ONE_BY_ONE, WITH_IDS)]
    for job, work in (("performance runs", judge), ("records are erased", eraser(ours))):
        busy = beside(work, lambda: [wrk(ours, calls, seconds) for calls in (ONE_BY_ONE, WITH_IDS)])
        for ids, load, usual in zip(("without", "with"), busy, idle, strict=True):
            what = f"One observation {ids} an id while {job}, {kind}: 99th percentile"
            yield Row(what, "HTTP", load.p99, "the same, idle", usual.p99)


def fill(ours: Server, url: str, records: int) -> None:
    """Straight into the database, with cases drawn from the rule's own classes."""
    stored, chance = json.loads(ours.request("GET", MANY, **KEY)), np.random.default_rng(1)
    names, laws = zip(*((each["name"], each["distribution"]) for each in THREE_EVENTS["classes"]), strict=True)
    means, sds = (np.array([law[field] for law in laws]) for field in ("mean", "sd"))
    classifier = cutwise.Classifier(stored["problem"])
    with Database(url) as database:
        for start in range(0, records, _PIECE):
            ids = [f"part-{n}" for n in range(start, min(start + _PIECE, records))]
            classes = chance.choice(len(names), len(ids), p=classifier.priors)
            x = chance.normal(means[classes], sds[classes]).round(6)
            cases = zip(ids, x.tolist(), classifier.predict(x), strict=True)
            writing.record_many(database, ("many", 1), (writing.as_row(i, x, None, None, a) for i, x, a in cases))
            writing.label(database, "many", {i: names[own] for i, own in zip(ids[::10], classes[::10], strict=True)})


def eraser(ours: Server) -> Callable[[], None]:
    """Each call erases the oldest stretch of time that is left, of some 30,000 records."""

    def erase() -> None:
        if items := json.loads(ours.request("GET", f"{MANY}/decisions?limit=1", **KEY))["items"]:
            until = np.datetime64(items[0]["at"].removesuffix("Z")) + np.timedelta64(30, "ms")
            ours.request("DELETE", f"{MANY}/decisions?until={until}", **KEY)

    return erase


def beside(work: Callable[[], None], timed: Callable[[], list[Load]]) -> list[Load]:
    with ThreadPoolExecutor(1) as timer:
        loads = timer.submit(timed)
        while not loads.done():
            work()
        return loads.result()


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=10_000_000)
    parser.add_argument("--seconds", type=int, default=3, help="of each run of wrk")
    parser.add_argument("--database", metavar="URL", help="measure on this empty PostgreSQL database, not on SQLite")
    given = parser.parse_args()
    print(hardware(), "", *HEADER, sep="\n")
    sizes = given.records, given.seconds
    for row in on_postgresql(given.database, *sizes) if given.database else measure(*sizes):
        print(table_line("records", row), flush=True)
