"""From a network to its `Policy`. Variable elimination finds the best action in every context, reached or not."""

from functools import lru_cache

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import InputError
from cutwise.decision.conditionals import Conditionals
from cutwise.distributions.laws.joint import OUTLYING_TAIL
from cutwise.networks.continuous.early_reading import EarlyReading, Integrated
from cutwise.networks.continuous.elimination import ContinuousMaxOut
from cutwise.networks.continuous.subproblem import PooledStates, Subproblem
from cutwise.networks.inference.belief_propagation import Factor, chance_factors, propagations
from cutwise.networks.inference.elimination_steps import MaxOut, SumOut
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.information_sets import InformationSets
from cutwise.networks.model.network import Network
from cutwise.networks.model.strategic_form import first_actions, strategic_form
from cutwise.networks.serving.policy import IMPOSSIBLE, ContextRule, Policy, Stage
from cutwise.networks.variable_elimination import Elimination


@np.errstate(all="ignore")
def policy_of(network: Network) -> Policy:
    graph = network.graph
    if not graph.decisions:
        raise InputError("This network has no decision, so it has no action to give. Add one, or query it.", "nodes")
    stages = (
        _stages(graph) if (graph.early_reading, graph.strategic_from) == (None, None) else _stages_on_readings(graph)
    )
    known = dict.fromkeys(node for decision in graph.decisions for node in (*graph.parents[decision], decision))
    return Policy(
        stages=stages,
        states={graph.names[node]: graph.states[node] for node in known},
        usual={graph.names[node]: _usual(graph, node) for node in known if node in graph.sources},
        distributions=graph.distributions if any(rule.sources for stage in stages for rule in stage.rules) else [],
    )


def _stages(graph: Graph) -> list[Stage]:
    plan = Elimination.within_limit(InformationSets(graph))
    plan.run()
    steps = [step for step in plan.history if not isinstance(step, SumOut)]
    possible = _context_probabilities(graph, {step.decision: list(step.context) for step in steps})
    return [_stage(graph, step, possible[step.decision] > 0) for step in steps]


def _stages_on_readings(graph: Graph) -> list[Stage]:
    with strategic_form(graph, graph.strategic_from) as form:
        earlier = _earlier_stages(form)
    return [*earlier, *(_stage_on_all_readings(graph, decision) for decision in graph.decisions[len(earlier) :])]


def _earlier_stages(graph: Graph) -> list[Stage]:
    """Those of all decisions but the last, with cutoffs where they heed an early reading."""
    if (reading := graph.early_reading) is None:
        return _stages(graph)[:-1] if graph.decisions[1:] else []
    integrated = EarlyReading(graph, reading).integrate()
    steps = [step for step in integrated.plan.history[:-1] if isinstance(step, MaxOut)]
    joints = _context_probabilities(integrated.info.graph, {step.decision: list(step.context) for step in steps})
    return [
        _stage_on_reading(graph, reading, integrated, step, joints[step.decision])
        if reading in step.context
        else _stage(graph, step, joints[step.decision] > 0)
        for step in steps
    ]


def _stage_on_all_readings(graph: Graph, decision: int) -> Stage:
    """A decision after which nothing is measured. To it, it makes no difference when each reading was taken."""
    with strategic_form(graph.deferring(decision), decision) as form:
        step = Elimination.within_limit(InformationSets(form)).posed()
        [possible] = _context_probabilities(form, {step.decision: list(step.context)}).values()
        stage, first = _stage(form, step, possible > 0), first_actions(form, decision)
    rules = [rule.model_copy(update={"actions": [first[each] for each in rule.actions]}) for rule in stage.rules]
    return stage.model_copy(update={"rules": rules})


def _stage_on_reading(graph: Graph, reading: int, integrated: Integrated, step: MaxOut, joint: Floats) -> Stage:
    axis, labels = step.context.index(reading), graph.states[step.decision]
    actions, joint = np.moveaxis(step.actions, axis, -1), np.moveaxis(joint, axis, -1)
    rules = [ContextRule(actions=[label]) for label in labels]
    # The last axis is the observation's two states: measured, or not.
    table = np.full((*actions.shape[:-1], 2), IMPOSSIBLE)
    table[..., 1] = np.where(joint[..., -1] > 0, actions[..., -1], IMPOSSIBLE)
    for context in map(tuple, np.argwhere(joint[..., :-1].any(-1))):
        thresholds, taken = integrated.rule(actions[context][:-1], joint[context][:-1])
        readings = [graph.names[reading]] if thresholds else []
        rule = ContextRule(actions=[labels[action] for action in taken], readings=readings, thresholds=thresholds)
        rules += [rule] * (rule not in rules)
        table[*context, 0] = rules.index(rule)
    others = [node for node in step.context if node != reading]
    return _tabled(graph, step.decision, [*others, reading], table, rules)


def _context_probabilities(graph: Graph, contexts: dict[int, list[int]]) -> dict[int, Floats]:
    """For each decision, if all were taken at random: so 0 only where no earlier actions can lead."""
    factors = chance_factors(graph) | {node: [Factor([node], np.zeros(graph.sizes[node]))] for node in graph.decisions}
    runs = (propagation.run()[1] for propagation in propagations(graph, factors, {}, contexts))
    return {decision: joint for joints in runs for decision, joint in joints.items()}


def _stage(graph: Graph, step: MaxOut | ContinuousMaxOut, possible: np.ndarray) -> Stage:
    actions = graph.states[step.decision]
    if isinstance(step, MaxOut):
        rules = [ContextRule(actions=[action]) for action in actions]
        table = np.where(possible, step.actions, IMPOSSIBLE)
    else:
        rule_of = lru_cache(None)(lambda action, subproblem: _rule(graph, actions, action, subproblem))
        table, distinct = np.full(possible.shape, IMPOSSIBLE), dict[str, tuple[int, ContextRule]]()
        for context in np.flatnonzero(possible).tolist():
            rule = rule_of(*step.at(context))
            table.flat[context] = distinct.setdefault(rule.model_dump_json(), (len(distinct), rule))[0]
        rules = [rule for _, rule in distinct.values()]
    return _tabled(graph, step.decision, list(step.context), table, rules)


def _tabled(graph: Graph, decision: int, context: list[int], table: Indices, rules: list[ContextRule]) -> Stage:
    nodes, table = _without_irrelevant_nodes(graph, context, table)
    names = [graph.names[node] for node in nodes]
    return Stage(decision=graph.names[decision], context=names, table=table.ravel().tolist(), rules=rules)


def _rule(graph: Graph, actions: list[str], prior_action: int, subproblem: Subproblem) -> ContextRule:
    if not subproblem.poses_problem:
        return ContextRule(actions=[actions[prior_action]])
    readings = [graph.names[node] for node in subproblem.readings]
    if len(readings) == 1:
        solution = subproblem.solution
        regions = [region.action for region in solution.regions]
        return ContextRule(actions=regions, readings=readings, thresholds=solution.thresholds)
    pooled = PooledStates.of(subproblem.weights, subproblem.payoffs, subproblem.sources)
    sources = [list(own) for own in pooled.sources]
    return ContextRule(actions=actions, readings=readings, sources=sources, losses=pooled.losses.tolist())


def _without_irrelevant_nodes(graph: Graph, context: list[int], table: Indices) -> tuple[list[int], Indices]:
    """Drops each node whose possible states all have the same rule, so that callers need not send it.

    An earlier decision is always sent, and stays if it tells which contexts can occur.
    """
    for axis in reversed(range(len(context))):
        common = table.max(axis, keepdims=True)
        is_chance = context[axis] in graph.chances
        if ((table == common) | (is_chance & (table == IMPOSSIBLE))).all():
            context, table = context[:axis] + context[axis + 1 :], common.squeeze(axis)
    return context, table


def _usual(graph: Graph, node: int) -> list[float]:
    sources = graph.sources_of(node)
    if not sources:
        return []
    laws = Conditionals([graph.distributions[source].law() for source in sources])
    lows, highs = laws.quantiles(OUTLYING_TAIL), np.nextafter(laws.quantiles(OUTLYING_TAIL, upper=True), np.inf)
    ends: list[float] = []
    for low, high in sorted(np.nan_to_num([lows, highs]).T.tolist()):
        if ends and low <= ends[-1]:
            ends[-1] = max(ends[-1], high)
        else:
            ends += [low, high]
    return ends
