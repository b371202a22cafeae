"""What is worth saying about a trial's curve and balance."""

import math
from collections.abc import Iterator

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.models import Notice
from cutwise.trades.separation.result import Balance
from cutwise.trades.separation.sizing import Sizing
from cutwise.trades.separation.trial import Flows, Stream

# Differences in G, or in a class's share of the feed, below which sieving errors are the likely cause.
_NOTABLE = 0.02
_SIZES_SHOWN = 8
# How far from their whole rounded shares may add up to.
SUM_TOLERANCE = 0.015
# Totals that differ by more than this factor are in different units.
_TOTALS_APART = 10


def hook_bottom(grade: Floats) -> int:
    """The class at the bottom of a fish-hook, where G rises towards both ends; 0 if there is none."""
    known = np.isfinite(grade).nonzero()[0]
    lowest = int(known[grade[known].argmin()])
    return lowest if min(grade[known[0]], grade[known[-1]]) - grade[lowest] > _NOTABLE else 0


def looks_swapped(fines: Floats, coarse: Floats) -> bool:
    """Whether the fines are, on the whole, in coarser classes than the coarse product."""
    return bool((fines / fines.sum() - coarse / coarse.sum()).cumsum().sum() < -1e-9)


def curve_findings(sizing: Sizing, grade: Floats, bottom: int, swapped: bool, has_cut: bool) -> Iterator[Notice]:
    sizes = sizing.sizes
    if swapped:
        yield Notice(
            code="streams_look_swapped",
            detail="The fines are coarser than the coarse product, so the curve falls. Check which stream is which.",
        )
    elif (falls := (np.fmax.accumulate(grade[bottom:]) - grade[bottom:]) > _NOTABLE).any():
        yield Notice(
            code="curve_falls",
            detail=f"G falls again at {_sizes(sizes[bottom:], falls)}. Sizes are read at the coarsest crossing, so "
            "check these classes: a little mass in one of them can move a size far.",
        )
    if bottom:
        yield Notice(
            code="fish_hook",
            detail=f"G is lowest ({grade[bottom]:.3f}) at {sizes[bottom]:.4g} and rises again towards finer sizes. "
            "That lowest G is the bypass, and the models are fitted from there up.",
        )
    if np.isnan(grade).any():
        yield Notice(
            code="class_only_in_feed",
            detail=f"Neither product holds material at {_sizes(sizes, np.isnan(grade))}, so G is null there.",
        )
    if not has_cut:
        yield Notice(
            code="no_cut_size",
            detail=f"G stays between {np.nanmin(grade):.3f} and {np.nanmax(grade):.3f} and never reaches 0.5. "
            "Measure further sizes, or use the corrected cut size.",
        )
    if np.isinf(sizing.upper[-1]):
        yield Notice(
            code="open_top_class",
            detail=f"The class above {sizing.lower[-1]:g} has no upper edge, and {sizes[-1]:.4g} stands for it. "
            "Sizes read above the class below it depend on that; `sizes` sets another.",
        )


def total_findings(totals: dict[Stream, float], flows: Flows | None) -> Iterator[Notice]:
    """Masses may add up to anything. But beside percentages or fractions, a total near theirs has a wrong value,
    unless it is the stream's flow, as that of a product in shares of the feed is."""
    products = totals.get("fines", 0) + totals.get("coarse", 0)
    if len(totals) == 3 and math.isclose(products, totals["feed"], rel_tol=SUM_TOLERANCE):
        return
    stated = dict(flows or ())
    as_flows = [name for name, total in totals.items() if math.isclose(total, stated.get(name) or 0, rel_tol=1e-6)]
    for whole in 100, 1:
        right = [name for name, total in totals.items() if math.isclose(total, whole, rel_tol=SUM_TOLERANCE)]
        wrong = [
            f"{name} to {total:.4g}"
            for name, total in totals.items()
            if name not in right + as_flows and 1 / _TOTALS_APART < total / whole < _TOTALS_APART
        ]
        if right and wrong:
            yield Notice(
                code="totals_differ",
                detail=f"{right[0]} adds up to {totals[right[0]]:.4g}, but {' and '.join(wrong)}. Each stream was "
                "scaled by its own total, which is right for masses. If these are shares, a value is wrong or "
                "missing, and so is the cut size.",
            )


def balance_findings(sizes: Floats, balance: Balance | None, overdrawn: Mask) -> Iterator[Notice]:
    if balance and balance.largest > _NOTABLE:
        where = _sizes(sizes, np.abs(balance.residuals) > _NOTABLE)
        yield Notice(
            code="does_not_balance",
            detail=f"The feed differs from the mix of its products by up to {balance.largest:.1%} of its mass, "
            f"at {where}. The curve rests on the products alone. Were the streams sampled together, at steady feed?",
        )
    if overdrawn.any():
        yield Notice(
            code="does_not_balance",
            detail=f"At {_sizes(sizes, overdrawn)}, the measured product holds more than the feed brought. The other "
            "product was taken as empty there. Check the split, and that the streams were sampled together.",
        )


def _sizes(sizes: Floats, chosen: Mask) -> str:
    shown = ", ".join(f"{size:.4g}" for size in sizes[chosen][:_SIZES_SHOWN])
    return f"size {shown}" if chosen.sum() == 1 else f"sizes {shown}{' and more' * (int(chosen.sum()) > _SIZES_SHOWN)}"
