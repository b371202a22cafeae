"""What each kind of report says, and in which order."""

from collections.abc import Callable, Iterable, Iterator

from pydantic import BaseModel

from cutwise.contract.models import Notice
from cutwise.decision import wording
from cutwise.decision.cutoffs import Cutoff, Cutoffs
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.decision.terms import Terms
from cutwise.fitting.answer import Fit
from cutwise.fitting.comparison.answer import Comparison
from cutwise.fitting.comparison.request import CompareRequest
from cutwise.fitting.reading import rows_of
from cutwise.fitting.request import FitRequest
from cutwise.networks.answers import NetworkSolution
from cutwise.networks.model.network import Network
from cutwise.tables.forms import ToleranceForm
from cutwise.trades.separation.result import Separation
from cutwise.trades.tolerance import Tolerance, ToleranceRequest
from cutwise.views.charts.figure import short
from cutwise.views.charts.grade_efficiency import efficiency_curve
from cutwise.views.charts.network import network as diagram
from cutwise.views.charts.roc_curves import roc_curves
from cutwise.views.report import figures, method
from cutwise.views.report.page import Contents
from cutwise.views.report.rounding import cell
from cutwise.views.text.blocks import Block, Numeral, Percent, Table, between, facts
from cutwise.views.text.comparison import marker_tables
from cutwise.views.text.evidence import diagnostics_table, error_tables, estimate_tables, row_counts
from cutwise.views.text.network import context_warnings, policy_sentence, policy_tables
from cutwise.views.text.separation import separation_tables
from cutwise.views.text.solution import outcome_tables, rule_tables
from cutwise.views.text.tolerance import tolerance_tables

_NAMES_IN_A_TITLE, _ITEMS_LISTED, _NODES_DRAWN = 3, 6, 60
# Of the gauge's standard deviation: how far writing a retest's limit may move it.
_OF_NOISE = 1e-4


def of_fit(request: FitRequest, fit: Fit) -> Contents:
    problem, validation = fit.problem, fit.validation
    rates = {"fitted rows": (fit.diagnostics, fit.intervals.diagnostics)}
    if validation:
        rates["unseen rows"] = validation.diagnostics, validation.intervals.diagnostics
    return Contents(
        _title("Decision rule", problem.features),
        fit.summary(),
        _details(fit.warnings),
        {
            "Rows": [row_counts(fit.counts, fit.dropped, fit.unlabelled)],
            "Rule": rule_tables(fit.solution, fit.cutoffs, problem.coding.terms),
            "Performance": [
                *diagnostics_table(f"Detecting {fit.positive}", rates),
                *estimate_tables(fit),
                *(error_tables("What each class got, on unseen rows", validation) if validation else ()),
            ],
            "Figures": [*figures.roc_of_rows(request, fit), *figures.of_rule(fit.classifier)],
            "By the fitted model": outcome_tables(fit.solution),
            "Assumptions": [_sampling(request), *_terms(problem, fit.solution)],
        },
        method.of_fit(request, fit),
        request.level,
    )


def of_comparison(request: CompareRequest, comparison: Comparison) -> Contents:
    (alone, together), best = request.fits(), comparison.markers[comparison.best].solution
    assert best is not None
    cutoffs = {name: _cutoffs(alone[name], own.solution) for name, own in comparison.markers.items() if own.solution}
    cutoffs |= comparison.grade_cutoffs
    finding, *others = comparison.summary()
    rule = wording.regions_sentence(best, comparison.best, cutoffs[comparison.best])
    detected: list[Block] = [f"The class to detect is {comparison.positive!r}."] if comparison.positive else []
    return Contents(
        _title("Comparison", list(comparison.markers), "of"),
        [finding, rule, *others],
        _details(comparison.warnings),
        {
            "Rows": [row_counts(comparison.counts, comparison.dropped)],
            "Markers": [*detected, *marker_tables(comparison, cutoffs)],
            "Figures": [roc_curves(comparison.curves, figures.SQUARE)] if comparison.curves else [],
            "Assumptions": [_sampling(together), *_terms(request, best)],
        },
        method.of_comparison(alone[comparison.best], together, comparison),
        together.level,
    )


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
            "Assumptions": [_distributions(problem), *_terms(problem, solution)],
        },
        method.of_problem(problem, solution),
    )


def of_tolerance(request: ToleranceRequest | ToleranceForm, answer: Tolerance) -> Contents:
    problem, solution = answer.problem, answer.solution
    given = request.model_dump(include={"process", "specification", "noise_sd", "retest_cost"}, exclude_none=True)
    if answer.process_fit:
        given["process, as fitted"] = answer.process_fit.process
    if solution and isinstance(problem, Problem):
        drawn = list(figures.of_rule(Classifier(problem, solution), request.specification))
        terms = list(_terms(problem, solution))
    else:
        drawn, terms = (
            list(figures.of_retest(request, answer)),
            [facts("Payoffs", _stated(request.model_dump(include={"costs", "utilities"})))],
        )

    def write(limit: float) -> str:
        return str(Cutoff(limit, room=_OF_NOISE * request.noise_sd))

    risks = (
        f"Of all parts, {cell(Percent(answer.consumer_risk))} are nonconforming and accepted (the consumer's risk), "
        f"and {cell(Percent(answer.producer_risk))} are conforming and rejected (the producer's risk)."
    )
    return Contents(
        "Acceptance limits",
        [*_first_reading(answer, write), *answer.summary(), risks],
        _details([*(solution.warnings if solution else ()), *answer.warnings]),
        {
            "Limits and risks": tolerance_tables(answer, write),
            "Figures": drawn,
            "Assumptions": [facts("The process and the gauge", _stated(given)), *terms],
        },
        method.of_tolerance(request.criterion, answer),
    )


def _first_reading(answer: Tolerance, write: Callable[[float], str]) -> Iterator[str]:
    if answer.retest and answer.acceptance:
        within = between(answer.acceptance.lower, answer.acceptance.upper, write)
        yield f"Accept a part at once if its first reading is {within or 'anything'}."


def of_separation(answer: Separation) -> Contents:
    cut = "The curve never crosses 50%, so there is no cut size."
    if answer.cut_size is not None:
        cut = f"The separator cuts at a size of {cell(answer.cut_size)}."
    shares = (cell(Percent(share)) for share in (answer.overall_efficiency, answer.bypass))
    return Contents(
        "Separator trial",
        [cut, "{} of the feed leaves as coarse, and the bypass is {}.".format(*shares)],
        _details(answer.warnings),
        {
            "Figures": [efficiency_curve(answer, figures.WIDE)],
            "Results": separation_tables(answer),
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
    rows = ([_in_words(node.get(key) or "") for key in columns] for node in nodes)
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


def _sampling(request: FitRequest) -> str:
    units = "rows" if request.clusters is None else "clusters"
    shares = "estimated shares" if request.is_mixture else "shares"
    priors = "were stated" if request.priors else f"are the classes' {shares} of the rows"
    return (
        f"The {units} are independent, and new cases of each class are drawn as these were. Predictive values and "
        f"costs hold under the priors below, which {priors}."
    )


def _terms(terms: Terms, solution: Solution) -> Iterator[Block]:
    """The priors and the payoffs, by segment if there are any."""
    parts: list[tuple[list[str], Terms, Solution]] = [([], terms, solution)]
    if isinstance(terms, Problem) and solution.segments:
        pairs = zip(terms.parts(), solution.segments.items(), strict=True)
        parts = [([name], own, solved) for own, (name, solved) in pairs]
    kind, sign = ("cost", -1) if all(own.utilities is None for _, own, _ in parts) else ("utility", 1)
    rows = (
        [*segment, name, Percent(prior), *(Numeral(_in_words(sign * each)) for each in row.tolist())]
        for segment, own, solved in parts
        for (name, prior), row in zip(solved.priors.items(), own.payoffs(solved.classes).utilities, strict=True)
    )
    header = [*["segment"] * bool(solution.segments), "class", "prior", *solution.actions]
    yield Table(f"The priors, and each action's {kind}", header, rows)
    others = "costs_per_stake", "valid_range", "fallback_action", "grades", "categories"
    if stated := _stated({name: getattr(terms, name, None) for name in others}):
        yield facts("Further terms", stated)


def _distributions(problem: Problem) -> Table:
    if problem.segments:
        rows = ([own.name, each.name, _in_words(each.distribution)] for own in problem.segments for each in own.classes)
        return Table("Distributions", ["segment", "class", "distribution"], rows)
    return facts("Distributions", ((each.name, _in_words(each.distribution)) for each in problem.classes))


def _stated(fields: dict[str, object]) -> list[tuple[str, str]]:
    return [(name.replace("_", " "), _in_words(value)) for name, value in fields.items() if value is not None]


def _in_words(value: object) -> str:
    """A part of a request, as in: normal (mean 3, sd 1). A long list is only counted."""
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, dict):
        inner = ", ".join(
            f"{key} {_nested(each)}" for key, each in value.items() if key != "family" and each is not None
        )
        return f"{value['family']} ({inner})" if "family" in value else inner
    if hasattr(value, "__len__") and not isinstance(value, str):
        items = list(value)  # type: ignore[call-overload]
        return ", ".join(map(_nested, items)) if len(items) <= _ITEMS_LISTED else f"{len(items):,} entries"
    return f"{value + 0.0:.12g}" if isinstance(value, float) else str(value)


def _nested(value: object) -> str:
    if value is None:
        return "none"
    is_plain = isinstance(value, str | int | float) or (isinstance(value, dict) and "family" in value)
    return _in_words(value) if is_plain else f"[{_in_words(value)}]"
