"""Networks for the tests: by hand, and at random."""

import json
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return json.loads((EXAMPLES / f"network-{name}.json").read_text())


def chance(name, states, table, *parents):
    return {"name": name, "type": "chance", "states": list(states), "table": table, "parents": list(parents)}


def observation(name, table, *parents):
    return {"name": name, "type": "observation", "table": table, "parents": list(parents)}


def decision(name, states, *parents):
    return {"name": name, "type": "decision", "states": list(states), "parents": list(parents)}


def utility(name, table, *parents):
    return {"name": name, "type": "utility", "table": table, "parents": list(parents)}


def normal(mean, sd=1):
    return {"family": "normal", "mean": mean, "sd": sd}


def network(*nodes):
    return {"nodes": list(nodes)}


def random_network(seed, *, readings=0, chances=6, zeros=0.15):
    """Up to three decisions among chance nodes, with some impossible states, listed in a shuffled order."""
    rng = np.random.default_rng(seed)
    kinds = ["chance"] * int(rng.integers(2, chances + 1)) + ["decision"] * int(rng.integers(1, 4))
    rng.shuffle(kinds)
    sizes, nodes, decisions = {}, [], []

    def some(most, least=0):
        return rng.choice(list(sizes), min(rng.integers(least, most + 1), len(sizes)), replace=False).tolist()

    for number, kind in enumerate(kinds):
        name, parents = f"n{number}", some(2 if kind == "chance" else 1)
        states = "abc"[: rng.choice([1, 2, 3], p=[0.05, 0.65, 0.3])]
        if kind == "chance":
            table = rng.random([*map(sizes.get, parents), len(states)])
            table[(rng.random(table.shape) < zeros) & (table < table.max(-1, keepdims=True))] = 0
            nodes.append(chance(name, states, (table / table.sum(-1, keepdims=True)).tolist(), *parents))
        else:
            nodes.append(decision(name, states, *dict.fromkeys(parents + [each["name"] for each in decisions[-1:]])))
            decisions.append(nodes[-1])
            before_last = dict(sizes)
        sizes[name] = len(states)
    for number in range(rng.integers(1, 4)):
        parents = list(dict.fromkeys([*some(2, 1), decisions[-1 - number % len(decisions)]["name"]]))[: 3 - number // 2]
        nodes.append(utility(f"u{number}", rng.normal(0, 10, [*map(sizes.get, parents)]).tolist(), *parents))
    sizes = before_last
    for number in range(readings):
        parents = some(3, 2)
        cells = np.empty([*map(sizes.get, parents)], dtype=object)
        for place in np.ndindex(cells.shape):
            absent = parents and rng.random() < 0.1
            cells[place] = None if absent else normal(rng.uniform(-2, 2), rng.uniform(0.8, 1.3))
        nodes.append(observation(f"x{number}", cells.tolist(), *parents))
        decisions[-1]["parents"].append(f"x{number}")
    return network(*(nodes[place] for place in rng.permutation(len(nodes))))
