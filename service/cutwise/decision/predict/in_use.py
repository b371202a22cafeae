"""A rule as cases meet it, where readings outside `valid_range` get the fallback action."""

import math
from bisect import bisect_right

import numpy as np

from cutwise.contract.models import Range
from cutwise.decision.predict.compiled import CompiledClassifier
from cutwise.decision.problem import Problem
from cutwise.decision.rule import Rule


def range_on_axis(problem: Problem) -> Range | None:
    """The valid range, if the classes say how many readings lie outside it.

    Those of a score do not, and nor do those of a fit, which saw only the rows within it.
    """
    if problem.valid_range is None or problem.is_joint or problem.score:
        return None
    classes = problem.segments[0].classes if problem.segments else problem.classes
    return None if any(each.labelled_rows for each in classes) else problem.valid_range


def overruled(rule: Rule, valid_range: Range, fallback: int) -> Rule:
    # A range holds its upper end, and a region does not.
    lower, upper = valid_range.ends[0], math.nextafter(valid_range.ends[1], math.inf)
    first, last = bisect_right(rule.thresholds, lower), bisect_right(rule.thresholds, upper)
    return Rule.tidy(
        [lower, *rule.thresholds[first:last], upper], [fallback, *rule.actions[first : last + 1], fallback]
    )


@np.errstate(all="ignore")
def cost_in_use(rule: CompiledClassifier) -> float:
    """The solution's expected cost, and what the fallback action adds on readings that the classes put out of range."""
    cost, valid_range = rule.solution.expected_cost, range_on_axis(rule.problem)
    if valid_range is None or rule.problem.fallback_action is None or rule.problem.stakes:
        return cost
    if rule.segments:
        extras = [cost_in_use(own) - own.solution.expected_cost for own in rule.segments.values()]
        return cost + float(rule.population.shares @ extras)
    return cost + rule.compiled.loss(overruled(rule.rule, valid_range, rule.fallback)) - rule.compiled.loss(rule.rule)
