"""From a rule's recorded cases to its figures, warnings and advice."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutwise.contract.errors import InputError, listed
from cutwise.contract.models import Notice
from cutwise.contract.reading import read
from cutwise.decision.criteria import purpose_of
from cutwise.decision.criteria.limit import Limit
from cutwise.decision.predict.classifier import Classifier
from cutwise.fitting.drift.detect import Drift, NewRows, drift_with
from cutwise.fitting.evaluation.rates import Rate
from cutwise.fitting.performance.advice import advise
from cutwise.fitting.performance.answer import Figures, Performance, Period, PeriodLength
from cutwise.fitting.performance.history import Cases, History
from cutwise.fitting.performance.priced import LEVEL, NONE, PricedTallies, terms_by_segment

_MOST_DAYS, _MOST_WEEKS = 42, 80
_A_MONDAY = np.datetime64("1970-01-05")


@np.errstate(all="ignore")
def performance(history: History, period: PeriodLength | None = None) -> Performance:
    """The default period is the shortest that makes a readable chart."""
    rule, priced = history.rules[history.version], PricedTallies.of(history.tallies, history.rules)
    own, figures = priced.where(priced["version"] == history.version), priced.figures()
    if not figures.decisions:
        promise = terms_by_segment(rule)[None].promise
        figures = figures.model_copy(update={"promised_cost": None if np.isnan(promise) else promise})
    period = period or _period_for(priced["day"])
    periods = [
        Period(**dict(part.figures()), start=start, versions=np.unique(part["version"]).tolist())
        for start, part in _grouped(priced, _starts(priced["day"], period))
    ]
    by_segment = (each for each in _grouped(priced, priced["segment"]) if each[0] != NONE)
    drift, notices = _drift(rule, history.recent)
    return Performance(
        **dict(figures),
        version=history.version,
        period=period,
        periods=periods,
        segments={priced.segments[at]: part.figures("own_promise") for at, part in by_segment} or None,
        drift=drift,
        advice=advise(rule, own, history.labelled),
        warnings=[*_gaps(priced, figures, history), *_surprises(figures), *_broken_limits(rule, own), *notices],
    )


def _period_for(days: NDArray[np.datetime64]) -> PeriodLength:
    span = int(np.ptp(days.astype(np.int64))) if len(days) else 0
    return "day" if span < _MOST_DAYS else "week" if span < 7 * _MOST_WEEKS else "month"


def _starts(days: NDArray[np.datetime64], period: PeriodLength) -> NDArray[np.datetime64]:
    if period == "week":
        return days - (days - _A_MONDAY) % np.timedelta64(7, "D")
    return days.astype("datetime64[M]").astype(days.dtype) if period == "month" else days


def _grouped(priced: PricedTallies, keys: NDArray[Any]) -> Iterator[tuple[Any, PricedTallies]]:
    order = keys.argsort(kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), map(priced.where, np.split(order, firsts[1:])), strict=False)


def _drift(rule: Classifier, recent: Cases) -> tuple[Drift | None, list[Notice]]:
    if not len(recent):
        return None, []
    fields = {
        "observations": rule.coding.decoded(recent.observations),
        "segments": recent.context(rule).get("segments"),
    }
    try:
        return drift_with(rule, read(NewRows, fields)), []
    except InputError as error:
        return None, [Notice(code="no_drift", detail=f"There is no estimate of drift. {error.faults[0].detail}")]


def _gaps(priced: PricedTallies, figures: Figures, history: History) -> Iterator[Notice]:
    """What the figures leave out, or assume."""
    if unseen := priced.unlabelled_actions:
        detail = f"No case that got {listed(unseen)} has an outcome, so the cost is unknown. Follow up a random few."
        yield Notice(code="action_without_outcomes", detail=detail)
    elif partly := [action for action, share in figures.labelled_share.items() if share < 1]:
        detail = (
            f"Only some cases that got {listed(partly)} have outcomes, and they stand for the rest. That is right if "
            "they were picked at random. If you hear only of failures, send the other cases' outcomes too."
        )
        yield Notice(code="partly_labelled", detail=detail)
    if not unseen and (blind := priced.blind_segments(1)):
        detail = f"In {listed(blind)} an action has no outcomes. In the total, other segments' cases stand for those."
        yield Notice(code="segment_without_outcomes", detail=detail)
    if undecided := int(priced["cases"][priced["action"] == NONE].sum()):
        detail = f"{undecided:,} of the cases got no action, and are left out of the cost. Set a fallback_action."
        yield Notice(code="cases_without_action", detail=detail)
    if strange := sum(tally.cases for tally in history.tallies if tally.label is not None) - figures.labelled:
        detail = f"{strange:,} of the labels are no class of the version that decided the case, and count as none."
        yield Notice(code="labels_of_other_versions", detail=detail)
    if np.isnan(priced["cost"]).any():
        detail = "Cases came with stakes, but the stored problem has no costs_per_stake, so the cost is unknown."
        yield Notice(code="stakes_without_costs", detail=detail)


def _surprises(figures: Figures) -> Iterator[Notice]:
    cost, promised, bounds = figures.expected_cost, figures.promised_cost, figures.intervals.expected_cost
    if promised is not None and bounds and bounds.lower is not None and bounds.lower > promised + 1e-9 * abs(promised):
        detail = f"The cases cost {cost:.4g} each, which is beyond chance above the promised {promised:.4g}."
        yield Notice(code="worse_than_expected", detail=detail, cost=cost)


def _broken_limits(rule: Classifier, priced: PricedTallies) -> Iterator[Notice]:
    for limit in purpose_of(rule.problem.criterion).stated_limits(rule.payoffs):
        if limit.max_gap is None:
            rate, most = _rate(limit, priced, limit.segment), limit.max
            seen, least = rate.share, rate.ends(LEVEL)[0] if rate.rows else 0
        else:
            rates = [rate for name in rule.segments if (rate := _rate(limit, priced, name)).rows] or [Rate(0, 1)]
            # With Bonferroni's correction.
            lows, highs = zip(*(rate.ends(1 - (1 - LEVEL) / len(rates)) for rate in rates), strict=True)
            seen, least, most = np.ptp([rate.share for rate in rates]), max(lows) - min(highs), limit.max_gap
        if least > most:
            detail = (
                f"{limit} is {seen:.3g}, which is beyond chance above its limit of {most:g}. The advice moves a rule "
                "only to save money, so fit it again even if the verdict is keep."
            )
            yield Notice(code="limit_broken", detail=detail[0].upper() + detail[1:])


def _rate(limit: Limit, priced: PricedTallies, segment: str | None) -> Rate:
    """The limited probability. An action's share of all cases needs no outcomes."""

    def having(column: str, names: list[str], name: str | None) -> NDArray[np.bool_]:
        return np.ones(len(priced.entries), np.bool_) if name is None else priced[column] == names.index(name)

    counted, among = (
        having("segment", priced.segments, segment)
        & having("label", priced.classes, label)
        & having("action", priced.actions, action)
        for label, action in ((limit.class_, limit.action), (limit.given_class, limit.given_action))
    )
    if limit.class_ or limit.given_class:
        return priced.rate(counted, among)
    cases = int(priced["cases"][among].sum())
    return Rate(priced["cases"][counted].sum() / cases, cases)
