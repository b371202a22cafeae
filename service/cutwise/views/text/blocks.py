"""Sentences and tables whose numbers are not yet rounded. A terminal and a page each round them in their own way."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cutwise.contract.models import Bounds, Notice


class Numeral(str):
    """A number that is already written out. Tables align it as they do numbers."""


class Percent(NamedTuple):
    value: float | None


class Brief(NamedTuple):
    """A number in a crowded table."""

    value: float | None


class Area(NamedTuple):
    """An area under a ROC curve, or the difference of two."""

    value: float | None


class PValue(NamedTuple):
    value: float | None


class Interval(NamedTuple):
    bounds: "Bounds | None"
    of: type[Percent | Brief | Area] | None = None
    """What its ends are, if not plain numbers."""


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    """If it is empty, the rows are pairs of a name and a value."""
    rows: Iterable[Sequence[object]]
    """Cells are text, numbers, None, or one of the classes above."""


Block = Table | str


def facts(title: str, pairs: Iterable[tuple[str, object]]) -> Table:
    return Table(title, (), pairs)


def cutoff(threshold: float) -> Numeral:
    """Where nothing is known of the readings around it."""
    from cutwise.decision.cutoffs import Cutoff

    return Numeral(Cutoff(float(threshold)))


def between(lower: float | None, upper: float | None, write: Callable[[float], str]) -> str:
    """As in: at least 2 and below 5. Empty for the whole line."""
    sides = ("at least", lower), ("below", upper)
    return " and ".join(f"{words} {write(end)}" for words, end in sides if end is not None)


def in_full(value: float) -> Numeral:
    """For what people gave, or copy into their own systems: rounded weights can be another rule."""
    return Numeral(repr(float(value) + 0.0).removesuffix(".0"))


def warning_lines(warnings: "Iterable[Notice]") -> list[str]:
    return [f"Warning ({warning.code}): {warning.detail}" for warning in warnings]
