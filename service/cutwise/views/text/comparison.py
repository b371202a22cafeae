"""A comparison of markers, as tables."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from cutwise.views.text.blocks import Area, Block, Brief, Interval, Numeral, Percent, PValue, Table, warning_lines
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
    from cutwise.decision.cutoffs import Cutoffs

    markers, cutoffs = comparison.markers, cutoffs or comparison.grade_cutoffs
    best = markers[comparison.best].solution
    is_test = best is not None and len(best.actions) == 2 and comparison.positive in best.actions
    detecting = comparison.positive if is_test else None
    rules = [_rule(marker, detecting, cutoffs.get(name, Cutoffs())) for name, marker in markers.items()]
    yield Table(
        "Each marker alone",
        ["marker", "AUC", "interval", f"{detecting} if" if detecting else "cutoffs", "cost on unseen rows"],
        (
            [name, Area(own.auc), Interval(own.intervals.auc, Area), rule, Brief(_cost(own))]
            for (name, own), rule in zip(markers.items(), rules, strict=True)
        ),
    )
    if rates := _rates_shown(comparison):
        yield Table(
            "On unseen rows",
            ["marker", *(word for name in rates for word in (name.replace("_", " "), "interval"))],
            ([name, *_rates(marker, rates)] for name, marker in markers.items()),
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


def _rule(marker: "Marker", positive: str | None, cutoffs: "Cutoffs") -> str:
    """The readings that give the action `positive` or, without one, the cutoffs."""
    solution = marker.solution
    if not solution or not solution.thresholds:
        return Numeral("no cutoff")
    if positive:
        return Numeral(", or ".join(each.in_words(cutoffs) for each in solution.regions if each.action == positive))
    return Numeral(", ".join(map(cutoffs, solution.thresholds)))


def _cost(marker: "Marker") -> float | None:
    return marker.validation.expected_cost if marker.validation else None


def _rates(marker: "Marker", names: tuple[str, ...]) -> Iterator[object]:
    own = marker.validation
    for name in names:
        yield Percent(getattr(own and own.diagnostics, name, None))
        yield Interval(getattr(own and own.intervals.diagnostics, name, None), Percent)


def _differences(own: "Difference") -> list[object]:
    return [
        Brief(own.cost_difference),
        Interval(own.intervals.cost_difference, Brief),
        Area(own.auc_difference),
        Interval(own.intervals.auc_difference, Area),
        PValue(own.p_value),
    ]
