"""A solution as tables."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from cutwise.views.text.blocks import Block, Numeral, Percent, Table, facts

if TYPE_CHECKING:
    from cutwise.decision.cutoffs import Cutoffs
    from cutwise.decision.solution import Region, RuleAtStake, Solution


def solution_tables(solution: "Solution", cutoffs: "Cutoffs", features: Sequence[str] | None = None) -> Iterator[Block]:
    yield from rule_tables(solution, cutoffs, features)
    yield from outcome_tables(solution)


def rule_tables(solution: "Solution", cutoffs: "Cutoffs", features: Sequence[str] | None = None) -> Iterator[Block]:
    if solution.score is not None:
        from cutwise.views.text.score import score_tables

        yield from score_tables(solution.score, features)
    if staked := {name: own.rules_by_stake for name, own in (solution.segments or {}).items() if own.rules_by_stake}:
        for name, rules in staked.items():
            yield _rules_by_stake(f"Rule in {name!r}", rules, cutoffs)
    elif solution.regions:
        yield _regions("Rule" if solution.score is None else "Rule, on the score", solution.regions, cutoffs)
    elif solution.rules_by_stake:
        yield _rules_by_stake("Rule", solution.rules_by_stake, cutoffs)
    elif solution.segments:
        rows = ([*words, Percent(share)] for *words, share in solution.segment_rules(cutoffs))
        yield Table("Rule", ["segment", "observation", "action", "share of the segment"], rows)
    elif solution.discriminants:
        yield "The answer in JSON has each class's discriminant."


def outcome_tables(solution: "Solution") -> Iterator[Table]:
    yield Table(
        "What each class gets",
        ["class", "prior", *solution.actions, "error area"],
        (
            [name, *map(Percent, (prior, *solution.confusion[name].values(), solution.error_areas[name]))]
            for name, prior in solution.priors.items()
        ),
    )
    yield facts("Per observation, by the model", _worth(solution))
    if solution.worst_priors:
        yield facts("Worst priors", ((name, Percent(prior)) for name, prior in solution.worst_priors.items()))
    if solution.shadow_prices:
        yield Table("Limits", ["limit", "utility gained per unit of slack"], enumerate(solution.shadow_prices, 1))


def _regions(title: str, regions: "Sequence[Region]", cutoffs: "Cutoffs") -> Table:
    thresholds = [-math.inf, *(region.lower for region in regions if region.lower is not None), math.inf]
    ends = (Numeral(cutoffs(threshold)) for threshold in thresholds)
    return Table(
        title,
        ["from", "to below", "action", "share"],
        (
            [*pair, region.action, Percent(region.probability)]
            for pair, region in zip(pairwise(ends), regions, strict=True)
        ),
    )


def _rules_by_stake(title: str, rules: "Sequence[RuleAtStake]", cutoffs: "Cutoffs") -> Table:
    def in_words(rule: "RuleAtStake") -> str:
        later = map("from {} {}".format, map(cutoffs.rounded, rule.thresholds), rule.actions[1:])
        return ", ".join([rule.actions[0], *later])

    rows = ([Numeral(f"{rule.stake:,.12g}"), in_words(rule)] for rule in rules)
    return Table(f"{title}, at some stakes", ["stake", "action"], rows)


def _worth(solution: "Solution") -> Iterator[tuple[str, object]]:
    baseline = solution.baseline
    kind, sign = ("utility", 1) if solution.expected_utility > 0 else ("cost", -1)
    yield "error rate", Percent(solution.error_rate)
    if solution.standard_error:
        yield "standard error of the error rate", Percent(solution.standard_error)
    yield f"expected {kind}", sign * solution.expected_utility
    yield f"expected {kind} without observing (always {baseline.action})", sign * baseline.expected_utility
    yield "value of the observation", solution.value_of_observation
    yield "value of perfect information", solution.value_of_perfect_information
    if solution.value_of_segments is not None:
        yield "value of the segments", solution.value_of_segments
    if solution.regret:
        yield "regret against the cheapest rule", solution.regret
