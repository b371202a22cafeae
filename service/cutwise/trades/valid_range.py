"""A rule's figures as a station meets them, where readings outside `valid_range` get the fallback action."""

from cutwise.contract.errors import InputError, quoted
from cutwise.contract.models import Notice
from cutwise.decision.compiled import Choice
from cutwise.decision.describe import describe
from cutwise.decision.predict.in_use import overruled
from cutwise.decision.problem import Problem
from cutwise.decision.rule import Rule
from cutwise.decision.solution import Solution

# A range that overrules less than this share of each class changes no figure.
_NEGLIGIBLE = 1e-12
# A limit that is met to three digits is still met.
_SLACK = 1.001


def within_valid_range(problem: Problem, solution: Solution, withheld: str) -> tuple[Solution, list[Notice]]:
    """The solution of the rule in use. Without a fallback action, such readings count as getting `withheld`."""
    if problem.valid_range is None:
        return solution, []
    compiled, chosen, fallback = problem.compile(), Rule.of(solution), problem.fallback_action or withheld
    action = solution.actions.index(fallback)
    rule = overruled(chosen, problem.valid_range, action)
    confusion = compiled.confusion(rule)
    moved = (confusion - solution.confusion_table())[:, action]
    if moved[compiled.priors > 0].max() < _NEGLIGIBLE:
        return solution, []
    outcome = f"get {quoted(fallback)}" if problem.fallback_action else f"get no action and count as {quoted(fallback)}"
    cause = f"Of a million parts, {1e6 * compiled.priors @ moved:,.6g} {outcome} only because of valid_range"
    for limit in problem.criterion.stated_limits(compiled.payoffs):
        if (value := limit.value(compiled, confusion)) > limit.max * _SLACK:
            raise InputError(
                f"{cause}, which raises {limit} to {value:.6g}, above its limit of {limit.max:g}. Widen valid_range, "
                "or change fallback_action.",
                "valid_range",
            )
    detail = f"{cause}. The limits, risks and cost include that. The criterion chose its cutoffs without it."
    return describe(compiled, Choice(rule, rule.actions)), [Notice(code="valid_range_overrules", detail=detail)]
