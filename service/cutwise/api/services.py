"""What one server process shares among its requests, from start-up to shutdown."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cutwise.api.logs import RequestLog
from cutwise.api.metrics import Metrics
from cutwise.api.patience import Patience
from cutwise.api.pool import Pool
from cutwise.api.settings import Settings
from cutwise.api.together import Together
from cutwise.store.catalogue import Catalogue
from cutwise.store.database import Database


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pool = Pool(settings)
        self.catalogue = Catalogue(Database(settings.database_url), settings.cache_bytes)
        self.metrics = Metrics()
        self.patience = Patience(settings.max_idle_seconds)
        self.together = Together(self.metrics)
        self.log = RequestLog()

    @asynccontextmanager
    async def running(self, _app: object) -> AsyncIterator[None]:
        async with self.catalogue.watching():
            self.pool.keep_one_ready()
            watch = asyncio.create_task(self.patience.keep_watch())
            try:
                yield
            finally:
                watch.cancel()
                await self.pool.close()
                self.log.flush()
