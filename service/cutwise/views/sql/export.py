"""A rule as one SQL expression, to classify rows where they are stored."""

from typing import Annotated

import numpy as np
from pydantic import Field

from cutwise.contract.errors import InputError, listed, quoted
from cutwise.contract.fields import Name, Names
from cutwise.contract.models import Model, Range, Result, examples, omitted
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import THREE_EVENTS, Problem
from cutwise.views.sql.dialects import DialectName, Writer, joined
from cutwise.views.sql.formulas import chain, cheapest_action, comparable, discriminant_formulas, regions, score_formula
from cutwise.views.sql.stakes import staked_action

_UNNAMED_COLUMN = "x"
# Up to here, writing a score out for each comparison is quicker than a subquery, and fits in more places.
_REPEATS_OF_A_SCORE = 2


class ExportOptions(Model):
    """Which SQL to write, and for which columns."""

    model_config = examples({"dialect": "postgres", "features": ["reading"]})

    dialect: DialectName = "duckdb"
    """The engine that will run the expression. `postgres` and `postgresql` are the same."""
    features: Annotated[Names, Field(min_length=1)] | None = None
    """The column that holds each feature, in the problem's order. Each is quoted as one name.
    Default: the problem's `features`, or `x` if it names none."""
    stake: Name | None = None
    """For a problem with `costs_per_stake`: the column of stakes, which may be a feature's too. Default: `stake`."""
    segment: Name | None = None
    """For a problem with `segments`: the column that names each row's. Default: `segment`."""


class ExportRequest(ExportOptions):
    """A problem whose rule is to be written as SQL."""

    model_config = examples({"problem": THREE_EVENTS, "dialect": "duckdb", "features": ["reading"]})

    problem: Problem
    """The problem whose solution is written."""


class Export(Result):
    """A rule as SQL."""

    expression: str
    """A `CASE` expression whose value is the action's name. A missing reading, an unknown category or a reading
    outside `valid_range` gives `fallback_action` or NULL."""
    dialect: DialectName
    """The engine that it is written for."""
    features: list[str]
    """The columns that it reads."""
    stake: str | None = omitted()
    """The column of stakes, if it reads one. A missing or negative stake counts as a missing reading."""
    segment: str | None = omitted()
    """The column of segments, if it reads one. A missing or unknown name counts as a missing reading."""


def export(request: ExportRequest) -> Export:
    """Write the problem's best rule as one SQL expression, which names the same action as classifying does."""
    return export_rule(Classifier.solving(request.problem), request)


def export_rule(classifier: Classifier, options: ExportOptions) -> Export:
    """Write the rule as one SQL expression, which names the same action as classifying does."""
    problem = classifier.problem
    columns = _columns(problem, options.features)
    stake = _stake_column(problem, options.stake)
    sql = Writer(options.dialect, columns, problem.coding, stake)
    lower, upper = (problem.valid_range or Range()).ends
    unusable = chain(sql.unusable(lower, upper), "OR")
    if (readable := classifier.readable) is not None and (lower < readable[0].max() or upper > readable[1].min()):
        sql.clip_readings(*readable)
    segment = (options.segment or "segment") if problem.segments else None
    if options.segment and not segment:
        raise InputError("This problem has no segments. Add them, or remove segment.", "segment")
    clauses = _by_segment(sql, classifier, segment) if segment else _clauses(sql, classifier)
    parts = ["CASE WHEN", unusable, "THEN", sql.text(problem.fallback_action), clauses, "END"]
    return Export(
        expression=joined(parts, " "), dialect=options.dialect, features=columns, stake=stake, segment=segment
    )


def _stake_column(problem: Problem, column: str | None) -> str | None:
    if problem.costs_per_stake is not None:
        return column or "stake"
    if column:
        raise InputError("This problem has no costs_per_stake. Add them, fit it with stakes, or remove stake.", "stake")
    return None


def _columns(problem: Problem, columns: list[str] | None) -> list[str]:
    features = problem.features or [_UNNAMED_COLUMN]
    if columns is None:
        return features
    if len(columns) != len(features):
        wanted = f"one for each feature: {listed(features)}" if len(features) > 1 else "one, for the one feature"
        raise InputError(f"Found {len(columns)} columns. Give {wanted}.", "features")
    places = {feature.casefold(): position for position, feature in enumerate(features)}
    for position, (column, feature) in enumerate(zip(columns, features, strict=True)):
        if column.casefold() != feature.casefold() and column.casefold() in places:
            raise InputError(
                f"The column {quoted(column)} stands in the place of the feature {quoted(feature)}. "
                f"List the columns in the problem's order: {listed(features)}.",
                "features",
                position,
            )
    return columns


def _by_segment(sql: Writer, classifier: Classifier, column: str) -> str:
    subject, literals = sql.matching(column, classifier.segment_index)
    branches: list[str] = []
    for spellings, rule in zip(literals, classifier.segments.values(), strict=True):
        clauses = _clauses(sql, rule)
        action = clauses.removeprefix("ELSE ") if clauses.startswith("ELSE ") else f"CASE {clauses} END"
        branches += (f"WHEN {spelling} THEN {action}" for spelling in spellings)
    fallback = sql.text(classifier.problem.fallback_action)
    return f"ELSE CASE {subject} {joined(branches, ' ')} ELSE {fallback} END"


def _clauses(sql: Writer, classifier: Classifier) -> str:
    """What follows the test for unusable readings."""
    solution = classifier.solution
    if sql.stake:
        return f"ELSE {staked_action(sql, sql.stake, classifier)}"
    if solution.discriminants:
        possible = {row: each for row, each in enumerate(solution.discriminants.values()) if each is not None}
        regrets = classifier.payoffs.regrets[list(possible)]
        return f"ELSE {cheapest_action(sql, comparable(sql, list(possible.values())), regrets, solution.actions)}"
    if isinstance(solution.score, DiscriminantScore) and not solution.regions:
        logs = [sql.number(0), *discriminant_formulas(sql, solution.score)]
        losses = np.array(solution.decision_costs or classifier.payoffs.losses(classifier.priors))
        return f"ELSE {cheapest_action(sql, logs, losses, solution.actions)}"
    thresholds, actions = solution.thresholds, [region.action for region in solution.regions]
    if solution.regions and solution.score is None:
        return regions(sql, sql.readings[0], thresholds, actions)
    score = score_formula(sql, solution.score)
    if len(thresholds) <= _REPEATS_OF_A_SCORE:
        return regions(sql, score, thresholds, actions)
    return f"ELSE {sql.staged([score], lambda named: [f'CASE {regions(sql, named[0], thresholds, actions)} END'])}"
