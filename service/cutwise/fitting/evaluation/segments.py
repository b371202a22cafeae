"""A rule's errors and cost in each segment, and in all of them together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice
from cutwise.decision.criteria import Criterion, ExpectedUtility
from cutwise.decision.criteria.limit import Limit
from cutwise.decision.segments.population import Segments
from cutwise.decision.segments.solving import gathered
from cutwise.decision.solution import Solution
from cutwise.fitting.data.rows import Rows, pooled
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.segments import by_segment
from cutwise.fitting.evaluation.assessment import Assessment
from cutwise.fitting.evaluation.cost import CostEstimate
from cutwise.fitting.evaluation.validation import Validation

# The others are usual in a small segment, and stay in its own answer.
_OF_CONCERN = ("worse_than_expected", "worse_than_not_measuring")
_VERDICTS = ("test_set_too_small", "worse_than_not_measuring")


@dataclass(frozen=True)
class _AtOwnCosts(Assessment):
    """Of all the segments' rows, each of which costs what its segment says."""

    parts: Sequence[Assessment] = ()

    @cached_property
    def cost(self) -> CostEstimate | None:
        counts = np.hstack([each.counts for each in self.parts])
        costs = -np.hstack([each.payoffs.utilities for each in self.parts])
        return CostEstimate.of_counts(counts, costs, self.priors, self.sizes)

    @property
    def _observed_cost(self) -> float:
        earned = np.sum([each.counts * each.payoffs.utilities for each in self.parts], axis=(0, 2))
        return 0.0 - float(self._mix @ (earned / np.maximum(self.counts.sum(axis=1), 1e-300)))


@dataclass(frozen=True)
class SegmentedAssessment:
    names: list[str]
    whole: Assessment
    parts: list[Assessment]
    limits: list[Limit]

    @classmethod
    def of(
        cls,
        segments: Segments,
        rows: Sequence[Rows],
        counts: Floats,
        criterion: Criterion,
        positive: str | None,
        level: float,
    ) -> Self:
        """`counts` is by segment, class and action. Not measuring is held to the population's limits alone."""
        limits = criterion.stated_limits(segments.payoffs)
        shared = [limit for limit in limits if not limit.segment and limit.max_gap is None]
        criterion = ExpectedUtility(limits=shared or None)
        whole = Assessment(
            pooled(rows), counts.sum(axis=0), segments.payoffs, segments.priors, criterion, positive, level
        )
        parts = [
            Assessment(
                replace(own, dropped=0), each, part.payoffs, part.priors, ExpectedUtility(), whole.positive, level
            )
            for own, each, part in zip(rows, counts, segments.parts, strict=True)
        ]
        return cls(segments.names, whole, parts, limits)

    def changed(self, **changes: Any) -> Self:
        return replace(
            self, whole=replace(self.whole, **changes), parts=[replace(each, **changes) for each in self.parts]
        )

    def in_clusters(self, clustered: Sequence[Sequence[Sample]]) -> Self:
        """Given each segment's `clustered_actions`."""
        parts = [replace(own, clustered=each) for own, each in zip(self.parts, clustered, strict=True)]
        whole = list(map(Sample.joined, zip(*clustered, strict=True)))
        return replace(self, whole=replace(self.whole, clustered=whole), parts=parts)

    @np.errstate(all="ignore")
    def validation(self, solution: Solution, warnings: Sequence[Notice] = ()) -> Validation:
        promises = (own.expected_cost for own in (solution.segments or {}).values())
        each = {
            name: _fairly(_at_own_size(part).validation(promise), is_limited=bool(self.limits))
            for name, part, promise in zip(self.names, self.parts, promises, strict=True)
            if part.counts.any()
        }
        found = gathered({name: [one for one in own.warnings if one.code in _OF_CONCERN] for name, own in each.items()})
        whole = _AtOwnCosts(**{one.name: getattr(self.whole, one.name) for one in fields(Assessment)}, parts=self.parts)
        answer = whole.validation(solution.expected_cost, [*warnings, *found]).model_copy(update={"segments": each})
        return _fairly(answer, is_limited=any(limit.segment for limit in self.limits))


def _at_own_size(part: Assessment) -> Assessment:
    """Survey weights were scaled to the whole class's effective size. A segment has its own, (Σw)² / Σw²."""
    if (scales := part.rows.scales) is None:
        return part
    samples = part.rows.samples
    units = np.array([own.mean(own.counts / own.draws) if own.size and own.draws is not None else 1 for own in samples])
    rows = part.rows.holding(replace(own, weights=own.counts / unit) for own, unit in zip(samples, units, strict=True))
    rows, final = replace(rows, scales=scales * units), part.final and _at_own_size(part.final)
    return replace(part, rows=rows, counts=part.counts / units[:, None], final=final)


def _fairly(validation: Validation, *, is_limited: bool) -> Validation:
    """A limited rule may well cost more than an action that would break the limit."""
    kept = [each for each in validation.warnings if not (is_limited and each.code in _VERDICTS)]
    return validation.model_copy(update={"warnings": kept})


@np.errstate(all="ignore")
def with_segments_in_money(validation: Validation, whole: Assessment, solution: Solution) -> Validation:
    """Adds each segment's own validation, if the rule has both stakes and segments."""
    if not (whole.ledger and solution.segments):
        return validation
    # Repeated folds enter each row several times.
    scale = np.nan_to_num(whole.counts.sum(axis=1) / whole.ledger.counts.sum(axis=1))[:, None]
    parts, each = by_segment(whole.rows, len(solution.segments)), {}
    for at, (name, own) in enumerate(solution.segments.items()):
        ledger, priors = whole.ledger.within(at), np.array(list(own.priors.values()))
        if (counts := ledger.counts * scale).any():
            part = replace(whole, rows=replace(parts[at], dropped=0), counts=counts, priors=priors, ledger=ledger)
            answer = _at_own_size(replace(part, final=None, stated_positive=whole.positive)).validation(math.inf)
            each[name] = _fairly(answer, is_limited=not whole.criterion.is_plain)
    return validation.model_copy(update={"segments": each})
