"""The one error that bad input raises, whichever interface it came through."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from difflib import get_close_matches
from typing import NamedTuple, Self

Path = tuple[str | int, ...]

_NAMES_SHOWN = 25
_CHARACTERS_SHOWN = 60
# What other tools call our fields, families and criteria.
_OTHER_NAMES = {
    "mean": {"mu", "lambda", "loc", "location", "average"},
    "sd": {"sigma", "std", "stdev", "stddev", "scale", "var", "variance"},
    "log_mean": {"mu", "meanlog"},
    "log_sd": {"sigma", "sdlog"},
    "location": {"mean", "mu", "median"},
    "scale": {"sd", "sigma", "theta"},
    "rate": {"lambda", "beta"},
    "shape": {"k", "alpha"},
    "lower": {"min", "from"},
    "upper": {"max", "high", "to"},
    "normal": {"gauss", "gaussian"},
    "student_t": {"t"},
    "f_beta": {"f1", "f_score"},
    "equal_error": {"eer"},
}


class Fault(NamedTuple):
    """One thing wrong with a request, and where."""

    path: Path
    detail: str

    @property
    def pointer(self) -> str:
        """The path as an RFC 6901 JSON Pointer."""
        return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in self.path)

    def __str__(self) -> str:
        return f"{self.pointer}: {self.detail}" if self.path else self.detail


class InputError(ValueError):
    """The request cannot be answered as it stands. The detail names the cause and the remedy.

    Inside a model's validator, the path is relative to the model or field being validated.
    """

    def __init__(self, detail: str, *path: str | int) -> None:
        super().__init__(detail, *path)
        self.faults = [Fault(path, detail)]

    @classmethod
    def of(cls, faults: list[Fault]) -> Self:
        error = cls(faults[0].detail, *faults[0].path)
        error.faults = faults
        return error

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class MalformedJsonError(InputError):
    """The text is not JSON."""


class InvalidModelError(InputError):
    """A model's constructor refused its arguments."""


class TooLargeError(InputError):
    """A body or an upload has more bytes than its limit."""


@contextmanager
def restated(change: Callable[[Path, str], Fault]) -> Iterator[None]:
    """Give each fault that is raised inside another path or detail."""
    try:
        yield
    except InputError as error:
        error.faults = [change(*fault) for fault in error.faults]
        raise


def within(*prefix: str | int) -> AbstractContextManager[None]:
    """Point errors raised about a part of the request at that part."""
    return restated(lambda path, detail: Fault((*prefix, *path), detail))


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = json.dumps(value) if value is None or isinstance(value, bool) else repr(value)
    return text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "..."


def listed(names: Iterable[object]) -> str:
    """Users' names for a message, the first few of them if there are many."""
    names = list(names)
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(quoted, names[:_NAMES_SHOWN])) + more


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that is not one of `known`, with the nearest one that is."""
    known = list(known)
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    typed = str(name)[:_CHARACTERS_SHOWN].lower()
    nearest = [ours for ours, others in _OTHER_NAMES.items() if typed in others and ours in by_lower_case]
    if typed in by_lower_case or not nearest:
        nearest = get_close_matches(typed, by_lower_case, n=1, cutoff=0.5)
    hint = f" Did you mean {quoted(by_lower_case[nearest[0]])}?" if nearest else ""
    return f"Unknown {kind} {quoted(name)}.{hint} Use one of: {listed(known)}."
