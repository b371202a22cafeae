"""Guarantees where there is no axis: each limit's reserve grows until its upper confidence bound is within `max`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.criteria import ExpectedUtility
from cutwise.decision.criteria.limit import Limit
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.guarantee.bounds import LOWERINGS, STEEPEST_LOWERING, LimitedRate, Strata
from cutwise.fitting.solving.discriminants import SampledDiscriminants, SampledEstimate
from cutwise.fitting.solving.template import ProblemTemplate

_ROUNDING = 1 + 1e-6


def tightened(
    estimate: SampledEstimate,
    template: ProblemTemplate,
    rows: Rows,
    rates: Sequence[LimitedRate],
    strata: Strata,
    alpha: float,
) -> tuple[ProblemTemplate, Floats]:
    """The template with those reserves, and its rule's confusion table. Refuses rows that are too few.

    The limits must hold under the final score too: the folds' scores part rows that it ties, such as a category's.
    """
    if isinstance(estimate, SampledDiscriminants) and estimate.described is not estimate.held_out:
        # The unseen scores choose the rule. Its reserves are then restated for the scores that the problem holds.
        unseen = replace(estimate, described=estimate.held_out)
        confusion = estimate.confusion(unseen.rule(tightened(unseen, template, rows, rates, strata, alpha)[0]).losses)
        reached = (float(rate.estimate(confusion[:, [rate.action]])[0]) * _ROUNDING for rate in rates)
        limits = [rate.limit.aiming_at(min(own, rate.limit.max)) for rate, own in zip(rates, reached, strict=True)]
        return template.with_terms(criterion=ExpectedUtility(limits=limits)), confusion
    aims = [rate.limit for rate in rates]
    for lowering in LOWERINGS:
        refit, lowered = estimate.refit(template), list(aims)
        taken = [(sample, refit.actions_at(sample.values)) for sample in rows.samples]
        for at, rate in enumerate(rates):
            in_sample = [min(sample.mean((actions == rate.action) * 1.0), 1) for sample, actions in taken]
            shares = np.column_stack([refit.confusion[:, rate.action], in_sample])
            bounds, observed = rate.upper_bound(shares, strata, alpha), float(rate.estimate(shares)[0])
            if (bound := float(bounds.max())) > rate.limit.max:
                if not observed:
                    raise too_few_for(rate.limit, at, bound, float(strata.sizes.sum()))
                factors = np.maximum(rate.limit.max / bounds, [0, STEEPEST_LOWERING])
                lowered[at] = rate.limit.aiming_at(observed * min(float(factors.min()), lowering))
        if lowered == aims:
            return template, refit.confusion
        aims, template = lowered, template.with_terms(criterion=ExpectedUtility(limits=lowered))
    raise InputError("No rule was found that guarantees these limits together. Raise a max, or add rows.", "criterion")


def too_few_for(limit: Limit, position: int, bound: float, size: float) -> InputError:
    """For a bound that exceeds the limit though none of `size` rows counts against it. It falls about as 1 / n."""
    promise = ""
    if limit.max and bound < 1 and not limit.given_action:
        needed = size * bound / limit.max * (1 + bound)
        promise = f" They can promise {bound * 1.005:.3g}, and about {needed:,.0f} rows in the same mix would do."
    return InputError(
        f"These rows are too few to guarantee that {limit} stays within {limit.max:g}.{promise} "
        "Add rows, or raise max; guarantee: false aims at the limit instead.",
        *("criterion", "limits", position, "max"),
    )
