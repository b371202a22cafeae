"""What a rule's performance is judged on: counts of all its cases, and the latest cases themselves."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.contract.censored import Censored
from cutwise.decision.predict.classifier import Classifier


class Tally(NamedTuple):
    """The cases that are alike in their first five fields. The day is in UTC."""

    day: date
    version: int
    segment: str | None
    action: str | None
    label: str | None
    cases: int
    stakes: float | None = None
    """The sum of their stakes; None if none has one."""
    squared_stakes: float | None = None


@dataclass(frozen=True)
class Cases:
    """Columns, in the order in which the cases were decided. Names are objects: text or None."""

    at: NDArray[np.datetime64]
    observations: Floats | Censored
    actions: NDArray[np.object_]
    labels: NDArray[np.object_]
    segments: NDArray[np.object_]
    stakes: Floats

    def __len__(self) -> int:
        return len(self.at)

    def __getitem__(self, which: Mask | Indices | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[which] for column in fields(self)))

    def context(self, rule: Classifier) -> dict[str, Any]:
        """What this rule needs to know of a case beside its observation, as the fields of a request."""
        segments = {"segments": self.segments.tolist()} if rule.segments else {}
        return segments if rule.problem.costs_per_stake is None else segments | {"stakes": self.stakes}


class History(NamedTuple):
    rules: Mapping[int, Classifier]
    """By version: each that has a tally, and `version`."""
    version: int
    """The one to advise on. The cases below are its own."""
    tallies: list[Tally]
    labelled: Cases
    """The latest cases that have an outcome."""
    recent: Cases
    """The latest cases, with an outcome or without."""


def own_segments(rule: Classifier, sent: list[str | None]) -> NDArray[np.object_]:
    """Segments as they were sent, in the rule's own spelling. None for one that it does not know."""
    if not rule.segments:
        return np.full(len(sent), None)
    return np.array([*rule.segments, None], dtype=object).take(rule.segment_index.positions(sent, len(sent)).clip(-1))


def codes_of(names: NDArray[np.object_], known: list[str]) -> Indices:
    """Each name's position among the known ones, or -1."""
    position = {name: at for at, name in enumerate(known)}
    return np.fromiter(map(position.get, names.tolist(), repeat(-1)), np.intp, len(names))
