"""A solved problem: the rule, and how well it does."""

from collections.abc import Iterator

import numpy as np

from cutwise.contract import notebook
from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice, Result, omitted
from cutwise.decision.cutoffs import Cutoffs
from cutwise.decision.multivariate.scores import QuadraticScore, Score


class Region(Result):
    """A stretch of observations that get one action. It holds its lower end and not its upper one."""

    lower: float | None
    """Where the region starts; null for the first."""
    upper: float | None
    """Where the next region starts; null for the last."""
    action: str
    """What to do with an observation here."""
    probability: float
    """The share of all observations that fall here."""

    def in_words(self, cutoffs: Cutoffs) -> str:
        over, up_to = (None if end is None else cutoffs.last_below(end) for end in (self.lower, self.upper))
        if self.upper is None:
            return "any" if self.lower is None else f"above {over}" if over else f"{cutoffs(self.lower)} or above"
        if self.lower is None:
            return f"{up_to} or below" if up_to else f"below {cutoffs(self.upper)}"
        return f"from {cutoffs(self.lower)} to {up_to or f'below {cutoffs(self.upper)}'}"


class Baseline(Result):
    """The best that can be done without observing."""

    action: str
    """The action to take every time."""
    expected_utility: float
    """What that is worth per case."""


class RuleAtStake(Result):
    """The rule for cases with one stake."""

    stake: float
    """The amount at stake."""
    thresholds: list[float]
    """The cutoffs at this stake, ascending."""
    actions: list[str]
    """The action below the first threshold, and from each one up."""


class Solution(Result):
    """The rule that a problem's criterion picks, with its error areas and its worth."""

    classes: list[str]
    """The class names, in the problem's order."""
    actions: list[str]
    """The action names, with `abstain` last if it is on offer."""
    priors: dict[str, float]
    """Each class's probability before observing."""
    order: str | list[str]
    """The shape that the rule was held to: `free`, or the actions from low observations to high."""
    thresholds: list[float]
    """The cutoffs, ascending. Empty where one action is best everywhere, or where there is no single score."""
    regions: list[Region]
    """The stretches between the thresholds, which cover the whole line."""
    expected_utility: float
    """The mean payoff per observation."""
    expected_cost: float
    """Minus the expected utility."""
    error_areas: dict[str, float]
    """For each class, the probability that it gets another class's right action. An action that is right for no class,
    such as `abstain` or a review, is no error."""
    error_rate: float
    """The probability of an error, over all classes."""
    confusion: dict[str, dict[str, float]]
    """For each class, the probability of each action."""
    confidence: dict[str, dict[str, float] | None]
    """For each action, the probability of each class once it is taken; null for an action never taken."""
    action_rates: dict[str, float]
    """How often each action is taken."""
    baseline: Baseline
    """The best that can be done without observing."""
    value_of_observation: float
    """The expected utility minus the baseline's."""
    value_of_perfect_information: float
    """What knowing the true class would add to the expected utility."""
    regret: float
    """What this rule loses per observation against the plain expected-utility optimum in its default order."""
    worst_priors: dict[str, float] | None = omitted()
    """With `minimax`: the priors under which the best rule costs most."""
    shadow_prices: list[float] | None = omitted()
    """With `limits`: for each, the expected utility gained per unit added to its `max` or `max_gap`."""
    score: Score | None = omitted()
    """With several features: the number that the thresholds and regions lie on. It is the problem's own score, or
    for two classes the log likelihood ratio of the second to the first."""
    discriminants: dict[str, QuadraticScore | None] | None = omitted()
    """With three or more normal classes in several features: each one's log prior plus log density. Null for a class
    whose prior is 0."""
    decision_costs: list[list[float]] | None = omitted()
    """With `limits` on stakes or on a score of several formulas: by class and action, the losses with the limits' terms
    added. A case takes the action for which their sum, each times its class's likelihood, is least, once its stake's
    costs are in them."""
    standard_error: float | None = omitted()
    """With classes in several features: that of `error_rate`, at most 1e-4, where the areas were integrated; else 0."""
    rules_by_stake: list[RuleAtStake] | None = omitted()
    """With fitted stakes, where the cutoff moves with the stake and `thresholds` is empty: the rule at a few stakes."""
    segments: "dict[str, Solution] | None" = omitted()
    """With `segments`: each one's rule, and its figures per case of that segment. The figures beside this field are
    then the whole population's, and `thresholds` and `regions` are empty."""
    value_of_segments: float | None = omitted()
    """With `segments`: the expected utility gained over the best rule that ignores them, within the same limits.
    Absent if no such rule was found."""
    warnings: list[Notice]
    """Things worth knowing about this answer."""

    def confusion_table(self) -> Floats:
        """`confusion` as an array: a row for each class, a column for each action."""
        return np.array([list(row.values()) for row in self.confusion.values()])

    def __repr_args__(self) -> Iterator[tuple[str, object]]:
        yield "thresholds", {name: own.thresholds for name, own in (self.segments or {}).items()} or self.thresholds
        yield from ((name, getattr(self, name)) for name in ("expected_cost", "error_rate", "error_areas"))

    def segment_rules(self, cutoffs: Cutoffs) -> list[tuple[str, str, str, float]]:
        """A row for each region of each segment: the segment, the observations, the action and their share of it."""
        return [
            (name, region.in_words(cutoffs), region.action, region.probability)
            for name, own in (self.segments or {}).items()
            for region in own.regions
        ]

    def _repr_html_(self) -> str:
        """The rule, what happens to each class, and any warnings."""
        worth = f"Expected cost {self.expected_cost:.6g} per observation; error rate {self.error_rate:.4g}."
        return self.html_tables(Cutoffs()) + notebook.paragraphs([worth, *(each.detail for each in self.warnings)])

    def html_tables(self, cutoffs: Cutoffs) -> str:
        """The rule, and what happens to each class."""
        regions = [(region.in_words(cutoffs), region.action, f"{region.probability:.4g}") for region in self.regions]
        outcomes = [
            (name, *(f"{share:.4g}" for share in (*self.confusion[name].values(), self.error_areas[name])))
            for name in self.classes
        ]
        headings = ("True class", *(f"P({action})" for action in self.actions), "Error area")
        if self.segments:
            rows = [(*words, f"{share:.4g}") for *words, share in self.segment_rules(cutoffs)]
            rule = notebook.table(("Segment", "Observation", "Action", "Share of the segment"), rows)
        else:
            rule = notebook.table(("Observation", "Action", "Share"), regions)
        return rule + notebook.table(headings, outcomes)
