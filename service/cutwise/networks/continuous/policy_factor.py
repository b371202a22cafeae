"""The last decision's policy as a factor: P(action | context, hidden nodes, evidence on the readings)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Range
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.rule import Rule
from cutwise.decision.search.rule_space import RuleSpace
from cutwise.distributions.families.catalogue import Distribution
from cutwise.distributions.law import Law
from cutwise.distributions.laws.conditioning import conditioned
from cutwise.networks.continuous.classes import HiddenClass, problem_of
from cutwise.networks.continuous.elimination import ContinuousMaxOut
from cutwise.networks.continuous.subproblem import PooledStates, Subproblem
from cutwise.networks.inference.belief_propagation import Factor, slices
from cutwise.networks.inference.evidence import NodeEvidence, Reading
from cutwise.networks.inference.potentials import divide_or_zero
from cutwise.networks.model.graph import Graph

# A state that the readings all but rule out keeps a tiny weight, since other evidence may leave only that state.
_LEAST_LOG_WEIGHT = -600.0


def policy_factor(graph: Graph, step: ContinuousMaxOut, evidence: NodeEvidence, logs: dict[int, Floats]) -> Factor:
    """`logs` are the log likelihoods of the evidence on each reading."""
    nodes = [*step.context, *step.hidden.nodes, step.decision]
    shape = [graph.sizes[node] for node in nodes]
    if graph.tabulated is not None and graph.tabulated not in evidence.states:
        # Evidence on a later reading is only taken with the early one fixed.
        return Factor(nodes, np.log(step.action_probabilities).reshape(shape))
    # The warning is about this query's own integrals.
    step.cache.standard_error = 0.0
    table = np.zeros(shape)
    by_context = table.reshape(step.context_count, -1, graph.sizes[step.decision])
    fitting = slices(step.context, evidence.states)
    actions = lru_cache(None)(lambda subproblem: _action_probabilities(subproblem, evidence, logs))
    for context in np.arange(step.context_count).reshape(table.shape[: len(fitting)])[fitting].ravel().tolist():
        prior_action, subproblem = step.at(context)
        if not subproblem.poses_problem or not subproblem.weights.any():
            by_context[context, :, prior_action] = 1
        else:
            by_context[context] = actions(subproblem)
    return Factor(nodes, np.log(table))


def _action_probabilities(subproblem: Subproblem, evidence: NodeEvidence, likelihoods: dict[int, Floats]) -> Floats:
    """One row for each hidden state. Evidence on some readings leaves a smaller problem about the others."""
    cache, readings, count = subproblem.cache, subproblem.readings, subproblem.cache.action_count
    findings = [evidence.readings.get(node, Range()) for node in readings]
    left = [place for place, finding in enumerate(findings) if isinstance(finding, Range) or len(readings) == 1]
    weights = _posterior(subproblem, likelihoods, left)
    actions = np.zeros((weights.size, count))
    if not weights.any():
        return actions
    sources = subproblem.sources[..., left]
    pooled = PooledStates.of(weights, subproblem.payoffs, sources)
    if len(left) == 1:
        conditionals = cache.conditionals(tuple(own[0] for own in pooled.sources))
        # The listed cutoff, to its last digit, says where a reading on it goes.
        if len(readings) == 1:
            rule = Rule.of(subproblem.solution)
        else:
            rule = RuleSpace(conditionals, count, None).best(pooled.losses).rule
        laws = [cache.graph.distributions[own[0]].law() for own in pooled.sources]
        chances = _given_one_reading(rule, laws, findings[left[0]], count)
    elif len(pooled.sources) == 1:
        chances = np.eye(count)[[pooled.losses[0].argmin()]]
    else:
        intervals = [finding for finding in findings if isinstance(finding, Range)]
        chances = _given_several_readings(subproblem, [readings[place] for place in left], pooled, intervals)
    by_sources = dict(zip(pooled.sources, chances, strict=True))
    for cell, own in enumerate(sources.reshape(weights.size, len(left)).tolist()):
        actions[cell] = by_sources.get(tuple(own), 0)
    return actions


def _posterior(subproblem: Subproblem, likelihoods: dict[int, Floats], left: list[int]) -> Floats:
    """The hidden states' posterior. If one reading alone is unfixed, its own evidence is left out."""
    logs = np.log(subproblem.weights)
    for place, node in enumerate(subproblem.readings):
        if node in likelihoods and left != [place]:
            logs += likelihoods[node][subproblem.sources[..., place]]
    weights = np.where(logs > -np.inf, np.exp(np.maximum(logs - logs.max(), _LEAST_LOG_WEIGHT)), 0)
    return divide_or_zero(weights, weights.sum())


def _given_one_reading(rule: Rule, laws: Sequence[Law], finding: Reading, action_count: int) -> Floats:
    if not isinstance(finding, Range):
        return np.eye(action_count)[rule.actions_at(np.full(len(laws), finding))]
    # A law with nothing in the interval is ruled out by its likelihood, so its row may be any.
    inside = Conditionals([conditioned(law, *finding.ends)[1] or law for law in laws])
    return rule.confusion(inside.masses(rule.thresholds), action_count)


def _given_several_readings(
    subproblem: Subproblem, readings: list[int], pooled: PooledStates, intervals: Sequence[Range]
) -> Floats:
    cache, distributions, classes = subproblem.cache, list[Any](), []
    for number, (own, weight, gains) in enumerate(zip(pooled.sources, pooled.weights, pooled.gains, strict=True)):
        places = tuple(range(len(distributions), len(distributions) + len(own)))
        distributions += map(_within, (cache.graph.distributions[source] for source in own), intervals)
        classes.append(HiddenClass(str(number), float(weight), (gains / weight).tolist(), {places: 1.0}))
    solution = cache.solve(problem_of(cache.graph, readings, classes, distributions))
    return solution.confusion_table()


def _within(distribution: Distribution, interval: Range) -> Any:
    if interval == Range():
        return distribution
    return {"family": "mixture", "components": [{"weight": 1, "distribution": distribution}], "truncate": interval}
