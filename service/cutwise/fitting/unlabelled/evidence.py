"""A mixture can be fitted to any readings. These tests refuse one that the readings do not bear out."""

import math
from contextlib import suppress

import numpy as np
from scipy.special import chdtri, xlogy

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, listed, quoted
from cutwise.contract.models import Notice
from cutwise.decision.rule import midpoint
from cutwise.distributions.law import Law
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.largest_gap import largest_gap
from cutwise.fitting.estimators.squarem import Iterate
from cutwise.fitting.unlabelled.em import CollapseError, Mixture
from cutwise.fitting.unlabelled.one_class import johnson_log_likelihood, negative_binomial_log_likelihood

_MOST_CLASSES, _FEWEST_ROWS_PER_CLASS, _MOST_LIMITS = 8, 15, 50
# In log likelihood, over the best single class of any shape.
_LEAD = 4.0
# In units of the Kolmogorov statistic. A mixture has so many parameters that the right one seldom passes it.
_BEYOND_CHANCE, _GAP_REFUSED = 1.3, 0.03
_MOST_CELLS, _RARELY = 30, 0.01
# In log likelihood per row. Rounding to a whole standard deviation costs a little less.
_LOSS_THAT_MATTERS = 0.002
_LABELS_THAT_PLACE_A_CLASS = 10
_UNLIKELY_LABEL, _MOST_UNLIKELY = 0.02, 0.15


def shown_by_the_rows(mixture: Mixture) -> tuple[Iterate, list[Notice]]:
    """The fitted mixture, if it beats fewer classes and one class of another shape, and agrees with the rows."""
    count, pooled = len(mixture.classes), mixture.pooled
    if count > _MOST_CLASSES:
        detail = f"A mixture has at most {_MOST_CLASSES} classes, and there are {count}."
        raise InputError(f"{detail} Merge some, or fit to labelled rows alone.", "classes")
    if pooled.size < (least := _FEWEST_ROWS_PER_CLASS * count):
        detail = f"It takes {least} rows or more to find {count} classes without labels, and there are {pooled.size:g}."
        raise InputError(f"{detail} Add rows, or label them all.", "values")
    if mixture.censoring and (limit_count := len(mixture.censoring.keys)) > _MOST_LIMITS:
        detail = f"A mixture takes at most {_MOST_LIMITS} different detection limits, and there are {limit_count:,}."
        raise InputError(f"{detail} Round them outward, or label the rows.", "values")
    try:
        fitted = mixture.fit()
    except CollapseError as value:
        raise _not_shown(
            mixture,
            f"every fit leaves a class with only a few rows, or only the value {value}. If that is a stray reading or "
            "a code for a fault, leave it out with valid_range",
        ) from None
    if mixture.has_labels:
        _require_agreement(mixture, fitted)
    known = mixture.labelled.sum(axis=1)
    are_placed = known.min() >= _LABELS_THAT_PLACE_A_CLASS
    likelihood = np.logaddexp.reduce(mixture.log_joint(fitted)) @ pooled.counts
    if not are_placed:
        _require_more_than_fewer(mixture, fitted, likelihood)
    if known.all():
        # Against one class, whose labels have nothing to do with its readings.
        likelihood = fitted.log_likelihood - xlogy(known, known / known.sum()).sum()
    if mixture.is_discrete:
        one_class = negative_binomial_log_likelihood(pooled)
    else:
        one_class = johnson_log_likelihood(pooled, mixture.censoring)
    if not likelihood > one_class + _LEAD:
        raise _not_shown(mixture, "one class that is skewed, flat or long-tailed explains them about as well")
    if not are_placed:
        _require_apart(mixture, fitted)
    return fitted, _misfit(mixture, fitted)


def _require_more_than_fewer(mixture: Mixture, fitted: Iterate, likelihood: float) -> None:
    """By the Bayesian information criterion: a class must add (its parameters and its share) · log(n) / 2."""
    count, fewer = len(mixture.classes) - 1, -math.inf
    with suppress(CollapseError):
        plain = mixture.without_labels(count)
        fewer = (plain.step(plain.unlabelled[None]) if count == 1 else plain.fit()).log_likelihood
    if not likelihood > fewer + _parameters(fitted) * math.log(mixture.pooled.size) / 2:
        family = quoted(fitted.distributions[0].family)
        rival = f"one {family} class explains" if count == 1 else f"{count} {family} classes explain"
        raise _not_shown(mixture, f"{rival} them about as well")


def _require_apart(mixture: Mixture, fitted: Iterate) -> None:
    """A wide class whose middle half holds another's median is more likely that class's long tails."""
    quartiles = np.array([each.law().quantiles(np.array([0.25, 0.5, 0.75])) for each in fitted.distributions])
    lower, medians, upper = quartiles[quartiles[:, 1].argsort()].T
    if ((medians[:-1] > lower[1:]) | (medians[1:] < upper[:-1])).any():
        raise _not_shown(mixture, "one fitted class lies in the middle of another, as if that had long tails")


def _require_agreement(mixture: Mixture, fitted: Iterate) -> None:
    """Many unlabelled rows outvote a few labels, and may cluster by something else, such as the machine."""
    posteriors, known = mixture.posteriors(fitted), mixture.labelled
    unlikely, totals = (known * (posteriors < _UNLIKELY_LABEL)).sum(axis=1), known.sum(axis=1)
    # Where a class is rare or overlaps another, the fit itself expects some of its rows in such places.
    shares = (fitted.expected * (posteriors < _UNLIKELY_LABEL)).sum(axis=1) / fitted.expected.sum(axis=1)
    for name, count, total, share in zip(mixture.classes, unlikely, totals, shares, strict=True):
        if count >= 2 and count > (_MOST_UNLIKELY + 2 * share) * total:
            raise InputError(
                f"The readings fall into groups that the labels contradict: {count:,.0f} of the {total:,.0f} rows "
                f"labelled {quoted(name)} lie well within another. Check those labels, or remove use_unlabelled.",
                "use_unlabelled",
            )


def _misfit(mixture: Mixture, fitted: Iterate) -> list[Notice]:
    shares = fitted.expected.sum(axis=1) / mixture.pooled.size
    laws, size = [each.law() for each in fitted.distributions], mixture.pooled.size
    pooled, censoring = mixture.pooled, mixture.censoring
    ranked = pooled.with_values(censoring.ranked(pooled.values)) if censoring else pooled
    gap = largest_gap(ranked, laws, shares)
    is_refused = gap.size > max(_BEYOND_CHANCE / math.sqrt(size), _GAP_REFUSED)
    if not (is_refused or _fails_g_test(ranked, laws, shares, _parameters(fitted) * len(laws) - 1)):
        return []
    detail = (
        f"A mixture of {len(shares)} {quoted(fitted.distributions[0].family)} classes fits the readings badly: {gap}. "
        "Try another family or more classes, leave stray readings out with valid_range, or label the rows."
    )
    if is_refused:
        raise InputError(detail, "model")
    return [Notice(code="poor_fit", detail=detail)]


def _fails_g_test(sample: Sample, laws: list[Law], shares: Floats, parameters: int) -> bool:
    """G = 2 Σ O log(O / E), on cells that get smaller towards the tails, where a rare class lies."""
    ranks = np.sin(np.linspace(0, np.pi / 2, min(round(sample.size**0.4), _MOST_CELLS) + 1)[1:-1]) ** 2
    places = np.unique(sample.values.searchsorted(sample.quantiles(ranks)).clip(1))
    cuts = midpoint(sample.values[places - 1], sample.values[places])
    observed = np.diff(sample.before(places), prepend=0, append=sample.size)
    expected = sample.size * shares @ [law.masses(cuts) for law in laws]
    g = 2 * xlogy(observed, observed / expected).sum()
    # Fitted to the rows and not to the cells, the parameters take up only some of their degrees of freedom.
    return bool(g > max(chdtri(max(len(cuts) - parameters / 2, 1), _RARELY), 2 * _LOSS_THAT_MATTERS * sample.size))


def _parameters(fitted: Iterate) -> int:
    """Of one class, with its share."""
    return len(fitted.distributions[0].model_fields_set - {"family"}) + 1


def _not_shown(mixture: Mixture, reason: str) -> InputError:
    count = len(mixture.classes)
    finding = "show no second class" if count == 2 else f"do not show {count} classes ({listed(mixture.classes)})"
    remedy = "label more rows, and remove use_unlabelled" if mixture.has_labels else "give labels"
    return InputError(f"The readings {finding}: {reason}. To tell the classes apart, {remedy}.", "values")
