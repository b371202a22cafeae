"""Rules, scores and discriminants as SQL arithmetic."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.multivariate.areas import with_ties_broken
from cutwise.decision.multivariate.discriminants import DiscriminantScore, Transform
from cutwise.decision.multivariate.scores import LinearScore, PiecewiseScore, QuadraticScore
from cutwise.views.sql.dialects import Writer, bounded, joined

# Engines limit how deep an expression may be, and a + b + c counts as two levels.
_BRANCHES = 16
# PostgreSQL raises an error where a result would round to 0.
_LEAST_EXPONENT, _LIFT, _LEAST_SHARE = -745, 300, 1e-100


def chain(parts: Iterable[str], operator: str) -> str:
    """The parts with an associative operator between them, grouped so that the expression stays shallow."""
    parts = bounded(parts)
    while len(parts) > _BRANCHES:
        parts = [f"({chain(parts[start : start + _BRANCHES], operator)})" for start in range(0, len(parts), _BRANCHES)]
    return f" {operator} ".join(parts)


def regions(sql: Writer, value: str, thresholds: Sequence[float], actions: Sequence[str]) -> str:
    """The WHEN and ELSE clauses of a rule. A long one becomes a tree, so that a row takes few comparisons."""
    step = math.ceil(len(actions) / _BRANCHES)

    def clause(start: int) -> str:
        end = start + step
        own, cuts = actions[start:end], thresholds[start : end - 1]
        result = sql.text(own[0]) if len(own) == 1 else f"CASE {regions(sql, value, cuts, own)} END"
        if end >= len(actions):
            return f"ELSE {result}"
        return f"WHEN {value} < {sql.number(thresholds[end - 1])} THEN {result}"

    return joined(map(clause, range(0, len(actions), step)), " ")


def score_formula(sql: Writer, score: object) -> str:
    match score:
        case LinearScore():
            return linear(sql, sql.readings, score.weights, score.offset)
        case PiecewiseScore():
            planes = bounded(linear(sql, sql.readings, plane.weights, plane.offset) for plane in score.planes)
            while len(planes) > 1:
                planes = [sql.greatest(planes[start : start + _BRANCHES]) for start in range(0, len(planes), _BRANCHES)]
            return planes[0]
        case QuadraticScore():
            return _quadratic(sql, score)
        case DiscriminantScore():
            return discriminant_formulas(sql, score)[0]
    raise InputError(
        "These classes are not all normal, so their rule has no formula to write as SQL. "
        "Fit with the model auto, logistic_regression, lda, qda, naive_bayes or piecewise, "
        "or classify an exported file."
    )


def discriminant_formulas(sql: Writer, score: DiscriminantScore) -> list[str]:
    z = [_transformed(sql, *pair) for pair in zip(sql.readings, score.transforms, strict=True)]
    return bounded(
        linear(sql, z, each.weights, each.offset)
        if each.matrix is None
        else _quadratic_in(sql, z, np.array(each.matrix), each.weights, each.offset)
        for each in score.formulas
    )


def _transformed(sql: Writer, reading: str, transform: Transform) -> str:
    value = sql.clipped(reading, *transform.ends)
    if transform.log_origin is not None:
        value = f"LN({value} - {sql.number(transform.log_origin)})"
    return f"(({value} - {sql.number(transform.center)}) / {sql.number(transform.scale)})"


def cheapest_action(sql: Writer, logs: Sequence[str], regrets: Floats, actions: Sequence[str]) -> str:
    """The first action with the least Σₖ regrets[k] exp(logs[k])."""
    gains = regrets.max(axis=1, keepdims=True) - regrets
    if gains.any() and np.count_nonzero(gains, axis=0).max() == np.count_nonzero(gains, axis=1).max() == 1:
        # Each class pays for one action of its own, so no posterior is needed.
        pairs = np.argwhere(gains.T).tolist()
        values = [f"{logs[row]} + {sql.number(math.log(gains[row, action] / gains.max()))}" for action, row in pairs]
        return greatest_of(sql, values, [actions[action] for action, _ in pairs])
    shares = with_ties_broken(regrets / (regrets.max() or 1))
    shares[shares < _LEAST_SHARE] = 0
    return sql.staged(
        logs,
        lambda logs: [*logs, sql.greatest(logs)],
        lambda logs: (_odds(sql, f"{log} - {logs[-1]}") for log in logs[:-1]),
        lambda odds: (linear(sql, odds, -column, 0) for column in shares.T),
        lambda utilities: [greatest_of(sql, utilities, actions)],
    )


def _odds(sql: Writer, log: str) -> str:
    """exp(log) times a constant: 0 where a double's would be, and otherwise too large to round to 0."""
    return f"CASE WHEN {log} < {_LEAST_EXPONENT} THEN 0 ELSE EXP({log} + {_LIFT}) END"


def greatest_of(sql: Writer, values: Sequence[str], actions: Sequence[str]) -> str:
    clauses = (f"WHEN {value} THEN {sql.text(action)}" for value, action in zip(values, actions, strict=True))
    return f"CASE {sql.greatest(values)} {joined(clauses, ' ')} END"


def comparable(sql: Writer, discriminants: Sequence[QuadraticScore]) -> list[str]:
    """The discriminants, less the quadratic part if they all share it."""
    matrix, origin = np.array(discriminants[0].matrix), np.array(discriminants[0].centered.center)
    if not all(np.array_equal(each.matrix, matrix) for each in discriminants):
        return bounded(_quadratic(sql, each) for each in discriminants)
    shifted = _shifted(sql, origin)

    def linear_part(score: QuadraticScore) -> str:
        step, weights = origin - score.centered.center, np.array(score.centered.weights)
        # Equal offsets cancel exactly, so that a row halfway between two classes is a tie here too.
        offset = score.centered.offset - discriminants[0].centered.offset + step @ (matrix @ step + weights)
        return linear(sql, shifted, weights + (matrix + matrix.T) @ step, offset)

    return bounded(map(linear_part, discriminants))


def _quadratic(sql: Writer, score: QuadraticScore) -> str:
    """About the score's center, where it keeps its digits however large the means are."""
    form = score.centered
    return _quadratic_in(sql, _shifted(sql, form.center), np.array(score.matrix), form.weights, form.offset)


def _quadratic_in(sql: Writer, values: Sequence[str], matrix: Floats, weights: Sequence[float], offset: float) -> str:
    upper = np.triu(matrix) + np.triu(matrix.T, 1)
    terms = bounded(
        f"{value} * ({linear(sql, values, row, weight)})"
        for value, row, weight in zip(values, upper, weights, strict=True)
    )
    return chain([*terms, sql.number(offset)], "+")


def _shifted(sql: Writer, center: Iterable[float]) -> list[str]:
    return [f"({reading} - {sql.number(middle)})" for reading, middle in zip(sql.readings, center, strict=True)]


def linear(sql: Writer, values: Sequence[str], weights: Iterable[float], offset: float) -> str:
    terms = [f"{sql.number(weight)} * {value}" for weight, value in zip(weights, values, strict=True) if weight]
    return chain([*terms, sql.number(offset)] if offset or not terms else terms, "+")
