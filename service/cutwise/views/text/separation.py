"""A separator's trial, as tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cutwise.views.text.blocks import Numeral, Percent, Table, facts

if TYPE_CHECKING:
    from cutwise.trades.separation.result import Separation

_SIZES = ("cut_size", "d25", "d75", "sharpness", "probable_error", "imperfection")


def separation_tables(answer: "Separation") -> Iterator[Table]:
    residuals = answer.balance.residuals if answer.balance else [None] * len(answer.sizes)
    shares = answer.reconstituted_feed, answer.grade_efficiency, answer.corrected.grade_efficiency, residuals
    yield Table(
        "Grade efficiency",
        ("from", "to", "size", "of feed", "to coarse", "corrected", "residual"),
        (
            (
                *(end if end is None else Numeral(f"{end:g}") for end in (bounds.lower, bounds.upper)),
                size,
                *map(Percent, row),
            )
            for bounds, size, *row in zip(answer.size_classes, answer.sizes, *shares, strict=True)
        ),
    )
    yield Table(
        "Sizes",
        ("", "measured", "corrected"),
        ((name.replace("_", " "), getattr(answer, name), getattr(answer.corrected, name)) for name in _SIZES),
    )
    misplaced = answer.misplaced
    yield facts(
        "Separation",
        [
            (f"overall efficiency ({answer.split_method.replace('_', ' ')})", Percent(answer.overall_efficiency)),
            ("bypass", Percent(answer.bypass)),
            ("size at overall efficiency", answer.size_at_overall_efficiency),
            ("analytical cut size", answer.analytical_cut_size),
            ("fines in coarse, of feed", Percent(misplaced.fines_in_coarse if misplaced else None)),
            ("coarse in fines, of feed", Percent(misplaced.coarse_in_fines if misplaced else None)),
            ("circulating load", answer.circulating_load),
            ("circulation factor", answer.circulation_factor),
        ],
    )
    fits = [
        (name.title(), fit.cut_size, fit.steepness, Percent(fit.bypass), fit.rmse) for name, fit in answer.curves if fit
    ]
    if fits:
        yield Table("Fitted curves", ("", "corrected cut size", "steepness", "bypass", "rmse"), fits)
