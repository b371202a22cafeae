"""Decision networks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from cutwise.contract.arguments import Fields
from cutwise.library.operation import operation
from cutwise.network_files import read
from cutwise.networks import query, solve
from cutwise.networks.answers import NetworkBeliefs, NetworkSolution
from cutwise.networks.model.network import Network
from cutwise.networks.model.nodes import Node


@operation(solve.solve_network)
def solve_network(nodes: Sequence[Node | Fields] | Network | Fields) -> NetworkSolution:
    """Find each decision's best action or cutoffs in every context of a network, given whole or as its nodes.

    Returns:
        The `policies`, their `expected_utility`, and the `value_of_information` on each node.

    Example:
        >>> part = {"name": "part", "type": "chance", "states": ["good", "bad"], "table": [0.75, 0.25]}
        >>> fate = {"name": "fate", "type": "decision", "states": ["ship", "scrap"]}
        >>> gain = {"name": "gain", "type": "utility", "parents": ["part", "fate"], "table": [[8, 0], [-40, 0]]}
        >>> cutwise.solve_network([part, fate, gain]).policies["fate"][0].action
        'scrap'
    """


@operation(query.query_network)
def query_network(
    network: Network | query.NetworkQuery | Fields,
    evidence: Fields | None = None,
    *,
    imposed: Mapping[str, str] | None = None,
    compare_actions: bool = False,
) -> NetworkBeliefs:
    """Find what to believe about each node of a network, given `evidence` by node.

    Returns:
        The `beliefs` in every node's states, and the `expected_utility`.

    Example:
        >>> part = {"name": "part", "type": "chance", "states": ["good", "bad"], "table": [0.75, 0.25]}
        >>> gain = {"name": "gain", "type": "utility", "parents": ["part"], "table": [8, -4]}
        >>> cutwise.query_network({"nodes": [part, gain]}, {"part": "bad"}).expected_utility
        -4.0
    """


@operation(read.read_network)
def read_network(
    file: str | Path | read.NetworkFile | Fields, *, equations: Literal["use", "ignore"] = "use"
) -> read.ImportedNetwork:
    """Read a network that Netica, GeNIe or a program that writes XMLBIF has saved.

    Returns:
        The `network`, and `warnings` on where it differs from the file.

    Example:
        >>> network = cutwise.read_network("examples/network-seal.dne").network
        >>> round(cutwise.solve_network(network).policies["Verdict"][0].thresholds[0], 3)
        6.227
    """
