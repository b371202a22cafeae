"""A reading x that feeds a decision before the last.

Given x, the rest is an ordinary network. So x becomes a chance node whose states are chosen points: first probes, which
find the roots at which some decision's best action changes, and then the nodes of a quadrature whose panels end at
those roots. No action changes within a panel, so nothing is lost as it would be in bins.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.contract.models import Range
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.quadrature import Quadrature, by_panel, roughness, subdivided
from cutwise.decision.rule import Rule
from cutwise.decision.search.adaptive_scan import may_hide_a_region
from cutwise.distributions.laws.analytic import finite_ends
from cutwise.distributions.laws.conditioning import conditioned
from cutwise.networks.continuous.bayes_rules import secant_root
from cutwise.networks.continuous.elimination import ContinuousMaxOut
from cutwise.networks.inference.elimination_steps import SumOut, first_argmax
from cutwise.networks.inference.evidence import Reading, log_likelihoods
from cutwise.networks.inference.potentials import Potential
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.information_sets import InformationSets
from cutwise.networks.variable_elimination import Elimination

# A bracket shrinks to 1/4096 of a scan step, and a secant across that is good to about 1e-9 of a spread.
_ROUNDS, _PARTS = 3, 16
_SCAN_POINTS_PER_PANEL = 6
_MOST_SPLITS = 6
# As shares of the payoffs: a lead that is only rounding, and a panel's roughness times its mass that is too much.
_NOISE, _ROUGH = 1e-12, 1e-7
# A state that a probe all but rules out keeps a tiny weight, since a context may leave only that state.
_LEAST_LOG = -500.0
# The weight of a point that must have a policy, and must not change any sum.
_WEIGHTLESS = 1e-40
# Below this, underflow may have chosen a point's action.
_LEAST_PROBABILITY = 1e-200


class Integrated(NamedTuple):
    """A network solved with its early reading at a quadrature's points."""

    info: InformationSets
    plan: Elimination
    expected_utility: float
    cuts: Floats
    """Between neighbouring points."""

    def rule(self, actions: Indices, probabilities: Floats) -> Rule:
        """The cutoffs in one context, from the action at each point and how often the point occurs there."""
        # No root was sought in the tails beyond the outer edges.
        points = np.flatnonzero(probabilities[1 : len(self.cuts)] > _LEAST_PROBABILITY) + 1
        if not len(points):
            return Rule([], [int(actions[probabilities.argmax()])])
        changes = np.diff(actions[points]).nonzero()[0]
        before, after = points[changes], points[changes + 1]
        thresholds = self.cuts[before] / 2 + self.cuts[after - 1] / 2
        return Rule.tidy(thresholds.tolist(), actions[np.append(points[0], after)].tolist())


class EarlyReading:
    def __init__(self, graph: Graph, node: int) -> None:
        self._graph, self._node = graph, node
        self._sources = graph.sources_of(node)
        self._conditionals = Conditionals([graph.distributions[source].law() for source in self._sources])

    @np.errstate(all="ignore")
    def integrate(self, finding: Reading | None = None, *, to_list: bool = False) -> Integrated:
        """A finding that is a range ends on panels' edges. An exact one is one more point, after the quadrature's."""
        scan, ends, exact = self._conditionals.points(), np.empty(0), np.empty((len(self._sources), 0))
        if isinstance(finding, Range):
            ends = finite_ends(finding.ends)
            inside = [conditioned(law, *finding.ends)[1] for law in self._conditionals.laws]
            scan = np.unique(np.concatenate([scan, *(law.scan_points() for law in inside if law)]))
        elif finding is not None:
            logs = log_likelihoods(self._graph, self._node, finding)[self._sources, None]
            exact = _WEIGHTLESS * _likelihoods(logs)
        panels = scan[:: _SCAN_POINTS_PER_PANEL if self._graph.readings else len(scan)]
        edges = np.unique(
            np.concatenate([panels, scan[-1:], self._conditionals.breakpoints(), ends, self._roots(scan)])
        )
        for _ in range(_MOST_SPLITS):
            quadrature = Quadrature.on(self._conditionals, edges)
            info = self._at_points(np.hstack([quadrature.masses, exact]))
            plan = Elimination.for_listing(info) if to_list else Elimination.within_limit(info)
            [(_, utility)] = plan.run()
            if not (rough := self._rough_panels(plan, quadrature)).any():
                break
            edges = np.union1d(edges, subdivided(edges[:-1][rough], edges[1:][rough], 4))
        return Integrated(info, plan, utility, quadrature.cuts)

    def _at_points(self, weights: Floats) -> InformationSets:
        return InformationSets(self._graph.at_points(self._node, weights))

    def _roots(self, scan: Floats) -> Floats:
        """Where the best action changes, for any decision in any context."""
        roots, x = [np.empty(0)], scan[None]
        for rounds_left in reversed(range(_ROUNDS + 1)):
            points = x.ravel()
            widths = np.diff(points)
            is_bracket = np.arange(1, x.size) % x.shape[1] > 0
            is_wide = (widths > _PARTS * np.spacing(np.abs(points[1:])) + 1e-270) & bool(rounds_left)
            to_divide = np.zeros(len(widths), np.bool_)
            for worth in self._worth_at(points):
                top = worth.max(0)
                best, scale = first_argmax(worth, top, self._graph.smallest_payoff), np.abs(top) + np.abs(top).mean()
                contexts, places = ((best[:, 1:] != best[:, :-1]) & is_bracket).nonzero()
                before, after = best[contexts, places], best[contexts, places + 1]
                leads = [worth[before, contexts, end] - worth[after, contexts, end] for end in (places, places + 1)]
                is_open = is_wide[places] & (leads[0] - leads[1] > _NOISE * scale[contexts, places])
                to_divide[places[is_open]] = True
                roots.append(secant_root(points[places], points[places + 1], *leads)[~is_open])
                if rounds_left == _ROUNDS:
                    margins = np.nan_to_num((top - worth) / scale).reshape(-1, len(points))
                    to_divide[may_hide_a_region(points, margins, to_divide, discrete=False, is_first=False)] = True
            if not to_divide.any():
                break
            x = subdivided(points[:-1][to_divide], points[1:][to_divide], _PARTS)
        return np.concatenate(roots)

    def _worth_at(self, points: Floats) -> Iterator[Floats]:
        """For each decision that heeds the reading: expected utilities by action, context and point."""
        logs = self._conditionals.log_densities(points).clip(max=1e300)
        plan = Elimination.within_limit(self._at_points(_likelihoods(logs - logs.max(0, initial=-1e300))))
        plan.run()
        for step in plan.history:
            if not isinstance(step, SumOut) and self._node in step.context:
                yield self._by_point(step.worth, len(points)).reshape(len(step.worth.values), -1, len(points))

    def _rough_panels(self, plan: Elimination, quadrature: Quadrature) -> Mask:
        """Only a later reading's value is curved within a panel. All else is linear in the masses, and so exact."""
        masses, last = by_panel(quadrature.masses).sum(-1).max(0), plan.history[-1]
        if not isinstance(last, ContinuousMaxOut) or self._node not in last.context:
            return np.zeros(len(masses), np.bool_)
        values = self._by_point(last.utilities[0], len(quadrature.points))
        scale = np.abs(values) @ quadrature.masses.max(0) + self._graph.smallest_payoff
        return (roughness(values) * masses > _ROUGH * scale[:, None]).any(0)  # type: ignore[no-any-return]

    def _by_point(self, table: Potential, count: int) -> Floats:
        return np.moveaxis(table.values, table.scope.index(self._node), -1)[..., :count].reshape(-1, count)


def _likelihoods(logs: Floats) -> Floats:
    return np.where(logs > -np.inf, np.exp(np.maximum(logs, _LEAST_LOG)), 0)


def expected_utility(graph: Graph) -> float:
    """The maximum expected utility alone, of any network."""
    if graph.early_reading is not None:
        return EarlyReading(graph, graph.early_reading).integrate().expected_utility
    return Elimination.within_limit(InformationSets(graph)).run()[0][1]
