"""Cases sorted by the segment that they name."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator, WithJsonSchema

from cutwise.contract.arrays import Indices
from cutwise.contract.errors import InputError, listed, within
from cutwise.contract.labels import UNKNOWN, Labels, NameIndex, SegmentLabels

_FEW_CASES = 256


def _as_column(column: Any) -> list[Any] | Labels:
    """A short list is looked up as it is, which is quicker than coding it."""
    is_short = type(column) is list and len(column) <= _FEW_CASES
    return (
        column if is_short and all(name is None or type(name) is str for name in column) else SegmentLabels.of(column)
    )


def as_list(column: list[Any] | Labels) -> list[Any]:
    return column if isinstance(column, list) else column.to_list()


SegmentColumn = Annotated[
    list[Any] | Labels,
    PlainValidator(_as_column),
    PlainSerializer(as_list),
    WithJsonSchema({"type": "array", "items": {"type": ["string", "number", "boolean", "null"]}}),
]


class SegmentIndex(NameIndex):
    """A rule's segments."""

    def positions(self, column: list[Any] | Labels | None, count: int) -> Indices:
        """Each of `count` cases' segment, or else MISSING or UNKNOWN."""
        if column is None:
            raise InputError(
                f"This rule differs by segment ({listed(self.names)}). Add segments, with a name for each case; for a "
                "file, name its column in segment.",
                "segments",
            )
        if len(column) != count:
            raise InputError(f"Found {len(column):,} segments. Give one for each of the {count:,} cases.", "segments")
        if (found := self.exact_positions(column)) is not None:
            return found
        with within("segments"):
            return self.positions_of(SegmentLabels.of(column))

    def spelt_as_known(self, column: list[Any] | Labels) -> list[str | None]:
        """Each case's segment in the rule's own spelling; an unknown one as it came."""
        found = zip(self.positions(column, len(column)).tolist(), as_list(column), strict=True)
        return [self.names[position] if position >= 0 else name for position, name in found]


def require_none(column: object) -> None:
    if column is not None:
        raise InputError("This rule is the same for every case. Remove segments, or fit a rule with them.", "segments")


def grouped(positions: Indices) -> Iterator[tuple[int, Indices]]:
    """Each segment that has cases, and which those are."""
    order = _narrowed(positions).argsort(kind="stable")
    start = 0
    for position, count in enumerate(np.bincount(positions - UNKNOWN).tolist(), UNKNOWN):
        if count and position >= 0:
            yield position, order[start : start + count]
        start += count


def _narrowed(positions: Indices) -> Indices:
    """numpy sorts small integers by radix."""
    if len(positions) <= _FEW_CASES:
        return positions
    return positions.astype(np.min_scalar_type(min(-int(positions.max()) - 1, UNKNOWN)))
