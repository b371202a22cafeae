"""Censored readings, such as <0.05 and >500: known only to lie beyond a detection limit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cutwise.contract.arrays import Floats, Mask, with_nulls
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.signs import written

Signs = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Censored:
    """Readings of which some are censored: a number each, or a row."""

    values: Floats
    """The reading, or its limit. NaN where it is missing."""
    signs: Signs
    """As in `SIGNS`."""

    @property
    def ndim(self) -> int:
        return self.values.ndim

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.values[index], self.signs[index])

    def without(self, left_out: Mask) -> Self:
        """With these readings missing."""
        return type(self)(np.where(left_out, np.nan, self.values), self.signs * ~left_out)

    @property
    def nearest(self) -> Floats:
        """Each known reading, and the end of each censored one's stretch: for <1, the last double below 1."""
        nearest, strict = self.values.copy(), np.abs(self.signs) == 2
        nearest[strict] = np.nextafter(nearest[strict], self.signs[strict] * np.inf)
        return nearest

    @property
    def cuts(self) -> Floats:
        """For censored readings: the threshold that parts each one's stretch from the rest."""
        return np.where(self.signs < 0, np.nextafter(self.nearest, np.inf), self.nearest)

    def are_cut_by(self, thresholds: Sequence[float]) -> Mask:
        """Which readings are censored, with a threshold inside their stretch. A region holds its lower end."""
        nearest, first, last = self.nearest, min(thresholds, default=np.inf), max(thresholds, default=-np.inf)
        return ((self.signs < 0) & (first <= nearest)) | ((self.signs > 0) & (nearest < last))

    def tolist(self) -> list[Any]:
        """As in JSON."""
        cells = np.array(with_nulls(self.values), dtype=object)
        for place in map(tuple, np.argwhere(self.signs).tolist()):
            cells[place] = written(cells[place], self.signs[place])
        return list(cells.tolist())

    def refusal(self, subject: str, remedy: str, *field: str, terms: Sequence[str] | None = None) -> InputError:
        """Points at the first censored reading. `terms` names the columns."""
        place = tuple(np.argwhere(self.signs)[0].tolist())
        found = quoted(written(self.values[place], self.signs[place]))
        found += f" in {quoted(terms[place[1]])}" if terms and place[1:] else ""
        return InputError(f"{found} is a censored reading, and {subject} takes none. {remedy}", *field, place[0])


def side_by_side(columns: Sequence[Floats | Censored]) -> Floats | Censored:
    """A row for each case or, of one column, a number."""
    if len(columns) == 1:
        return columns[0]
    values = np.array([each.values if isinstance(each, Censored) else each for each in columns]).T
    if not any(isinstance(each, Censored) for each in columns):
        return values
    signs = [each.signs if isinstance(each, Censored) else np.zeros(len(each), np.int8) for each in columns]
    return Censored(values, np.array(signs).T)


def numbers_of(readings: Floats | Censored) -> Floats:
    return readings.nearest if isinstance(readings, Censored) else readings
