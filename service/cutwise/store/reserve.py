"""A copy in memory of each classifier's latest version, so that an outage spares even those not yet used here."""

from collections import OrderedDict

from cutwise.store import queries
from cutwise.store.database import Database
from cutwise.store.records import Record

_OVERHEAD_BYTES = 500


class Reserve:
    """Holds the versions written last, up to a size. One thread updates it, and any may read."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes, self._bytes = most_bytes, 0
        self._records: OrderedDict[str, Record] = OrderedDict()
        self._tick, self._is_invalid = 0, True

    def get(self, name: str, version: int | None) -> Record | None:
        record = self._records.get(name)
        return record if record and version in (None, record.version) else None

    def is_at(self, tick: int) -> bool:
        return tick == self._tick and not self._is_invalid

    def invalidate(self) -> None:
        """Have the next update read everything. Until it has, what is here goes on serving."""
        self._is_invalid = True

    def update(self, database: Database, tick: int) -> None:
        """Catch up with the database, whose clock is at `tick` or later."""
        if self.is_at(tick):
            return
        if self._is_invalid:
            fresh = Reserve(self._most_bytes)
            fresh._read(database)
            self._records, self._bytes, self._is_invalid = fresh._records, fresh._bytes, False
        else:
            self._read(database)
        self._tick = tick

    def _read(self, database: Database) -> None:
        for name, record in queries.written_since(database, self._tick):
            self._bytes -= _size(self._records.pop(name, None))
            if record and _size(record) <= self._most_bytes:
                self._records[name] = record
                self._bytes += _size(record)
            while self._bytes > self._most_bytes:
                self._bytes -= _size(self._records.popitem(last=False)[1])


def _size(record: Record | None) -> int:
    return _OVERHEAD_BYTES + len(record.problem) + len(record.solution) if record else 0
