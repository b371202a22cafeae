"""Which marker is best, and whether all together beat it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from cutwise.contract.censored import numbers_of
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.models import Bounds, Notice
from cutwise.fitting.answer import FitIntervals
from cutwise.fitting.comparison.answer import Combined, Comparison, DifferenceIntervals, Marker, Pair, RocCurve
from cutwise.fitting.comparison.contest import Contest, Entrant
from cutwise.fitting.comparison.delong import PairedAucs, holm, roc_curve
from cutwise.fitting.comparison.ranking import standing
from cutwise.fitting.comparison.request import CompareRequest
from cutwise.fitting.data.sample import tally
from cutwise.fitting.evaluation.assessment import Assessment
from cutwise.fitting.evaluation.auc import auc_interval, is_read_downward
from cutwise.fitting.evaluation.cost import CostEstimate
from cutwise.fitting.evaluation.cross_validation import TooFewRowsError, as_unseen, require_two_rows_each
from cutwise.fitting.evaluation.validation import Validation
from cutwise.fitting.fit import sample_priors
from cutwise.fitting.learner import Learner
from cutwise.fitting.progress import Progress
from cutwise.fitting.request import FitRequest

# Counts of every two markers' actions, in each class.
_MOST_CELLS = 10_000_000
_GAPS_NAMED = 5


def compare(request: CompareRequest) -> Comparison:
    """Fit each feature alone and all together, and compare them on the same unseen rows, with DeLong's paired test."""
    alone, joint = request.fits()
    try:
        together = Learner.of(joint)
        require_two_rows_each(together.rows)
    except TooFewRowsError as error:
        raise InputError(f"{error} A comparison needs two or more of each.{_gaps(joint)}", "labels") from None
    except InputError as error:
        if error.faults[0].path[:1] in (("labels",), ("classes",)):
            error.faults[0] = error.faults[0]._replace(detail=error.faults[0].detail + _gaps(joint))
        raise
    rows, plan = together.rows, joint.validation
    if len(rows.classes) * (len(alone) * len(together.template.payoffs.actions)) ** 2 > _MOST_CELLS:
        raise InputError("These are too many markers for so many classes and actions. Compare fewer.", "features")
    progress = Progress((len(alone) + 1) * (1 + plan.split_count(rows) * plan.repeat_count(rows)))
    entrants = []
    for column, own in [*enumerate(alone.values()), (None, joint)]:
        entrants.append(Entrant.of(together if column is None else Learner.of(own), column))
        progress.step()
    _require_a_rule(entrants[:-1])
    contest = Contest.run(entrants, together, progress)
    _require_a_rule(entrants[:-1])
    return _Results(list(alone), entrants, contest, together).comparison()


def _gaps(joint: FitRequest) -> str:
    """A sentence to add on the markers that cost the most rows, if any does."""
    names = joint.features or []
    values = numbers_of(joint.coding.read(joint.values).values)
    lower, upper = joint.valid_range.ends if joint.valid_range else (-np.inf, np.inf)
    counts = np.count_nonzero(~((values >= lower) & (values <= upper)), axis=0)
    worst = [at for at in np.argsort(-counts, kind="stable")[:_GAPS_NAMED] if counts[at]]
    each = ", ".join(f"{quoted(names[at])} ({counts[at]:,})" for at in worst)
    return each and f" A row that lacks one marker is left out for all. Those that most rows lack: {each}."


def _require_a_rule(markers: list[Entrant]) -> None:
    if all(each.failure for each in markers) and markers[0].failure:
        raise markers[0].failure


@dataclass(frozen=True)
class _Results:
    names: list[str]
    entrants: list[Entrant]
    """The markers, and last all of them together."""
    contest: Contest
    together: Learner

    def comparison(self) -> Comparison:
        rows, markers = self.together.rows, dict(zip(self.names, map(self._marker, self._columns), strict=True))
        p_value = min(self._validations[self._best].p_value * len(self.names), 1.0)
        return Comparison(
            markers=markers,
            best=self.names[self._best],
            p_value=p_value,
            pairs=self._pairs(),
            combined=self._combined(),
            curves=self._curves(),
            positive=self._unseen[self._best].positive,
            counts={name: tally(total) for name, total in zip(rows.classes, rows.totals, strict=True)},
            dropped=rows.dropped,
            warnings=[*self._censored(), *self._notices(p_value), *sample_priors(self.together.request, rows)],
        )

    def _censored(self) -> Iterator[Notice]:
        for name, entrant in zip(self.names, self.entrants, strict=False):
            if censoring := entrant.learner.rows.censoring:
                yield censoring.notice(name)

    @property
    def _columns(self) -> range:
        return range(len(self.names))

    @property
    def _level(self) -> float:
        return self.together.request.level

    def _level_for(self, tries: int) -> float:
        return 1 - (1 - self._level) / tries

    @cached_property
    def _unseen(self) -> dict[int, Assessment]:
        """For each entrant that has a rule."""
        plan = self.together.request.validation
        return {
            at: as_unseen(each.fitted[1], self.contest.counts(at), plan, self.contest.clustered(at))
            for at, each in enumerate(self.entrants)
            if each.fitted and not each.failure
        }

    @cached_property
    def _validations(self) -> dict[int, Validation]:
        return {
            at: self._unseen[at].validation(each.fitted[0].expected_cost)
            for at, each in enumerate(self.entrants)
            if each.fitted and not each.failure
        }

    @cached_property
    def _best(self) -> int:
        """Of equals, the one with the greater AUC."""
        compiled, aucs = self.together.template.compiled, self._aucs
        return min(
            (at for at in self._columns if at in self._unseen),
            key=lambda at: (standing(self._unseen[at], compiled), -aucs.areas[at] if aucs else 0),
        )

    @cached_property
    def _upward_aucs(self) -> PairedAucs | None:
        samples = self.together.rows.samples
        return PairedAucs.of(*samples) if len(samples) == 2 else None

    @cached_property
    def _is_downward(self) -> list[bool]:
        areas, payoffs = self._upward_aucs.areas.tolist() if self._upward_aucs else [], self.together.template.payoffs
        return [
            is_read_downward(area, each.fitted[0], payoffs) if each.fitted else area < 0.5
            for area, each in zip(areas, self.entrants, strict=False)
        ]

    @cached_property
    def _aucs(self) -> PairedAucs | None:
        return self._upward_aucs and self._upward_aucs.turned(self._is_downward)

    def _marker(self, at: int) -> Marker:
        auc = bounds = None
        if aucs := self._aucs:
            auc, samples = float(aucs.areas[at]), self.entrants[at].learner.rows.samples
            bounds = auc_interval(auc, float(aucs.covariance[at, at]), samples, self._level)
        fitted, validation = self.entrants[at].fitted, self._validations.get(at)
        if validation:
            validation = validation.model_copy(update={"p_value": min(validation.p_value * len(self.names), 1.0)})
        solution = fitted[0] if fitted else None
        grades = self.together.rows.coding.grades.get(self.names[at])
        return Marker(
            auc=auc, solution=solution, validation=validation, intervals=FitIntervals(auc=bounds), grades=grades
        )

    def _pairs(self) -> list[Pair]:
        pairs = list(combinations(self._columns, 2))
        differences = [self._difference(pair, self._aucs, pair) for pair in pairs]
        adjusted = holm([each["p_value"] for each in differences])
        return [
            Pair(features=[self.names[at] for at in pair], adjusted_p_value=p_value, **difference)
            for pair, difference, p_value in zip(pairs, differences, adjusted, strict=True)
        ]

    def _combined(self) -> Combined | None:
        last, best = len(self.names), self._best
        if not (fitted := self.entrants[last].fitted) or last not in self._unseen:
            return None
        aucs = None
        if self.contest.scored:
            aucs = PairedAucs.of(*self.contest.scores_beside(best)).turned([False, self._is_downward[best]])
        return Combined(
            against=self.names[best],
            auc=float(aucs.areas[0]) if aucs else None,
            solution=fitted[0],
            validation=self._validations[last],
            **self._difference((last, best), aucs, (0, 1), best_of=len(self.names)),
        )

    def _difference(
        self, pair: tuple[int, int], aucs: PairedAucs | None, columns: tuple[int, int], best_of: int = 1
    ) -> dict[str, Any]:
        """The fields of `Difference`, for two entrants whose scores are these columns.

        If the second was picked as the best of several, a figure by which it wins has Bonferroni's allowance.
        """
        gap = p_value = bounds = None
        if aucs:
            tries = best_of if aucs.areas[columns[1]] > aucs.areas[columns[0]] else 1
            gap, p_value, bounds = aucs.difference(*columns, self._level_for(tries))
            p_value = p_value and min(p_value * tries, 1.0)
        cost, cost_bounds = self._cost_difference(*pair, best_of)
        intervals = DifferenceIntervals(auc_difference=bounds, cost_difference=cost_bounds)
        return {"auc_difference": gap, "p_value": p_value, "cost_difference": cost, "intervals": intervals}

    def _cost_difference(self, first: int, second: int, best_of: int) -> tuple[float | None, Bounds | None]:
        """A row's cost is that of its first action less that of its second."""
        own, other = (self._validations[at].expected_cost if at in self._unseen else None for at in (first, second))
        if own is None or other is None:
            return None, None
        unseen = self._unseen[first]
        utilities, shape = unseen.payoffs.utilities, (len(unseen.priors), -1)
        counts = self.contest.joint_counts[:, first, :, second].reshape(shape)
        costs = (utilities[:, None, :] - utilities[:, :, None]).reshape(shape)
        clustered, losses = self.contest.clustered([first, second]), unseen.payoffs.losses(unseen.priors)
        gaps = [row[each.values.astype(int)] @ [1, -1] for row, each in zip(losses, clustered, strict=False)]
        estimate = CostEstimate.of_counts(counts, costs, unseen.priors, unseen.sizes_given(clustered, gaps))
        return own - other, estimate.bounds(self._level_for(best_of if other < own else 1)) if estimate else None

    def _curves(self) -> dict[str, RocCurve] | None:
        if not (aucs := self._aucs):
            return None
        is_second = self._unseen[self._best].positive == self.together.rows.classes[1]
        curves = {}
        for name, entrant, auc, is_downward in zip(
            self.names, self.entrants, aucs.areas, self._is_downward, strict=False
        ):
            negative, positive = entrant.learner.rows.samples[:: 1 if is_second else -1]
            curves[name] = roc_curve(negative, positive, float(auc), is_positive_higher=is_second != is_downward)
        return curves

    def _notices(self, p_value: float) -> Iterator[Notice]:
        for notice in self.together.rows.warnings:
            gaps = _gaps(self.together.request) if notice.code == "rows_dropped" else ""
            yield notice.model_copy(update={"detail": notice.detail + gaps})
        for name, entrant in zip([*map(quoted, self.names), "The combination"], self.entrants, strict=True):
            if entrant.failure:
                yield Notice(
                    code="not_validated", detail=f"{name} is out of the running. {entrant.failure.faults[0].detail}"
                )
        best = quoted(self.names[self._best])
        if p_value >= (1 - self._level) / 2:
            detail = (
                f"These rows do not show that {best} is better than not measuring: the best of {len(self.names)} "
                f"markers can do this well by chance (p = {p_value:.2g})."
            )
            yield Notice(code="test_set_too_small", detail=detail)
