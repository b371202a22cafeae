"""The answer to a comparison."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from cutwise.contract import notebook
from cutwise.contract.errors import InputError
from cutwise.contract.fields import Probability
from cutwise.contract.models import Bounds, Model, Notice, Result, omitted
from cutwise.decision.cutoffs import Cutoffs, GradeCutoffs
from cutwise.decision.solution import Solution
from cutwise.fitting.answer import FitIntervals
from cutwise.fitting.evaluation.validation import Validation

_Rates = Annotated[list[Probability], Field(min_length=2, max_length=10_000, fail_fast=True)]


class RocCurve(Model):
    """A marker's ROC curve on the rows, thinned for drawing."""

    false_positive_rates: _Rates
    """At each point, 1 minus the specificity."""
    true_positive_rates: _Rates
    """At each point, the sensitivity."""
    auc: Probability
    """The area under the whole curve."""

    @model_validator(mode="after")
    def _has_whole_points(self) -> Self:
        if len(self.false_positive_rates) != len(self.true_positive_rates):
            raise InputError("Give as many true as false positive rates.", "true_positive_rates")
        return self


class Marker(Result):
    """One feature, fitted alone."""

    auc: float | None
    """For two classes, the area under its ROC curve, in the direction in which its rule reads it."""
    solution: Solution | None
    """Its rule on all the rows; null if it has none, and a warning then says why."""
    validation: Validation | None
    """On the folds that all markers share. Its `p_value` is multiplied by the number of markers (Bonferroni)."""
    intervals: FitIntervals
    """For `auc`. They make no allowance for picking the best marker."""
    grades: list[str] | None = omitted()
    """If it is read in grades: their names. Its thresholds lie among their ranks, which count from 1."""


class DifferenceIntervals(Result):
    """Intervals for one pair's differences, each taken alone."""

    auc_difference: Bounds | None
    """From DeLong's variance of the paired difference."""
    cost_difference: Bounds | None
    """From each row's difference in cost, by the method of a validation's `expected_cost`."""


class Difference(Result):
    """One rule less another, on the same rows."""

    auc_difference: float | None
    """For two classes, the difference in AUC."""
    p_value: float | None
    """DeLong's two-sided paired test of equal AUCs."""
    cost_difference: float | None
    """The difference in expected cost on unseen rows. Below 0, the first is the cheaper."""
    intervals: DifferenceIntervals
    """How sure the differences are."""


class Pair(Difference):
    """Two markers: the first less the second."""

    features: list[str]
    """The two, in the request's order."""
    adjusted_p_value: float | None
    """`p_value` with Holm's allowance for testing every pair."""


class Combined(Difference):
    """All the markers together, less the best one. Each row is scored by a fit that did not see it. Where the best
    one wins, the p-value and the interval allow for its being the best of many."""

    against: str
    """The best marker."""
    auc: float | None
    """For two classes, the area under the ROC curve of those scores."""
    solution: Solution
    """The rule on all the rows."""
    validation: Validation
    """On the same folds as the markers."""


class Comparison(Result):
    """Which marker is best, and whether all together beat it."""

    markers: dict[str, Marker]
    """Each feature alone, in the request's order."""
    best: str
    """The marker whose rule does best by the criterion on unseen rows."""
    p_value: float
    """The chance that the best of so many markers does this well, if none is better than not measuring."""
    pairs: list[Pair]
    """Every two markers, in the request's order."""
    combined: Combined | None
    """All the markers together, against the best; null if they have no rule, and a warning then says why."""
    curves: dict[str, RocCurve] | None
    """For two classes, each marker's ROC curve. The chart `roc_curves` draws them."""
    positive: str | None
    """The class to detect: as given or, of two classes, 1, true or yes, else the rarer one."""
    counts: dict[str, int | float]
    """The rows of each class that were used or, with weights, their sum."""
    dropped: int
    """The rows left out. A row that lacks one marker is left out for all, so that every figure is paired."""
    warnings: list[Notice]
    """Things worth knowing about the comparison."""

    @property
    def grade_cutoffs(self) -> dict[str, Cutoffs]:
        """For each marker that is read in grades, the writer of its thresholds."""
        return {name: GradeCutoffs(own.grades) for name, own in self.markers.items() if own.grades}

    def summary(self) -> list[str]:
        """In sentences: the best marker, whether that is beyond chance, and what combining them gains."""
        sentences = [
            f"Of {len(self.markers)} markers, {self.best!r} does best on unseen rows ({_p(self.p_value)} against "
            "not measuring, allowing for the choice)."
        ]
        if (both := self.combined) and both.auc_difference is not None and both.p_value is not None:
            sentences.append(
                f"All together have an AUC of {both.auc:.3f} on unseen rows, {abs(both.auc_difference):.3f} "
                f"{'less' if both.auc_difference < 0 else 'more'} than {self.best!r} ({_p(both.p_value)})."
            )
        return sentences

    def _repr_html_(self) -> str:
        """The verdict, each marker's figures, and any warnings."""
        rows = [
            (name, *("" if figure is None else f"{figure:.4g}" for figure in (each.auc, cost)))
            for name, each in self.markers.items()
            for cost in [each.validation and each.validation.expected_cost]
        ]
        return (
            notebook.paragraphs(self.summary())
            + notebook.table(("Marker", "AUC", "Cost on unseen rows"), rows)
            + notebook.paragraphs([each.detail for each in self.warnings])
        )


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"
