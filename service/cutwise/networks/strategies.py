"""The policies of decisions that were solved in strategic form, as users read them."""

from typing import Any

import numpy as np

from cutwise.contract import limits
from cutwise.networks.best_policy import BestPolicy
from cutwise.networks.inference.evidence import NodeEvidence
from cutwise.networks.model.graph import Graph

# An action with less of its context is taken only on readings too far out to be met.
_NEGLIGIBLE = 1e-13


def policies_from(graph: Graph, first: int) -> dict[str, list[dict[str, Any]]]:
    """For this decision and each later one: the contexts that occur, and the action where no reading changes it."""
    known: dict[int, list[int]] = {}
    so_far: list[int] = []
    for decision in graph.decisions:
        so_far = known[decision] = list(dict.fromkeys([*so_far, *graph.parents[decision], decision]))
    asked = {decision: known[decision] for decision in graph.decisions[graph.decisions.index(first) :]}
    joints = BestPolicy(graph).posterior(NodeEvidence({}, {}), asked).joints
    return {graph.names[decision]: _entries(graph, nodes, joints[decision]) for decision, nodes in asked.items()}


def _entries(graph: Graph, nodes: list[int], joint: np.ndarray) -> list[dict[str, Any]]:
    *known, decision = nodes
    contexts = np.argwhere(joint.any(-1))
    limits.CONTEXTS.check(len(contexts), "nodes", decision, "parents")
    # Whether there is a reading is shown only where the other nodes do not tell.
    plain = [axis for axis, node in enumerate(known) if node not in graph.sources]
    shown = plain if len(np.unique(contexts[:, plain], axis=0)) == len(contexts) else range(len(known))
    entries = []
    for states in contexts.tolist():
        by_action = joint[*states]
        given = {graph.names[known[axis]]: graph.states[known[axis]][states[axis]] for axis in shown}
        entry: dict[str, Any] = {"given": given, "probability": by_action.sum()}
        if np.count_nonzero(by_action > _NEGLIGIBLE * by_action.sum()) == 1:
            entry["action"] = graph.states[decision][by_action.argmax()]
        else:
            measured = (node for node, state in zip(known, states, strict=True) if node in graph.sources and not state)
            entry["readings"] = [graph.names[node] for node in measured]
        entries.append(entry)
    return entries
