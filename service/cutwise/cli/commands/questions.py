"""`cutwise query` and `cutwise sensitivity`."""

import math
from argparse import ArgumentTypeError
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from cutwise.cli.command import NETWORK_FILES, Argument, operation_command
from cutwise.cli.requests import json_value
from cutwise.cli.terminal import number
from cutwise.contract.errors import quoted
from cutwise.views.text.blocks import Block, Percent, Table, cutoff, facts, warning_lines

if TYPE_CHECKING:
    from cutwise.decision.analysis.query import QueryAnswer
    from cutwise.decision.analysis.sensitivity import Sensitivity, Sweep

_BAR_LENGTH = 30


@operation_command(
    "query",
    Argument(
        "--evidence",
        type=json_value,
        metavar="JSON",
        help='any of class, action, result and observation, as in \'{"class": "e1", "observation": {"lower": 3}}\'',
    ),
    Argument("--edges", type=float, nargs="+", metavar="EDGE", help="the edges of the observation's histogram"),
    reads="the problem, or the whole request",
)
def query(answer: "QueryAnswer") -> Iterator[Block]:
    """Ask what follows from a known class, observation, action or result."""
    beliefs, histogram = answer.beliefs, answer.histogram
    if histogram and (highest := max(histogram.probabilities)):
        yield Table(
            "Where the observation lies",
            ["from", "to below", "probability", ""],
            (
                [*map(cutoff, ends), Percent(share), "#" * round(_BAR_LENGTH * share / highest)]
                for ends, share in zip(pairwise(histogram.edges), histogram.probabilities, strict=True)
            ),
        )
    yield Table("", ["class", "probability"], ((name, Percent(share)) for name, share in beliefs.class_.items()))
    yield Table(
        "",
        ["action", "probability", "utility if always taken"],
        ((name, Percent(share), answer.action_utilities[name]) for name, share in beliefs.action.items()),
    )
    yield Table("", ["result", "probability"], ((name, Percent(share)) for name, share in beliefs.result.items()))
    yield facts(
        "",
        [("probability of the evidence", Percent(answer.probability)), ("expected utility", answer.expected_utility)],
    )


def _swept(threshold: float, digits: int) -> str:
    """A cutoff between typed readings is short, and rounding it could move one of them across."""
    text = cutoff(threshold)
    return text if float(text) == float(number(threshold, 12)) else number(threshold, digits)


def _digits_for(values: list[float]) -> int:
    """Six, or as many as it takes to show how values far from zero differ."""
    span = max(values, default=0) - min(values, default=0)
    return min(max(6, 4 + int(math.log10(max(map(abs, values)) / span))), 17) if span else 6


def _variation(text: str) -> dict[str, Any]:
    pointer, _, values = text.rpartition("=")
    try:
        return {"pointer": pointer, "values": [float(value) for value in values.split(",")]}
    except ValueError:
        raise ArgumentTypeError(f"{quoted(text)} is not like /classes/0/prior=0.1,0.2") from None


@operation_command(
    "sensitivity",
    Argument(
        "--vary",
        type=_variation,
        action="append",
        metavar="POINTER=VALUES",
        help="a number of the problem and the values to try, as in /classes/0/prior=0.1,0.2; "
        "in a network, as in /nodes/0/table/1=0.1,0.2; may be repeated (default: every prior and payoff)",
    ),
    reads=f"the problem, the network or the whole request, {NETWORK_FILES}",
)
def sensitivity(answer: "Sensitivity") -> Iterator[Block]:
    """See which priors and costs matter, and how exact a cutoff must be."""
    places = [end for ends in answer.plateaus for end in (ends.lower, ends.upper) if end is not None]
    digits = _digits_for(answer.thresholds + places)
    if answer.thresholds:
        yield Table(
            "Moving one threshold within these ends costs under 1% of the observation's value, and breaks no limit",
            ["threshold", "lowest", "highest"],
            (
                [cutoff(threshold), number(ends.lower, digits), number(ends.upper, digits)]
                for threshold, ends in zip(answer.thresholds, answer.plateaus, strict=True)
            ),
        )
    for sweep in answer.sweeps:
        if sweep.changes is not None:
            yield from _network_sweep(sweep)
            continue
        value_digits = _digits_for([point.value for point in sweep.points])
        yield Table(
            sweep.pointer,
            ["value", "expected utility", "regret of the old rule", "best thresholds"],
            (
                [
                    number(point.value, value_digits),
                    point.expected_utility,
                    point.regret,
                    ", ".join(_swept(threshold, digits) for threshold in point.thresholds) or "none",
                ]
                for point in sweep.points
            ),
        )
    yield from warning_lines(answer.warnings)


def _network_sweep(sweep: "Sweep") -> Iterator[Block]:
    digits = _digits_for([point.value for point in sweep.points])
    yield Table(
        f"{sweep.label}, now {number(sweep.present, digits)} ({sweep.pointer})",
        ["value", "expected utility", "regret of the old policy"],
        ([number(point.value, digits), point.expected_utility, point.regret] for point in sweep.points),
    )
    for change in sweep.changes or ():
        context = " and ".join(f"{node} is {state}" for node, state in change.given.items())
        yield (
            f"At {number(change.value, digits)}, {change.decision} goes from {' / '.join(change.below)} to "
            f"{' / '.join(change.above)}{f' if {context}' if context else ''}."
        )
    if not sweep.changes:
        yield "The same actions are best throughout."
