"""A decision's policy as the entries that users read."""

from itertools import repeat

import numpy as np

from cutwise.contract import limits
from cutwise.decision.solution import Region
from cutwise.networks.answers import PolicyEntry
from cutwise.networks.contexts import Contexts
from cutwise.networks.graph import Graph
from cutwise.networks.readings import ReadingChoice
from cutwise.networks.steps import Choice


def policy_entries(graph: Graph, contexts: Contexts) -> list[PolicyEntry]:
    step, states, probabilities = contexts
    limits.CONTEXTS.check(len(probabilities), "nodes", step.decision, "parents")
    names = [graph.names[node] for node in states]
    columns = [map(graph.states[node].__getitem__, column.tolist()) for node, column in states.items()]
    givens = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)] if states else [{}]
    place = tuple([states[node] for node in step.context])
    if isinstance(step, Choice):
        actions = graph.states[step.decision]
        chosen = step.actions[place].tolist() if place else repeat(step.actions)
        return [
            PolicyEntry(given=given, probability=probability, action=actions[action])
            for given, probability, action in zip(givens, probabilities, chosen, strict=False)
        ]
    rows = np.ravel_multi_index(place, [graph.sizes[node] for node in step.context]).tolist() if place else repeat(0)
    return [
        _reading_entry(graph, step, row, given, probability)
        for given, probability, row in zip(givens, probabilities, rows, strict=False)
    ]


def _reading_entry(graph: Graph, step: ReadingChoice, row: int, given: dict[str, str], share: float) -> PolicyEntry:
    blind_action, measurement = step.at(row)
    action = graph.states[step.decision][blind_action]
    if not measurement.readings:
        return PolicyEntry(given=given, probability=share, action=action)
    readings = [graph.names[node] for node in measurement.readings]
    if not measurement.poses_problem:
        regions = [Region(lower=None, upper=None, action=action, probability=1)]
        return PolicyEntry(
            given=given, probability=share, action=action, readings=readings, thresholds=[], regions=regions
        )
    solution = measurement.solution
    return PolicyEntry(
        given=given,
        probability=share,
        readings=readings,
        thresholds=solution.thresholds,
        regions=solution.regions,
        problem=measurement.problem,
        warnings=solution.warnings,
    )
