"""A rule and its worth in sentences, for the command line, notebooks and reports. They are plain text."""

from collections.abc import Sequence

import numpy as np

from cutwise.contract.models import Bounds
from cutwise.decision.cutoffs import Cutoff, Cutoffs, GradeCutoffs
from cutwise.decision.payoffs import ABSTAIN
from cutwise.decision.positive import default_positive
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution

_REGIONS_IN_A_SENTENCE = 7
_SEGMENTS_IN_WORDS = 4
# Of the narrowest class's interquartile range. Moving a cutoff so far changes the action of about a case in a million.
_OF_SPREAD = 1e-6
EQUAL_COSTS = "No costs were given, so every mistake is taken to cost 1."
_COIN_TOSS = "Costs play no part in this rule. Where one is shown, an undecided case counts as a coin toss."
_EQUAL_FIXED_COSTS = "No fixed costs were given, so every mistake is taken to cost 1 on top of its stake's costs."


def grade_cutoffs(problem: Problem, solution: Solution) -> Cutoffs | None:
    """The writer of thresholds that lie on one reading in grades."""
    if not problem.grades or problem.score or solution.score or len(problem.features or ()) > 1:
        return None
    return GradeCutoffs(*problem.grades.values())


def cutoffs_of(problem: Problem, solution: Solution) -> Cutoffs:
    """The writer of a rule's thresholds where no rows are at hand."""
    if grades := grade_cutoffs(problem, solution):
        return grades
    return cutoffs_at(problem, solution.thresholds)


@np.errstate(all="ignore")
def cutoffs_at(problem: Problem, thresholds: Sequence[float]) -> Cutoffs:
    if problem.criterion.type == "fixed" or not thresholds:
        return Cutoffs()
    if problem.is_joint:
        # The score is a log likelihood ratio. Only with normal classes is it sure to have no atoms.
        is_smooth = all(each.distribution.family == "multivariate_normal" for each in problem.classes)
        return Cutoffs(Cutoff(each, room=_OF_SPREAD * is_smooth) for each in thresholds)
    conditionals = problem.conditionals()
    if conditionals.discrete:
        # A fitted problem may hold only some of its rows.
        return Cutoffs.among(thresholds, [conditionals.points()], are_all=False)
    if any(each.labelled_rows for each in problem.classes):
        return Cutoffs()
    spread = float((conditionals.quantiles(0.25, upper=True) - conditionals.quantiles(0.25)).min())
    # Near the end of a support, a small step can cross much of a class.
    ends = np.concatenate([[-np.inf], np.sort(conditionals.breakpoints()), [np.inf]])
    places = ends.searchsorted(thresholds)
    neighbours = zip(thresholds, ends[places - 1].tolist(), ends[places].tolist(), strict=True)
    return Cutoffs(Cutoff(*each, _OF_SPREAD * spread) for each in neighbours)


def rule_sentence(problem: Problem, solution: Solution, cutoffs: Cutoffs) -> str:
    """As in: Choose 'ship' if width is below 4.5, and 'scrap' if it is 4.5 or above."""
    if solution.segments and problem.stakes:
        return "Choose the action that costs least, given the case's reading, its segment and its stake."
    if solution.segments:
        sentences = [
            f"In {name!r}, c{rule_sentence(problem, own, cutoffs)[1:]}" for name, own in solution.segments.items()
        ]
        if len(sentences) > _SEGMENTS_IN_WORDS:
            return f"Each of the {len(sentences):,} segments has its own rule. {sentences[0]}"
        return " ".join(sentences)
    subject = "the score" if solution.score else (problem.features or ["the reading"])[0]
    if problem.stakes:
        return _staked_sentence(solution, subject, cutoffs)
    return regions_sentence(solution, subject, cutoffs)


def regions_sentence(solution: Solution, subject: str, cutoffs: Cutoffs) -> str:
    if not (regions := solution.regions):
        return "Choose the action that costs least under the classes' probabilities, given all the features."
    if len(regions) == 1:
        return f"Choose {regions[0].action!r} whatever {subject} is."
    if len(regions) > _REGIONS_IN_A_SENTENCE:
        first, last = cutoffs(solution.thresholds[0]), cutoffs(solution.thresholds[-1])
        return f"The action changes {len(solution.thresholds):,} times as {subject} goes from {first} to {last}."
    parts = [
        f"{region.action!r} if {'it' if at else subject} is {region.in_words(cutoffs)}"
        for at, region in enumerate(regions)
    ]
    return f"Choose {', '.join(parts[:-1])}, and {parts[-1]}."


def _staked_sentence(solution: Solution, subject: str, cutoffs: Cutoffs) -> str:
    """As in: ... So 'review' starts where risk reaches 0.3 at a stake of 10, and 0.01 at a stake of 900."""
    opening = "Choose the action that costs least, given the classes' probabilities and the case's stake"
    opening += ", with a price on each limit." if solution.shadow_prices else "."
    simple = [each for each in solution.rules_by_stake or () if len(each.thresholds) == 1]
    if len(simple) < 2 or simple[0].actions != simple[-1].actions:
        return opening
    low, high = (
        f"{cutoffs.rounded(*each.thresholds)} at a stake of {each.stake:,.12g}" for each in (simple[0], simple[-1])
    )
    return f"{opening} So {simple[0].actions[1]!r} starts where {subject} reaches {low}, and {high}."


def cost_sentence(
    where: str,
    cost: float,
    baseline_cost: float,
    interval: Bounds | None = None,
    level: float | None = None,
    *,
    baseline_breaks_limit: bool = False,
) -> str:
    """As in: On unseen rows it costs 0.24 per case (95% interval 0.2 to 0.3), against 0.34 without measuring."""
    verb, sign = ("earns", -1) if cost < 0 else ("costs", 1)
    # Digits enough to tell the two apart, where a large fixed amount is in both.
    digits = next((n for n in range(3, 10) if f"{cost:.{n}g}" != f"{baseline_cost:.{n}g}"), 3)

    def amount(value: float) -> str:
        return f"{float(f'{sign * value:.{digits}g}') + 0.0:,.12g}"

    within = ""
    if interval and interval.lower is not None and interval.upper is not None:
        ends = " to ".join(map(amount, (interval.lower, interval.upper)[::sign]))
        within = f" ({f'{100 * level:g}% ' if level else ''}interval {ends})"
    own, blind = f"{where} it {verb} {amount(cost)} per case{within}", amount(baseline_cost)
    if baseline_breaks_limit:
        return f"{own}. Without measuring, the best single action {verb} {blind}, but it breaks a limit."
    return f"{own}, against {blind} without measuring."


def grey_zone_sentence(where: str, sensitivity: float, specificity: float, between: float) -> str:
    return (
        f"{where} ruling out has a sensitivity of {sensitivity:.1%}, ruling in has a specificity of {specificity:.1%}, "
        f"and {between:.1%} of cases lie between."
    )


def modelled_sentence(problem: Problem, solution: Solution, where: str = "On average") -> str:
    """How the rule does on the problem: its grey zone's rates if it was chosen for those, and else its cost."""
    if problem.criterion.has_grey_zone:
        kept = {name: 1 - area for name, area in solution.error_areas.items()}
        sensitivity = kept.pop(default_positive(solution.classes, problem.priors(), problem.criterion))
        return grey_zone_sentence(where, sensitivity, kept.popitem()[1], solution.action_rates[ABSTAIN])
    baseline, limits = solution.baseline, problem.criterion.stated_limits(problem.payoffs(solution.classes))
    is_broken = any(limit.forbids_always(baseline.action, solution.priors) for limit in limits)
    return cost_sentence(where, solution.expected_cost, -baseline.expected_utility, baseline_breaks_limit=is_broken)


def assumptions(problem: Problem) -> list[str]:
    if problem.criterion.has_grey_zone and problem.abstain_cost is None and ABSTAIN not in (problem.actions or ()):
        return [_COIN_TOSS]
    if any(each.costs is not None or each.utilities is not None for each in (problem, *(problem.segments or ()))):
        return []
    return [EQUAL_COSTS if problem.costs_per_stake is None else _EQUAL_FIXED_COSTS]


def summary(problem: Problem, solution: Solution, cutoffs: Cutoffs) -> list[str]:
    """The sentences that open an account of a solved problem."""
    rule, where = rule_sentence(problem, solution, cutoffs), "On average"
    if problem.costs_per_stake is not None and not problem.stakes:
        rule, where = f"Each case's stake moves the rule. At a stake of 0, c{rule[1:]}", "At that stake"
    return [rule, modelled_sentence(problem, solution, where), *assumptions(problem)]
