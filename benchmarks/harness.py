"""What every benchmark module shares: the row that it yields, timers, peak memory, and real servers and commands."""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

CUTWISE = (sys.executable, "-m", "cutwise")

_STARTUP_SECONDS = 60


@dataclass(frozen=True)
class Row:
    """One line of a table of measurements."""

    what: str
    interface: Literal["Python", "HTTP", "command line", "browser"]
    ours: float
    peer: str | None = None
    theirs: float | None = None
    unit: str = "s"
    """Seconds and bytes ("B") are scaled for reading. In a unit that ends in "/s" more is better; in others, less."""
    target_ratio: float | None = None
    """How many times better than the peer we mean to be. 0.1 allows ten times the peer's time."""
    target: float | None = None
    """Or the figure, in `unit`, that we mean to reach."""
    peak_bytes: int | None = None

    @property
    def more_is_better(self) -> bool:
        return self.unit.endswith("/s")

    @property
    def ratio(self) -> float | None:
        if not self.theirs or not self.ours:
            return None
        return self.ours / self.theirs if self.more_is_better else self.theirs / self.ours

    @property
    def met(self) -> bool | None:
        if self.target is not None:
            return self.ours >= self.target if self.more_is_better else self.ours <= self.target
        return None if self.target_ratio is None or self.ratio is None else self.ratio >= self.target_ratio


def best(*calls: Callable[[], object], rounds: int = 5, warm_up: bool = True) -> list[float]:
    """Each call's shortest time in seconds. The calls take turns, so that a busy spell slows them all."""
    return [min(times) for times in _take_turns(calls, rounds, warm_up)]


def median(*calls: Callable[[], object], rounds: int = 51, warm_up: bool = True) -> list[float]:
    """Each call's median time in seconds, for calls whose input differs from one to the next."""
    return [statistics.median(times) for times in _take_turns(calls, rounds, warm_up)]


def _take_turns(calls: Sequence[Callable[[], object]], rounds: int, warm_up: bool) -> list[list[float]]:
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds + warm_up):
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [own[warm_up:] for own in times]


def peak_memory(call: Callable[[], object]) -> int:
    """The most bytes that Python and numpy held at once for the call. For other libraries, use `run_command`."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


# A child's peak counts the memory of the process that forked it, so a small process does the forking.
_MEASURE_CHILD = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_command(*words: str | Path) -> tuple[float, int]:
    """A command's seconds and peak resident bytes, as in `run_command(*CUTWISE, "solve", path)`."""
    seconds, peak = subprocess.check_output([sys.executable, "-c", _MEASURE_CHILD, *words]).split()
    return float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024)


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    startup_seconds: float

    def request(self, method: str, path: str, body: bytes | None = None, **headers: str) -> bytes:
        """The body of a successful answer. Write a header such as Content-Type as `content_type`."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(HTTPConnection(urlsplit(self.url).netloc)) as connection:
            connection.request(method, path, body, {"content-type": "application/json"} | named)
            response = connection.getresponse()
            content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path} answered {response.status}: {content[:500]!r}")
        return content

    def post(self, path: str, body: bytes, **headers: str) -> bytes:
        return self.request("POST", path, body, **headers)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(words: Sequence[str], port: int, ready: str, env: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Run a command that serves on a loopback port, from when GET `ready` succeeds until the block ends."""
    url, start = f"http://127.0.0.1:{port}", time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(words, env={**os.environ, **(env or {})}, stdout=log, stderr=log)
        try:
            while not _answers(Server(url, process.pid, 0), ready):
                if process.poll() is not None or time.perf_counter() - start > _STARTUP_SECONDS:
                    log.seek(0)
                    raise RuntimeError(f"{words} did not start:\n{log.read().decode(errors='replace')}")
                time.sleep(0.01)
            yield Server(url, process.pid, time.perf_counter() - start)
        finally:
            process.terminate()
            process.wait()


@contextmanager
def cutwise_server(workers: int = 1, **env: str) -> Iterator[Server]:
    """`cutwise serve` on an empty database, with further settings such as `CUTWISE_API_KEY="..."`."""
    port = free_port()
    words = [*CUTWISE, "serve", "--port", str(port), "--workers", str(workers)]
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(words, port, "/readyz", {"CUTWISE_DATABASE_URL": f"sqlite:///{folder}/cutwise.db"} | env) as server,
    ):
        yield server


def _answers(server: Server, path: str) -> bool:
    try:
        server.request("GET", path)
    except (OSError, RuntimeError):
        return False
    return True
