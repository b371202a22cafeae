"""What each kind of report says, and in which order."""

from collections.abc import Iterable, Iterator

import numpy as np

from cutwise.contract.models import Bounds, Notice
from cutwise.decision import wording
from cutwise.decision.criteria import ExpectedUtility
from cutwise.decision.cutoffs import Cutoff, Cutoffs
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.fitting.answer import Fit
from cutwise.fitting.comparison.answer import Comparison
from cutwise.fitting.comparison.request import CompareRequest
from cutwise.fitting.reading import rows_of
from cutwise.fitting.request import FitRequest
from cutwise.networks.answers import NetworkSolution
from cutwise.networks.model.network import Network
from cutwise.trades.separation.result import Separation
from cutwise.trades.tolerance import Tolerance, ToleranceRequest
from cutwise.views.charts.figure import Spec, short
from cutwise.views.charts.grade_efficiency import efficiency_curve
from cutwise.views.charts.network import network as diagram
from cutwise.views.charts.roc_curves import roc_curves
from cutwise.views.report import figures, method
from cutwise.views.report.assumptions import (
    as_fitted,
    distributions,
    fitted_families,
    in_words,
    sampling,
    stated,
    terms_tables,
)
from cutwise.views.report.page import Contents
from cutwise.views.report.rounding import cell
from cutwise.views.text.blocks import Area, Block, Interval, Percent, Table, between, facts
from cutwise.views.text.comparison import marker_tables
from cutwise.views.text.evidence import (
    counts_table,
    diagnostics_table,
    error_tables,
    estimate_tables,
    modelled_estimates,
    row_counts,
)
from cutwise.views.text.network import context_warnings, policy_sentence, policy_tables
from cutwise.views.text.separation import separation_tables
from cutwise.views.text.solution import outcome_tables, rule_tables
from cutwise.views.text.tolerance import exact_cutoffs, tolerance_tables

_NAMES_IN_A_TITLE, _NODES_DRAWN = 3, 60
# Of the gauge's standard deviation: how far writing a limit may move it.
_OF_NOISE = 1e-3
# These say how the rows were read, and cast no doubt on the result. They stand with the counts.
_ON_READING = {"rows_left_out", "encoding_assumed", "one_sheet_read", "censored_readings"}


def of_fit(request: FitRequest, fit: Fit, compared: tuple[CompareRequest, Comparison] | None = None) -> Contents:
    """`compared` has its features, each taken alone."""
    problem, validation = fit.problem, fit.validation
    rates = {"fitted rows": (fit.diagnostics, fit.intervals.diagnostics)}
    if validation:
        rates["unseen rows"] = validation.diagnostics, validation.intervals.diagnostics
    rule, *others = fit.summary()
    warnings, comparison = fit.warnings, compared and compared[1]
    if comparison:
        others += comparison.summary()
        warnings = [*warnings, *(each for each in comparison.warnings if each.code not in {w.code for w in warnings})]
    drawn = [*figures.roc_of_rows(request, fit), *figures.of_rule(fit.classifier)]
    if request.is_mixture:
        values = request.coding.read(request.values).values
        drawn.insert(0, figures.of_readings(values, request.weights, fit.classifier))
    return Contents(
        _title("Decision rule", problem.features),
        [rule, *_accuracy(fit, request.level), *others],
        _doubts(warnings),
        {
            "Rows": [row_counts(fit.counts, fit.dropped, fit.unlabelled), *_notes(warnings)],
            "Rule": rule_tables(fit.solution, fit.cutoffs, problem.coding.terms),
            "Performance": [
                *diagnostics_table(f"Detecting {fit.positive}", rates),
                *estimate_tables(fit),
                *_odds_ratios(request, fit),
                *counts_table(fit),
                *(error_tables("What each class got, on unseen rows", validation) if validation else ()),
            ],
            "Figures": drawn,
            "Markers": [*_markers(*compared), *_curves(compared[1])] if compared else [],
            "By the fitted model": [
                *fitted_families(request, problem),
                *outcome_tables(fit.solution),
                *modelled_estimates(fit),
            ],
            "Assumptions": [sampling(request), *terms_tables(problem, fit.solution)],
        },
        method.of_fit(request, fit, comparison),
        request.level,
    )


def _accuracy(fit: Fit, level: float) -> Iterator[str]:
    """The figures of an abstract. A grey zone has its own in the fit's summary."""
    tested = fit.validation or fit
    rates, bounds = tested.diagnostics, tested.intervals.diagnostics

    def within(value: object, interval: Interval) -> str:
        return cell(value) + (f" ({100 * level:g}% CI {cell(interval)})" if interval.bounds else "")

    if rates and bounds and not rates.share_between and None not in (rates.sensitivity, rates.specificity):
        yield (
            f"On {'unseen' if fit.validation else 'the fitted'} rows it detects {fit.positive!r} with a sensitivity of "
            f"{within(Percent(rates.sensitivity), Interval(bounds.sensitivity, Percent))} and a specificity of "
            f"{within(Percent(rates.specificity), Interval(bounds.specificity, Percent))}."
        )
    if fit.auc is not None:
        yield f"The AUC on the fitted rows is {within(Area(fit.auc), Interval(fit.intervals.auc, Area))}."


def _odds_ratios(request: FitRequest, fit: Fit) -> Iterator[Table]:
    if request.model != "logistic_regression" or len(fit.counts) != 2:
        return
    score = fit.score
    terms, weights = fit.problem.coding.terms or ["the reading"], getattr(score, "weights", [])
    if isinstance(score, DiscriminantScore):  # which holds censored readings at their limits
        weights = [each / own.scale for each, own in zip(score.formulas[0].weights, score.transforms, strict=True)]
    with np.errstate(over="ignore"):
        rows: list[list[object]] = [[term, float(np.exp(each))] for term, each in zip(terms, weights, strict=False)]
        for row, span in zip(rows, fit.intervals.weights or (), strict=False):
            row.append(Interval(span and Bounds.of(*np.exp(np.array([span.lower, span.upper], dtype=float)))))
    if rows:
        yield Table(f"Odds of {fit.positive}", ["term", "odds ratio per unit", "interval"][: len(rows[0])], rows)


def of_comparison(request: CompareRequest, comparison: Comparison) -> Contents:
    (alone, together), best = request.fits(), comparison.markers[comparison.best].solution
    assert best is not None
    finding, *others = comparison.summary()
    cutoffs = comparison.grade_cutoffs.get(comparison.best) or _cutoffs(alone[comparison.best], best)
    return Contents(
        _title("Comparison", list(comparison.markers), "of"),
        [finding, wording.regions_sentence(best, comparison.best, cutoffs), *others],
        _doubts(comparison.warnings),
        {
            "Rows": [row_counts(comparison.counts, comparison.dropped), *_notes(comparison.warnings)],
            "Markers": _markers(request, comparison),
            "Figures": _curves(comparison),
            "Assumptions": [sampling(together), *terms_tables(request, best)],
        },
        method.of_comparison(alone[comparison.best], together, comparison),
        together.level,
    )


def _markers(request: CompareRequest, comparison: Comparison) -> Iterator[Block]:
    alone = request.fits()[0]
    cutoffs = {name: _cutoffs(alone[name], own.solution) for name, own in comparison.markers.items() if own.solution}
    if comparison.positive:
        yield f"The class to detect is {comparison.positive!r}."
    yield from marker_tables(comparison, cutoffs | comparison.grade_cutoffs)


def _curves(comparison: Comparison) -> list[Spec]:
    return [roc_curves(comparison.curves, figures.SQUARE)] if comparison.curves else []


def _cutoffs(request: FitRequest, solution: Solution) -> Cutoffs:
    return Cutoffs.among(solution.thresholds, [sample.values for sample in rows_of(request).ranked().samples])


def of_problem(problem: Problem, solution: Solution) -> Contents:
    cutoffs, classifier = wording.cutoffs_of(problem, solution), Classifier(problem, solution)
    return Contents(
        _title("Decision rule", problem.features),
        wording.summary(problem, solution, cutoffs),
        _details(solution.warnings),
        {
            "Rule": rule_tables(solution, cutoffs, problem.coding.terms),
            "Performance": outcome_tables(solution),
            "Figures": [*figures.of_rule(classifier), *figures.roc_of_model(classifier)],
            "Assumptions": [distributions(problem), *terms_tables(problem, solution)],
        },
        method.of_problem(problem, solution),
    )


def of_tolerance(request: ToleranceRequest, answer: Tolerance, reading: str | None = None) -> Contents:
    """`reading` is the name of the readings' column."""
    problem, solution, fit = answer.problem, answer.solution, answer.process_fit
    given = request.model_dump(include={"process", "specification", "noise_sd", "retest_cost"}, exclude_none=True)
    if fit:
        given["process, as fitted"] = as_fitted(fit.process)
    if solution and isinstance(problem, Problem):
        terms = list(terms_tables(problem, solution))
    else:
        terms = [facts("Payoffs", stated(request.model_dump(include={"costs", "utilities"})))]
    cutoffs, warnings = _limits(request, answer), [*(solution.warnings if solution else ()), *answer.warnings]
    risks = (
        f"Of all parts, {cell(Percent(answer.consumer_risk))} are nonconforming and accepted (the consumer's risk), "
        f"and {cell(Percent(answer.producer_risk))} are conforming and rejected (the producer's risk)."
    )
    return Contents(
        _title("Acceptance limits", [reading] if reading else None),
        [*_acceptance(answer, cutoffs), risks],
        _doubts(warnings),
        {
            "Rows": [row_counts({"readings": fit.n}, fit.dropped), *_notes(warnings)] if fit else [],
            "Limits and risks": tolerance_tables(answer, cutoffs),
            "Figures": figures.of_tolerance(request, answer, reading),
            "Assumptions": [facts("The process and the gauge", stated(given)), *terms],
        },
        method.of_tolerance(request.criterion, answer),
    )


def _limits(request: ToleranceRequest, answer: Tolerance) -> Cutoffs:
    """At the cheapest limits the cost is flat, so they need few digits. A limit that keeps a cap needs them all."""
    if request.criterion != ExpectedUtility():
        return exact_cutoffs(answer)
    spans = [answer.acceptance, *((answer.retest.within, answer.retest.acceptance) if answer.retest else ())]
    ends = [end for span in spans if span for end in (span.lower, span.upper) if end is not None]
    limits = [*ends, *(answer.solution.thresholds if answer.solution else ())]
    return Cutoffs(Cutoff(limit, room=_OF_NOISE * request.noise_sd) for limit in limits)


def _acceptance(answer: Tolerance, cutoffs: Cutoffs) -> list[str]:
    """The answer's summary, with the rule in a station's words."""
    sentences, limits = answer.summary(), answer.acceptance
    within = limits and between(limits.lower, limits.upper, cutoffs)
    if not answer.solution:
        at_once = f"Accept a part at once if its first reading is {within or 'anything'}."
        return [at_once, *sentences] if limits else sentences
    if within and not answer.other_actions:
        return [f"Accept a part if its reading is {within}, and otherwise reject it.", *sentences[1:]]
    return [wording.regions_sentence(answer.solution, "the reading", cutoffs), *sentences[1:]]


def of_separation(answer: Separation) -> Contents:
    cut = "The curve never crosses 50%, so there is no cut size."
    if answer.cut_size is not None:
        cut = f"The separator cuts at a size of {cell(answer.cut_size)}."
    shares = (cell(Percent(share)) for share in (answer.overall_efficiency, answer.bypass))
    return Contents(
        "Separator trial",
        [cut, "{} of the feed leaves as coarse, and the bypass is {}.".format(*shares)],
        _doubts(answer.warnings),
        {
            "Figures": [efficiency_curve(answer, figures.WIDE)],
            "Results": [*separation_tables(answer), *_notes(answer.warnings)],
            "Assumptions": [
                "The streams were sampled together in a steady state, and particles neither broke nor joined. Sizes "
                "are in the trial's own unit."
            ],
        },
        method.of_separation(answer),
    )


def of_network(network: Network, solution: NetworkSolution) -> Contents:
    nodes = [node.model_dump(exclude_none=True) for node in network.nodes]
    columns = "name", "type", "states", "parents", "table"
    rows = ([in_words(node.get(key) or "") for key in columns] for node in nodes)
    is_drawn = len(nodes) <= _NODES_DRAWN
    return Contents(
        _title("Policy", list(solution.policies)) if solution.policies else "Network",
        [*policy_sentence(solution), f"The expected utility is {cell(solution.expected_utility)} per case."],
        [
            *_details(solution.warnings),
            *(f"{context} {notice.detail}".strip() for context, notice in context_warnings(solution)),
        ],
        {
            "Policies": policy_tables(solution),
            "Figures": [diagram(network, figures.WIDE) if is_drawn else f"{len(nodes):,} nodes are too many to draw."],
            "Assumptions": [Table("Nodes", columns, rows)],
        },
        method.of_network(),
    )


def _title(subject: str, names: list[str] | None, link: str = "for") -> str:
    if not names:
        return subject
    more = f" and {len(names) - _NAMES_IN_A_TITLE} more" * (len(names) > _NAMES_IN_A_TITLE)
    return f"{subject} {link} {', '.join(map(short, names[:_NAMES_IN_A_TITLE]))}{more}"


def _details(warnings: Iterable[Notice]) -> list[str]:
    return list(dict.fromkeys(each.detail for each in warnings))


def _doubts(warnings: Iterable[Notice]) -> list[str]:
    return _details(each for each in warnings if each.code not in _ON_READING)


def _notes(warnings: Iterable[Notice]) -> list[str]:
    return _details(each for each in warnings if each.code in _ON_READING)
