"""From counts of the actions that each class's rows got, to figures, intervals and warnings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import listed, quoted
from cutwise.contract.models import Bounds, Notice, finite_or_none
from cutwise.decision.criteria import Criterion, ExpectedUtility, Fixed, purpose_of
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.positive import default_positive
from cutwise.fitting.data.design_effects import design_effects, overall_design_effect
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample, tally
from cutwise.fitting.evaluation.cost import CostEstimate, Stratum
from cutwise.fitting.evaluation.intervals import widened
from cutwise.fitting.evaluation.rates import Diagnostics, DiagnosticsIntervals, DiagnosticTest, Rate
from cutwise.fitting.evaluation.significance import aim_of, minimises_errors
from cutwise.fitting.evaluation.validation import Observed, Validation, ValidationIntervals
from cutwise.fitting.stakes.ledger import Ledger


def action_counts(rows: Rows, actions_at: Callable[[Floats], Indices], action_count: int) -> Floats:
    """How many rows of each class get each action."""
    counts = np.zeros((len(rows.samples), action_count))
    for own, sample in zip(counts, rows.samples, strict=True):
        if sample.size:
            own[:] = np.bincount(actions_at(sample.values), sample.weights, action_count)
    return counts


def clustered_actions(rows: Rows, actions_at: Callable[[Floats], Indices]) -> list[Sample]:
    """With clusters: each class's rows, with their actions for values. Without, counts say all, and there are none."""
    return [
        sample.with_values(actions_at(sample.values).astype(np.float64) if sample.size else np.zeros(0))
        for sample in rows.samples
        if sample.members
    ]


@dataclass(frozen=True)
class Assessment:
    rows: Rows
    counts: Floats
    """By class and action, in the units of the samples' sizes."""
    payoffs: Payoffs
    priors: Floats
    criterion: Criterion
    stated_positive: str | None
    level: float
    design_effect: float = 1.0
    """How many times the variance of a rate exceeds that of independent rows."""
    is_mix_by_design: bool = False
    """Whether the user has said that the rows' mix of classes is not the one that the rule will meet."""
    is_in_sample: bool = False
    """Whether the rule was fitted to these rows."""
    final: "Assessment | None" = None
    """After refits: the final rule, counted on all the rows. A refit's cutoff may trade one error for another at much
    the same cost, so the rates' intervals span this one's too."""
    ledger: Ledger | None = None
    """With stakes: each case's action and stake, from which the costs are counted."""
    clustered: Sequence[Sample] = ()
    """With clusters: the rows that were counted, from `clustered_actions`."""

    @cached_property
    def positive(self) -> str | None:
        if self.stated_positive or len(self.priors) > 2:
            return self.stated_positive
        return default_positive(self.payoffs.classes, self.priors, self.criterion)

    @cached_property
    def sizes(self) -> Floats:
        """Each class's effective sample size."""
        is_right = np.eye(len(self.payoffs.actions))[self.payoffs.right]
        return self._sizes_for(self.priors[:, None] * (1 - is_right))

    def sizes_given(self, clustered: Sequence[Sample], figures: Sequence[Floats]) -> Floats:
        """Each class's effective sample size, for the sum of the classes' means of these figures of its rows."""
        effects = design_effects(clustered, figures, self.level) if clustered else 1.0
        return np.asarray(self.counts.sum(axis=1) / self.design_effect / effects)

    def _sizes_for(self, losses: Floats) -> Floats:
        return self.sizes_given(self.clustered, self._of_rows(losses))

    def _of_rows(self, table: Floats) -> list[Floats]:
        """From a table by class and action."""
        return [own.take(sample.values.astype(np.intp)) for own, sample in zip(table, self.clustered, strict=False)]

    @cached_property
    def confusion(self) -> Floats:
        """P(action given class); zeros for a class without rows."""
        return np.asarray(self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1e-300))

    @cached_property
    def error_areas(self) -> list[Rate]:
        areas = np.where(self.sizes > 0, (self.confusion * self.payoffs.errors).sum(axis=1).clip(0, 1), np.nan)
        return list(map(Rate, areas.tolist(), self.sizes.tolist()))

    @cached_property
    def cost(self) -> CostEstimate | None:
        if self.ledger:
            return self.ledger.cost(self.priors, self.sizes)
        sizes = self._sizes_for(self.payoffs.losses(self.priors))
        return CostEstimate.of_counts(self.counts, -self.payoffs.utilities, self.priors, sizes)

    @cached_property
    def diagnostics(self) -> tuple[Diagnostics, DiagnosticsIntervals] | tuple[None, None]:
        if not (test := self._as_test(self.priors)):
            return None, None
        return test.diagnostics(), test.intervals(self.level, is_in_sample=self.is_in_sample)

    @property
    def _cost_bounds(self) -> Bounds | None:
        own = self.cost.bounds(self.level) if self.cost else None
        # Only near a smooth minimum is the cost much the same wherever a refit puts the cutoff. A class that is hardly
        # ever mistaken may have a hard edge, from which a fit to fewer rows keeps farther away.
        is_at_edge = (self.counts * self.payoffs.errors).sum(axis=1).min() <= 1
        is_flat = self.criterion.is_plain and not is_at_edge
        return widened(own, self.final._cost_bounds) if self.final and not is_flat else own

    @property
    def rate_intervals(self) -> dict[str, Any]:
        """The fields of `ValidationIntervals` but for the level and the cost."""
        areas = (rate.bounds(self.level) for rate in self.error_areas)
        own = {
            "error_rate": self._error_rate.bounds(self.level),
            "error_areas": dict(zip(self.payoffs.classes, areas, strict=True)),
            "diagnostics": self.diagnostics[1],
        }
        return widened(own, self.final.rate_intervals) if self.final else own

    def validation(self, promised_cost: float, warnings: Sequence[Notice] = ()) -> Validation:
        """For rows that the rule was not fitted to. `promised_cost` is the solution's."""
        classes, cases, cost, level = self.payoffs.classes, self._cases, self.cost, self.level
        diagnostics = self.diagnostics[0]
        in_own_mix = None if np.array_equal(self._mix, self.priors) else self._as_test(self._mix)
        cost_bounds = self._cost_bounds
        p_value, verdict = self._against_not_measuring()
        blind = self.priors @ (self.ledger.mean_payoffs if self.ledger else self.payoffs).utilities
        return Validation(
            n=tally(cases.sum()),
            n_errors=tally((cases * self.payoffs.errors).sum()),
            dropped=self.rows.dropped,
            error_rate=self._error_rate.share,
            error_areas={
                name: finite_or_none(rate.share) for name, rate in zip(classes, self.error_areas, strict=True)
            },
            confusion_counts={
                name: dict(zip(self.payoffs.actions, map(tally, row), strict=True))
                for name, row in zip(classes, cases.tolist(), strict=True)
            },
            expected_utility=0.0 - cost.mean if cost else None,
            expected_cost=cost.mean if cost else None,
            baseline_cost=0.0 - float(blind.max()),
            baseline_breaks_limit=any(
                limit.forbids_always(self.payoffs.actions[blind.argmax()], dict(zip(classes, self.priors, strict=True)))
                for limit in purpose_of(self.criterion).stated_limits(self.payoffs)
            ),
            positive=self.positive,
            diagnostics=diagnostics,
            observed=Observed(
                priors=dict(zip(classes, self._mix.tolist(), strict=True)),
                expected_cost=self._observed_cost,
                diagnostics=in_own_mix.diagnostics() if in_own_mix else diagnostics,
            ),
            intervals=ValidationIntervals(level=level, expected_cost=cost_bounds, **self.rate_intervals),
            p_value=p_value,
            warnings=[*warnings, *verdict, *self._surprises(promised_cost, cost_bounds)],
        )

    def _as_test(self, priors: Floats) -> DiagnosticTest | None:
        if self.positive is None:
            return None
        return DiagnosticTest(self.confusion, self.sizes, priors, self.payoffs, self.positive)

    @cached_property
    def _cases(self) -> Floats:
        """The counts in the weights as they were given."""
        return self.counts if self.rows.scales is None else self.counts * self.rows.scales[:, None]

    @cached_property
    def _mix(self) -> Floats:
        return self.rows.totals / float(self.rows.totals.sum())

    def _overall_size(self, table: Floats) -> float:
        """Kish's effective size of all the rows together, for the mean of a table by class and action."""
        totals, scales = self._cases.sum(axis=1), self.rows.scales
        size = float(totals.sum() if scales is None else totals.sum() ** 2 / (totals @ scales)) / self.design_effect
        if not self.clustered:
            return size
        return size / overall_design_effect(self.clustered, self._of_rows(table), self.level)

    @cached_property
    def _error_rate(self) -> Rate:
        errors = self.payoffs.errors.astype(np.float64)
        return Rate(min(float((self._cases * errors).sum() / self._cases.sum()), 1.0), self._overall_size(errors))

    @property
    def _observed_cost(self) -> float:
        if self.ledger and (cost := self.ledger.cost(self._mix, self.sizes)):
            return cost.mean
        return 0.0 - float(self._mix @ (self.confusion * self.payoffs.utilities).sum(axis=1))

    def _against_not_measuring(self) -> tuple[float, list[Notice]]:
        """The one-sided p-value, and a warning unless the loss's whole interval lies below the baseline."""
        estimate: CostEstimate | None
        purpose = purpose_of(self.criterion)
        if self.ledger and isinstance(purpose, ExpectedUtility | Fixed):
            estimate = self.ledger.cost(self.priors, self.sizes, self.ledger.best_blind_mix(self.priors, purpose))
            baseline, in_words, rival = 0.0, "costs less", "not measuring"
        elif minimises_errors(purpose, self.payoffs) and not self.is_mix_by_design and self._mix.max() < 1:
            share, size = self._error_rate
            estimate = CostEstimate([Stratum(1.0, np.array([0.0, 1.0]), np.array([1 - share, share]), size)])
            baseline, in_words = 1 - float(self._mix.max()), "errs less"
            rival = f"always naming {quoted(self.payoffs.classes[int(self._mix.argmax())])}"
        else:
            aim = aim_of(purpose, self.payoffs, self.priors)
            counted = aim.losses.any(axis=1).astype(float)
            estimate = CostEstimate.of_counts(self.counts, aim.losses, counted, self._sizes_for(aim.losses))
            baseline, in_words, rival = aim.baseline, aim.in_words, "not measuring"
        p_value = estimate.p_value(baseline) if estimate else 1.0
        if p_value < (1 - self.level) / 2:
            return p_value, []
        if estimate and estimate.ends(self.level)[0] > baseline + 1e-12 * abs(baseline):
            detail = f"On these rows the rule does worse than {rival}, beyond chance. Do not use it as it is."
            return p_value, [Notice(code="worse_than_not_measuring", detail=detail)]
        detail = (
            f"These rows do not show that the rule {in_words} than {rival} (one-sided p = {p_value:.2g}). Either the "
            "measurement is of little use for this, or it takes more rows to tell."
        )
        return p_value, [Notice(code="test_set_too_small", detail=detail)]

    def _surprises(self, promised_cost: float, bounds: Bounds | None) -> Iterator[Notice]:
        classes = self.payoffs.classes
        if absent := [name for name, size in zip(classes, self.sizes, strict=True) if not size]:
            detail = f"No row has the label {listed(absent)}, so the errors there are unknown."
            yield Notice(code="class_without_rows", detail=detail)
        if not self.is_mix_by_design and (moved := self._moved_class()) is not None:
            detail = (
                f"{quoted(classes[moved])} is {self._mix[moved]:.2%} of these rows, where the problem's prior is "
                f"{self.priors[moved]:.2%}. In their own mix they cost {self._observed_cost:.4g} each. If that is the "
                "mix that the rule meets, fit or solve it again with these priors."
            )
            yield Notice(code="priors_differ", detail=detail, cost=self._observed_cost)
        if (
            self.cost
            and bounds
            and bounds.lower is not None
            and bounds.lower > promised_cost + 1e-9 * abs(promised_cost)
        ):
            detail = (
                f"The rule costs {self.cost.mean:.4g} on these rows, which is beyond chance above the solution's "
                f"{promised_cost:.4g}. The problem's distributions do not describe them, so rely on the higher figure."
            )
            yield Notice(code="worse_than_expected", detail=detail, cost=self.cost.mean)

    def _moved_class(self) -> int | None:
        """The rarest class whose share differs from its prior, by exact binomial tests with Bonferroni's correction."""
        level = 1 - (1 - self.level) / (len(self.priors) if len(self.priors) > 2 else 1)
        for position in (at for at in self.priors.argsort().tolist() if self._mix[at] != self.priors[at]):
            is_own = np.zeros(self.counts.shape)
            is_own[position] = 1
            lower, upper = Rate(self._mix[position], self._overall_size(is_own)).ends(level)
            if not lower <= self.priors[position] <= upper:
                return int(position)
        return None
