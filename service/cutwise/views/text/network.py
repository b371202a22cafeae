"""A network's policies, as tables."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from cutwise.views.text.blocks import Percent, Table, between, cutoff, facts

if TYPE_CHECKING:
    from cutwise.contract.models import Notice
    from cutwise.decision.solution import Region
    from cutwise.networks.answers import NetworkSolution, PolicyEntry

_ROWS_IN_A_SENTENCE = 4


def policy_sentence(solution: "NetworkSolution") -> Iterator[str]:
    """The first decision's policy, if it is short enough to say."""
    for decision, entries in islice(solution.policies.items(), 1):
        rows = list(islice(_rows(entries), _ROWS_IN_A_SENTENCE + 1))
        if len(rows) > _ROWS_IN_A_SENTENCE:
            yield f"The best choice for {decision!r} depends on what is known by then, as its table shows."
            return
        contexts = (" and ".join(map("{} is {}".format, entries[0].given, row)) for row in rows)
        parts = (f"{context and f'where {context}, '}{row[-2]}" for context, row in zip(contexts, rows, strict=True))
        yield f"For {decision!r}: {'; '.join(parts)}."


def policy_tables(solution: "NetworkSolution") -> Iterator[Table]:
    for decision, entries in solution.policies.items():
        given = list(entries[0].given)
        yield Table(f"Policy for {decision}", [*(f"if {node} is" for node in given), "then", "share"], _rows(entries))
    yield facts("Per case", [("expected utility", solution.expected_utility)])
    if solution.policies and solution.value_of_information:
        gains = sorted(solution.value_of_information.items(), key=lambda item: -item[1])
        yield facts("Gain from knowing a node before the first decision", gains)
    if solution.value_of_observation:
        yield facts(
            "Loss without a measurement", sorted(solution.value_of_observation.items(), key=lambda item: -item[1])
        )


def context_warnings(solution: "NetworkSolution") -> Iterator[tuple[str, "Notice"]]:
    """Each kind once, for the first context that has it, after the words that say which that is."""
    by_code: dict[str, list[tuple[PolicyEntry, Notice]]] = {}
    for entry in (entry for entries in solution.policies.values() for entry in entries):
        for notice in entry.warnings or ():
            by_code.setdefault(notice.code, []).append((entry, notice))
    for (entry, notice), *others in by_code.values():
        context = " and ".join(f"{node} is {state}" for node, state in entry.given.items())
        yield context and f"If {context}" + (f" (and in {len(others)} more like it):" if others else ":"), notice


def _rows(entries: "list[PolicyEntry]") -> Iterator[list[object]]:
    for entry in entries:
        states = list(entry.given.values())
        readings = entry.readings or []
        if entry.action is not None:
            yield [*states, entry.action, Percent(entry.probability)]
        elif not entry.regions:
            yield [*states, f"depends on {' and '.join(readings)}: classify the case", Percent(entry.probability)]
        else:
            subject = readings[0] if len(readings) == 1 else f"the score of {' and '.join(readings)}"
            write = _writer(entry)
            for region in entry.regions:
                yield [*states, _in_words(region, subject, write), Percent(entry.probability * region.probability)]


def _writer(entry: "PolicyEntry") -> Callable[[float], str]:
    from cutwise.decision.wording import cutoffs_at

    return cutoffs_at(entry.problem, entry.thresholds or ()) if entry.problem else cutoff


def _in_words(region: "Region", subject: str, write: Callable[[float], str]) -> str:
    bounds = between(region.lower, region.upper, write)
    return f"{region.action} if {subject} is {bounds}" if bounds else f"{region.action}, whatever {subject} is"
