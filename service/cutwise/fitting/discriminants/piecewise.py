"""Single-sided planes, added one by one, that fence the `positive` rows off from all the others."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.models import Notice
from cutwise.decision.features.scores import PiecewiseScore, Plane, Planes
from cutwise.fitting.discriminants.fields import Detections, PlaneReport
from cutwise.fitting.discriminants.moments import Spread
from cutwise.fitting.discriminants.plane_search import CLEARANCE, Field, best_direction
from cutwise.fitting.fitted import Fitted
from cutwise.fitting.request import FitRequest, positive_class
from cutwise.fitting.rows import Rows
from cutwise.fitting.sample import Sample

_MOST_PLANES, _SPANNING_CONSTANT, _RESTARTS = 10, 0.1, 2
_TERMS = ("costs", "utilities", "actions", "abstain_cost", "order", "priors")
# The share of the pooled covariance in the background's, which keeps that from being singular.
_POOLED_SHARE = 1e-3


class _Set:
    """Active and inactive rows, and which of them no plane has reached yet."""

    def __init__(self, active: Sample, inactive: Sample) -> None:
        self.active, self.inactive = active, inactive
        self.left = [np.ones(len(sample.values), dtype=np.bool_) for sample in (active, inactive)]

    @classmethod
    def of(cls, rows: Rows, positive: int) -> Self:
        others = [sample for at, sample in enumerate(rows.samples) if at != positive]
        if len(others) > 1:
            values, counts = np.concatenate([each.values for each in others]), [each.counts for each in others]
            others = [Sample(values, np.concatenate(counts))]
        return cls(rows.samples[positive], others[0])

    def set_aside(self, plane: Plane) -> Detections:
        found, rates = [], []
        for sample, left in zip((self.active, self.inactive), self.left, strict=True):
            beyond = left & (Planes([plane]).highest(sample.values) >= 0)
            left &= ~beyond
            count = float(sample.counts @ beyond)
            found.append(int(count) if count.is_integer() else count)
            rates.append(float(sample.counts @ ~left) / sample.size if sample.size else None)
        return Detections(separated=found[0], false_alarms=found[1], detection_rate=rates[0], false_alarm_rate=rates[1])


class _Units:
    """The background's standard units. In them every plane's value is a distance, so the planes can be compared."""

    def __init__(self, rows: Rows, training: _Set) -> None:
        spread = Spread(replace(rows, classes=["", ""], samples=[training.active, training.inactive]))
        self.warnings, background = list(spread.warnings), spread.classes[1]
        pooled = spread.pooled(None)
        trust = background.freedom / (background.freedom + len(pooled)) * (1 - _POOLED_SHARE)
        covariance = trust * background.scatter / (background.freedom or 1) + (1 - trust) * pooled
        sds = np.sqrt(covariance.diagonal())
        self._origin, self._axes = spread.centre.copy(), np.zeros((len(spread.centre), len(sds)))
        self._origin[spread.varies] = background.mean
        self._axes[spread.varies] = (np.linalg.inv(np.linalg.cholesky(covariance / np.outer(sds, sds))) / sds).T

    def of(self, rows: Floats) -> Floats:
        standard: Floats = rows @ self._axes
        standard -= self._origin @ self._axes
        return standard

    def plane(self, direction: Floats, training: _Set) -> Plane:
        """Halfway between the last inactive row and the first active one beyond it, as classifying will see them."""
        weights = self._axes @ direction + 0.0
        last = float((training.inactive.values @ weights).max())
        rounding = max(CLEARANCE, 1e-14 * float(np.abs(weights) @ np.abs(self._origin)))
        heights = (training.active.values @ weights)[training.left[0]]
        beyond = heights[heights > last + rounding]
        first = float(beyond.min()) if len(beyond) else last + rounding
        return Plane(weights=weights.tolist(), offset=-(last + first) / 2)


def piecewise(rows: Rows, request: FitRequest) -> Fitted:
    name = positive_class(request.positive, rows.classes) or ""
    training, watched = _Set.of(rows, rows.classes.index(name)), request.monitoring_rows(rows)
    monitoring = watched and _Set.of(watched, rows.classes.index(name))
    if monitoring and not monitoring.active.size:
        raise InputError(f"No monitoring row is {quoted(name)}, so no plane could help there. Add some.", "monitoring")
    units, rng = _Units(rows, training), np.random.default_rng(request.seed)
    active, inactive = units.of(training.active.values), units.of(training.inactive.values)
    search = (
        request.spanning_constant or _SPANNING_CONSTANT,
        _RESTARTS if request.restarts is None else request.restarts,
    )
    planes: list[Plane] = []
    reports: list[PlaneReport] = []
    stop = Notice(code="not_separated", detail="max_planes was reached. Raise it, or set costs to move the threshold.")
    while (left := training.left[0]).any() and len(planes) < (request.max_planes or _MOST_PLANES):
        direction = best_direction(Field(active[left], training.active.counts[left], inactive), *search, rng)
        plane = units.plane(direction, training)
        report = PlaneReport(training=training.set_aside(plane), monitoring=monitoring and monitoring.set_aside(plane))
        useless = _reason_to_stop(report, len(planes) + 1)
        if not (useless and planes):
            planes.append(plane)
            reports.append(report)
        if useless:
            stop = useless
            break
    missed = 1 - (reports[-1].training.detection_rate or 0)
    detail = f"{missed:.2%} of the {quoted(name)} rows lie beyond no plane: {stop.detail}"
    return Fitted(
        score=PiecewiseScore(type="piecewise", planes=planes),
        warnings=units.warnings + [Notice(code=stop.code, detail=detail)] * (missed > 0),
        planes=reports,
        changes=_without_false_alarms(rows, request, name),
    )


def _reason_to_stop(report: PlaneReport, number: int) -> Notice | None:
    if not report.training.separated:
        return Notice(code="not_separated", detail="they lie among the other rows. Set costs to move the threshold.")
    if (seen := report.monitoring) and seen.separated <= seen.false_alarms:
        return Notice(
            code="overtraining",
            detail=f"plane {number} separates {report.training.separated:,} more of them, but in the monitoring set "
            f"it adds {seen.separated:,} detections and {seen.false_alarms:,} false alarms, so the search stopped.",
        )
    return None


def _without_false_alarms(rows: Rows, request: FitRequest, positive: str) -> dict[str, Any]:
    """Until the request says what errors are worth, the rule is the planes themselves."""
    if len(rows.classes) > 2 or "criterion" in request.model_fields_set:
        return {}
    if any(getattr(request, term) is not None for term in _TERMS):
        return {}
    background = rows.classes[rows.classes[0] == positive]
    criterion = {"type": "neyman_pearson", "class": background, "max_error": 0}
    return {"criterion": criterion, "order": [background, positive]}
