"""The best action on several readings: argmin_a sum_s losses[s, a] prod_r p(x_r | s), over the hidden states s."""

import numpy as np

from cutwise.contract.arrays import Indices
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.predict.actions import NO_ACTION
from cutwise.decision.predict.univariate import NO_RANGE, UnivariatePredictor
from cutwise.decision.rule import Rule
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.networks.serving.policy import ContextRule, Policy


class Likelihoods:
    """Of each reading under each distribution that some rule gives it."""

    @np.errstate(all="ignore")
    def __init__(self, policy: Policy) -> None:
        used: dict[str, set[int]] = {}
        self._most_losses = 0
        for rule in (rule for stage in policy.stages for rule in stage.rules if rule.sources):
            self._most_losses = max(self._most_losses, len(rule.sources) * (len(rule.actions) + len(rule.readings)))
            for reading, sources in zip(rule.readings, zip(*rule.sources, strict=True), strict=True):
                used.setdefault(reading, set()).update(sources)
        self._rows: dict[str, dict[int, int]] = {}
        self._predictors: dict[str, UnivariatePredictor] = {}
        for reading, own in used.items():
            rows = self._rows[reading] = {source: row for row, source in enumerate(own)}
            laws = Conditionals([policy.distributions[source].law() for source in rows])
            self._predictors[reading] = UnivariatePredictor(laws, Rule([], [0]), np.ones(len(rows)), NO_RANGE)

    def cost(self, cases: int) -> float:
        """In microseconds. At worst each case has a rule of its own."""
        if not self._predictors:
            return 0
        each = sum(predictor.cost(Extent(1), with_posteriors=True) for predictor in self._predictors.values())
        return cases * (each + formula_cost(1) + 3 * self._most_losses)

    @np.errstate(all="ignore")
    def best(self, rule: ContextRule, readings: list[list[float]]) -> Indices:
        """For each row of readings, a position in the rule's actions; NO_ACTION if no hidden state can give it."""
        logs = np.zeros((len(rule.sources), len(readings)))
        for place, (name, x) in enumerate(zip(rule.readings, np.array(readings).T, strict=True)):
            rows = self._rows[name]
            logs += self._predictors[name].log_likelihoods(x).take([rows[own[place]] for own in rule.sources], 0)
        peak = logs.max(0)
        # Added up in order, so that a near tie goes the same way whatever is classified along with it.
        risks = sum(map(np.multiply.outer, np.exp(logs - peak), rule.losses))
        return np.where(peak > -np.inf, np.argmin(risks, 1), NO_ACTION)
