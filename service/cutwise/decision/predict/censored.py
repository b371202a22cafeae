"""Censored readings among observations, which hold them as text such as "<0.05"."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats, Mask, as_column, as_doubles
from cutwise.contract.censored import Censored, side_by_side
from cutwise.contract.frames import Frame, items_of
from cutwise.contract.models import Notice
from cutwise.contract.observations import Sent, may_hold_text
from cutwise.contract.signs import is_censored, parsed
from cutwise.decision.predict.features import columns_of, features_of


def censored_in(observations: Sent, features: Sequence[str] | None) -> Floats | Censored | None:
    """The readings, laid out as by `as_array`, if any is censored."""
    if not may_hold_text(observations) or (not features and len(features_of(observations) or ()) > 1):
        return None
    columns = columns_of(observations, features or (list(observations) if isinstance(observations, Frame) else [""]))
    if not any(map(_holds_censored, columns.values())):
        return None
    return side_by_side([as_readings(column, *filter(None, [name])) for name, column in columns.items()])


def as_readings(column: Any, *name: str) -> Floats | Censored:
    """As `as_column`, but its cells may be censored."""
    if isinstance(column, Censored):
        return column
    if not _holds_censored(column):
        return as_column(column, *name)
    cells, parse = list(items_of(column)), cache(parsed)
    signs = np.zeros(len(cells), dtype=np.int8)
    for row, cell in enumerate(cells):
        # A data frame holds the whole of such a column as text, the plain numbers too.
        if isinstance(cell, str) and (found := parse(cell)):
            cells[row], signs[row] = found
    return Censored(as_column(cells, *name), signs)


def _holds_censored(column: Any) -> bool:
    if isinstance(column, Censored):
        return True
    cells = items_of(column) if as_doubles(column) is None else ()
    return any(is_censored(cell) for cell in cells if isinstance(cell, str))


def undecided_notice(readings: Censored, undecided: Mask) -> Notice:
    """For a rule in use. `undecided` marks the readings whose stretch has more than one action."""
    detail = f"Censored readings: {np.count_nonzero(readings.signs):,}. Each gets the action of its whole stretch."
    if count := np.count_nonzero(undecided):
        detail += f" For {count:,} of them a cutoff lies inside it, so they get fallback_action or, without one, none."
    return Notice(code="censored_readings", detail=detail)
