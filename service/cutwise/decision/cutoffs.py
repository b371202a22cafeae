"""Cutoffs written with the fewest digits that classify alike. People copy them, and a rounded one is another rule."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats

# A double this close to a decimal of this many digits is that decimal, but for the noise of arithmetic.
_NOISE_ULPS, _TYPED_DIGITS = 4, 12
# Among rows, a cutoff may move by this share of the way to the next row, and of the rows' range.
_OF_GAP, _OF_RANGE = 0.1, 1e-3


class Cutoff(NamedTuple):
    """A threshold, and what writing it must respect. With the defaults, only the noise of arithmetic is dropped."""

    value: float
    below: float = -math.inf
    """The nearest reading below the value."""
    above: float = math.inf
    """The nearest reading at or above it."""
    room: float = 0.0
    """The farthest that it may move."""

    def __repr__(self) -> str:
        return _written(self._shortest())

    def _shortest(self) -> float:
        value, below, above, room = self
        if not math.isfinite(value):
            return value
        typed = _as_typed(value)
        if abs(typed - value) <= _NOISE_ULPS * math.ulp(value) and below < typed <= above:
            return typed
        lowest, highest = value - min(room, _OF_GAP * (value - below)), value + min(room, _OF_GAP * (above - value))
        if lowest < 0 < highest:
            return 0.0
        for digits in range(1, 17) if room else ():
            ways = (Context(prec=digits, rounding=way) for way in (ROUND_FLOOR, ROUND_CEILING))
            rounded = [float(way.create_decimal_from_float(value)) for way in ways]
            if alike := [each for each in rounded if lowest <= each <= highest and below < each]:
                return min(alike, key=lambda each: abs(each - value))
        return value


def _written(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


def _as_typed(value: float) -> float:
    return float(f"{value:.{_TYPED_DIGITS}g}")


class Cutoffs:
    """Writes a rule's thresholds: `cutoffs(0.20500000000000002)` is "0.205"."""

    def __init__(self, known: Iterable[Cutoff] | dict[float, str] = ()) -> None:
        self._known: Mapping[float, object] = known if isinstance(known, dict) else {each.value: each for each in known}

    def __call__(self, threshold: float) -> str:
        return f"just above {last}" if (last := self.last_below(threshold)) else self._digits(threshold)

    def short(self, threshold: float) -> float:
        return float(self._digits(threshold))

    def rounded(self, threshold: float) -> str:
        """For a cutoff that moves with the stake, and so is shown only as an example."""
        return f"{threshold:.4g}"

    def last_below(self, threshold: float) -> str | None:
        """The reading that it must leave below, if it is the next double: as the cutoff between 500 and >500 is."""
        last = math.nextafter(threshold, -math.inf)
        is_next = (
            _as_typed(last) == last and len(str(last)) < len(str(threshold)) and self.short(threshold) == threshold
        )
        return _written(last) if is_next else None

    def _digits(self, threshold: float) -> str:
        return str(self._known.get(threshold) or Cutoff(float(threshold)))

    @classmethod
    def written_as(cls, thresholds: Sequence[float], short: Sequence[float]) -> "Cutoffs":
        """For thresholds that have been shortened already."""
        return cls({own: _written(each) for own, each in zip(thresholds, short, strict=True)})

    @classmethod
    def among(cls, thresholds: Sequence[float], readings: Sequence[Floats], *, are_all: bool = True) -> "Cutoffs":
        """None of the readings, in ascending arrays, changes sides. Unless they `are_all`, only noise is dropped."""
        if not thresholds:
            return cls()
        below, above = np.full(len(thresholds), -np.inf), np.full(len(thresholds), np.inf)
        for values in readings:
            places = values.searchsorted(thresholds)
            np.maximum(below, values.take(places - 1, mode="clip"), out=below, where=places > 0)
            np.minimum(above, values.take(places, mode="clip"), out=above, where=places < len(values))
        ends = [_OF_RANGE * float(values[end]) for values in readings for end in (0, -1)]
        room = max(ends) - min(ends) if are_all else 0.0
        return cls(Cutoff(*each, room) for each in zip(thresholds, below.tolist(), above.tolist(), strict=True))


class GradeCutoffs(Cutoffs):
    """For a reading in grades, which count from 1: a threshold is the lowest grade at or above it."""

    def __init__(self, grades: Sequence[str]) -> None:
        self._grades = grades

    def rounded(self, threshold: float) -> str:
        return self(threshold)

    def last_below(self, threshold: float) -> None:
        return None

    def __call__(self, threshold: float) -> str:
        if not math.isfinite(threshold):
            return str(threshold)
        if threshold > len(self._grades):
            return f"(beyond {self._grades[-1]})"
        return self._grades[max(math.ceil(threshold), 1) - 1]
