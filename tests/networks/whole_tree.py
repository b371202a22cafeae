"""The oracle: roll back the whole joint table. Normal readings are first cut into bins."""

from graphlib import TopologicalSorter

import numpy as np
from scipy.stats import norm

from tests.networks.building import chance, network


def binned(model, edges):
    """Each observation as a chance node: a state for each bin, and a last one for no reading."""

    def cut(cell):
        if isinstance(cell, list):
            return [cut(inner) for inner in cell]
        if cell is None:
            return [0.0] * (len(edges) + 1) + [1.0]
        return [*np.diff(norm.cdf([-np.inf, *edges, np.inf], cell["mean"], cell["sd"])).tolist(), 0.0]

    states = [str(number) for number in range(len(edges) + 2)]
    return network(
        *(
            chance(node["name"], states, cut(node["table"]), *node["parents"])
            if node["type"] == "observation"
            else node
            for node in model["nodes"]
        )
    )


class WholeTree:
    def __init__(self, model):
        self.nodes = {node["name"]: node for node in model["nodes"]}
        order = TopologicalSorter({name: node.get("parents", []) for name, node in self.nodes.items()}).static_order()
        self.names = [name for name in order if "states" in self.nodes[name]]
        self.decisions = [name for name in self.names if self.nodes[name]["type"] == "decision"]
        self.shape = [len(self.nodes[name]["states"]) for name in self.names]
        self.chances, self.utility = np.ones(self.shape), np.zeros(self.shape)
        for name, node in self.nodes.items():
            if node["type"] == "chance":
                self.chances = self.chances * self._spread(node["table"], [*node.get("parents", []), name])
            elif node["type"] == "utility":
                self.utility = self.utility + self._spread(node["table"], node["parents"])

    def _spread(self, table, names):
        table = np.transpose(table, np.argsort([self.names.index(name) for name in names]).tolist())
        return table.reshape([size if name in names else 1 for name, size in zip(self.names, self.shape, strict=True)])

    def known_at(self, decision):
        earlier = self.decisions[: self.decisions.index(decision) + 1]
        return {name for each in earlier for name in [*self.nodes[each]["parents"], each]} - {decision}

    def best_value(self, foreseen=()):
        worth = self.chances * self.utility
        for decision in reversed(self.decisions):
            worth = self.sum_to(worth, {*self.known_at(decision), *foreseen, decision})
            worth = worth.max(self.names.index(decision), keepdims=True)
        return worth.sum()

    def sum_to(self, table, names):
        return table.sum(tuple(axis for axis, name in enumerate(self.names) if name not in names), keepdims=True)

    def place(self, states):
        index = [slice(None)] * len(self.names)
        for name, state in states.items():
            at = self.nodes[name]["states"].index(state)
            index[self.names.index(name)] = slice(at, at + 1)
        return tuple(index)

    def indicator(self, name, state):
        return self._spread(np.equal(self.nodes[name]["states"], state), [name])

    def joint_under(self, policies):
        """The probability of every scenario when the listed entries are followed."""
        joint = self.chances
        for decision, entries in policies.items():
            taken = np.zeros(self.shape)
            for entry in entries:
                taken[self.place(entry.given | {decision: entry.action})] += 1
            joint = joint * taken
        return joint

    def best_joint(self, imposed=()):
        """The same under the best policy, where ties go to the first action. Imposed actions change no other policy."""
        joint, worth = self.chances, self.chances * self.utility
        for decision in reversed(self.decisions):
            axis = self.names.index(decision)
            worth = self.sum_to(worth, {*self.known_at(decision), decision})
            best = worth.max(axis, keepdims=True)
            first = (worth >= best - 1e-11 * abs(best)).argmax(axis, keepdims=True)
            taken = first == self._spread(np.arange(self.shape[axis]), [decision])
            joint, worth = joint * (self.indicator(decision, imposed[decision]) if decision in imposed else taken), best
        return joint

    def beliefs(self, joint, name):
        return dict(zip(self.nodes[name]["states"], self.sum_to(joint, [name]).ravel() / joint.sum(), strict=True))
