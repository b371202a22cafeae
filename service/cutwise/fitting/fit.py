"""From labelled rows to a problem, its rule, and how far to trust them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import listed
from cutwise.contract.models import Notice
from cutwise.decision.cutoffs import Cutoffs
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.rule import Rule
from cutwise.fitting.answer import Fit, FitIntervals
from cutwise.fitting.data.categories import rare_categories
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample, tally
from cutwise.fitting.evaluation.assessment import Assessment, action_counts, clustered_actions
from cutwise.fitting.evaluation.auc import fitted_auc
from cutwise.fitting.evaluation.bootstrap import bootstrap
from cutwise.fitting.evaluation.cross_validation import TooFewRowsError, cross_validate
from cutwise.fitting.evaluation.segments import with_segments_in_money
from cutwise.fitting.learner import Learner
from cutwise.fitting.progress import Progress
from cutwise.fitting.request import FitRequest
from cutwise.fitting.segments.fit import fit_segments
from cutwise.fitting.solving.template import Solved
from cutwise.fitting.stakes.ledger import Ledger, deciding
from cutwise.fitting.unlabelled.fit import fit_mixture

_ROWS_PER_PARAMETER = 10


def fit(request: FitRequest) -> Fit:
    """Fit a problem to labelled rows and solve it, with intervals and a test on rows that the fit did not see."""
    if request.is_mixture:
        return fit_mixture(request)
    learner = Learner.of(request)
    request, rows = learner.request, learner.rows
    if request.segment_names and request.stakes is None:
        return fit_segments(learner, list(_notices(request, rows.without_context())))
    folds = request.validation.split_count(rows) * request.validation.repeat_count(rows)
    progress = Progress(1 + folds + request.bootstrap)
    estimate, solved, learner = learner.fit()
    progress.step()

    warnings = [*rows.warnings, *solved.warnings, *_notices(request, rows.without_context())]
    solution, payoffs = solved.solution, learner.template.payoffs
    counts, scores = _applied(solved, rows.ranked())
    terms = payoffs, learner.template.priors, request.criterion, request.positive, request.level
    on_rows = Assessment(rows, counts, *terms, is_mix_by_design=bool(request.priors), is_in_sample=True)
    if request.stakes is not None:
        actions_at = deciding(Classifier(solved.problem, solution), rows, payoffs)
        on_rows = replace(on_rows, ledger=Ledger.of(rows, actions_at, payoffs))
    if request.clusters is not None:
        on_rows = replace(
            on_rows, clustered=clustered_actions(rows.ranked(), Classifier(solved.problem, solution).actions)
        )
    for_folds, for_resamples = np.random.default_rng(request.seed).spawn(2)
    auc = validation = None
    unseen_scores: list[Sample] = []
    try:
        if folds:
            unseen, unseen_scores = cross_validate(learner, on_rows, for_folds, progress)
            validation = with_segments_in_money(unseen.validation(solution.expected_cost), unseen, solution)
    except TooFewRowsError as error:
        warnings.append(Notice(code="not_validated", detail=f"There is no validation. {error}"))
    intervals: dict[str, Any] = {"diagnostics": on_rows.diagnostics[1]}
    if len(rows.classes) == 2:
        auc, intervals["auc"] = fitted_auc(scores, unseen_scores, solution, payoffs, request.level)
    # The rows flatter their own optimum, or a rule with many weights or cutoffs, beyond a count's interval.
    width, cutoffs = len(rows.features or [None]), len(solution.thresholds)
    is_flexible = width > 1 or cutoffs >= 2 * len(solution.actions) - 1
    if validation and (is_flexible or request.model_name == "empirical"):
        intervals["diagnostics"] = validation.intervals.diagnostics
    elif is_flexible and rows.least_size < _ROWS_PER_PARAMETER * max(width, cutoffs):
        intervals = {} if width > 1 else intervals | {"diagnostics": None}
    try:
        if request.bootstrap:
            # One feature's log odds get the intervals that a score would.
            lines = list(estimate.reports.get("log_odds", {}).values())
            shown = solution.model_copy(update={"score": lines[0]}) if len(lines) == 1 else solution
            percentiles, notices = bootstrap(learner, estimate, shown, on_rows, for_resamples, progress)
            intervals |= percentiles
            warnings += notices
    except TooFewRowsError as error:
        warnings.append(Notice(code="not_resampled", detail=f"There are no bootstrap intervals. {error}"))
    warnings += [*solution.warnings, *(validation.warnings if validation else ())]
    write = Cutoffs.among(solution.thresholds, [sample.values for sample in scores])
    return Fit(
        problem=solved.problem,
        solution=solution,
        short_thresholds=[write.short(threshold) for threshold in solution.thresholds],
        counts={name: tally(total) for name, total in zip(rows.classes, rows.totals, strict=True)},
        dropped=rows.dropped,
        auc=auc,
        positive=on_rows.positive,
        diagnostics=on_rows.diagnostics[0],
        validation=validation,
        intervals=FitIntervals(**intervals),
        warnings=warnings,
        **estimate.reports,
    )


def _applied(solved: Solved, rows: Rows) -> tuple[Floats, list[Sample]]:
    """How many rows of each class get each action and where they lie on the thresholds' axis, if there is one."""
    samples, solution = rows.samples, solved.solution
    if solution.regions and (score := solved.problem.score) and not rows.context:
        samples = [sample.with_values(score.at(sample.values)) for sample in samples]
    elif samples[0].values.ndim == 2:
        classifier = Classifier(solved.problem, solution)
        readings = rows.without_context().samples if solved.problem.has_axis else []
        samples = [sample.with_values(classifier.scores(sample.values)) for sample in readings]
        if not solution.regions:
            return action_counts(rows, deciding(classifier, rows, classifier.payoffs), len(solution.actions)), samples
    rule = Rule.of(solution)
    cuts = np.array(rule.thresholds)
    masses = np.array([np.diff([0, *sample.below(cuts), sample.size]) for sample in samples])
    return rule.confusion(masses.clip(0), len(solution.actions)), samples


def _notices(request: FitRequest, rows: Rows) -> Iterator[Notice]:
    if not request.is_multivariate and len({end for sample in rows.samples for end in sample.values[[0, -1]]}) == 1:
        name = listed(rows.features) if rows.features else "The measurement"
        detail = f"{name} is the same in every row, so it cannot tell the classes apart."
        yield Notice(code="constant_feature", detail=detail)
    yield from rare_categories(rows)
    yield from sample_priors(request, rows)


def sample_priors(request: FitRequest, rows: Rows) -> Iterator[Notice]:
    if not request.priors:
        yield Notice(
            code="priors_from_sample",
            detail="The classes are taken to be as common as they are in these rows. If they are not where the rule "
            f"will be used, give priors for {listed(rows.classes)}.",
        )
