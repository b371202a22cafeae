"""E, the share of the feed that leaves as coarse, by each method that a trial allows."""

from typing import NamedTuple

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.contract.models import Notice
from cutwise.trades.separation.result import SplitMethod
from cutwise.trades.separation.trial import Flows, Stream, Trial

_AGREEMENT = 0.03
_FLOW_BALANCE = 0.02
_NEAREST_END = 1e-12
_REMEDIES: dict[SplitMethod, tuple[str, str]] = {
    "given": ("overall_efficiency", "Give a fraction, such as 0.65 for 65%."),
    "flows": ("flows", "Each product's flow must be above 0 and below the feed's."),
    "least_squares": ("feed", "No mix of fines and coarse gives this feed: check which stream is which."),
    "specific_surface": ("specific_surface", "The feed's must lie between those of the products."),
}


class Split(NamedTuple):
    share: float
    method: SplitMethod
    estimates: dict[SplitMethod, float]
    warnings: list[Notice]


def split_of(trial: Trial, shares: dict[Stream, Floats]) -> Split:
    estimates: dict[SplitMethod, float] = {}
    if trial.overall_efficiency is not None:
        estimates["given"] = trial.overall_efficiency
    if trial.flows:
        estimates["flows"] = _from_flows(trial.flows)
        _require_share("flows", estimates["flows"])
    if len(shares) == 3 and abs(gap := shares["coarse"] - shares["fines"]).max() > _NEAREST_END:
        estimates["least_squares"] = float((shares["feed"] - shares["fines"]) @ gap / (gap @ gap))
    if surface := trial.specific_surface:
        if surface.fines <= surface.coarse:
            raise InputError(
                f"The specific_surface of fines ({surface.fines:g}) must be above that of coarse ({surface.coarse:g}). "
                "Check which stream is which.",
                "specific_surface",
            )
        estimates["specific_surface"] = (surface.fines - surface.feed) / (surface.fines - surface.coarse)
    if not estimates:
        cause = "The two products are alike, so they" if len(shares) == 3 else "Two streams"
        other = "" if len(shares) == 3 else "the third stream, "
        raise InputError(
            f"{cause} do not show how the feed splits. Add {other}overall_efficiency, flows or specific_surface.",
            "overall_efficiency",
        )
    method, share = next(iter(estimates.items()))
    _require_share(method, share)
    return Split(share, method, estimates, [*_disagreement(estimates), *_flow_imbalance(trial.flows)])


def _from_flows(flows: Flows) -> float:
    """With all three, the products' flows are used, as their sizings are."""
    feed, fines, coarse = flows.feed, flows.fines, flows.coarse
    if fines is not None and coarse is not None:
        feed = fines + coarse
    elif feed is not None and fines is not None:
        coarse = feed - fines
    if feed is None or coarse is None:
        raise InputError("flows needs two of feed, fines and coarse. Add one, or leave flows out.", "flows")
    return coarse / max(feed, 1e-200)


def _require_share(method: SplitMethod, share: float) -> None:
    if not _NEAREST_END < share < 1 - _NEAREST_END:
        field, remedy = _REMEDIES[method]
        raise InputError(
            f"By {field}, the share that leaves as coarse is {share:.4g}, but overall_efficiency must lie between "
            f"0 and 1. {remedy}",
            field,
        )


def _disagreement(estimates: dict[SplitMethod, float]) -> list[Notice]:
    if max(estimates.values()) - min(estimates.values()) <= _AGREEMENT:
        return []
    found = ", ".join(f"{share:.3f} ({method})" for method, share in estimates.items())
    detail = f"The estimates of the overall efficiency differ: {found}. The first was used. Check meters and samples."
    return [Notice(code="splits_disagree", detail=detail)]


def _flow_imbalance(flows: Flows | None) -> list[Notice]:
    if flows is None or flows.feed is None or flows.fines is None or flows.coarse is None:
        return []
    products = flows.fines + flows.coarse
    if abs(products - flows.feed) <= _FLOW_BALANCE * products:
        return []
    detail = f"The products' flows add up to {products:g}, but the feed's is {flows.feed:g}. The products' were used."
    return [Notice(code="flows_do_not_balance", detail=detail)]
