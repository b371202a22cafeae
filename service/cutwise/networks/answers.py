"""What solving and querying a network give."""

from pydantic import SkipValidation

from cutwise.contract.models import Notice, Result, omitted
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Region


class PolicyEntry(Result):
    """What to do in one context: an action or, where something is measured, a rule on the reading."""

    given: SkipValidation[dict[str, str]]
    """The state of each node that is known when the decision is taken."""
    probability: float
    """How often this context comes about under the best policy."""
    action: str | None = omitted()
    """The action to take, where nothing is measured or no hidden node affects the payoff."""
    readings: list[str] | None = omitted()
    """The observations that the rule reads in this context, an earlier decision's included."""
    thresholds: list[float] | None = omitted()
    """The cutoffs on the reading. With several readings: on the score of `problem`, if it has two classes."""
    regions: list[Region] | None = omitted()
    """The action between each pair of cutoffs, with its probability within this context."""
    problem: Problem | None = omitted()
    """The problem that holds in this context, ready to solve, store or classify with. A decision that a reading
    feeds before the last has none. After such a decision, it gives the right actions and posteriors, but its priors and
    its solution's figures are those of all cases, not only of those that the first reading sends here."""
    warnings: list[Notice] | None = omitted()
    """Things worth knowing about this context's rule."""


class NetworkSolution(Result):
    """The best policy for each decision, and what it is worth."""

    expected_utility: float
    """The mean sum of the utility nodes under the best policy."""
    policies: dict[str, list[PolicyEntry]]
    """For each decision, first to last: one entry for each context that can occur under the best policy."""
    value_of_information: dict[str, float]
    """For each chance node that no decision affects: the gain from knowing it before the first decision. A node
    whose value needs too large or too many tables is left out, with the warning `information_not_valued`."""
    value_of_observation: dict[str, float]
    """For each observation, and each discrete test (a chance node that feeds only decisions): the expected utility
    that is lost if no decision sees it, and the policy adapts."""
    warnings: list[Notice]
    """Things worth knowing about this answer."""


class NetworkBeliefs(Result):
    """What to believe given the evidence, when every decision that is not imposed follows the best policy."""

    probability: float | None
    """The probability of the evidence; null if it holds an exact reading."""
    beliefs: dict[str, dict[str, float]]
    """For each node but the utilities, the probability of each state. An observation is `measured` or not."""
    expected_utility: float
    """The mean sum of the utility nodes, given the evidence."""
    utilities: dict[str, float]
    """Each utility node's part of that sum."""
    action_utilities: dict[str, dict[str, float]] | None = omitted()
    """With `compare_actions`: for each decision that is still open, the expected utility if each action is imposed.
    A decision is open until it is imposed, or there is evidence on it or on a node that follows from it."""
    warnings: list[Notice]
    """Things worth knowing about this answer."""
