"""Censored readings among observations, which hold them as text such as "<0.05"."""

from functools import cache

import numpy as np

from cutwise.contract.arrays import Mask, as_column, as_doubles
from cutwise.contract.censored import Censored
from cutwise.contract.frames import Frame, items_of
from cutwise.contract.models import Notice
from cutwise.contract.signs import is_censored, parsed
from cutwise.decision.predict.coding import Coding
from cutwise.decision.predict.observations import Sent, columns_of, features_of, may_hold_text


def censored_in(observations: Sent, coding: Coding) -> Censored | None:
    """The readings, laid out as by `as_array`, if any is censored and no feature is text.

    Errors point into the observations: call it `within` their field's name.
    """
    if isinstance(observations, Censored):
        return observations
    if coding.names or not may_hold_text(observations):
        return None
    names = coding.features or (list(observations)[:1] if isinstance(observations, Frame) else [""])
    if not coding.features and len(features_of(observations) or names) > 1:
        return None
    columns = columns_of(observations, names)
    texts = {name: items_of(column) for name, column in columns.items() if as_doubles(column, name) is None}
    texts = {name: cells for name, cells in texts.items() if any(map(is_censored, cells))}
    if not texts:
        return None
    signs, parse = np.zeros((len(next(iter(texts.values()))), len(columns)), dtype=np.int8), cache(parsed)
    for position, name in enumerate(columns):
        cells = columns[name] = list(texts[name]) if name in texts else columns[name]
        for row, cell in enumerate(texts.get(name, ())):
            # A data frame holds the whole of such a column as text, the plain numbers too.
            if isinstance(cell, str) and (found := parse(cell)):
                cells[row], signs[row, position] = found
    paths = [(name,) if name else () for name in columns]
    values = [as_column(column, *path) for column, path in zip(columns.values(), paths, strict=True)]
    readings = Censored(np.array(values).T, signs)
    return readings[:, 0] if len(columns) == 1 else readings


def undecided_notice(readings: Censored, undecided: Mask) -> Notice:
    """For a rule in use. `undecided` marks the readings whose stretch has more than one action."""
    detail = f"Censored readings: {np.count_nonzero(readings.signs):,}. Each gets the action of its whole stretch."
    if count := np.count_nonzero(undecided):
        detail += f" For {count:,} of them a cutoff lies inside it, so they get fallback_action or, without one, none."
    return Notice(code="censored_readings", detail=detail)
