"""Tallies with their costs, and the figures of any part of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.contract.models import finite_or_none
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.predict.in_use import cost_in_use
from cutwise.fitting.evaluation.cost import CostEstimate, Stratum
from cutwise.fitting.evaluation.rates import Rate
from cutwise.fitting.performance.answer import Figures, FiguresIntervals
from cutwise.fitting.performance.history import Tally, own_segments

LEVEL = 0.95
NONE = -1

_CODES = [(name, np.intp) for name in ("version", "segment", "action", "label", "cell", "cases")]
_AMOUNTS = [(name, np.float64) for name in ("cost", "spread", "least", "greatest", "error", "promise", "own_promise")]
_ENTRY = np.dtype([("day", "datetime64[D]"), *_CODES, *_AMOUNTS])


class SegmentTerms(NamedTuple):
    payoffs: Payoffs
    promise: float


def terms_by_segment(rule: Classifier) -> dict[str | None, SegmentTerms]:
    """Under None are those of the whole rule."""
    leaves_stakes_out = rule.problem.costs_per_stake is not None and rule.problem.stakes is None
    whole = SegmentTerms(rule.payoffs, np.nan if leaves_stakes_out else cost_in_use(rule))
    return {None: whole} | {name: terms_by_segment(own)[None] for name, own in rule.segments.items()}


@dataclass(frozen=True)
class PricedTallies:
    """An entry for each tally. Names are positions in the lists here, or NONE.

    A cell is the cases of one version, segment and action. `cost` and `spread` are the mean and standard deviation of
    an entry's costs; `least` and `greatest` are what its action could have cost under any label.
    """

    entries: NDArray[np.void]
    classes: list[str]
    actions: list[str]
    segments: list[str]

    @classmethod
    def of(cls, tallies: Sequence[Tally], rules: Mapping[int, Classifier]) -> Self:
        """A label that is no class of the version that decided a case counts as none."""
        solutions = [rules[version].solution for version in sorted(rules, reverse=True)]
        terms = {version: terms_by_segment(rule) for version, rule in rules.items()}
        classes = list(dict.fromkeys(name for each in solutions for name in each.classes))
        actions = list(dict.fromkeys(name for each in solutions for name in each.actions))
        segments = list(dict.fromkeys(name for each in terms.values() for name in each if name is not None))
        cells: dict[tuple[int, str | None, str | None], int] = {}

        @cache
        def kind(version: int, segment: str | None, action: str | None, label: str | None) -> tuple[Any, ...]:
            [segment] = own_segments(rules[version], [segment])
            payoffs, own_promise = terms[version][segment]
            row = payoffs.classes.index(label) if label in payoffs.classes else NONE
            column = NONE if action is None else payoffs.actions.index(action)
            codes = (
                version,
                NONE if segment is None else segments.index(segment),
                NONE if action is None else actions.index(action),
                NONE if row == NONE else classes.index(payoffs.classes[row]),
                cells.setdefault((version, segment, action), len(cells)),
            )
            rates = payoffs.costs_per_stake
            prices = (-payoffs.utilities[:, column]).tolist(), None if rates is None else rates[:, column].tolist()
            return codes, row, *prices, (payoffs.errors[row, column], terms[version][None].promise, own_promise)

        def entry(tally: Tally) -> tuple[Any, ...]:
            codes, row, fixed, rates, rest = kind(*tally[1:5])
            return tally.day, *codes, tally.cases, *_costs(tally, row, fixed, rates), *rest

        return cls(np.array([entry(tally) for tally in tallies], dtype=_ENTRY), classes, actions, segments)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.entries[column]

    def where(self, which: Mask | Indices) -> Self:
        return replace(self, entries=self.entries[which])

    @cached_property
    def labelled_shares(self) -> dict[str, float]:
        cases, labelled = self._by_action(self["cases"]), self._by_action(self._labelled)
        return {self.actions[at]: float(labelled[at] / cases[at]) for at in np.flatnonzero(cases)}

    @property
    def unlabelled_actions(self) -> list[str]:
        return [action for action, share in self.labelled_shares.items() if not share]

    def blind_segments(self, fewest_cases: int) -> list[str]:
        """Those in which an action has this many cases or more, and no outcomes."""
        cases, labelled = self._in_cell
        blind = np.unique(self["segment"][(cases >= fewest_cases) & (labelled == 0) & (self["action"] != NONE)])
        return [self.segments[at] for at in blind if at != NONE]

    @cached_property
    def weights(self) -> Floats:
        """How many cases each of an entry's stands for: its cell's cases over its cell's labelled cases.

        The cases of a cell that has no labels are shared among the other cells of its action.
        """
        cases, labelled = self._in_cell
        in_cell = np.where((self._labelled > 0) & (self["action"] != NONE), cases / np.maximum(labelled, 1), 0)
        covered = self._by_action(in_cell * self["cases"])
        return np.asarray(in_cell * (self._by_action(self["cases"]) / np.maximum(covered, 1))[self["action"]])

    def rate(self, counted: Mask, among: Mask) -> Rate:
        """The weighted share of the labelled cases `among` that are `counted`, with Kish's effective size."""
        totals = np.where(among, self.weights * self["cases"], 0)
        if self.unlabelled_actions or not totals.any():
            return Rate(np.nan, 0)
        return Rate(min(float(totals @ counted / totals.sum()), 1), float(totals.sum() ** 2 / (totals @ self.weights)))

    @cached_property
    def cost(self) -> CostEstimate | None:
        """Stratified by action."""
        if self.unlabelled_actions or not self.labelled_shares or np.isnan(self["cost"]).any():
            return None
        cases = self._by_action(self["cases"])
        return CostEstimate([self._stratum(at, cases[at] / cases.sum()) for at in np.flatnonzero(cases).tolist()])

    def figures(self, promise: str = "promise") -> Figures:
        """`promise` names the column: the whole rule's, or `own_promise`, that of the segment."""
        areas = {name: self.rate(self["error"] > 0, self["label"] == at) for at, name in enumerate(self.classes)}
        cases, promises = int(self["cases"].sum()), self[promise]
        promised = promises[0] + (promises - promises[0]) @ self["cases"] / cases if cases else np.nan
        return Figures(
            decisions=cases,
            labelled=int(self._labelled.sum()),
            labelled_share=self.labelled_shares,
            expected_cost=self.cost.mean if self.cost else None,
            promised_cost=finite_or_none(promised),
            error_areas={name: finite_or_none(rate.share) for name, rate in areas.items()},
            intervals=FiguresIntervals(
                expected_cost=self.cost.bounds(LEVEL) if self.cost else None,
                error_areas={name: rate.bounds(LEVEL) for name, rate in areas.items()},
            ),
        )

    @cached_property
    def _labelled(self) -> Floats:
        return np.where(self["label"] == NONE, 0.0, self["cases"])

    @property
    def _in_cell(self) -> list[NDArray[Any]]:
        """For each entry: its cell's cases, and how many of them are labelled."""
        return [np.bincount(self["cell"], each)[self["cell"]] for each in (self["cases"], self._labelled)]

    def _by_action(self, amounts: Floats) -> Floats:
        acted = self["action"] != NONE
        return np.asarray(np.bincount(self["action"][acted], amounts[acted], len(self.actions)), dtype=np.float64)

    def _stratum(self, action: int, share: float) -> Stratum:
        """Two points, a standard deviation either side of its mean, have an entry's mean and variance."""
        own = self["action"] == action
        entries, weights = self.entries[own], self.weights[own]
        totals, extremes = weights * entries["cases"], [entries["least"].min(), entries["greatest"].max()]
        costs = np.concatenate([entries["cost"] - entries["spread"], entries["cost"] + entries["spread"], extremes])
        return Stratum(share, costs, np.concatenate([totals, totals, [0, 0]]), totals.sum() ** 2 / (totals @ weights))


def _costs(tally: Tally, row: int, fixed: list[float], rates: list[float] | None) -> tuple[float, ...]:
    """An entry's cost, spread, least and greatest. The cost is NaN for stakes that the rule has no table for."""
    if tally.stakes is None or rates is None:
        return fixed[row] if tally.stakes is None else np.nan, 0.0, min(fixed), max(fixed)
    stake, square = tally.stakes / tally.cases, (tally.squared_stakes or 0) / tally.cases
    deviation = max(square - stake**2, 0) ** 0.5
    # An error that was not seen is taken to strike at the stake of the average unit of money, which is a large one.
    costs = [own + rate * (square / stake if stake else 0) for own, rate in zip(fixed, rates, strict=True)]
    return fixed[row] + rates[row] * stake, abs(rates[row]) * deviation, min(costs), max(costs)
