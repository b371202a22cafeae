"""A process of the pool: takes jobs on standard input, and gives their outcomes on standard output."""

import gc
import os
import pickle
import sys
import threading
from queue import SimpleQueue

from cutwise.api import logs, routes
from cutwise.api.errors import error_reply
from cutwise.api.pool import BEGUN, LENGTH_BYTES, WorkFailedError, framed


def main() -> None:
    if sys.platform != "win32":
        # Its own group keeps Ctrl-C from reaching it before the server has finished its calls. Not its own session:
        # Linux shares the processor equally among sessions, however nice their processes are.
        os.setpgid(0, 0)
        os.nice(10)
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    logs.configure("warning")
    routes.endpoints()
    # At the usual pace, collections take longer than the parsing of a million rows does.
    gc.freeze()
    gc.set_threshold(100_000)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    while True:
        job = jobs.get()
        outcomes.write(BEGUN)
        outcomes.flush()
        outcomes.write(framed(_outcome(job)))
        outcomes.flush()


def _listen(jobs: SimpleQueue[bytes]) -> None:
    """Input ends when the server does, however it went. Work in hand ends with it."""
    while length := sys.stdin.buffer.read(LENGTH_BYTES):
        jobs.put(sys.stdin.buffer.read(int.from_bytes(length)))
    os._exit(0)


def _outcome(job: bytes) -> object:
    work, arguments, request_id = pickle.loads(job)
    try:
        return work(*arguments)
    except Exception as error:
        return WorkFailedError(error_reply(error, request_id))


if __name__ == "__main__":
    main()
