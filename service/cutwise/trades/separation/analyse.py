"""The grade-efficiency (Tromp) curve of a trial: G = E coarse / (E coarse + (1 - E) fines) in each size class."""

import math

import numpy as np

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.models import Bounds, finite_or_none
from cutwise.trades.separation.curves import fit_curve, plitt, read_off, size_at, whiten
from cutwise.trades.separation.findings import (
    balance_findings,
    curve_findings,
    hook_bottom,
    looks_swapped,
    total_findings,
)
from cutwise.trades.separation.result import Balance, Curves, Misplaced, Separation
from cutwise.trades.separation.sizing import Sizing, sizing_of
from cutwise.trades.separation.split import split_of
from cutwise.trades.separation.trial import Stream, Trial


@np.errstate(invalid="ignore")
def separation(trial: Trial) -> Separation:
    """Find a separator's grade-efficiency curve, cut sizes, bypass and mass balance from a trial."""
    sizing = sizing_of(trial)
    split = split_of(trial, sizing.shares)
    sizes, efficiency = sizing.sizes, split.share
    to_fines, to_coarse, overdrawn = _products(sizing.shares, efficiency)
    feed = to_fines + to_coarse
    grade = to_coarse / feed
    curve, bypass, bottom = read_off(sizes, grade), float(np.fmin.reduce(grade)), hook_bottom(grade)
    balance = _balance(sizing.shares["feed"] - feed) if len(sizing.shares) == 3 else None
    classes_below = sizing.upper.searchsorted(sizing.edges, side="right")
    finer_feed, finer_fines = (np.concatenate(([0], each.cumsum()))[classes_below] for each in (feed, to_fines))
    is_sieve = (sizing.edges > 0) & np.isfinite(sizing.edges)
    return Separation(
        **vars(curve),
        overall_efficiency=efficiency,
        split_method=split.method,
        split_estimates=split.estimates,
        sizes=sizes.tolist(),
        size_classes=list(map(Bounds.of, sizing.lower.tolist(), sizing.upper.tolist())),
        reconstituted_feed=feed.tolist(),
        size_at_overall_efficiency=size_at(efficiency, sizes, grade),
        analytical_cut_size=size_at(efficiency, sizing.edges[is_sieve], 1 - finer_feed[is_sieve]),
        bypass=bypass,
        corrected=read_off(sizes, (grade - bypass) / (1 - bypass)),
        misplaced=None if curve.cut_size is None else _misplaced(sizing, curve.cut_size, to_fines, to_coarse),
        edges=list(map(finite_or_none, sizing.edges.tolist())),
        fines_recovery=list(map(finite_or_none, (finer_fines / finer_feed).tolist())),
        circulating_load=efficiency / (1 - efficiency),
        circulation_factor=1 / (1 - efficiency),
        balance=balance,
        curves=Curves(plitt=fit_curve(plitt, sizes, grade, bottom), whiten=fit_curve(whiten, sizes, grade, bottom)),
        warnings=[
            *total_findings(sizing.totals, trial.flows),
            *split.warnings,
            *balance_findings(sizes, balance, overdrawn),
            *curve_findings(sizing, grade, bottom, looks_swapped(to_fines, to_coarse), curve.cut_size is not None),
        ],
    )


def _products(shares: dict[Stream, Floats], efficiency: float) -> tuple[Floats, Floats, Mask]:
    """The share of the feed that each class sends to each product, and the classes where that had to be held at 0."""
    to_fines = (
        (1 - efficiency) * shares["fines"] if "fines" in shares else shares["feed"] - efficiency * shares["coarse"]
    )
    to_coarse = efficiency * shares["coarse"] if "coarse" in shares else shares["feed"] - to_fines
    overdrawn = np.minimum(to_fines, to_coarse) < -1e-9
    to_fines, to_coarse = np.maximum(to_fines, 0), np.maximum(to_coarse, 0)
    whole = to_fines.sum() + to_coarse.sum() if overdrawn.any() else 1
    return to_fines / whole, to_coarse / whole, overdrawn


def _balance(gaps: Floats) -> Balance:
    return Balance(residuals=gaps.tolist(), largest=np.abs(gaps).max(), rmse=math.sqrt(gaps @ gaps / len(gaps)))


def _misplaced(sizing: Sizing, cut_size: float, to_fines: Floats, to_coarse: Floats) -> Misplaced:
    too_fine = sizing.finer_than(cut_size, to_coarse)
    too_coarse = max(to_fines.sum() - sizing.finer_than(cut_size, to_fines), 0)
    return Misplaced(
        fines_in_coarse=too_fine,
        coarse_in_fines=too_coarse,
        share_of_coarse=too_fine / to_coarse.sum(),
        share_of_fines=too_coarse / to_fines.sum(),
    )
