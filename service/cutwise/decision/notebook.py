"""A solution as a notebook shows it."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cutwise.decision.solution import Region, Solution


def solution_html(solution: "Solution") -> str:
    """The rule, what happens to each class, and any warnings, with every name escaped."""
    regions = [(_stretch(region), region.action, f"{region.probability:.4g}") for region in solution.regions]
    outcomes = [
        (name, *(f"{share:.4g}" for share in (*solution.confusion[name].values(), solution.error_areas[name])))
        for name in solution.classes
    ]
    worth = f"Expected cost {solution.expected_cost:.6g} per observation; error rate {solution.error_rate:.4g}."
    tables = _table(("Observation", "Action", "Share"), regions) if regions else ""
    tables += _table(("True class", *(f"P({action})" for action in solution.actions), "Error area"), outcomes)
    sentences = [worth, *(warning.detail for warning in solution.warnings)]
    return f"<div>{tables}{_each('p', sentences)}</div>"


def _stretch(region: "Region") -> str:
    if region.lower is None:
        return "any" if region.upper is None else f"below {region.upper:.12g}"
    return f"{region.lower:.12g} " + ("or above" if region.upper is None else f"to below {region.upper:.12g}")


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    body = "".join(f"<tr>{_each('td', row)}</tr>" for row in rows)
    return f"<table><thead><tr>{_each('th', headings)}</tr></thead><tbody>{body}</tbody></table>"


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
