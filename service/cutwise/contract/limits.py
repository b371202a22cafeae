"""The sizes past which a request is refused. Each is read from a `CUTWISE_MAX_*` variable."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from cutwise.contract.errors import InputError, TooLargeError

_lifted = ContextVar("lifted", default=False)


@dataclass(frozen=True)
class Limit:
    setting: str
    counts: str
    value: int
    error: type[InputError]

    def check(self, found: int, *path: str | int) -> None:
        if found > self.value and not _lifted.get():
            raise self.error(self.refusal(found), *path)

    def refusal(self, found: int) -> str:
        return (
            f"Too many {self.counts}: {found:,}, and the limit is {self.value:,}. "
            f"Send fewer, or raise {self.setting} (now {self.value})."
        )


@contextmanager
def lifted() -> Iterator[None]:
    """For reading what was accepted earlier, under limits that may have been higher."""
    token = _lifted.set(True)
    try:
        yield
    finally:
        _lifted.reset(token)


def limit(name: str, counts: str, default: int, error: type[InputError] = InputError) -> Limit:
    setting = f"CUTWISE_MAX_{name}"
    text = os.environ.get(setting) or str(default)
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"{setting} is {text!r}. Set it to a whole number above 0, such as {default}.")
    return Limit(setting, counts, int(text), error)


BODY_BYTES = limit("BODY_BYTES", "bytes in the body", 64 * 2**20, TooLargeError)
UPLOAD_BYTES = limit("UPLOAD_BYTES", "bytes in the file", 512 * 2**20, TooLargeError)
ROWS = limit("ROWS", "rows", 10_000_000)
JSON_VALUES = limit("JSON_VALUES", "values in the JSON", 12_000_000)
OBSERVATIONS = limit("OBSERVATIONS", "observations in JSON", 1_000_000)
CLASSES = limit("CLASSES", "classes", 100)
ACTIONS = limit("ACTIONS", "actions", 100)
COMPONENTS = limit("COMPONENTS", "mixture components", 2_000)
NESTING = limit("NESTING", "levels of nested distributions", 4)
BINS = limit("BINS", "histogram bins", 10_000)
FEATURES = limit("FEATURES", "features", 500)
RESAMPLES = limit("RESAMPLES", "resamples", 10_000)
TABLE_CELLS = limit("TABLE_CELLS", "cells in one table of the network", 10_000_000)
CONTEXTS = limit("CONTEXTS", "contexts in one decision's policy", 100_000)
