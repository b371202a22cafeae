"""The store as the event loop sees it: calls that never block, and the rules in use kept in memory."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

from cutwise.contract.errors import InputError
from cutwise.store import queries
from cutwise.store.database import Database
from cutwise.store.errors import StoreUnavailableError
from cutwise.store.records import Draft, Entry, Expectation, Record
from cutwise.store.reserve import Reserve
from cutwise.store.rules import StoredRule
from cutwise.store.threads import call

# A name, and a version or None for the latest.
Key = tuple[str, int | None]

_POLL_SECONDS = 0.2
_PROBE_SECONDS = 3
_FEWEST_RULES = 8

logger = logging.getLogger("cutwise")


class Catalogue:
    def __init__(self, database: Database, cache_bytes: int) -> None:
        self._database, self._capacity, self._room = database, cache_bytes, cache_bytes
        self._rules: OrderedDict[Key, StoredRule] = OrderedDict()
        self._loading: dict[Key, asyncio.Task[StoredRule]] = {}
        # None until the database has answered, and again after it has failed.
        self._tick: int | None = None
        # Apart, so that writers waiting for their turn hold up neither readers nor the watch for changes.
        self._writer, self._readers, self._watcher = (ThreadPoolExecutor(threads) for threads in (1, 4, 1))
        # Making a rule's laws is computing, which must not keep a reader from the database.
        self._preparers = ThreadPoolExecutor(4)
        self._reserve, self._reserve_reader = Reserve(cache_bytes // 4), ThreadPoolExecutor(1)
        self.is_ready = False
        """Whether it has read the classifiers, and so can classify with or without the database."""

    @property
    def is_connected(self) -> bool:
        return self._tick is not None

    def loaded(self, key: Key) -> StoredRule | None:
        if (rule := self._rules.get(key)) is not None:
            self._rules.move_to_end(key)
        return rule

    async def load(self, key: Key) -> StoredRule:
        if key not in self._loading:
            self._loading[key] = asyncio.create_task(self._load(key))
        return await asyncio.shield(self._loading[key])

    async def get(self, name: str, version: int | None) -> Record:
        return await call(self._readers, queries.get, self._database, name, version)

    async def list_latest(self, after: str, limit: int) -> list[Entry]:
        return await call(self._readers, queries.list_latest, self._database, after, limit)

    async def list_versions(self, name: str, after: int, limit: int) -> list[Entry]:
        return await call(self._readers, queries.list_versions, self._database, name, after, limit)

    async def put(
        self, name: str, draft: Draft, expectation: Expectation, comment: str | None = None
    ) -> tuple[Record, bool]:
        written = await call(self._writer, queries.put, self._database, name, draft, expectation, comment)
        await self._after_writing(name)
        return written

    async def roll_back(self, name: str, version: int, expectation: Expectation, comment: str | None) -> Record:
        record = await call(self._writer, queries.roll_back, self._database, name, version, expectation, comment)
        await self._after_writing(name)
        return record

    async def retire(self, name: str, purge: bool, expectation: Expectation) -> None:
        await call(self._writer, queries.retire, self._database, name, purge, expectation)
        await self._after_writing(name)

    async def refresh(self) -> None:
        """Forget what other servers have changed. While the database is away, the rules in memory go on serving."""
        since = self._tick
        try:
            tick, changed = await call(self._watcher, self._changes, self._database, since, seconds=_PROBE_SECONDS)
        except StoreUnavailableError:
            self._tick = None
            raise
        # After an outage, or with the clock turned back, the database may have been restored from a backup.
        if since is None or self._tick is None or tick < self._tick:
            self._forget(None)
            self._reserve.invalidate()
        else:
            # A refresh that overlapped with this one may already have dealt with some of them.
            self._forget({name for name, written_at in changed.items() if written_at > self._tick})
        self._tick = tick
        if not self._reserve.is_at(tick):
            await call(self._reserve_reader, self._reserve.update, self._database, tick)
        self.is_ready = True

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        with self._database:
            with suppress(StoreUnavailableError):
                await self.refresh()
            watch = asyncio.create_task(self._watch())
            try:
                yield
            finally:
                watch.cancel()
                for threads in (self._writer, self._readers, self._watcher, self._preparers, self._reserve_reader):
                    threads.shutdown(wait=False, cancel_futures=True)

    async def _after_writing(self, name: str) -> None:
        self._forget({name})
        # Otherwise the next poll would report this write, and the rule would be dropped and read a second time.
        with suppress(StoreUnavailableError):
            await self.refresh()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            was_away = self._tick is None
            with suppress(StoreUnavailableError):
                await self.refresh()
                if was_away:
                    logger.warning("The database answers again.")

    async def _load(self, key: Key) -> StoredRule:
        try:
            record = await self._record(key)
            rule = await asyncio.get_running_loop().run_in_executor(self._preparers, StoredRule.of, record)
        finally:
            # If the name changed meanwhile, what was read may be out of date: it serves those who asked before.
            is_current = self._loading.get(key) is asyncio.current_task()
            if is_current:
                del self._loading[key]
        if is_current:
            self._rules[key] = rule
            self._room -= self._footprint(rule)
            while self._room < 0:
                self._room += self._footprint(self._rules.popitem(last=False)[1])
        return rule

    async def _record(self, key: Key) -> Record:
        """From the reserve only during an outage, at whose end every rule is read again."""
        if not self.is_connected and (record := self._reserve.get(*key)):
            return record
        try:
            return await self.get(*key)
        except StoreUnavailableError:
            # The watch may not have noticed yet.
            if self.is_connected:
                with suppress(StoreUnavailableError):
                    await self.refresh()
            if not self.is_connected and (record := self._reserve.get(*key)):
                return record
            raise

    def _changes(self, database: Database, since: int | None) -> tuple[int, dict[str, int]]:
        if since is None:
            try:
                database.migrate()
            except InputError as error:
                # A newer release has changed the tables. That is no outage: it will not pass.
                self.is_ready = False
                raise StoreUnavailableError(str(error)) from None
        return queries.changes(database, since)

    def _forget(self, names: Collection[str] | None) -> None:
        """Drop these classifiers from memory, or all of them."""
        if names is None or names:
            for key in [key for key in (*self._rules, *self._loading) if names is None or key[0] in names]:
                self._loading.pop(key, None)
                if rule := self._rules.pop(key, None):
                    self._room += self._footprint(rule)

    def _footprint(self, rule: StoredRule) -> int:
        """Roughly its bytes in memory. A huge rule counts for less, or it would push out all others at each use."""
        estimate = 16_000 + 6 * (len(rule.record.problem) + len(rule.record.solution))
        return min(estimate, self._capacity // _FEWEST_RULES + 1)
