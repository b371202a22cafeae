"""A rule on the posterior and the stake, as SQL."""

import math
from collections.abc import Iterator

import numpy as np

from cutwise.contract.errors import InputError
from cutwise.decision.multivariate.areas import with_ties_broken
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.stakes.model import LARGEST_LOG_RATIO, LEAST_LOG_SHARE, Curve, StakeEvidence
from cutwise.decision.stakes.rule import StakedRule
from cutwise.distributions.families.unbounded import Normal
from cutwise.views.sql.dialects import Stage, Writer, joined
from cutwise.views.sql.formulas import comparable, discriminant_formulas, greatest_of, linear, score_formula


def staked_action(sql: Writer, stake: str, classifier: Classifier) -> str:
    """In stages: the reading's log ratios, the likelihoods with the stake's evidence, each action's worth, the best."""
    solution, evidence = classifier.solution, classifier.problem.stakes or StakeEvidence()
    table = with_ties_broken(StakedRule.of(classifier.payoffs, classifier.priors, solution.decision_costs).table)
    floor = LEAST_LOG_SHARE if classifier.problem.stakes else -LARGEST_LOG_RATIO

    def floored_ratios(logs: list[str]) -> Iterator[str]:
        first, *later = (sql.greatest([f"{log} - {logs[-1]}", sql.number(floor)]) for log in logs[:-1])
        return (f"({own} - {first})" for own in later)

    def likelihoods(ratios: list[str]) -> Iterator[str]:
        for at, own in enumerate(ratios):
            log = linear(sql, ratios, evidence.weights[at], 0) if evidence.weights else own
            if evidence.stake:
                log = f"{log} + {_interpolated(sql, stake, evidence.stake, at)}"
            yield f"EXP({sql.clipped(log, -LARGEST_LOG_RATIO, LARGEST_LOG_RATIO)})"

    def utilities(later: list[str]) -> Iterator[str]:
        terms = [*later, stake, *(f"{stake} * {own}" for own in later)]
        return (linear(sql, terms, -column[1:], 0.0 - column[0]) for column in table.T)

    stages: list[Stage]
    if curve := evidence.reading:
        values = [_axis(sql, classifier)]
        stages = [lambda named: (_interpolated(sql, named[0], curve, at) for at in range(len(curve.values)))]
    else:
        values, stages = _log_likelihoods(sql, classifier), [lambda logs: [*logs, sql.greatest(logs)], floored_ratios]
    return sql.staged(values, *stages, likelihoods, utilities, lambda own: [greatest_of(sql, own, solution.actions)])


def _axis(sql: Writer, classifier: Classifier) -> str:
    score = classifier.solution.score
    return sql.readings[0] if score is None and classifier.problem.has_axis else score_formula(sql, score)


def _log_likelihoods(sql: Writer, classifier: Classifier) -> list[str]:
    problem, solution = classifier.problem, classifier.solution
    known = list(filter(None, (solution.discriminants or {}).values()))
    if len(known) == len(problem.classes):
        return [
            f"({log} - {sql.number(prior)})"
            for log, prior in zip(comparable(sql, known), np.log(classifier.priors), strict=True)
        ]
    if isinstance(solution.score, DiscriminantScore) and not problem.has_axis:
        return [sql.number(0), *discriminant_formulas(sql, solution.score)]
    if problem.is_joint:
        return [sql.number(0), score_formula(sql, solution.score)]
    logs, x = [], _axis(sql, classifier)
    for own in (each.distribution for each in problem.classes):
        if not isinstance(own, Normal) or own.truncate:
            raise InputError(
                "With stakes, SQL needs a formula for the classes' probabilities, and they are not all normal. "
                "Fit the rule with stakes, which gives one, or classify an exported file."
            )
        z = sql.clipped(f"({x} - {sql.number(own.mean)}) / {sql.number(own.sd)}", -1e100, 1e100)
        logs.append(f"({sql.number(-math.log(own.sd))} - {z} * {z} / 2)")
    return logs


def _interpolated(sql: Writer, x: str, curve: Curve, row: int) -> str:
    knots, values = curve.knots, curve.values[row]
    if len(knots) == 1:
        return sql.number(values[0])
    pieces = zip(knots, knots[1:], values, np.diff(values) / np.diff(knots), strict=False)
    clauses = (
        f"WHEN {x} < {sql.number(end)} THEN {linear(sql, [f'({x} - {sql.number(start)})'], [slope], value)}"
        for start, end, value, slope in pieces
    )
    first, last = f"WHEN {x} < {sql.number(knots[0])} THEN {sql.number(values[0])}", sql.number(values[-1])
    return f"CASE {first} {joined(clauses, ' ')} ELSE {last} END"
