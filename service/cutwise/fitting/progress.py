"""Long work reports its steps to whoever is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Report = Callable[[int, int], None]

_watcher: ContextVar[Report | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(report: Report) -> Iterator[None]:
    """`report` is called with the steps done and their total."""
    token = _watcher.set(report)
    try:
        yield
    finally:
        _watcher.reset(token)


class Progress:
    def __init__(self, total: int) -> None:
        self._done, self._total, self._report = 0, total, _watcher.get()

    def step(self) -> None:
        self._done += 1
        if self._report:
            self._report(self._done, self._total)
