"""What the rows promise about each limit of a rule by segment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice
from cutwise.decision.criteria.limit import Limit
from cutwise.decision.segments.population import Segments
from cutwise.fitting.data.rows import Rows, pooled
from cutwise.fitting.guarantee.bounds import LimitedRate, Strata
from cutwise.fitting.guarantee.promise import Guarantee, Promise
from cutwise.fitting.guarantee.tightening import too_few_for


@dataclass(frozen=True)
class Evidence:
    """The rows of each segment, on the thresholds' axis. Its methods take `counts`, by segment, class and action."""

    segments: Segments
    parts: Sequence[Rows]
    limits: Sequence[Limit]
    priors: Floats
    stated_priors: bool
    level: float

    @cached_property
    def _strata(self) -> dict[str | None, Strata]:
        """In each segment and, under None, in all. Survey weights and clusters may well differ by segment."""
        rates = [LimitedRate.of(limit, self.segments.parts[0]) for limit in self.limits]
        rows = zip([None, *self.segments.names], [pooled(self.parts), *self.parts], strict=True)
        return {name: Strata.of(own.samples, rates, self.level, stated_priors=self.stated_priors) for name, own in rows}

    def _rate(self, counts: Floats, limit: Limit, alpha: float, *, of_others: bool = False) -> tuple[float, float]:
        """The limited probability on the rows, or that `of_others` than its action, and its upper confidence bound."""
        whole = counts.sum(axis=0)
        own = counts[self.segments.names.index(limit.segment)] if limit.segment else whole
        totals = own.sum(axis=1)
        priors = self.priors * totals / whole.sum(axis=1)
        rate = LimitedRate.of(limit, self.segments.parts[0]._replace(priors=priors / (priors.sum() or 1)))
        present = (totals > 0) & ((priors > 0) | bool(limit.given_class))
        if not present.any() or (limit.given_class and not (present & rate.counted).any()):
            return 0.0, 1.0
        rate = replace(rate, counted=rate.counted[present], weights=rate.weights[present])
        shares, strata = own[present, rate.action] / totals[present], self._strata[limit.segment].of_classes(present)
        shares = 1 - shares if of_others else shares
        # Each further cutoff is free to dodge a row of the class that is counted, so it is charged one.
        dodged = 0 if limit.segment or rate.counted.all() else len(self.segments.names) - 1
        charged = np.minimum(shares + dodged * rate.counted / strata.sizes, 1)
        bound = rate.upper_bound(charged[:, None], strata, alpha)
        return float(rate.estimate(shares[:, None])[0]), float(bound[0])

    def excess(self, counts: Floats, limit: Limit, position: int) -> float:
        """By how much the bound lies above the limit. Refuses rows that are too few for any rule."""
        observed, bound = self._rate(counts, limit, 1 - self.level)
        if bound > limit.max and not observed:
            raise too_few_for(limit, position, bound, float(self._strata[None].sizes.sum()))
        return bound - limit.max

    def guarantee(self, counts: Floats, limits: Sequence[Limit]) -> Guarantee:
        ceilings = [limit for limit in limits if limit.max_gap is None]
        promises = [Promise(limit=each, observed=self._rate(counts, each, 1 - self.level)[0]) for each in ceilings]
        return Guarantee.of(promises, self.level)

    def about_gap(self, counts: Floats, limit: Limit) -> Notice:
        """Each segment's rate gets an exact interval, with Bonferroni's correction."""
        names, level = self.segments.names, self.level
        alpha, within = (1 - level) / (2 * len(names)), [limit.model_copy(update={"segment": name}) for name in names]
        observed, highs = zip(*(self._rate(counts, own, alpha) for own in within), strict=True)
        lows = [0.0 if limit.class_ else 1 - self._rate(counts, own, alpha, of_others=True)[1] for own in within]
        seen = [rate for rate, high, low in zip(observed, highs, lows, strict=True) if high - low < 1] or [0.0]
        return Notice(
            code="gap_not_guaranteed",
            detail=f"The rule aims at {limit.max_gap:g} for {limit}, and that is no guarantee: new cases will often "
            f"show more. On these rows it is {max(seen) - min(seen):.3g}, and with {level * 100:g}% confidence it is "
            f"at most {min(max(highs) - min(lows), 1):.3g}. More rows in the smallest segments would narrow that.",
        )
