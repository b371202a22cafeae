"""A process of the pool: takes jobs on standard input, and gives their results on standard output."""

import gc
import os
import sys
import threading
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO

from cutwise.api.errors import WorkFailedError, error_reply
from cutwise.api.monitoring import logs
from cutwise.api.workers.process import BEGUN, Frame, pickled, read_frame, unpickled, write_frame


def main() -> None:
    if sys.platform != "win32":
        # Its own group keeps Ctrl-C from reaching it before the server has finished its calls. Not its own session:
        # Linux shares the processor equally among sessions, however nice their processes are.
        os.setpgid(0, 0)
        os.nice(10)
    # The pipes move out of libraries' reach. On Windows, scipy's would wait as they load for a read of standard input.
    requests, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    logs.configure("warning")
    # Collecting during the imports would take a tenth of the start.
    gc.disable()
    # Every endpoint, so that no job waits for its imports.
    import_module("cutwise.api.app")
    gc.freeze()
    # At the usual pace, collections take longer than the parsing of a million rows does.
    gc.set_threshold(100_000)
    gc.enable()
    jobs: SimpleQueue[Frame] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    while True:
        request_id, *work = jobs.get()
        results.write(BEGUN)
        results.flush()
        write_frame(results, pickled(_result(work, str(request_id, "ascii"))))


def _listen(requests: IO[bytes], jobs: SimpleQueue[Frame]) -> None:
    """Input ends when the server does, however it went. Work in hand ends with it."""
    with suppress(EOFError):
        while True:
            jobs.put(read_frame(requests))
    os._exit(0)


def _result(work: Frame, request_id: str) -> object:
    try:
        # Unpickled here, since loading a stored rule can fail too.
        return unpickled(work)()
    except Exception as error:
        reply = error_reply(error, request_id)
    if reply.status_code == 503:
        # The files that a failed writer left open would keep the disk full.
        gc.collect()
    return WorkFailedError(reply)


if __name__ == "__main__":
    main()
