"""A fit with a rule for each segment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cutwise.contract.errors import InputError, listed, quoted
from cutwise.contract.models import Notice
from cutwise.decision.cutoffs import Cutoffs
from cutwise.decision.rule import Rule
from cutwise.decision.segments.solving import describe_segments
from cutwise.fitting.answer import Fit, FitIntervals
from cutwise.fitting.data.rows import Rows, pooled
from cutwise.fitting.data.sample import Sample, tally
from cutwise.fitting.data.segments import by_segment, split_by_segment
from cutwise.fitting.evaluation.auc import fitted_auc
from cutwise.fitting.evaluation.cross_validation import TooFewRowsError, as_unseen, require_two_rows_each
from cutwise.fitting.evaluation.segments import SegmentedAssessment
from cutwise.fitting.learner import Learner
from cutwise.fitting.progress import Progress
from cutwise.fitting.segments.learner import Learnt, SegmentLearner, on_axis


def fit_segments(plain: Learner, notices: Sequence[Notice]) -> Fit:
    request, rows, plan = plain.request, plain.rows, plain.request.validation
    found = zip(request.segment_names, by_segment(rows, len(request.segment_names)), strict=True)
    names, parts = map(list, zip(*((name, part) for name, part in found if part.sizes.any()), strict=True))
    learner, repeats = SegmentLearner(plain, names), plan.repeat_count(rows)
    progress = Progress(1 + plan.split_count(rows) * repeats)
    learnt = learner.fit(parts)
    problem, segments = learnt.problem, learnt.segments
    solution = describe_segments(problem, segments, learnt.choices, learnt.findings)
    _require_whole_stretches(rows, learnt)
    progress.step()

    readings = on_axis(parts, problem.score)
    on_rows = SegmentedAssessment.of(
        segments, parts, learnt.counts(readings), request.criterion, request.positive, request.level
    ).changed(is_mix_by_design=bool(request.priors), is_in_sample=True)
    on_rows = on_rows.in_clusters(learnt.clustered(readings))
    warnings, validation = [*rows.warnings, *notices, *_notices(learner, learnt, readings)], None
    try:
        if plan.split_count(rows):
            validation = _cross_validated(learner, parts, on_rows, progress).validation(solution)
    except TooFewRowsError as error:
        warnings.append(Notice(code="not_validated", detail=f"There is no validation. {error}"))
    auc = auc_bounds = None
    if len(rows.classes) == 2:
        auc, auc_bounds = fitted_auc(pooled(readings).ranked().samples, [], solution, segments.payoffs, request.level)
    diagnostics, bounds = on_rows.whole.diagnostics
    return Fit(
        problem=problem,
        solution=solution,
        short_thresholds=list(_short_thresholds(learnt, readings)),
        counts={name: tally(total) for name, total in zip(rows.classes, rows.totals, strict=True)},
        dropped=rows.dropped,
        auc=auc,
        positive=on_rows.whole.positive,
        diagnostics=diagnostics,
        validation=validation,
        intervals=FitIntervals(auc=auc_bounds, diagnostics=validation.intervals.diagnostics if validation else bounds),
        guarantee=learnt.guarantee,
        warnings=[*warnings, *solution.warnings, *(validation.warnings if validation else ())],
    )


def _require_whole_stretches(rows: Rows, learnt: Learnt) -> None:
    for name, choice in zip(learnt.segments.names, learnt.choices, strict=True):
        if rows.censoring and rows.censoring.cuts_a_stretch(choice.rule):
            raise InputError(
                f"In {quoted(name)} the fitted families would cut beyond a detection limit, where censored rows have "
                "no action. Use auto, which keeps its cutoffs within the limits.",
                "model",
            )


def _cross_validated(
    learner: SegmentLearner, parts: Sequence[Rows], on_rows: SegmentedAssessment, progress: Progress
) -> SegmentedAssessment:
    request, rows = learner.plain.request, learner.plain.rows
    require_two_rows_each(rows)
    plan, rng = request.validation, np.random.default_rng(request.seed)
    counts, repeats = np.zeros((len(parts), *on_rows.whole.counts.shape)), plan.repeat_count(rows)
    decided = []
    for repeat in range(repeats):
        for training, test in split_by_segment(plan, parts, rng):
            try:
                learnt = learner.fit(training, is_fold=True)
            except InputError as error:
                raise TooFewRowsError(f"On a part of the rows the fit fails. {error.faults[0].detail}") from None
            readings = on_axis(test, learnt.problem.score)
            counts += learnt.counts(readings) / repeats
            decided += [] if repeat else [learnt.clustered(readings)]
            progress.step()
    unseen = [as_unseen(own, each, plan) for own, each in zip(on_rows.parts, counts, strict=True)]
    whole = as_unseen(on_rows.whole, np.sum([each.counts for each in unseen], axis=0), plan)
    clustered = [list(map(Sample.joined, zip(*folds, strict=True))) for folds in zip(*decided, strict=True)]
    return replace(on_rows, whole=whole, parts=unseen).in_clusters(clustered)


def _short_thresholds(learnt: Learnt, readings: Sequence[Rows]) -> Iterator[float]:
    values = [sample.values for sample in pooled(readings).ranked().samples]
    thresholds = [threshold for choice in learnt.choices for threshold in choice.rule.thresholds]
    write = Cutoffs.among(sorted(set(thresholds)), values)
    return (write.short(threshold) for threshold in thresholds)


def _notices(learner: SegmentLearner, learnt: Learnt, readings: Sequence[Rows]) -> Iterator[Notice]:
    if censoring := learner.plain.rows.censoring:
        yield from censoring.undecided(Rule([cut for each in learnt.choices for cut in each.rule.thresholds], []))
    if learnt.borrowers:
        detail = (
            f"In {listed(learnt.borrowers)} a class has few rows or none, so the fit borrows from the other segments "
            "there. More rows would let each stand on its own."
        )
        yield Notice(code="segment_borrows", detail=detail)
    request, evidence = learner.plain.request, learner.evidence(learnt.segments, readings)
    for limit in request.limits if request.is_guaranteed else ():
        if limit.max_gap is not None:
            yield evidence.about_gap(learnt.counts(readings), limit)
