"""The answer to a validation."""

from pydantic import Field

from cutwise.contract.models import Bounds, Notice, Result, omitted
from cutwise.decision.wording import cost_sentence, grey_zone_sentence
from cutwise.fitting.evaluation.rates import Diagnostics, DiagnosticsIntervals


class ValidationIntervals(Result):
    """Intervals for a validation's figures. After cross-validation they are widened, since the folds share rows."""

    level: float
    """Their confidence level."""
    expected_cost: Bounds | None
    """Clopper-Pearson, generalised to costs. It allows for costly errors that these rows happen not to show."""
    error_rate: Bounds | None
    """Clopper-Pearson."""
    error_areas: dict[str, Bounds | None]
    """Clopper-Pearson, for each class; null for one without rows."""
    diagnostics: DiagnosticsIntervals | None
    """For `positive`."""


class Observed(Result):
    """The figures in these rows' own mix of classes, in place of the problem's priors."""

    priors: dict[str, float]
    """Each class's share of the rows."""
    expected_cost: float
    """What the rule cost per row."""
    diagnostics: Diagnostics | None
    """For `positive`."""


class Validation(Result):
    """A rule's errors and cost on rows that it was not fitted to."""

    n: int | float
    """The rows tested or, with weights, their sum."""
    n_errors: int | float
    """The rows that got a wrong action. Abstaining is no error."""
    dropped: int
    """The rows left out, such as those with something missing."""
    error_rate: float
    """The share of these rows that got a wrong action."""
    error_areas: dict[str, float | None]
    """For each class, the share of its rows that got a wrong action; null for a class without rows."""
    confusion_counts: dict[str, dict[str, int | float]]
    """For each class, how many of its rows got each action. Over repeated folds it is the mean, to the nearest row."""
    expected_utility: float | None
    """The mean payoff under the problem's priors; null if a class that has a prior has no rows."""
    expected_cost: float | None
    """Minus the expected utility."""
    baseline_cost: float
    """The cost of the best action without a reading, under the problem's priors."""
    baseline_breaks_limit: bool = Field(False, exclude_if=lambda value: not value)
    """True where giving every case that action would break a limit, so that a good rule may cost more."""
    positive: str | None
    """The class to detect: as given or, of two classes, the default."""
    diagnostics: Diagnostics | None
    """For `positive`, under the problem's priors."""
    observed: Observed
    """The figures in these rows' own mix of classes."""
    intervals: ValidationIntervals
    """How sure the figures are."""
    p_value: float
    """The chance of doing this well at what the rule was chosen for, if it were no better than not measuring. With
    plain errors as the costs, that is the exact binomial test against always naming these rows' commonest class."""
    segments: "dict[str, Validation] | None" = omitted()
    """With `segments`: the same for each one that has rows."""
    warnings: list[Notice]
    """Things worth knowing about this answer."""

    def grey_zone_in_words(self, where: str) -> str | None:
        """None unless the rule can leave cases undecided."""
        own = self.diagnostics
        if not own or own.rule_out_sensitivity is None or own.rule_in_specificity is None or own.share_between is None:
            return None
        return grey_zone_sentence(where, own.rule_out_sensitivity, own.rule_in_specificity, own.share_between)

    def in_words(self, where: str) -> str | None:
        """The cost beside that of not measuring; None if it is not known."""
        if self.expected_cost is None:
            return None
        intervals = self.intervals
        figures = self.expected_cost, self.baseline_cost, intervals.expected_cost, intervals.level
        words = cost_sentence(where, *figures, baseline_breaks_limit=self.baseline_breaks_limit)
        if self.expected_cost > self.baseline_cost and self.p_value < (1 - intervals.level) / 2:
            opening = (
                "Within the limits, this rule" if self.baseline_breaks_limit else "But at what it was chosen for, it"
            )
            return f"{words} {opening} beats not measuring."
        return words
