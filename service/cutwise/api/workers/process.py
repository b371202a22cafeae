"""The server's end of one worker process.

A thread waits on its pipes. asyncio's subprocesses would need an event loop that uvicorn cannot use on Windows when
several processes share a socket.
"""

import asyncio
import mmap
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO, Any, cast

# A job goes out as a frame: a count of parts, and each after its length. The worker answers BEGUN at once, and then
# with its result's frame.
BEGUN = b"."
_NUMBER_BYTES = 8

Frame = list[bytes | memoryview]


def pickled(message: object) -> Frame:
    """Read-only buffers become parts of their own, uncopied: copying would hold the event loop, even from a thread."""
    buffers: Frame = []

    def is_in_band(buffer: pickle.PickleBuffer) -> bool:
        if (view := buffer.raw()).readonly:
            buffers.append(view)
        return not view.readonly

    return [pickle.dumps(message, 5, buffer_callback=is_in_band), *buffers]


def unpickled(frame: Frame) -> Any:
    return pickle.loads(frame[0], buffers=frame[1:])


def write_frame(stream: IO[bytes], frame: Frame) -> None:
    stream.write(len(frame).to_bytes(_NUMBER_BYTES))
    for part in frame:
        stream.write(len(part).to_bytes(_NUMBER_BYTES))
        stream.write(part)
    stream.flush()


def read_frame(stream: IO[bytes]) -> Frame:
    def take(length: int) -> bytes:
        if len(content := stream.read(length)) < length:
            raise EOFError
        return content

    return [take(int.from_bytes(take(_NUMBER_BYTES))) for _ in range(int.from_bytes(take(_NUMBER_BYTES)))]


class WorkerProcess:
    def __init__(self, variables: dict[str, str]) -> None:
        environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        words = [sys.executable, "-P", "-m", "cutwise.api.workers.worker"]
        self._process = Popen(words, stdin=PIPE, stdout=PIPE, env=environment)
        self._jobs, self._results = cast("IO[bytes]", self._process.stdin), cast("IO[bytes]", self._process.stdout)
        self._thread, self._statistics = ThreadPoolExecutor(1), Path(f"/proc/{self._process.pid}/statm")
        self.has_begun = False
        """Whether it took up the last job that it was sent."""

    async def ask(self, job: Frame) -> Any:
        """The job's result. If the worker dies first, this raises `EOFError` or `OSError`."""
        return await asyncio.wrap_future(self._thread.submit(self._exchange, job))

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> "asyncio.Future[None]":
        """Kill it now. The future is done once it has gone."""
        self.kill()
        gone = self._thread.submit(self._reap)
        self._thread.shutdown(wait=False)
        return asyncio.wrap_future(gone)

    def resident_bytes(self) -> int:
        """0 if it has gone, and everywhere but on Linux. Its own `ru_maxrss` would include its parent's peak."""
        try:
            with self._statistics.open("rb", buffering=0) as file:
                return int(file.read().split()[1]) * mmap.PAGESIZE
        except OSError:
            return 0

    def _exchange(self, job: Frame) -> Any:
        self.has_begun = False
        write_frame(self._jobs, job)
        self.has_begun = self._results.read(len(BEGUN)) == BEGUN
        return unpickled(read_frame(self._results))

    def _reap(self) -> None:
        with suppress(OSError), self._results:
            self._jobs.close()
        self._process.wait()
