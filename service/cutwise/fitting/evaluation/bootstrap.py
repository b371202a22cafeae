"""The stratified percentile bootstrap: resample each class by itself, or whole clusters, and refit."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.contract.models import Bounds, Notice
from cutwise.decision.rule import Rule
from cutwise.decision.solution import Solution
from cutwise.fitting.data.clusters import cluster_resample
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.evaluation.assessment import Assessment
from cutwise.fitting.evaluation.boundary import boundary_intervals
from cutwise.fitting.evaluation.cross_validation import TooFewRowsError, require_two_rows_each
from cutwise.fitting.evaluation.intervals import least_resamples, percentile_ends, spanning
from cutwise.fitting.evaluation.pruned_bootstrap import pruned_bootstrap
from cutwise.fitting.learner import Learner
from cutwise.fitting.progress import Progress
from cutwise.fitting.solving.empirical import unbinned
from cutwise.fitting.solving.estimates import Estimate, RawSamples, Refit
from cutwise.fitting.solving.smoothed import SmoothedSamples

# A class is rare if another has this many times its rows.
_RARE = 3


def bootstrap(
    learner: Learner,
    estimate: Estimate,
    solution: Solution,
    on_rows: Assessment,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[dict[str, Any], list[Notice]]:
    """Fields of `FitIntervals`: each figure's percentiles over the refits.

    Resamples never show an error that the rows lack, and a model may misjudge the tails. So the intervals of the error
    areas and the utility also span those that the counts `on_rows` give.
    """
    require_two_rows_each(learner.rows)
    level, size = learner.request.level, learner.rows.least_size
    if learner.request.bootstrap < (least := least_resamples(level)):
        raise TooFewRowsError(f"At this level they take {least:,} resamples or more. Raise bootstrap; 1,000 is usual.")
    request, payoffs, full = learner.request, learner.template.payoffs, Rule.of(solution)
    is_empirical = isinstance(estimate, RawSamples)
    rules, confusions, boundaries, costs_of_stakes = [], [], [], []
    for refit in _refits(learner, estimate, rng):
        if refit is not None:
            rules.append(refit.rule)
            confusions.append(refit.confusion)
            costs_of_stakes.append(refit.cost_of_stakes)
            boundaries += [(refit.score, refit.rule)] if refit.score else []
        progress.step()
    failed = request.bootstrap - len(confusions)
    detail = f"{failed:,} of {request.bootstrap:,} resamples could not be fitted, or met no limit."
    if len(confusions) < max(failed, least):
        raise TooFewRowsError(detail)
    tables = np.array(confusions)
    areas = percentile_ends((tables * payoffs.errors).sum(axis=2), size, level).T
    if is_empirical:
        tables = _on_fresh_resamples(rules, on_rows, rng)
    utilities = (tables * payoffs.utilities).sum(axis=2) @ learner.template.priors - costs_of_stakes + 0.0
    counted = 0.0 - np.array(on_rows.cost.ends(level))[::-1] if on_rows.cost else (math.inf, -math.inf)
    if learner.guarantor and full.thresholds:
        # The best cutoff lies at the limit, and the guaranteed one a margin short of it. The interval holds both.
        aimed = _refits(replace(learner, guarantor=None), estimate, rng)
        rules = [refit.rule for refit in aimed if refit] or rules
    intervals = {
        "thresholds": _threshold_bounds(full, rules, learner),
        "expected_utility": spanning(percentile_ends(utilities, size, level), counted),
        "error_areas": {
            name: spanning(ends, rate.ends(level))
            for name, ends, rate in zip(payoffs.classes, areas, on_rows.error_areas, strict=True)
        },
    }
    notices = [Notice(code="resamples_failed", detail=f"{detail} The intervals rest on the others.")] if failed else []
    return intervals | boundary_intervals(solution, boundaries, learner.rows, request.level), notices


def _refits(learner: Learner, estimate: Estimate, rng: np.random.Generator) -> Iterator[Refit | None]:
    request, rows, template = learner.request, learner.rows, learner.template
    if not learner.guarantor and all(sample.is_whole and not sample.members for sample in rows.samples):
        if isinstance(estimate, SmoothedSamples):
            yield from estimate.in_resamples(request.bootstrap, template, rng)
            return
        if isinstance(estimate, RawSamples) and (pruner := template.pruner(rows.sizes)):
            yield from pruned_bootstrap(unbinned(rows.samples), template.compiled, pruner, request.bootstrap, rng)
            return
    for _ in range(request.bootstrap):
        try:
            drawn = (sample.resample(rng) for sample in rows.samples)
            yield learner.refit(rows.holding(cluster_resample(rows.samples, rng) if rows.samples[0].members else drawn))
        except InputError:
            yield None


def _on_fresh_resamples(rules: list[Rule], on_rows: Assessment, rng: np.random.Generator) -> Floats:
    """Each rule's confusion table on a resample that did not choose it. Its own would flatter a sample's optimum."""
    action_count = len(on_rows.payoffs.actions)
    lower = np.array([end for rule in rules for end in (-math.inf, *rule.thresholds)])
    upper = np.array([end for rule in rules for end in (*rule.thresholds, math.inf)])
    cells = np.array([owner * action_count + action for owner, rule in enumerate(rules) for action in rule.actions])
    tables = []
    for sample, effective in zip(on_rows.rows.samples, on_rows.sizes.tolist(), strict=True):
        counts = np.bincount(cells, sample.below(upper) - sample.below(lower), len(rules) * action_count)
        counts = counts.reshape(len(rules), action_count)
        size = max(round(effective), 1)
        tables.append(rng.multinomial(size, counts / counts.sum(axis=1, keepdims=True)) / size)
    return np.stack(tables, axis=1)


def _threshold_bounds(full: Rule, resampled: list[Rule], learner: Learner) -> list[Bounds] | None:
    """With one feature each end moves out to the next reading, since the rows cannot tell cuts between two apart."""
    request, rows = learner.request, learner.rows
    if request.criterion.type == "fixed":
        return None
    draws = np.array([counterparts(full, rule) for rule in resampled])
    lower, upper = percentile_ends(draws, rows.least_size, request.level)
    lower, upper = np.minimum(lower, full.thresholds), np.maximum(upper, full.thresholds)
    if rows.samples[0].values.ndim == 1:
        criterion = request.criterion
        has_limit = criterion.type in ("neyman_pearson", "rule_in_out") or bool(getattr(criterion, "limits", None))
        lower, upper = _moved_out(rows, lower, upper, has_limit)
    elif np.isclose(lower, upper, rtol=1e-9, atol=1e-12).any():
        # On a log likelihood ratio, the costs and priors alone set the threshold.
        return None
    return [Bounds.of(*ends) for ends in zip(lower, upper, strict=True)]


def _moved_out(rows: Rows, lower: Floats, upper: Floats, has_limit: bool) -> tuple[Floats, Floats]:
    """Each end at the last cut before the next reading, which for rounded readings is half a step from it.

    The best cut moves in steps between the readings of a rare class, or one under a limit, so there it is that class's
    next one. No resample passes a class's extreme. A limit puts a cut at a quantile, which may lie anywhere beyond
    that; any other cut is given the spacing of the class's five most extreme readings, within the range of the rows.
    """
    lowest, inside_lower = _next_readings(rows.samples, lower)
    inside_upper, highest = _next_readings(rows.samples, upper)
    readings = np.unique(np.concatenate([sample.values for sample in rows.samples]))
    for sample in rows.samples:
        low, high = sample.values[:5], sample.values[-5:]
        if has_limit or _RARE * sample.size < rows.sizes.max():
            before, after = _next_readings([sample], lower)[0], _next_readings([sample], upper)[1]
            below = np.maximum(np.minimum(low[0], lower) - np.ptp(low), readings[0])
            above = np.minimum(np.maximum(high[-1], upper) + np.ptp(high), readings[-1])
            lowest = np.minimum(lowest, np.where(np.isfinite(before), before, below))
            highest = np.maximum(highest, np.where(np.isfinite(after), after, above))
        if has_limit:
            lowest[inside_lower == low[0]], highest[inside_upper == high[-1]] = -np.inf, np.inf
    is_rounded = len(readings) < sum(sample.row_count for sample in rows.samples)
    half_step = np.diff(readings).min() / 2 if is_rounded and len(readings) > 2 else 0.0
    return np.minimum(lowest + half_step, lower), np.maximum(highest - half_step, upper)


def _next_readings(samples: list[Sample], cuts: Floats) -> tuple[Floats, Floats]:
    """The nearest reading below each cut, and from it up; infinite where there is none."""
    padded = [np.concatenate([[-np.inf], sample.values, [np.inf]]) for sample in samples]
    below = [own[(own.searchsorted(cuts) - 1).clip(0)] for own in padded]
    return np.max(below, axis=0), np.min([own[own.searchsorted(cuts)] for own in padded], axis=0)


def counterparts(full: Rule, resampled: Rule) -> list[float]:
    """For each of the full rule's thresholds, where the resample makes that change of action."""
    if resampled.actions == full.actions:
        return resampled.thresholds
    changes = list(zip(resampled.thresholds, resampled.actions, resampled.actions[1:], strict=False))
    found = []
    for position, threshold in enumerate(full.thresholds):
        before, after = full.actions[position : position + 2]
        alike = [
            (left != before or right != after, abs(cut - threshold), cut)
            for cut, left, right in changes
            if left == before or right == after or _spans(full, position, left, right)
        ]
        taken = resampled.actions[bisect_right(resampled.thresholds, threshold)]
        has_spread_up = taken == before or (taken != after and taken in full.actions[:position])
        found.append(min(alike)[2] if alike else math.inf if has_spread_up else -math.inf)
    return found


def _spans(full: Rule, position: int, left: int, right: int) -> bool:
    """Whether a change from `left` to `right` skips the regions on both sides of this threshold."""
    earlier, later = set(full.actions[: position + 1]), set(full.actions[position + 1 :])
    return left in earlier - later and right in later - earlier
