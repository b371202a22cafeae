"""`cutwise networks solve` and `cutwise networks query`."""

from typing import TYPE_CHECKING

from cutwise.cli.command import NETWORK_FILES, Argument, operation_command
from cutwise.cli.requests import json_value
from cutwise.cli.terminal import percent, print_blocks, print_facts, print_line, print_table, print_warnings
from cutwise.views.text.network import context_warnings, policy_tables

if TYPE_CHECKING:
    from cutwise.networks.answers import NetworkBeliefs, NetworkSolution

_EVIDENCE = Argument(
    "--evidence",
    type=json_value,
    metavar="JSON",
    help='what is known, as in \'{"line": "old", "reading": {"lower": 3}}\'',
)


@operation_command("networks solve", function="solve_network", subject=None, reads=f"the network, {NETWORK_FILES}")
def solve(solution: "NetworkSolution") -> None:
    """Find a network's best policies, and what more information would be worth."""
    print_blocks(policy_tables(solution))
    print_warnings(solution.warnings)
    for context, notice in context_warnings(solution):
        if context:
            print_line(context)
        print_warnings([notice])


@operation_command(
    "networks query",
    _EVIDENCE,
    function="query_network",
    subject="network",
    reads=f"the network or the whole request, {NETWORK_FILES}",
)
def query(answer: "NetworkBeliefs") -> None:
    """Find what to believe about each node of a network, given evidence."""
    print_table(
        "Beliefs",
        ["node", "state", "probability"],
        (
            ["" if place else node, state, percent(probability)]
            for node, beliefs in answer.beliefs.items()
            for place, (state, probability) in enumerate(beliefs.items())
        ),
    )
    chance = [] if answer.probability is None else [("probability of the evidence", percent(answer.probability))]
    parts = [(f"  from {node}", part) for node, part in answer.utilities.items() if len(answer.utilities) > 1]
    print_facts("Given the evidence", [*chance, ("expected utility", answer.expected_utility), *parts])
    print_warnings(answer.warnings)
