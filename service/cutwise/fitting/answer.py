"""The answer to a fit."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

from cutwise.contract import notebook
from cutwise.contract.labels import Labels
from cutwise.contract.models import Bounds, Notice, Result, omitted
from cutwise.decision import wording
from cutwise.decision.cutoffs import Cutoffs
from cutwise.decision.multivariate.scores import LinearScore, Score
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.fitting.estimators.multivariate.piecewise import PlaneReport
from cutwise.fitting.evaluation.boundary import Band
from cutwise.fitting.evaluation.rates import Diagnostics, DiagnosticsIntervals
from cutwise.fitting.evaluation.validation import Validation
from cutwise.fitting.guarantee.promise import Guarantee


class FitIntervals(Result):
    """How sure a fit's estimates are. What too few rows cannot support is null."""

    auc: Bounds | None = None
    """DeLong's interval or, with few rows or little overlap, Clopper-Pearson's at the effective size."""
    diagnostics: DiagnosticsIntervals | None = None
    """For `positive`, from the counts on the rows. Those flatter `empirical`, and a rule with several features or
    many cutoffs, so there they span the validation's too."""
    thresholds: list[Bounds] | None = None
    """Given `bootstrap`: a percentile interval for each threshold, out to the next reading on each side. An end is null
    if it lies beyond the data. Null for `fixed` cutoffs."""
    expected_utility: Bounds | None = None
    """Given `bootstrap`: it spans the percentile interval and the one that the counts on the rows give. With
    `empirical`, each refitted rule is valued on a second resample, since the rows that chose it would flatter it."""
    error_areas: dict[str, Bounds] | None = None
    """Given `bootstrap`: for each class, it spans the percentile interval and that of the count on the rows."""
    priors: dict[str, Bounds] | None = omitted()
    """Given `bootstrap`, where the priors are estimated from rows without labels: a percentile interval for each."""
    weights: list[Bounds | None] | None = None
    """Given `bootstrap`, for a linear or quadratic `score` or two classes' `log_odds`: for each weight, the span of the
    percentile and the basic interval. Null for a weight that never varies, such as a constant feature's."""
    offset: Bounds | None = None
    """The same for its offset."""
    band: Band | None = None
    """Given `bootstrap`, for two features and a `score` with a formula: a band around the boundary."""


class Fit(Result):
    """A problem fitted to labelled rows, its rule, and how far to trust it."""

    problem: Problem
    """The fitted problem. Solved or stored, it gives this same rule."""
    solution: Solution
    """The rule, and how it does on the fitted problem."""
    short_thresholds: list[float]
    """The rule's thresholds with the fewest digits that leave every row on its side, for people to copy. With
    segments, each one's in turn."""
    counts: dict[str, int | float]
    """The rows of each class that were used or, with weights, their sum."""
    unlabelled: int | float | None = omitted()
    """In a mixture: the rows without a label, which are not in `counts`. `auc`, `diagnostics` and `validation` are then
    null."""
    dropped: int
    """The rows left out: those with something missing or out of `valid_range`, and a file's rows of totals."""
    auc: float | None
    """For two classes, the area under the ROC curve. The class that lies later in the order counts as positive."""
    positive: str | None
    """The class to detect: as given or, of two classes, 1, true or yes, else the rarer one."""
    diagnostics: Diagnostics | None
    """For `positive`: the rule's rates, counted on the rows that it was fitted to."""
    validation: Validation | None
    """The errors and the cost on rows that the fit did not see; null if turned off, or if a class has too few rows."""
    intervals: FitIntervals
    """How sure the estimates are."""
    planes: list[PlaneReport] | None = omitted()
    """With `piecewise`: what each plane separates."""
    log_odds: dict[str, LinearScore] | None = omitted()
    """With `logistic_regression` on one feature, in these rows' mix of classes: those of `positive` or, of three or
    more classes, each later one's against the first. The thresholds are on the reading itself."""
    guarantee: Guarantee | None = omitted()
    """Where the criterion has limits and they are guaranteed: what is promised. `problem` then states the rule as a
    `fixed` criterion or, where it is not one set of thresholds, gives each limit a `reserve`."""
    warnings: list[Notice]
    """Things worth knowing about the fit, those of `solution` and `validation` included."""

    _labels: dict[str, Any] | None = None

    @property
    def cutoffs(self) -> Cutoffs:
        """Writes a threshold with the fewest digits that leave every row on its side."""
        if grades := wording.grade_cutoffs(self.problem, self.solution):
            return grades
        rules = (self.solution.segments or {"": self.solution}).values()
        return Cutoffs.written_as([cut for rule in rules for cut in rule.thresholds], self.short_thresholds)

    @property
    def score(self) -> Score | None:
        """The solution's score or, for a logistic regression on one feature, its first line of `log_odds`."""
        return next(iter((self.log_odds or {}).values()), self.solution.score)

    def summary(self) -> list[str]:
        """In sentences: the rule, its cost on unseen rows beside not measuring, its promises and its assumptions."""
        cost = self.validation and self.validation.in_words("On unseen rows")
        if self.validation and self.problem.criterion.has_grey_zone:
            cost = self.validation.grey_zone_in_words("On unseen rows")
        return [
            wording.rule_sentence(self.problem, self.solution, self.cutoffs),
            cost
            or wording.modelled_sentence(self.problem, self.solution, "By the fitted model, untested on unseen rows,"),
            *([self.guarantee.detail] if self.guarantee else []),
            *self._log_odds_in_words(),
            *wording.assumptions(self.problem),
        ]

    def _log_odds_in_words(self) -> Iterator[str]:
        lines, [reading, *_] = self.log_odds or {}, self.problem.features or ["the reading"]
        term = f"the rank of {reading}" if self.problem.grades else reading
        for name, line in lines.items():
            other = next(each for each in self.counts if each not in lines)
            formula = (
                f"{line.weights[0]:.6g} times {term}, {'minus' if line.offset < 0 else 'plus'} {abs(line.offset):.6g}"
            )
            yield f"In these rows, the log odds of {name!r} against {other!r} are {formula}."

    def with_labels(self, labels: Labels) -> Self:
        """Remember the labels as the caller gave them, for `classifier` to predict."""
        named = zip(labels.spelt_as(self.solution.classes), labels.originals, strict=True)
        # A label that only unusable rows have is no class.
        self._labels = {name: label for name, label in named if name in self.solution.classes}
        return self

    @cached_property
    def classifier(self) -> Classifier:
        """The fitted rule. It predicts labels of the type that it was fitted to."""
        return Classifier(self.problem, self.solution, labels=self._labels)

    def _repr_html_(self) -> str:
        """The rule, how far to trust it, and any warnings."""
        estimates = [("AUC", self.auc, self.intervals.auc)] if self.auc is not None else []
        if self.validation:
            estimates.append(
                ("Error rate on unseen rows", self.validation.error_rate, self.validation.intervals.error_rate)
            )
        rows = [(name, f"{value:.6g}", bounds.in_words() if bounds else "") for name, value, bounds in estimates]
        for threshold, ends in zip(self.solution.thresholds, self.intervals.thresholds or (), strict=False):
            rows.append(("Threshold", self.cutoffs(threshold), ends.in_words()))
        counts = ", ".join(f"{count:,} of {name!r}" for name, count in self.counts.items())
        counts += f", {self.unlabelled:,} without a label" if self.unlabelled else ""
        return (
            notebook.paragraphs(self.summary())
            + self.solution.html_tables(self.cutoffs)
            + notebook.table(("", "Estimate", "Interval"), rows)
            + notebook.paragraphs(
                [f"Rows: {counts}; {self.dropped:,} left out.", *(each.detail for each in self.warnings)]
            )
        )
