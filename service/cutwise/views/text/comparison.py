"""A comparison of markers, as tables."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from cutwise.views.text.blocks import Block, Brief, Interval, Numeral, Percent, PValue, Table, cutoff, warning_lines
from cutwise.views.text.evidence import GREY_ZONE_RATES, PLAIN_RATES, row_counts

if TYPE_CHECKING:
    from cutwise.decision.cutoffs import Cutoffs
    from cutwise.fitting.comparison.answer import Comparison, Difference, Marker


def describe_comparison(comparison: "Comparison") -> Iterator[Block]:
    yield from comparison.summary()
    yield row_counts(comparison.counts, comparison.dropped)
    yield from marker_tables(comparison)
    yield from warning_lines(comparison.warnings)


def marker_tables(comparison: "Comparison", cutoffs: "Mapping[str, Cutoffs] | None" = None) -> Iterator[Table]:
    rates, cutoffs = _rates_shown(comparison), cutoffs or comparison.grade_cutoffs
    yield Table(
        "Each marker alone, with its rates and cost on unseen rows",
        ["marker", "AUC", "interval", "cutoffs", *(name.replace("_", " ") for name in rates), "cost"],
        ([name, *_figures(marker, rates, cutoffs.get(name, cutoff))] for name, marker in comparison.markers.items()),
    )
    rows = [[*pair.features, *_differences(pair), PValue(pair.adjusted_p_value)] for pair in comparison.pairs]
    if combined := comparison.combined:
        rows.insert(0, ["(all together)", combined.against, *_differences(combined), None])
    header = ["first", "second", "cost", "interval", "AUC", "interval", "p (DeLong)", "p (Holm)"]
    yield Table("First less second", header, rows)


def _rates_shown(comparison: "Comparison") -> tuple[str, ...]:
    validation = comparison.markers[comparison.best].validation
    if not validation or not validation.diagnostics:
        return ()
    return PLAIN_RATES if validation.diagnostics.share_between is None else GREY_ZONE_RATES


def _figures(marker: "Marker", rates: tuple[str, ...], write: Callable[[float], str]) -> list[object]:

    solution, validation = marker.solution, marker.validation
    return [
        Brief(marker.auc),
        Interval(marker.intervals.auc, Brief),
        Numeral(", ".join(map(write, solution.thresholds if solution else ())) or "none"),
        *(Percent(getattr(validation and validation.diagnostics, name, None)) for name in rates),
        Brief(validation.expected_cost if validation else None),
    ]


def _differences(own: "Difference") -> list[object]:
    return [
        Brief(own.cost_difference),
        Interval(own.intervals.cost_difference, Brief),
        Brief(own.auc_difference),
        Interval(own.intervals.auc_difference, Brief),
        PValue(own.p_value),
    ]
