"""Whether a new mix of classes and segments takes a rule past its limits, beyond chance."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.criteria import purpose_of
from cutwise.decision.criteria.limit import Limit
from cutwise.decision.predict.classifier import Classifier

_ROUNDING = 1e-9


class Mix(NamedTuple):
    """A row for each segment. A rule without segments has one."""

    sizes: Floats
    priors: Floats
    bounds: Floats
    """The ends of each prior's interval."""
    level: float

    def critical(self, tests: int = 1) -> float:
        return float(-ndtri((1 - self.level) / 2 / tests))

    def rate(self, hits: Floats, cases: Floats, within: slice) -> tuple[float, float]:
        """The ratio of two tables' means over those segments, and its standard error by the delta method."""
        sizes, priors, hits, cases = (each[within] for each in (self.sizes, self.priors, hits, cases))
        if not (total := float(sizes @ np.vecdot(priors, cases))):
            return 0.0, np.inf
        rate = float(sizes @ np.vecdot(priors, hits)) / total
        slopes, errors = hits - rate * cases, np.ptp(self.bounds[within], axis=2).max(axis=1) / 2 / self.critical()
        of_priors, of_shares = (
            np.square(sizes * np.ptp(slopes, axis=1) * errors),
            sizes * np.vecdot(priors, slopes) ** 2,
        )
        return rate, float(np.sqrt((of_priors + of_shares).sum())) / total


def broken_limits(rule: Classifier, mix: Mix) -> Iterator[Notice]:
    shares = np.array([each.share or 1.0 for each in rule.problem.segments or ()] or [1.0])
    stated = mix._replace(sizes=shares, priors=np.array([each.priors for each in rule.segments.values() or [rule]]))
    for limit in purpose_of(rule.problem.criterion).stated_limits(rule.payoffs):
        (seen, least), most = _estimate(limit, rule, mix), limit.max if limit.max_gap is None else limit.max_gap
        # A guarantee is counted on rows, so a fitted family may put the rule past its limit to begin with.
        if least > max(most, _estimate(limit, rule, stated)[0]) + _ROUNDING:
            detail = (
                f"Under these priors the old rule breaks a limit: {limit} is {seen:.3g}, beyond chance above {most:g}. "
                "The regret does not count that, so change the rule even if it is 0."
            )
            yield Notice(code="limit_broken", detail=detail)


def _estimate(limit: Limit, rule: Classifier, mix: Mix) -> tuple[float, float]:
    """What the limit caps, and its lower confidence bound."""
    confusions = np.array([each.solution.confusion_table() for each in rule.segments.values() or [rule]])
    tables = CompiledProblem.without_reading(rule.payoffs, np.ones(len(rule.priors)), rule.problem.criterion)
    counted, among = limit.fraction(tables)
    if among is None:
        among = np.array([[limit.given_class in (None, name)] for name in rule.solution.classes], dtype=np.float64)
    hits, cases = ((each * confusions).sum(axis=2) for each in (counted, among))
    alone = {name: slice(at, at + 1) for at, name in enumerate(rule.segments)}
    if limit.max_gap is None:
        rate, error = mix.rate(hits, cases, alone[limit.segment] if limit.segment else slice(None))
        return rate, rate - mix.critical() * error
    rates, errors = np.array([mix.rate(hits, cases, each) for each in alone.values()]).T
    margins = mix.critical(len(rates)) * errors
    return float(np.ptp(rates[np.isfinite(errors)])), float((rates - margins).max() - (rates + margins).min())
