"""What rows say about a rule, as tables: a fit, a validation, a drift."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from cutwise.views.text.blocks import Area, Block, Interval, Numeral, Percent, PValue, Table, facts, warning_lines
from cutwise.views.text.solution import solution_tables

if TYPE_CHECKING:
    from cutwise.fitting.answer import Fit
    from cutwise.fitting.drift.detect import Drift
    from cutwise.fitting.evaluation.rates import Diagnostics, DiagnosticsIntervals
    from cutwise.fitting.evaluation.validation import Validation

_ESTIMATES = ["", "estimate", "interval"]
PLAIN_RATES = "sensitivity", "specificity"
_NAMES = {"ppv": "positive predictive value", "npv": "negative predictive value"}
GREY_ZONE_RATES = "rule_out_sensitivity", "rule_in_specificity", "share_between"


def describe_fit(fit: "Fit") -> Iterator[Block]:
    yield from fit.summary()
    yield row_counts(fit.counts, fit.dropped, fit.unlabelled)
    yield from solution_tables(fit.solution, fit.cutoffs, fit.problem.coding.terms)
    yield from estimate_tables(fit)
    yield from modelled_estimates(fit)
    on_rows = {"estimate": (fit.diagnostics, fit.intervals.diagnostics)}
    yield from diagnostics_table(f"Detecting {fit.positive}, on the rows that were fitted", on_rows)
    yield from counts_table(fit)
    if fit.validation:
        yield from error_tables("On rows that the fit did not see", fit.validation)
    yield from warning_lines(fit.warnings)


def row_counts(counts: Mapping[str, float], dropped: int, unlabelled: float | None = None) -> Table:
    others = ("(no label)", unlabelled), ("(left out)", dropped)
    return facts("Rows", [*counts.items(), *(each for each in others if each[1])])


def estimate_tables(fit: "Fit") -> Iterator[Table]:
    if fit.planes:
        yield Table(
            "Planes",
            ["plane", "rows separated", "monitoring rows separated", "monitoring false alarms"],
            (
                [place, plane.training.separated, seen and seen.separated, seen and seen.false_alarms]
                for place, plane in enumerate(fit.planes, 1)
                for seen in [plane.monitoring]
            ),
        )
    if estimates := _estimates(fit):
        yield Table("How sure", _ESTIMATES, estimates)


def modelled_estimates(fit: "Fit") -> Iterator[Table]:
    """Apart from the counted figures, which they would seem to contradict."""
    solution, bounds = fit.solution, fit.intervals
    rows: list[list[object]] = [
        [f"share of {name}", Percent(solution.priors[name]), Interval(ends, Percent)]
        for name, ends in (bounds.priors or {}).items()
    ]
    if ends := bounds.expected_utility:
        lower, upper = (end and -end for end in (ends.upper, ends.lower))
        as_cost = ["expected cost", solution.expected_cost, Interval(type(ends)(lower=lower, upper=upper))]
        as_utility = ["expected utility", solution.expected_utility, Interval(ends)]
        rows.append(as_utility if solution.expected_utility > 0 else as_cost)
    for name, span in (bounds.error_areas or {}).items():
        rows.append([f"error area of {name}", Percent(solution.error_areas[name]), Interval(span, Percent)])
    if rows:
        yield Table("How sure the model's figures are", _ESTIMATES, rows)


def counts_table(fit: "Fit") -> Iterator[Table]:
    """For two classes: the cross-tabulation behind the rates on the fitted rows."""
    rates = fit.diagnostics
    if not rates or rates.sensitivity is None or rates.specificity is None or len(fit.counts) > 2:
        return
    if fit.problem.segments:  # their rates are pooled by the priors
        return
    hit, passed = rates.sensitivity, rates.specificity
    missed = 1 - (hit if rates.rule_out_sensitivity is None else rates.rule_out_sensitivity)
    alarm = 1 - (passed if rates.rule_in_specificity is None else rates.rule_in_specificity)
    # The share of the other class that gets each answer, and that of the class to detect.
    answers = [("test negative", (passed, missed)), ("test positive", (alarm, hit))]
    columns = dict(answers[name == fit.positive] for name in fit.counts)
    if rates.share_between:
        columns["between"] = 1 - passed - alarm, 1 - missed - hit
    rows = (
        [name, *(_count(count * shares[name == fit.positive]) for shares in columns.values())]
        for name, count in fit.counts.items()
    )
    yield Table("What each class got, on the fitted rows", ["class", *columns], rows)


def _count(value: float) -> float:
    return round(value) if abs(value - round(value)) < 1e-6 else value


def _estimates(fit: "Fit") -> list[list[object]]:
    solution, bounds = fit.solution, fit.intervals
    rows: list[list[object]] = [] if fit.auc is None else [["AUC", Area(fit.auc), Interval(bounds.auc, Area)]]
    for threshold, ends in zip(solution.thresholds, bounds.thresholds or [], strict=False):
        rows.append(["threshold", Numeral(fit.cutoffs(threshold)), Interval(ends)])
    terms = fit.problem.coding.terms or ["the reading"]
    for feature, weight, span in zip(terms, getattr(fit.score, "weights", []), bounds.weights or [], strict=False):
        rows.append([f"weight of {feature}", weight, Interval(span)])
    return rows


def describe_validation(validation: "Validation") -> Iterator[Block]:
    if words := validation.in_words("Tested on these rows, under the problem's priors,"):
        yield words
    observed, expected = f"{validation.observed.expected_cost + 0.0:.3g}", validation.expected_cost
    if expected is None or observed != f"{expected + 0.0:.3g}":
        yield f"In these rows' own mix of classes, the cost per case is {observed}."
    yield from error_tables("What each class got", validation)
    on_rows = {"estimate": (validation.diagnostics, validation.intervals.diagnostics)}
    yield from diagnostics_table(f"Detecting {validation.positive}", on_rows)
    yield from warning_lines(validation.warnings)


def error_tables(title: str, validation: "Validation") -> Iterator[Table]:
    counts, bounds = validation.confusion_counts, validation.intervals
    yield Table(
        title,
        ["class", *next(iter(counts.values())), "errors", "interval"],
        (
            [name, *row.values(), Percent(validation.error_areas[name]), Interval(bounds.error_areas[name], Percent)]
            for name, row in counts.items()
        ),
    )
    if validation.segments:
        yield Table(
            "In each segment",
            ["segment", "class", "rows", "errors", "interval"],
            (
                [
                    segment,
                    name,
                    sum(row.values()),
                    Percent(own.error_areas[name]),
                    Interval(own.intervals.error_areas[name], Percent),
                ]
                for segment, own in validation.segments.items()
                for name, row in own.confusion_counts.items()
            ),
        )
    errors = f"error rate ({validation.n_errors:,.10g} of {validation.n:,.10g})"
    blind = f"expected cost without measuring{' or limits' * validation.baseline_breaks_limit}"
    rows = [
        (errors, Percent(validation.error_rate), Interval(bounds.error_rate, Percent)),
        ("expected cost under the priors", validation.expected_cost, Interval(bounds.expected_cost)),
        (blind, validation.baseline_cost, Numeral()),
        ("p-value against not measuring", PValue(validation.p_value), Numeral()),
    ]
    yield Table("", _ESTIMATES, rows)


def diagnostics_table(
    title: str, columns: "Mapping[str, tuple[Diagnostics | None, DiagnosticsIntervals | None]]"
) -> Iterator[Table]:
    """A column of rates, and one of their intervals, for each set of rows that has them."""
    known = {heading: (rates, bounds) for heading, (rates, bounds) in columns.items() if rates}
    if not known:
        return
    # With a grey zone, the plain rates would count every undecided case as a miss.
    hidden = PLAIN_RATES if any(rates.share_between for rates, _ in known.values()) else GREY_ZONE_RATES
    rows: dict[str, list[object]] = {}
    for rates, bounds in known.values():
        for name, value in sorted(rates, key=lambda item: item[0] not in GREY_ZONE_RATES):
            if name not in hidden:
                ends = getattr(bounds, name, None)
                row = rows.setdefault(name, [_NAMES.get(name, name.replace("_", " "))])
                row += [value, Interval(ends)] if name.endswith("ratio") else [Percent(value), Interval(ends, Percent)]
    yield Table(title, ["", *(word for heading in known for word in (heading, "interval"))], rows.values())


def describe_drift(drift: "Drift") -> Iterator[Block]:
    from cutwise.decision.cutoffs import Cutoffs

    yield Table(
        f"Priors in {drift.n:,} observations",
        ["class", *_ESTIMATES[1:]],
        (
            [name, Percent(prior), Interval(drift.intervals.priors[name], Percent)]
            for name, prior in drift.priors.items()
        ),
    )
    yield facts(
        "",
        [
            ("largest gap from the expected distribution", Percent(drift.goodness_of_fit.statistic)),
            ("its p-value", PValue(drift.goodness_of_fit.p_value)),
            ("cost per observation of keeping the old rule", drift.regret),
        ],
    )
    if drift.solution:
        yield "Under these priors:"
        yield from solution_tables(drift.solution, Cutoffs())
        yield from warning_lines(drift.solution.warnings)
    yield from warning_lines(drift.warnings)
