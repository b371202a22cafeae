"""`cutwise query` and `cutwise sensitivity`."""

import math
from argparse import ArgumentTypeError
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from cutwise.cli.command import NETWORK_FILES, Argument, operation_command
from cutwise.cli.requests import json_value
from cutwise.cli.terminal import number, percent, print_facts, print_line, print_table, print_warnings
from cutwise.contract.errors import quoted
from cutwise.views.text.blocks import cutoff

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
def query(answer: "QueryAnswer") -> None:
    """Ask what follows from a known class, observation, action or result."""
    beliefs, histogram = answer.beliefs, answer.histogram
    if histogram and (highest := max(histogram.probabilities)):
        print_table(
            "Where the observation lies",
            ["from", "to below", "probability", ""],
            (
                [*map(cutoff, ends), percent(share), "#" * round(_BAR_LENGTH * share / highest)]
                for ends, share in zip(pairwise(histogram.edges), histogram.probabilities, strict=True)
            ),
        )
    print_table("", ["class", "probability"], ((name, percent(share)) for name, share in beliefs.class_.items()))
    print_table(
        "",
        ["action", "probability", "utility if always taken"],
        ((name, percent(share), answer.action_utilities[name]) for name, share in beliefs.action.items()),
    )
    print_table("", ["result", "probability"], ((name, percent(share)) for name, share in beliefs.result.items()))
    print_facts(
        "",
        [("probability of the evidence", percent(answer.probability)), ("expected utility", answer.expected_utility)],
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
def sensitivity(answer: "Sensitivity") -> None:
    """See which priors and costs matter, and how exact a cutoff must be."""
    places = [end for ends in answer.plateaus for end in (ends.lower, ends.upper) if end is not None]
    digits = _digits_for(answer.thresholds + places)
    if answer.thresholds:
        print_table(
            "Moving one threshold within these ends costs under 1% of the observation's value",
            ["threshold", "lowest", "highest"],
            (
                [cutoff(threshold), number(ends.lower, digits), number(ends.upper, digits)]
                for threshold, ends in zip(answer.thresholds, answer.plateaus, strict=True)
            ),
        )
    for sweep in answer.sweeps:
        if sweep.changes is not None:
            _print_network_sweep(sweep)
            continue
        value_digits = _digits_for([point.value for point in sweep.points])
        print_table(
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
    print_warnings(answer.warnings)


def _print_network_sweep(sweep: "Sweep") -> None:
    digits = _digits_for([point.value for point in sweep.points])
    print_table(
        f"{sweep.label}, now {number(sweep.present, digits)} ({sweep.pointer})",
        ["value", "expected utility", "regret of the old policy"],
        ([number(point.value, digits), point.expected_utility, point.regret] for point in sweep.points),
    )
    for change in sweep.changes or ():
        context = " and ".join(f"{node} is {state}" for node, state in change.given.items())
        print_line(
            f"At {number(change.value, digits)}, {change.decision} goes from {' / '.join(change.below)} to "
            f"{' / '.join(change.above)}{f' if {context}' if context else ''}."
        )
    if not sweep.changes:
        print_line("The same actions are best throughout.")
