"""Running the service."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import ExitStack
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory

import uvicorn
from starlette.types import ASGIApp

from cutwise.api.access import is_loopback
from cutwise.api.monitoring import logs
from cutwise.api.server.protocol import Protocol
from cutwise.api.settings import Settings, misspelt_variables
from cutwise.api.sharing import scratch
from cutwise.contract.errors import InputError
from cutwise.store.database import Database
from cutwise.store.errors import StoreUnavailableError

logger = logging.getLogger("cutwise")


def serve(host: str | None = None, port: int | None = None, workers: int | None = None) -> None:
    """Serve until told to stop. Settings that cannot work raise `InputError`."""
    settings = Settings.from_environment(host=host, port=port, workers=workers)
    if settings.local_only and not is_loopback(settings.host):
        raise InputError(
            f"Without a key the service listens only on loopback, and {settings.host!r} is not. "
            "Set CUTWISE_API_KEY, or CUTWISE_AUTH=off behind a gateway that checks callers."
        )
    logs.configure(settings.log_level)
    for complaint in misspelt_variables():
        logger.warning("%s", complaint)
    try:
        with Database(settings.database_url) as database:
            database.migrate()
    except StoreUnavailableError:
        logger.warning("Starting without the database. Stored classifiers will be served once it answers.")
    # The workers read the environment afresh, and must not stumble over a variable that a flag has overridden.
    os.environ.update(CUTWISE_PORT=str(settings.port), CUTWISE_WORKERS=str(settings.workers))
    with ExitStack() as stack:
        if settings.workers > 1:
            stack.enter_context(scratch.claimed(prefix := scratch.new_prefix()))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory("-metrics", prefix))
        uvicorn.run(
            f"{__name__}:application",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            lifespan="on",
            http=Protocol,
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            # Longer than the usual load balancer's 60 s, so that it never reuses a connection just as it closes.
            timeout_keep_alive=max(75, int(settings.max_idle_seconds)),
            timeout_graceful_shutdown=int(settings.max_seconds) + 5,
        )


def application() -> ASGIApp:
    """The application of one server process."""
    # Collecting during the imports would take a tenth of the start.
    gc.disable()
    # Imported here because prometheus_client looks for its shared folder when first imported.
    from cutwise.api.app import create_app

    settings = Settings.from_environment()
    logs.configure(settings.log_level)
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_stop_with, args=(supervisor,), daemon=True).start()
    app = create_app(settings)
    # A full collection would otherwise walk every imported module, and hold up calls for tens of milliseconds.
    gc.freeze()
    gc.set_threshold(10_000)
    gc.enable()
    # How long a thread that loads a rule or renders the metrics may keep the event loop waiting.
    sys.setswitchinterval(0.0005)
    # Once it has freed a block this large, glibc reuses smaller ones instead of mapping new pages for each body.
    bytes(4 * 2**20)
    return app


def _stop_with(supervisor: BaseProcess) -> None:
    """If it is killed, free the port for its successor, and finish the calls in hand."""
    supervisor.join()
    signal.raise_signal(signal.SIGTERM)
