"""Between a solved problem or network, and its stored form."""

import pickle
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import takewhile

import numpy as np
import orjson

from cutwise.contract import limits
from cutwise.contract.errors import InputError
from cutwise.contract.models import Model, Result
from cutwise.contract.writing import plain, to_json
from cutwise.decision.predict.batch import Batch
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.decision.workload import is_elementwise, setup_cost
from cutwise.distributions.cost import Extent
from cutwise.networks.best_policy import BestPolicy
from cutwise.networks.model.network import Network
from cutwise.networks.serving.classifier import NetworkClassifier
from cutwise.networks.serving.policy import Policy, StoredNetworkSolution
from cutwise.store.errors import StoreUnavailableError
from cutwise.store.records import Draft, Record

# Raise this when the stored JSON changes its meaning, and teach `StoredRule` to read the older forms.
FORMAT = 2
_QUICK_MICROSECONDS = 3000
_SIZES = (1, 8, 32, 256)
# A second or two.
_MOST_SETUP_COST = 5000


def draft(
    problem: Problem | Network, solution: Solution | StoredNetworkSolution, tolerance: Model | None = None
) -> Draft:
    text, source = to_json(problem).decode(), None if tolerance is None else to_json(tolerance).decode()
    content = orjson.loads(text) if source is None else [orjson.loads(text), orjson.loads(source)]
    digest = sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()
    return Draft(FORMAT, digest, text, to_json(solution).decode(), source)


class StoredRule:
    """A stored version. It is never solved again, so its thresholds never move."""

    def __init__(self, record: Record) -> None:
        if record.format > FORMAT:
            raise StoreUnavailableError(
                f"Version {record.version} of {record.name!r} was stored by a newer release. Upgrade this server."
            )
        self.record = record
        self.is_elementwise = False
        self._pickled_record: bytes | None = None
        # So many observations are quick whatever they are. None until the rule is prepared.
        self._always_quick: int | None = None

    @staticmethod
    def of(record: Record) -> "StoredRule":
        """Prepared to classify in this process, unless that would take long: then every call is the pool's."""
        rule = opened(record)
        rule._prepare()
        rule._pickled_record = pickle.dumps(record)
        return rule

    def _prepare(self) -> None:
        if setup_cost(orjson.loads(self.record.problem)) <= _MOST_SETUP_COST:
            self.is_elementwise = is_elementwise(self.classifier.problem)
            quick = takewhile(lambda size: self.classifier.cost(Extent(size)) <= _QUICK_MICROSECONDS, _SIZES)
            self._always_quick = max(quick, default=-1)

    @property
    def decider(self) -> Classifier | NetworkClassifier:
        """What gives observations their actions."""
        return self.classifier

    @property
    def classes(self) -> list[str]:
        """What a case may turn out to be."""
        return self.classifier.solution.classes

    @cached_property
    def classifier(self) -> Classifier:
        # It passed the limits and checks of the day when it was stored.
        with limits.lifted():
            problem = Problem.model_validate_json(self.record.problem)
            return Classifier(problem, Solution.model_validate_json(self.record.solution))

    def __reduce__(self) -> tuple[object, tuple[pickle.PickleBuffer]]:
        """Only the record travels to a worker, which is sent the same few again and again. It takes protocol 5."""
        return _recent, (pickle.PickleBuffer(self._pickled_record or pickle.dumps(self.record)),)

    def classifies_quickly(self, batch: Batch) -> bool:
        if self._always_quick is None:
            return False
        x = batch.observations
        if len(x) <= self._always_quick:
            return True
        readings = Extent.of(x) if isinstance(x, np.ndarray) else Extent(len(x))
        cost = self.classifier.cost(
            readings, with_posteriors=batch.include_posteriors, with_stakes=batch.stakes is not None
        )
        return cost <= _QUICK_MICROSECONDS

    def versioned_json(self, answer: Result) -> bytes:
        return to_json({"version": self.record.version, **plain(answer)})


class StoredNetwork(StoredRule):
    """A stored version whose problem is a network, and whose solution holds its policy."""

    @property
    def classifier(self) -> Classifier:
        raise InputError(
            f"{self.record.name!r} is a network, which can classify and be queried. This call needs one problem: "
            "store the `problem` of a context in its `policies` under another name."
        )

    @property
    def classes(self) -> list[str]:
        """Every chance node's states. Those that a payoff depends on come first, for a refusal to suggest."""
        graph = self.network.graph
        priced = [parent for node in graph.payoffs for parent in graph.parents[node]]
        nodes = (node for node in (*priced, *graph.order) if graph.kinds[node] == "chance")
        return list(dict.fromkeys(state for node in nodes for state in graph.states[node]))

    @cached_property
    def network(self) -> Network:
        with limits.lifted():
            return Network.model_validate_json(self.record.problem)

    @cached_property
    def best_policy(self) -> BestPolicy:
        return BestPolicy(self.network.graph)

    @cached_property
    def decider(self) -> NetworkClassifier:
        return self._built(orjson.loads(self.record.solution)["policy"])

    def _prepare(self) -> None:
        policy = orjson.loads(self.record.solution)["policy"]
        if setup_cost(policy["distributions"]) <= _MOST_SETUP_COST:
            self.decider, self._always_quick = self._built(policy), 0
            self.is_elementwise = all(each.is_elementwise for each in self.decider.policy.distributions)

    @staticmethod
    def _built(policy: object) -> NetworkClassifier:
        with limits.lifted():
            return NetworkClassifier(Policy.model_validate(policy))

    def classifies_quickly(self, batch: Batch) -> bool:
        cases = Extent(len(batch.observations))
        return self._always_quick is not None and self.decider.cost(cases) <= _QUICK_MICROSECONDS


def opened(record: Record) -> StoredRule:
    return (StoredNetwork if record.problem.startswith('{"nodes"') else StoredRule)(record)


@lru_cache(maxsize=8)
def _recent(pickled_record: bytes) -> StoredRule:
    return opened(pickle.loads(pickled_record))
