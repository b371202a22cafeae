"""The best rule under new priors, and what the old one loses against it."""

from cutwise.contract.arrays import Floats
from cutwise.decision.analysis.reopening import Margins
from cutwise.decision.criteria import Fixed, purpose_of
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.solution import Solution
from cutwise.decision.solve import solve
from cutwise.decision.stakes.solving import regret_with_stakes


def solved_under(priors: Floats, rule: Classifier) -> tuple[Solution, float]:
    """With what the old rule loses."""
    problem = rule.problem
    classes = [
        each.model_copy(update={"prior": prior}) for each, prior in zip(problem.classes, priors.tolist(), strict=True)
    ]
    criterion = problem.criterion
    if isinstance(criterion, Fixed) and not criterion.chosen_for:
        criterion = purpose_of(criterion)
    elif isinstance(criterion, Fixed) and (margins := Margins.of(rule.compiled)):
        criterion = margins.reopened(criterion, rule.compiled._replace(priors=priors))
    solution = solve(problem.model_copy(update={"classes": classes, "criterion": criterion}))
    if problem.stakes:
        return solution, regret_with_stakes(problem.stakes, rule.payoffs, rule.solution, solution)
    return solution, max(0.0, _extra_cost(rule, solution, priors))


def segments_solved_under(sizes: Floats, priors: Floats, rule: Classifier) -> tuple[Solution, dict[str, float]]:
    """With what each segment's old rule loses; under a shared limit, one may gain. An unseen one is half a case."""
    segments = []
    for segment, size, own in zip(rule.problem.segments or (), sizes.tolist(), priors.tolist(), strict=True):
        by_name = dict(zip(rule.solution.classes, own, strict=True))
        classes = [each.model_copy(update={"prior": by_name[each.name]}) for each in segment.classes]
        segments.append(segment.model_copy(update={"classes": classes, "share": size or 0.5}))
    criterion = purpose if (purpose := purpose_of(rule.problem.criterion)).is_plain else rule.problem.criterion
    solution = solve(rule.problem.model_copy(update={"segments": segments, "criterion": criterion}))
    solved = zip((solution.segments or {}).items(), priors, strict=True)
    return solution, {name: _extra_cost(rule.segments[name], new, own) for (name, new), own in solved}


def _extra_cost(old: Classifier, new: Solution, priors: Floats) -> float:
    return float(priors @ ((old.solution.confusion_table() - new.confusion_table()) * old.payoffs.regrets).sum(axis=1))
