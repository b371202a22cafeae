"""What one server process shares among its requests, from start-up to shutdown."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cutwise.api.logs import RequestLog
from cutwise.api.metrics import Metrics
from cutwise.api.pool import Pool
from cutwise.api.settings import Settings
from cutwise.store.catalogue import Catalogue
from cutwise.store.database import Database


class Services:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pool = Pool(settings)
        self.catalogue = Catalogue(Database(settings.database_url), settings.cache_bytes)
        self.metrics = Metrics()
        self.log = RequestLog()

    @asynccontextmanager
    async def running(self, _app: object) -> AsyncIterator[None]:
        async with self.catalogue.watching():
            self.pool.keep_one_ready()
            try:
                yield
            finally:
                await self.pool.close()
                self.log.flush()
