"""Where, along one number, the best policy takes other actions: found by bisection between the values tried."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from cutwise.decision.analysis.sensitivity import PolicyChange, RuleInContext
from cutwise.networks.continuous.early_policies import policies_on_reading
from cutwise.networks.continuous.early_reading import EarlyReading
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.information_sets import InformationSets
from cutwise.networks.model.strategic_form import strategic_form
from cutwise.networks.policies import policies_of
from cutwise.networks.strategies import policies_from
from cutwise.networks.variable_elimination import Elimination

MOST_CONTEXTS_SHOWN = 20
# An action that is taken less often than this within its context is no part of the policy.
_NEGLIGIBLE = 1e-9


class Optimum(NamedTuple):
    """A network solved: its value, and for each decision the entries of its policy, the likeliest first."""

    expected_utility: float
    policies: dict[str, list[dict[str, Any]]]

    @classmethod
    def of(cls, graph: Graph) -> Self:
        if graph.strategic_from is not None:
            with strategic_form(graph, graph.strategic_from) as form:
                utility, policies = cls.of(form)
            policies |= policies_from(graph, graph.strategic_from)
        elif graph.early_reading is None:
            plan = Elimination.for_listing(info := InformationSets(graph))
            [(_, utility)] = plan.run()
            policies = policies_of(plan, info)
        else:
            integrated = EarlyReading(graph, graph.early_reading).integrate(to_list=True)
            utility, policies = integrated.expected_utility, policies_on_reading(graph, graph.early_reading, integrated)
        return cls(
            utility, {name: sorted(own, key=lambda entry: -entry["probability"]) for name, own in policies.items()}
        )

    def rules(self) -> list[RuleInContext]:
        return [
            RuleInContext(
                decision=decision,
                given=entry["given"],
                thresholds=entry.get("thresholds") or [],
                actions=_actions(entry, least=0),
            )
            for decision, entries in self.policies.items()
            for entry in entries[:MOST_CONTEXTS_SHOWN]
        ]

    def differences(self, other: "Optimum") -> Iterator[tuple[str, dict[str, str], list[str], list[str]]]:
        """Each context that both policies meet and treat differently: the decision, the context, and both's actions.

        A policy is listed by what it depends on, so entries are matched on the nodes that both name.
        """
        for (decision, ours), theirs in zip(self.policies.items(), other.policies.values(), strict=True):
            shared = [node for node in ours[0]["given"] if node in theirs[0]["given"]]
            by_states: dict[tuple[str, ...], dict[tuple[str, ...], dict[str, str]]] = {}
            for entry in theirs:
                states = tuple(map(entry["given"].get, shared))
                by_states.setdefault(states, {}).setdefault(tuple(_actions(entry)), entry["given"])
            for entry in ours:
                actions = _actions(entry)
                for others, given in by_states.get(tuple(map(entry["given"].get, shared)), {}).items():
                    if list(others) != actions:
                        yield decision, entry["given"] | given, actions, list(others)

    def acts_like(self, other: "Optimum") -> bool:
        return next(self.differences(other), None) is None


def _actions(entry: dict[str, Any], least: float = _NEGLIGIBLE) -> list[str]:
    """From the lowest readings to the highest."""
    if entry.get("action") is not None:
        return [entry["action"]]
    actions: list[str] = []
    for region in map(dict, entry.get("regions") or ()):
        if region["probability"] >= least and actions[-1:] != [region["action"]]:
            actions.append(region["action"])
    return actions


def changes_along(
    optimum_at: Callable[[float], Optimum], values: Sequence[float], halvings: int
) -> Iterator[list[PolicyChange]]:
    """One list for each value at which the policy changes, on the way through `values`, which ascend or descend."""
    near = values[0]
    for end in values[1:]:
        while not (before := optimum_at(near)).acts_like(optimum_at(end)):
            far = near + (end - near) / 2**halvings
            # Actions often tie at the present value, and the change is then right beside it.
            if near != values[0] or before.acts_like(optimum_at(far)):
                far = end
                for _ in range(halvings):
                    middle = near / 2 + far / 2
                    near, far = (middle, far) if before.acts_like(optimum_at(middle)) else (near, middle)
            lower, upper = sorted([near, far])
            found = zip(range(MOST_CONTEXTS_SHOWN), optimum_at(lower).differences(optimum_at(upper)), strict=False)
            yield [
                PolicyChange(value=_shortest(lower, upper), decision=decision, given=given, below=below, above=above)
                for _, (decision, given, below, above) in found
            ]
            near = far
        near = end


def _shortest(lower: float, upper: float) -> float:
    """The number with the fewest digits in a bracket, since more would claim more than is known."""
    rounded = (float(f"{lower / 2 + upper / 2:.{digits}g}") for digits in range(1, 18))
    return 0.0 if lower <= 0 <= upper else next((value for value in rounded if lower <= value <= upper), upper)
