"""A solved network, ready to give each case its next action."""

from bisect import bisect_right
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutwise.contract.arguments import ArrayLike, Fields
from cutwise.contract.errors import InputError, quoted, within
from cutwise.contract.reading import read
from cutwise.decision.predict.actions import NO_ACTION, Actions
from cutwise.decision.predict.batch import Batch, Classification, batch_of
from cutwise.distributions.cost import Extent
from cutwise.networks.model.network import Network
from cutwise.networks.serving.bayes_rule import Likelihoods
from cutwise.networks.serving.cases import Case, CaseReader
from cutwise.networks.serving.extraction import policy_of
from cutwise.networks.serving.policy import IMPOSSIBLE, ContextRule, Policy, Stage

_ONLY_FOR_PROBLEMS = [name for name, field in Batch.model_fields.items() if field.default is None]
_UNKNOWN = -2
_MOST_CONTEXTS_SEARCHED = 256


class NetworkClassifier:
    """A network, solved once, that gives any number of cases their next action. It can be pickled.

    Args:
        network: The network, as a dict or a model; or the `policy` of another of these.

    Example:
        >>> part = {"name": "part", "type": "chance", "states": ["good", "bad"], "table": [0.75, 0.25]}
        >>> fate = {"name": "fate", "type": "decision", "states": ["ship", "scrap"], "parents": ["part"]}
        >>> gain = {"name": "gain", "type": "utility", "parents": ["part", "fate"], "table": [[8, 0], [-40, 0]]}
        >>> cutwise.NetworkClassifier({"nodes": [part, fate, gain]}).classify([{"part": "bad"}]).actions
        ['scrap']
    """

    def __init__(self, network: Network | Policy | Fields) -> None:
        self.policy = policy = network if isinstance(network, Policy) else policy_of(read(Network, network))
        self._reader, self._likelihoods = CaseReader(policy), Likelihoods(policy)
        self._stages = [_RuleTable(stage, policy) for stage in policy.stages]
        actions = dict.fromkeys(action for stage in policy.stages for action in policy.states[stage.decision])
        self._codes = {action: code for code, action in enumerate(actions)}
        self._names = np.array([*actions, None], dtype=object)
        longest = max(map(len, [*policy.states, *actions]))
        self._case_cost = 20 + 2 * len(policy.states) + longest / 50

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(NetworkClassifier, self.policy), ()

    def __repr__(self) -> str:
        return f"NetworkClassifier(decisions={[stage.decision for stage in self._stages]})"

    def classify(self, observations: ArrayLike | list[Any] | Batch | dict[str, Any], **fields: Any) -> Classification:
        """Answer as `cutwise.classify` does, with the same arguments but for the network."""
        batch = observations if isinstance(observations, Batch) and not fields else batch_of(observations, fields)
        for name in _ONLY_FOR_PROBLEMS:
            if getattr(batch, name) is not None:
                raise InputError(f"A network takes no {name}. Make it a node, and give its state in each case.", name)
        with within("observations"):
            decisions, codes, outliers = self._decide(self._reader.read(batch.observations))
        actions = Actions(self._names, np.array(codes, dtype=np.intp))
        return Classification(decisions=decisions, actions=actions, outliers=outliers)

    def predict(self, observations: ArrayLike | list[Any]) -> NDArray[Any]:
        """Each case's next action, or None."""
        return np.asarray(self.classify(observations).actions)

    def cost(self, cases: Extent) -> float:
        """At most what classifying so many cases and writing the answer take, in microseconds."""
        return 30 + cases.size * self._case_cost + self._likelihoods.cost(cases.size)

    def _decide(self, cases: Any) -> tuple[list[str | None], list[int], list[int]]:
        decisions: list[str | None] = [None] * len(cases)
        codes, outliers, usual = [NO_ACTION] * len(cases), set[int](), self.policy.usual
        waiting: dict[int, tuple[ContextRule, dict[int, list[float]]]] = {}
        for position, case in enumerate(cases):
            for stage in self._stages:
                if case.get(stage.decision) is None:
                    break
            else:
                continue
            decisions[position] = stage.decision
            if (number := stage.rule_number(case, position)) < 0:
                outliers.update([position] * (number == IMPOSSIBLE))
                continue
            rule = stage.rules[number]
            if (x := stage.readings(rule, case, position)) is None:
                continue
            for name, reading in zip(rule.readings, x, strict=True):
                if not bisect_right(usual[name], reading) % 2:
                    outliers.add(position)
            if rule.sources:
                waiting.setdefault(id(rule), (rule, {}))[1][position] = x
            else:
                codes[position] = self._codes[rule.actions[bisect_right(rule.thresholds, x[0]) if x else 0]]
        for rule, rows in waiting.values():
            for position, best in zip(rows, self._likelihoods.best(rule, list(rows.values())).tolist(), strict=True):
                if best == NO_ACTION:
                    outliers.add(position)
                else:
                    codes[position] = self._codes[rule.actions[best]]
        return decisions, codes, sorted(outliers)


class _RuleTable:
    """One decision's rules, by context."""

    def __init__(self, stage: Stage, policy: Policy) -> None:
        self.decision, self.rules = stage.decision, stage.rules
        self._places = {name: {s: place for place, s in enumerate(policy.states[name])} for name in stage.context}
        self._table = np.array(stage.table, np.int32).reshape([len(places) for places in self._places.values()])

    def rule_number(self, case: Case, position: int) -> int:
        """A position in `rules`, IMPOSSIBLE, or _UNKNOWN if a node that is needed is null."""
        # A reading is no state, and says that its observation is in the first one, `measured`.
        context = [
            slice(None) if (state := case.get(name)) is None else places.get(state, 0)
            for name, places in self._places.items()
        ]
        fitting = self._table[tuple(context)]
        if not fitting.ndim:
            return int(fitting)
        # What follows from the rest need not be said, such as the result of a test that was not made.
        if fitting.size <= _MOST_CONTEXTS_SEARCHED and np.count_nonzero(fitting != IMPOSSIBLE) <= 1:
            return int(fitting.max())
        self._require(self._places, case, position)
        return _UNKNOWN

    def readings(self, rule: ContextRule, case: Case, position: int) -> list[float] | None:
        """Those that the rule needs; None if one of them was not read."""
        x: list[Any] = [case.get(name) for name in rule.readings]
        if all(isinstance(reading, float | int) for reading in x):
            return x
        self._require(rule.readings, case, position)
        return None

    def _require(self, names: Any, case: Case, position: int) -> None:
        for name in names:
            if name not in case:
                detail = f"The decision {quoted(self.decision)} needs {quoted(name)}. Add it, as null if it is unknown."
                raise InputError(detail, position, name)
