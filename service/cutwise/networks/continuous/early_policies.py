"""Policies as users read them, where a reading feeds an early decision: its points are joined into regions."""

import math
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from cutwise.contract.arrays import Indices
from cutwise.contract.errors import InputError
from cutwise.decision.problem import Problem
from cutwise.networks.continuous.early_reading import Integrated
from cutwise.networks.continuous.elimination import ContinuousMaxOut
from cutwise.networks.inference.elimination_steps import MaxOut
from cutwise.networks.model.graph import MEASURED_OR_NOT, Graph
from cutwise.networks.model.information_sets import InformationSets
from cutwise.networks.policies import Contexts, contexts_of, entries_of, rule_in
from cutwise.networks.variable_elimination import Elimination


class _Point(NamedTuple):
    state: int
    probability: float
    context: int
    """Numbered over the step's context."""


def policies_on_reading(graph: Graph, reading: int, integrated: Integrated) -> dict[str, list[dict[str, Any]]]:
    listing = _Listing(graph, reading, integrated)
    contexts = contexts_of(integrated.plan, integrated.info)
    return {graph.names[each.step.decision]: listing.entries(each) for each in contexts}


class _Listing:
    def __init__(self, graph: Graph, reading: int, integrated: Integrated) -> None:
        self._graph, self._reading, self._name = graph, reading, graph.names[reading]
        self._tabulated, self._integrated = integrated.info.graph, integrated

    def entries(self, contexts: Contexts) -> list[dict[str, Any]]:
        step, name = contexts.step, self._name
        if name not in contexts.givens[0]:
            return entries_of(self._tabulated, contexts)
        shape = [self._tabulated.sizes[node] for node in step.context]
        numbers = contexts.looked_up(np.arange(math.prod(shape)).reshape(shape))
        groups = defaultdict[tuple[tuple[tuple[str, str], ...], bool], list[_Point]](list)
        for given, probability, number in zip(contexts.givens, contexts.probabilities, numbers, strict=True):
            others = tuple([item for item in given.items() if item[0] != name])
            is_absent = given[name] == MEASURED_OR_NOT[1]
            groups[others, is_absent].append(_Point(-1 if is_absent else int(given[name]), probability, number))
        # As at the last decision, `given` shows whether there is a reading only where that is news.
        is_informative = any((others, not is_absent) in groups for others, is_absent in groups)
        return [
            {
                "given": dict(others) | ({name: MEASURED_OR_NOT[is_absent]} if is_informative else {}),
                "probability": math.fsum(point.probability for point in points),
                **self._rule(step, dict(others), points),
            }
            for (others, is_absent), points in groups.items()
        ]

    def _rule(self, step: MaxOut | ContinuousMaxOut, given: dict[str, str], points: list[_Point]) -> dict[str, Any]:
        labels, likeliest = self._graph.states[step.decision], max(points, key=lambda point: point.probability)
        uses_reading = likeliest.state >= 0 and self._reading in step.context
        if isinstance(step, ContinuousMaxOut):
            if not uses_reading:
                return rule_in(self._tabulated, step, likeliest.context)
            if (later := step.subproblem(likeliest.context)).poses_problem:
                readings = [self._name, *(self._graph.names[node] for node in later.readings)]
                return {"readings": readings, "problem": self._joint_problem(given)}
        actions = (step.actions if isinstance(step, MaxOut) else step.prior_actions).ravel()
        if not uses_reading:
            return {"action": labels[actions[likeliest.context]]}
        regions = self._regions(points, actions, labels)
        if len(regions) == 1 and self._reading not in self._graph.parents[step.decision]:
            return {"action": regions[0]["action"]}
        return {"readings": [self._name], "thresholds": [each["lower"] for each in regions[1:]], "regions": regions}

    def _regions(self, points: list[_Point], by_context: Indices, labels: list[str]) -> list[dict[str, Any]]:
        cuts, (states, weights, contexts) = self._integrated.cuts, map(list, zip(*points, strict=True))
        actions, probabilities = np.zeros(len(cuts) + 1, np.intp), np.zeros(len(cuts) + 1)
        actions[states], probabilities[states] = by_context[contexts], weights
        thresholds, taken = self._integrated.rule(actions, probabilities)
        shares = np.bincount(np.searchsorted(thresholds, np.append(cuts, np.inf)), probabilities, len(taken))
        return [
            {"lower": lower, "upper": upper, "action": labels[action], "probability": share}
            for (lower, upper), action, share in zip(
                pairwise([None, *thresholds, None]), taken, (shares / shares.sum()).tolist(), strict=True
            )
        ]

    def _joint_problem(self, given: dict[str, str]) -> Problem | None:
        """The last decision's problem about both readings, unless that is past a problem's limits."""
        with suppress(InputError):
            graph, step = self._graph, self._both_at_last
            # What `given` leaves out cannot change the action, and the early reading is in its first state: measured.
            states = [
                graph.states[node].index(given.get(graph.names[node], graph.states[node][0])) for node in step.context
            ]
            row = np.ravel_multi_index(states, [graph.sizes[node] for node in step.context]) if states else 0
            subproblem = step.subproblem(int(row))
            if subproblem.weights.any() and self._reading in subproblem.readings:
                return subproblem.problem
        return None

    @cached_property
    def _both_at_last(self) -> ContinuousMaxOut:
        return Elimination.within_limit(InformationSets(self._graph.deferring(self._graph.decisions[-1]))).posed()
