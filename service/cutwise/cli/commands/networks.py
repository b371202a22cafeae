"""`cutwise networks solve` and `cutwise networks query`."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from cutwise.cli.command import NETWORK_FILES, Argument, operation_command
from cutwise.cli.requests import json_value
from cutwise.views.text.blocks import Block, Percent, Table, facts, warning_lines
from cutwise.views.text.network import context_warnings, policy_tables

if TYPE_CHECKING:
    from cutwise.networks.answers import NetworkBeliefs, NetworkSolution

_EVIDENCE = Argument(
    "--evidence",
    type=json_value,
    metavar="JSON",
    help='what is known, as in \'{"line": "old", "reading": {"lower": 3}}\'',
)
_IMPOSED = Argument("--imposed", type=json_value, metavar="JSON", help='actions to force, as in \'{"scan": "order"}\'')
_COMPARE_ACTIONS = Argument(
    "--compare-actions", action="store_true", default=None, help="give the expected utility of each open action"
)


@operation_command("networks solve", function="solve_network", subject=None, reads=f"the network, {NETWORK_FILES}")
def solve(solution: "NetworkSolution") -> Iterator[Block]:
    """Find a network's best policies, and what more information would be worth."""
    yield from policy_tables(solution)
    yield from warning_lines(solution.warnings)
    for context, notice in context_warnings(solution):
        if context:
            yield context
        yield from warning_lines([notice])


@operation_command(
    "networks query",
    _EVIDENCE,
    _IMPOSED,
    _COMPARE_ACTIONS,
    function="query_network",
    subject="network",
    reads=f"the network or the whole request, {NETWORK_FILES}",
)
def query(answer: "NetworkBeliefs") -> Iterator[Block]:
    """Find what to believe about each node of a network, given evidence."""
    yield Table("Beliefs", ["node", "state", "probability"], _rows(answer.beliefs, Percent))
    if answer.action_utilities:
        yield Table("If imposed", ["decision", "action", "expected utility"], _rows(answer.action_utilities, float))
    chance = [] if answer.probability is None else [("probability of the evidence", Percent(answer.probability))]
    parts = [(f"  from {node}", part) for node, part in answer.utilities.items() if len(answer.utilities) > 1]
    yield facts("Given the evidence", [*chance, ("expected utility", answer.expected_utility), *parts])
    yield from warning_lines(answer.warnings)


def _rows(by_node: dict[str, dict[str, float]], write: Callable[[float], object]) -> Iterator[list[object]]:
    for node, values in by_node.items():
        for place, (state, value) in enumerate(values.items()):
            yield ["" if place else node, state, write(value)]
