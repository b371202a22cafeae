"""A network as users write it."""

from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from cutwise.contract.models import Model, examples
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.nodes import Node

EXAMPLE: dict[str, Any] = {
    "nodes": [
        {"name": "seal", "type": "chance", "states": ["tight", "leaking"], "table": [0.95, 0.05]},
        {
            "name": "pressure drop",
            "type": "observation",
            "parents": ["seal"],
            "table": [{"family": "normal", "mean": 4, "sd": 1.5}, {"family": "normal", "mean": 9, "sd": 1.5}],
        },
        {"name": "verdict", "type": "decision", "states": ["pass", "rework"], "parents": ["pressure drop"]},
        {"name": "margin", "type": "utility", "parents": ["seal", "verdict"], "table": [[30, 18], [-400, 18]]},
    ]
}


class Network(Model):
    """Causes, readings, decisions and payoffs, and how they depend on each other."""

    model_config = examples(EXAMPLE)

    nodes: list[Node] = Field(min_length=1, fail_fast=True)
    """The nodes, in any order, with distinct names."""

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.nodes)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        _ = self.graph
        return self
