"""A network as a Bayesian network, in which each decision follows its best policy."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice, Range
from cutwise.networks.continuous.early_reading import EarlyReading
from cutwise.networks.continuous.elimination import ContinuousMaxOut
from cutwise.networks.continuous.policy_factor import policy_factor
from cutwise.networks.inference.belief_propagation import Factor, chance_factors, propagations
from cutwise.networks.inference.elimination_steps import MaxOut
from cutwise.networks.inference.evidence import NodeEvidence, Reading, log_likelihoods
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.information_sets import InformationSets
from cutwise.networks.model.strategic_form import strategic_form
from cutwise.networks.variable_elimination import Elimination


class Asked(NamedTuple):
    nodes: dict[int, list[int]]
    """The lists of nodes whose joint probabilities are wanted."""
    freed: Collection[int] = ()
    """Decisions that are cut off from their policies, as by Pearl's do-operator. Each action has weight 1."""


class Posterior(NamedTuple):
    log_probability: float
    """Of the evidence."""
    joints: dict[int, Floats]
    warnings: list[Notice]


class _Solved(NamedTuple):
    graph: Graph
    """With an early reading at its quadrature's points."""
    plan: Elimination | None
    cuts: Floats = np.empty(0)


class BestPolicy:
    """It is solved once. Only evidence on an early reading needs another quadrature, and so another solution."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._solved: _Solved | None = None

    def posterior(self, evidence: NodeEvidence, asked: dict[int, list[int]]) -> Posterior:
        """The joint probabilities of each list of nodes, without those whose states the evidence fixes."""
        return self.posteriors(evidence, [Asked(asked)])[0]

    @np.errstate(all="ignore")
    def posteriors(self, evidence: NodeEvidence, questions: Iterable[Asked]) -> list[Posterior]:
        """The same for several questions, which share one solution."""
        with strategic_form(self.graph, self.graph.strategic_from) as form:
            solved = self._solve(form, evidence)
            factors = _factors(solved, evidence)
            return [_posterior(solved, factors, evidence, question) for question in questions]

    def factors(self) -> tuple[Graph, dict[int, list[Factor]]]:
        """The network as it was solved, and each node's factors without evidence."""
        nothing = NodeEvidence({}, {})
        with strategic_form(self.graph, self.graph.strategic_from) as form:
            solved = self._solve(form, nothing)
            return solved.graph, _factors(solved, nothing)

    def _solve(self, form: Graph, evidence: NodeEvidence) -> _Solved:
        if form.early_reading in evidence.readings:
            return _solve(form, evidence.readings[form.early_reading])
        self._solved = self._solved or _solve(form)
        return self._solved


def _solve(graph: Graph, finding: Reading | None = None) -> _Solved:
    if graph.early_reading is not None:
        info, plan, _, cuts = EarlyReading(graph, graph.early_reading).integrate(finding)
        return _Solved(info.graph, plan, cuts)
    if not graph.decisions:
        return _Solved(graph, None)
    plan = Elimination.within_limit(InformationSets(graph))
    plan.run()
    return _Solved(graph, plan)


def _posterior(solved: _Solved, factors: dict[int, list[Factor]], evidence: NodeEvidence, asked: Asked) -> Posterior:
    graph, early = solved.graph, solved.graph.tabulated
    factors = factors | {node: [Factor([node], np.zeros(graph.sizes[node]))] for node in asked.freed}
    # An early reading's states are points, so the evidence on it is among the factors.
    observed = {node: state for node, state in evidence.states.items() if node != early}
    wanted = {key: [node for node in nodes if node not in evidence.states] for key, nodes in asked.nodes.items()}
    planned = list(propagations(graph, factors, observed, wanted, evidence.states))
    joints: dict[int, Floats] = {}
    while planned:
        log_probability, found = planned.pop().run()
        joints |= found
        if log_probability == -np.inf:
            break
    for key, joint in joints.items():
        if early is not None and early in wanted[key]:
            joints[key] = np.add.reduceat(joint, [0, graph.sizes[early] - 1], wanted[key].index(early))
    return Posterior(log_probability, joints, solved.plan.warnings() if solved.plan else [])


def _factors(solved: _Solved, evidence: NodeEvidence) -> dict[int, list[Factor]]:
    """Each node's log probabilities, and the likelihoods of its readings. A decision's are its best policy."""
    graph, plan, cuts = solved
    factors, early = chance_factors(graph), graph.tabulated
    if early is not None and early in evidence.states:
        fits = _consistent_points(
            graph.sizes[early], cuts, evidence.states[early], evidence.readings.get(early, Range())
        )
        factors[early].append(Factor([early], np.log(fits)))
        # With one point left, the last decision need be solved for that one alone.
        states = {node: state for node, state in evidence.states.items() if node != early}
        evidence = evidence._replace(states=states | ({early: int(fits.argmax())} if fits.sum() == 1 else {}))
    likelihoods = {
        node: log_likelihoods(graph, node, reading) for node, reading in evidence.readings.items() if node != early
    }
    for node, by_source in likelihoods.items():
        factors[node].append(Factor(graph.parents[node], by_source[graph.sources[node]]))
    for step in plan.history if plan else ():
        if isinstance(step, MaxOut):
            policy = step.policy()
            factors[step.decision] = [Factor(policy.scope, np.log(policy.values))]
        elif isinstance(step, ContinuousMaxOut):
            factors[step.decision] = [policy_factor(graph, step, evidence, likelihoods)]
    return factors


def _consistent_points(count: int, cuts: Floats, state: int, finding: Reading) -> Floats:
    """1 for each state of an early reading that agrees with the evidence: its points, an exact reading, or none."""
    fits = np.zeros(count)
    if state:
        fits[-1] = 1
    elif isinstance(finding, Range):
        lower, upper = finding.ends
        fits[:-1] = (np.append(-np.inf, cuts) >= lower) & (np.append(cuts, np.inf) <= upper)
    else:
        fits[-2] = 1
    return fits
