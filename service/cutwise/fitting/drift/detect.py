"""What unlabelled observations say about today's priors, and about the distributions themselves."""

from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored, numbers_of
from cutwise.contract.errors import InputError, listed, within
from cutwise.contract.fields import Level
from cutwise.contract.models import Bounds, Model, Notice, Result, examples, omitted
from cutwise.contract.observations import Observations
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.predict.batch import Batch
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.predict.segments import SegmentColumn, grouped, require_none
from cutwise.decision.predict.univariate import NO_RANGE, stretch_masses
from cutwise.decision.problem import INSPECTION
from cutwise.decision.segments.solving import gathered
from cutwise.decision.solution import Solution
from cutwise.fitting.data.censoring import Censoring, keyed
from cutwise.fitting.data.rows import dropped_rows, outside_of, unusable
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.segments import only_where_known, unknown_segments
from cutwise.fitting.drift.goodness_of_fit import GoodnessOfFit, goodness_of_fit, on_the_axis, sample_sizes
from cutwise.fitting.drift.limits import Mix, broken_limits
from cutwise.fitting.drift.prior_shift import estimate_priors, prior_intervals
from cutwise.fitting.drift.repricing import segments_solved_under, solved_under
from cutwise.fitting.drift.truncation import Truncation
from cutwise.fitting.estimators.smoothing import smoothed
from cutwise.fitting.evaluation.validate import WithProblem
from cutwise.fitting.solving.empirical import binned

_EXAMPLE: dict[str, Any] = {"observations": [2.2, 3.9, 2.7, 6.4, 3.1, 1.6, 7.3, 3.4, 2.9, 5.8, 4.2, 2.5]}
_SIGNIFICANT = 0.01
# Real rows have heavier tails than a normal class, but not this heavy.
_MANY_OUTLIERS = 0.1


class NewRows(Model):
    """Recent observations, whose classes are unknown."""

    model_config = examples(_EXAMPLE)

    observations: Observations
    """One number for each case or, with several features, a row of numbers or an object keyed by feature."""
    segments: SegmentColumn | None = None
    """For a problem with `segments`: each case's own."""
    level: Level = 0.95
    """The confidence level of the intervals."""


class DriftRequest(NewRows, WithProblem):
    """A problem, and recent observations whose classes are unknown."""

    model_config = examples({"problem": INSPECTION, **_EXAMPLE})


class DriftIntervals(Result):
    """How sure the new priors are."""

    priors: dict[str, Bounds]
    """For each class. They allow for the classes' overlap and their `sample_size`."""


class Drift(Result):
    """Today's priors, the best rule under them, and the price of keeping the old one."""

    n: int
    """The observations used."""
    dropped: int
    """The observations left out, such as those that were missing or out of `valid_range`."""
    priors: dict[str, float]
    """The classes' most likely shares of the observations, with those that they put outside `valid_range`."""
    intervals: DriftIntervals
    """How sure the new priors are."""
    goodness_of_fit: GoodnessOfFit
    """Whether the classes' distributions still hold. With several features it tests the score or, for three or more
    classes, each feature that tells them apart, with Bonferroni's correction."""
    solution: Solution | None
    """The problem solved under the new priors; null if no rule meets its criterion under them."""
    regret: float | None
    """What keeping the old rule loses per observation against that solution."""
    segments: "dict[str, Drift] | None" = omitted()
    """With `segments`: the same for each one that has observations. The whole's `goodness_of_fit` is then that of
    the worst, with Bonferroni's correction."""
    warnings: list[Notice]
    """Things worth knowing about this answer."""


def drift(request: DriftRequest) -> Drift:
    """Estimate today's priors from unlabelled observations, and price keeping the old rule."""
    return drift_with(Classifier.solving(request.problem), request)


@np.errstate(all="ignore")
def drift_with(rule: Classifier, new: NewRows) -> Drift:
    """Estimate today's priors for a rule in use, and price keeping it."""
    classifier = _of_readings(rule)
    problem, classes = classifier.problem, classifier.solution.classes
    with within("observations"):
        readings, _, unknown = classifier.coding.read(new.observations)
        if isinstance(readings, Censored):
            readings = _taken(classifier, readings)
    censored = readings if isinstance(readings, Censored) else None
    values = keyed(readings) if isinstance(readings, Censored) else readings
    if classifier.segments:
        by_segment = _by_segment(classifier, new, readings)
        return by_segment.model_copy(update={"warnings": [*by_segment.warnings, *unknown]})
    require_none(new.segments)
    missing = unusable(values)
    outside = outside_of(problem.valid_range, values) & ~missing
    sample = Sample.of(values[~(missing | outside)], overwrite=True)
    if not sample.size:
        raise InputError("No observation is usable. Give some that are present and in range.", "observations")
    warnings = [*dropped_rows(int(missing.sum()), int(outside.sum())), *unknown]
    censoring = Censoring.of(censored, [sample], "observations") if censored else None
    warnings += [censoring.notice()] if censoring else []

    likelihoods, counts = _likelihoods(classifier, sample, censoring)
    if impossible := int(sample.size - counts.sum()):
        detail = f"No class can produce {impossible:,} of the observations. They count only in goodness_of_fit."
        warnings.append(Notice(code="impossible_observations", detail=detail))
    span = censoring.widest if censoring else NO_RANGE
    truncation = Truncation.of(classifier, span)
    likelihoods /= truncation.within[:, None]
    shares = estimate_priors(likelihoods, counts, classifier.priors)
    bounds = _intervals(classifier, sample, likelihoods, counts, shares, new.level, censoring)
    priors, bounds = truncation.priors(shares), truncation.bounds(shares, bounds)
    if vague := [name for name, (lower, upper) in zip(classes, bounds, strict=True) if upper - lower > 0.5]:
        detail = f"These observations say little about the share of {listed(vague)}. Collect more before acting."
        warnings.append(Notice(code="priors_uncertain", detail=detail))

    test = goodness_of_fit(classifier, sample, priors, span, truncation)
    if sign := _sign_of_change(classifier, sample, test):
        detail = (
            f"No mix of the classes explains these observations ({sign}), so the distributions "
            "have changed and the new priors may mislead. Label some rows and fit again."
        )
        warnings.append(Notice(code="distribution_changed", detail=detail))
    warnings += broken_limits(rule, Mix(np.array([sample.size]), priors[None], bounds[None], new.level))
    try:
        solution, regret = solved_under(priors, rule)
    except InputError as error:
        solution, regret = None, None
        warnings.append(Notice(code="no_solution", detail=f"Under the new priors: {error.faults[0].detail}"))
    return Drift(
        n=int(sample.size),
        dropped=len(values) - int(sample.size),
        priors=dict(zip(classes, priors.tolist(), strict=True)),
        intervals=DriftIntervals(priors={name: Bounds.of(*ends) for name, ends in zip(classes, bounds, strict=True)}),
        goodness_of_fit=test,
        solution=solution,
        regret=regret,
        warnings=warnings,
    )


def _of_readings(rule: Classifier) -> Classifier:
    """The priors are estimated from the readings alone. Each class's stakes are taken to be as they were."""
    problem = rule.problem
    if problem.costs_per_stake is None:
        return rule
    if problem.segments or not problem.stakes:
        detail = (
            "With stakes, drift needs a rule that was fitted to them, without segments. Label some cases and validate."
        )
        raise InputError(detail, "problem", "costs_per_stake")
    return Classifier(problem.without_stakes())


def _taken(classifier: Classifier, readings: Censored) -> Floats | Censored:
    """A score takes censored readings if it holds them at their limit, as one that was fitted to such does."""
    classifier.require_censoring(readings)
    rule = next(iter(classifier.segments.values()), classifier)
    if not rule.solution.score:
        return readings
    if (moves := np.less(*rule.score_ranges(readings)).any(axis=0)).any():
        subject, remedy = "the drift of a score that varies within its stretch", "Fit the rule to rows with this limit."
        moving = Censored(readings.values, (readings.signs.T * moves).T)
        raise moving.refusal(subject, remedy, terms=classifier.coding.terms)
    return readings.nearest


def _by_segment(classifier: Classifier, new: NewRows, readings: Floats | Censored) -> Drift:
    """Each segment's priors and share are estimated, and the limits are then shared out again."""
    problem, names, classes = classifier.problem, list(classifier.segments), classifier.solution.classes
    values = numbers_of(readings)
    positions = classifier.segment_index.positions(new.segments, len(values))
    missing = unusable(only_where_known(values, positions))
    outside = outside_of(problem.valid_range, values) & ~missing
    each = {
        names[at]: drift_with(
            classifier.segments[names[at]],
            NewRows(observations=classifier.coding.decoded(readings[cases]), level=new.level),
        )
        for at, cases in grouped(np.where(missing | outside, -1, positions))
    }
    if not each:
        raise InputError("No observation is usable. Give some that are present, in known segments.", "observations")
    # A segment that was not seen keeps its priors.
    sizes, by_class = np.zeros(len(names)), np.array([own.priors for own in classifier.segments.values()])
    ends = np.stack([by_class, by_class], axis=-1)
    for at, name in enumerate(names):
        if own := each.get(name):
            sizes[at], by_class[at] = own.n, list(own.priors.values())
            ends[at] = [(one.lower, one.upper) for one in own.intervals.priors.values()]
    shares = sizes / sizes.sum()
    # The segments' margins add in quadrature (MOVER).
    margins = np.linalg.norm(shares[:, None, None] * (ends - by_class[..., None]), axis=0) * [-1, 1]
    priors = shares @ by_class
    worst = min((own.goodness_of_fit for own in each.values()), key=lambda test: test.p_value)
    warnings = [*dropped_rows(int(missing.sum()), int(outside.sum())), *unknown_segments(new.segments, positions)]
    warnings += gathered({name: own.warnings for name, own in each.items()})
    warnings += broken_limits(classifier, Mix(sizes, by_class, ends, new.level))
    try:
        solution, regrets = segments_solved_under(sizes, by_class, classifier)
    except InputError as error:
        solution, regrets = None, {}
        warnings.append(Notice(code="no_solution", detail=f"Under the new priors: {error.faults[0].detail}"))
    bounds = (priors[:, None] + margins).clip(0, 1)
    solutions = (solution and solution.segments) or {}
    return Drift(
        n=int(sizes.sum()),
        dropped=len(values) - int(sizes.sum()),
        priors=dict(zip(classes, priors.tolist(), strict=True)),
        intervals=DriftIntervals(priors={name: Bounds.of(*own) for name, own in zip(classes, bounds, strict=True)}),
        goodness_of_fit=worst.model_copy(update={"p_value": min(worst.p_value * len(each), 1.0)}),
        solution=solution,
        regret=solution and max(0.0, float(shares @ list(regrets.values()))),
        segments={
            name: own.model_copy(update={"solution": solutions.get(name), "regret": regrets.get(name)})
            for name, own in each.items()
        },
        warnings=warnings,
    )


def _sign_of_change(classifier: Classifier, sample: Sample, test: GoodnessOfFit) -> str | None:
    if test.p_value < _SIGNIFICANT:
        return f"a gap of {test.statistic:.1%}"
    if not (classifier.problem.is_joint or isinstance(classifier.problem.score, DiscriminantScore)):
        return None
    # Rows may move along the boundary, which leaves their scores as they were.
    outliers = classifier.decide(
        Batch(observations=classifier.coding.decoded(sample.values), include_posteriors=False)
    )[2]
    share = sample.counts[outliers].sum() / sample.size
    return f"{share:.0%} are outliers" if share > _MANY_OUTLIERS else None


def _likelihoods(classifier: Classifier, sample: Sample, censoring: Censoring | None) -> tuple[Floats, Floats]:
    """By class and observation, for those that some class can produce; and how often each was seen."""
    logs = classifier.log_likelihoods(sample.values)
    if censoring:
        is_key, positions = censoring.find(sample.values)
        masses = stretch_masses(classifier.compiled.conditionals, censoring.limits[positions])
        logs[:, is_key] = np.where(masses.any(axis=0), np.log(masses), logs[:, is_key])
    top = logs.max(axis=0)
    possible = np.isfinite(top)
    if not possible.any():
        raise InputError("No class can produce any of these observations. Check their units.", "observations")
    likelihoods = np.exp(logs - top)
    return (likelihoods, sample.counts) if possible.all() else (likelihoods[:, possible], sample.counts[possible])


def _intervals(
    classifier: Classifier,
    sample: Sample,
    likelihoods: Floats,
    counts: Floats,
    priors: Floats,
    level: float,
    censoring: Censoring | None,
) -> Floats:
    """Pooling a sample's neighbours flatters the gap between its classes and smoothing understates it: span both."""
    problem, sizes = classifier.problem, sample_sizes(classifier)
    bounds = prior_intervals(likelihoods, counts, priors, sizes, level)
    conditionals = None if problem.is_joint or not problem.has_axis else classifier.compiled.conditionals
    if np.isinf(sizes).any() or not isinstance(conditionals, SampleConditionals):
        return bounds
    rows = conditionals.counts / conditionals.totals * sizes[:, None]
    classes = [Sample(conditionals.values[own > 0], own[own > 0]) for own in rows]
    if censoring:
        sample, *classes = (each.with_values(censoring.ranked(each.values)) for each in (sample, *classes))
    smooth = smoothed(classes)
    [seen] = binned([on_the_axis(classifier, sample)], smooth.values).counts
    likelihoods, counts = (smooth.counts / smooth.totals)[:, seen > 0], seen[seen > 0]
    others = prior_intervals(likelihoods, counts, estimate_priors(likelihoods, counts, priors), sizes, level)
    return np.column_stack([np.minimum(bounds, others)[:, 0], np.maximum(bounds, others)[:, 1]])
