"""A discrete network in pyAgrum, from cutwise's request to the policy as Python data."""

from typing import Any

import numpy as np
import pyagrum

Network = dict[str, Any]


def influence_diagram(network: Network) -> Any:
    diagram = pyagrum.InfluenceDiagram()
    add = {"chance": diagram.addChanceNode, "decision": diagram.addDecisionNode, "utility": diagram.addUtilityNode}
    for node in network["nodes"]:
        # A count is far quicker for pyAgrum than thousands of labels.
        add[node["type"]](pyagrum.RangeVariable(node["name"], "", 0, len(node.get("states", "u")) - 1))
    for node in network["nodes"]:
        # Its tables run fastest along the node's own states, then along the parent that was added first.
        for parent in reversed(node.get("parents", [])):
            diagram.addArc(parent, node["name"])
        if node["type"] != "decision":
            table = diagram.cpt(node["name"]) if node["type"] == "chance" else diagram.utility(node["name"])
            table.fillWith(np.ravel(node["table"]).astype(float).tolist())
    return diagram


def solve(network: Network) -> float:
    decisions = [node["name"] for node in network["nodes"] if node["type"] == "decision"]
    inference = pyagrum.ShaferShenoyLIMIDInference(influence_diagram(network))
    inference.addNoForgettingAssumption(decisions)
    inference.makeInference()
    for decision in decisions:
        inference.optimalDecision(decision).tolist()
    return inference.MEU()["mean"]
