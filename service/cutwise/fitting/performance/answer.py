"""The answer to "is the rule still earning what it promised?"."""

from datetime import date, datetime
from typing import Literal

from cutwise.contract.models import Bounds, Notice, Result, omitted
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.fitting.drift.detect import Drift

PeriodLength = Literal["day", "week", "month"]


class FiguresIntervals(Result):
    """95% intervals for the process that the cases came from."""

    expected_cost: Bounds | None
    """Clopper-Pearson, generalised to costs. It allows for costly errors that the outcomes happen not to show."""
    error_areas: dict[str, Bounds | None]
    """Clopper-Pearson, for each class."""


class Figures(Result):
    """What some recorded cases cost. A labelled case stands for the unlabelled ones that got its action."""

    decisions: int
    """The cases: each id's latest decision."""
    labelled: int
    """Those whose outcome is known."""
    labelled_share: dict[str, float]
    """For each action that was taken, the share of its cases whose outcome is known."""
    expected_cost: float | None
    """The realised cost per case, under the payoffs of the version that decided it. Null if an action has no
    outcomes."""
    promised_cost: float | None
    """The solution's `expected_cost`; for several versions, the mean over the cases. Null if it leaves stakes out."""
    error_areas: dict[str, float | None]
    """For each class, the share that got a wrong action. Null for a class not seen, or if an action has no outcomes."""
    intervals: FiguresIntervals
    """How sure the figures are."""


class Period(Figures):
    """The cases decided in one day, week or month."""

    start: date
    """Its first day, in UTC. Weeks start on Monday."""
    versions: list[int]
    """The versions that decided them."""


class Saving(Result):
    """What the proposed rule would have saved per case, each case being judged by a rule fitted without it."""

    mean: float
    """The estimate."""
    interval: Bounds
    """A 90% interval: the saving is above its lower end with 95% confidence."""
    method: Literal["counted", "smoothed"]
    """`counted`: from the outcomes of the cases whose action changes. `smoothed`: while those are few, from a logistic
    regression on all the outcomes, if that fits them."""


class Advice(Result):
    """Whether to move the rule. Nothing is stored until you store `problem`."""

    verdict: Literal["keep", "move", "too_few"]
    """`too_few`: the outcomes do not settle it."""
    detail: str
    """The reason, and what to do next."""
    since: datetime | None = None
    """If the outcomes no longer fit the stored problem: the first of the cases that the advice rests on."""
    saving: Saving | None = None
    """Of a rule fitted to those cases, if one was."""
    problem: Problem | None = None
    """With `move`: the stored problem's terms and limits, with classes fitted to those cases."""
    solution: Solution | None = None
    """With `move`: its solution."""


class Performance(Figures):
    """A stored rule's realised cost against its promise, over time, and whether to move it."""

    version: int
    """The version that `drift` and `advice` are about. They use only the cases that it decided."""
    period: PeriodLength
    """The length of each of `periods`."""
    periods: list[Period]
    """The figures for each period that has cases, oldest first."""
    segments: dict[str, Figures] | None = omitted()
    """With `segments`: the figures for each that has cases."""
    drift: Drift | None
    """What the latest observations say without their outcomes; null if there are none to use, and with stakes."""
    advice: Advice
    """Whether to move the rule."""
    warnings: list[Notice]
    """Things worth knowing about this answer."""
