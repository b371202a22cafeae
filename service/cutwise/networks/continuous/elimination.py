"""The elimination step for a decision that sees continuous readings: one classification problem per context."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.errors import InputError, quoted
from cutwise.networks.continuous.bayes_rules import bayes_confusions
from cutwise.networks.continuous.subproblem import Subproblem, SubproblemCache
from cutwise.networks.inference.elimination_steps import Bucket, first_argmax
from cutwise.networks.inference.potentials import CASES, Axes, Potential, divide_or_zero, nodes_of
from cutwise.networks.model.graph import UNMEASURED, Graph
from cutwise.networks.model.structure import reachable


class HiddenNodes(NamedTuple):
    """The unknown nodes that the last decision's problem is about."""

    relevant: list[int]
    """Those that change what an action pays. Their joint states are the classes."""
    nuisances: list[int]
    """Those that only move a reading."""
    consequences: set[int]
    """Those that the decision itself affects."""

    @classmethod
    def behind_readings(cls, graph: Graph, known: Collection[int]) -> Self:
        if not graph.readings:
            return cls([], [], set())
        consequences = reachable(graph.decisions[-1:], graph.children) & reachable(graph.payoffs, graph.causes)
        causes = {parent for node in consequences for parent in graph.causes[node]}
        relevant = causes.difference(consequences, known)
        nuisances = {parent for node in graph.readings for parent in graph.parents[node]}.difference(relevant, known)
        return cls(sorted(relevant), sorted(nuisances), consequences)

    @property
    def nodes(self) -> list[int]:
        return self.relevant + self.nuisances


class ContinuousMaxOut:
    """Eliminates hidden nodes H, readings x and decision D at once: u' = integral of max_D sum_H p(H, x) u(H, D) dx."""

    known = True

    def __init__(self, axes: Axes, buckets: Sequence[Bucket], graph: Graph, hidden: HiddenNodes) -> None:
        self._axes, self._graph, self.hidden = axes, graph, hidden
        self.decision = decision = graph.decisions[-1]
        self.cache = SubproblemCache(graph, hidden.relevant, hidden.nuisances)
        utilities = [table for bucket in buckets for table in bucket.utilities]
        self._payoffs = [table for table in utilities if decision in table.scope]
        self._others = [table for table in utilities if decision not in table.scope]
        self._chances = [table for bucket in buckets for table in bucket.chances]
        self._sources = [axes.table(graph.parents[node], graph.sources[node]) for node in graph.readings]  # type: ignore[arg-type]

        count = len(hidden.nodes)
        self._joint = axes.reserve(nodes_of(self._chances))
        whole = axes.reserve(nodes_of([*self._chances, *self._payoffs, *self._sources]) | {decision})
        self._context = whole[count + 1 :]
        self._context_shape = axes.shape(self._context)
        self.context = tuple(node for node in self._context if node != CASES)
        heads = sum(table.heads for table in self._chances) - count
        self.chances = [Potential(self._joint[count:], heads=heads)] if heads else []
        self._others_joint = [axes.reserve({*self._joint, *table.scope}) for table in self._others]
        self.utilities = [Potential(self._context), *(Potential(joint[count:]) for joint in self._others_joint)]
        self.context_count = axes.cells(self.context)

    def run(self) -> None:
        self.pose()
        self.utilities[0].values = self._values().reshape(self._context_shape)

    def pose(self) -> None:
        """Finds each context's weights, its payoffs, and its best action without a reading."""
        axes, hidden, context = self._axes, self.hidden, self._context
        leading = tuple(range(len(hidden.nodes)))
        joint = axes.combine(self._chances, self._joint) if self._chances else np.ones(())
        total = joint.sum(leading)
        conditional = Potential(self._joint, divide_or_zero(joint, total))
        for table in self.chances:
            table.values = total
        for table, scope, mean in zip(self._others, self._others_joint, self.utilities[1:], strict=True):
            mean.values = (axes.expand(conditional, scope) * axes.expand(table, scope)).sum(leading)

        # From here on the last axis runs over the contexts.
        classes, nuisances = axes.cells(hidden.relevant), axes.cells(hidden.nuisances)
        scope = (*hidden.nodes, *context)
        self._weights = axes.broadcast(conditional, scope).reshape(classes, nuisances, -1)
        self._sources_by_context = [axes.broadcast(table, scope) for table in self._sources]
        scope = (*hidden.relevant, self.decision, *context)
        payoffs = sum((axes.expand(table, scope) for table in self._payoffs), np.zeros(axes.shape(scope)))
        self._payoffs_by_context = payoffs.reshape(classes, axes.sizes[self.decision], -1)
        self._cases = axes.cells(context) // self.context_count
        priors = self._weights.sum(1)[:, None]
        worth = self._prior_utilities = (priors * self._payoffs_by_context).sum(0)
        self.prior_actions = first_argmax(worth, worth.max(0), self._graph.smallest_payoff)

    def _values(self) -> Floats:
        payoffs, priors = self._payoffs_by_context, self._weights.sum(1)[:, None]
        values: Floats = self._prior_utilities.max(0)
        has_regret = (priors * (payoffs.max(1, keepdims=True) - payoffs)).sum(0).min(0) > 0
        if self._graph.tabulated is not None:
            return self._values_at_points(values, has_regret)
        for row in np.flatnonzero(has_regret).tolist():
            subproblem = self.subproblem(row)
            if subproblem.readings:
                # The baseline case's solutions are wanted anyway, for the policy.
                values[row] = subproblem.value if row % self._cases else subproblem.solution.expected_utility
        return values

    def _values_at_points(self, values: Floats, has_regret: Mask) -> Floats:
        """An early reading's points make hundreds of contexts, which are solved together."""
        graph, weights = self._graph, self._weights
        any_measured, count = np.zeros(len(values), np.bool_), graph.sizes[self.decision]
        self.action_probabilities = np.tile(np.eye(count)[self.prior_actions, None, None], (1, *weights.shape[:2], 1))
        """By context, payoff-relevant state, nuisance state and action."""
        for node, table in zip(graph.readings, self._sources_by_context, strict=True):
            sources = table.reshape(weights.shape)
            is_measured = ((sources != UNMEASURED) & (weights > 0)).any((0, 1))
            if (is_measured & any_measured).any():
                raise InputError(
                    f"After an earlier decision's reading, {quoted(graph.names[self.decision])} can take one more at a "
                    f"time, and {quoted(graph.names[node])} is a second. Remove it, or make it a chance node.",
                    *("nodes", self.decision, "parents", graph.parents[self.decision].index(node)),
                )
            any_measured |= is_measured
            if len(rows := np.flatnonzero(is_measured & has_regret)):
                own = graph.sources_of(node)
                problems, places = np.arange(len(rows)), np.searchsorted(own, sources[..., rows])
                cells, shares = (problems * len(own) + places).ravel(), weights[..., rows]
                gains = np.empty((len(rows), count, len(own)))
                for action in range(count):
                    terms = shares * self._payoffs_by_context[:, action][:, None, rows]
                    gains[:, action] = np.bincount(cells, terms.ravel(), gains[:, action].size).reshape(len(rows), -1)
                confusions = bayes_confusions(self.cache.conditionals(tuple(own)), gains)
                values[rows] = (gains * confusions).sum((1, 2))
                self.action_probabilities[rows] = np.moveaxis(confusions[problems, :, places], 2, 0)
        worth = np.where(any_measured, 0, self._prior_utilities).reshape(-1, *self._context_shape)
        self.worth = Potential((self.decision, *self._context), worth)
        """Each action's expected utility, where nothing more is measured."""
        return values

    def subproblem(self, row: int) -> Subproblem:
        weights = self._weights[..., row]
        place: Any = (..., *np.unravel_index(row, self._context_shape)) if self._context else ...
        sources = np.empty((*weights.shape, len(self._sources)), np.intp)
        for position, table in enumerate(self._sources_by_context):
            sources[..., position] = table[place].reshape(weights.shape)
        # The cells that can occur agree on what is measured, since that is part of the context.
        measured = sources.reshape(weights.size, -1)[weights.argmax()] != UNMEASURED
        readings = [node for node, is_measured in zip(self._graph.readings, measured, strict=True) if is_measured]
        return self.cache.subproblem(readings, weights, self._payoffs_by_context[..., row], sources[..., measured])

    def at(self, context: int) -> tuple[int, Subproblem]:
        """In one context, numbered over `self.context`: the best action without a reading, and what is measured."""
        row = context * self._cases
        return int(self.prior_actions[row]), self.subproblem(row)
