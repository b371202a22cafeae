"""What a result rests on, in words and tables: the sampling, the distributions, the priors and the payoffs."""

import math
from collections.abc import Iterator

from pydantic import BaseModel

from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.decision.terms import Terms
from cutwise.fitting.request import FitRequest
from cutwise.views.text.blocks import Block, Numeral, Percent, Table, facts

_ITEMS_LISTED, _FITTED_DIGITS = 6, 4


def sampling(request: FitRequest) -> str:
    units = "rows" if request.clusters is None else "clusters"
    shares = "estimated shares" if request.is_mixture else "shares"
    priors = "were stated" if request.priors else f"are the classes' {shares} of the rows"
    return (
        f"The {units} are independent, and new cases of each class are drawn as these were. Predictive values and "
        f"costs hold under the priors below, which {priors}."
    )


def terms_tables(terms: Terms, solution: Solution) -> Iterator[Block]:
    """The priors and the payoffs, by segment if there are any."""
    parts: list[tuple[list[str], Terms, Solution]] = [([], terms, solution)]
    if isinstance(terms, Problem) and solution.segments:
        pairs = zip(terms.parts(), solution.segments.items(), strict=True)
        parts = [([name], own, solved) for own, (name, solved) in pairs]
    kind, sign = ("cost", -1) if all(own.utilities is None for _, own, _ in parts) else ("utility", 1)
    rows = (
        [*segment, name, Percent(prior), *(Numeral(in_words(sign * each)) for each in row.tolist())]
        for segment, own, solved in parts
        for (name, prior), row in zip(solved.priors.items(), own.payoffs(solved.classes).utilities, strict=True)
    )
    header = [*["segment"] * bool(solution.segments), "class", "prior", *solution.actions]
    yield Table(f"The priors, and each action's {kind}", header, rows)
    others = "costs_per_stake", "valid_range", "fallback_action", "grades", "categories"
    if further := stated({name: getattr(terms, name, None) for name in others}):
        yield facts("Further terms", further)


def distributions(problem: Problem) -> Table:
    if problem.segments:
        rows = ([own.name, each.name, in_words(each.distribution)] for own in problem.segments for each in own.classes)
        return Table("Distributions", ["segment", "class", "distribution"], rows)
    return facts("Distributions", ((each.name, in_words(each.distribution)) for each in problem.classes))


def stated(fields: dict[str, object]) -> list[tuple[str, str]]:
    return [(name.replace("_", " "), in_words(value)) for name, value in fields.items() if value is not None]


def in_words(value: object) -> str:
    """A part of a request, as in: normal (mean 3, sd 1). A long list is only counted."""
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, dict):
        inner = ", ".join(
            f"{key} {_nested(each)}" for key, each in value.items() if key != "family" and each is not None
        )
        return f"{value['family']} ({inner})" if "family" in value else inner
    if hasattr(value, "__len__") and not isinstance(value, str):
        items = list(value)  # type: ignore[call-overload]
        return ", ".join(map(_nested, items)) if len(items) <= _ITEMS_LISTED else f"{len(items):,} entries"
    return f"{value + 0.0:.15g}" if isinstance(value, float) else str(value)


def _nested(value: object) -> str:
    if value is None:
        return "none"
    is_plain = isinstance(value, str | int | float) or (isinstance(value, dict) and "family" in value)
    return in_words(value) if is_plain else f"[{in_words(value)}]"


def fitted_families(request: FitRequest, problem: Problem) -> Iterator[Table]:
    families = {each.distribution.family for each in problem.classes}
    if not problem.segments and families == {request.model} - {"empirical", "kde", "histogram"}:
        yield facts("Distributions", ((each.name, as_fitted(each.distribution)) for each in problem.classes))


def as_fitted(distribution: BaseModel) -> str:
    """Every parameter to the same decimal place, so that a large mean keeps the digits that a small spread needs."""
    fields = distribution.model_dump(mode="json", exclude_none=True)
    least = min((abs(each) for each in fields.values() if isinstance(each, float) and each), default=1)
    places = _FITTED_DIGITS - 1 - math.floor(math.log10(least))
    return in_words({name: round(each, places) if isinstance(each, float) else each for name, each in fields.items()})
