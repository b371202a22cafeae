"""What rows in clusters are worth: the variance of their means, from each cluster's total, and its design effect."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from cutwise.contract.arrays import Floats
from cutwise.fitting.data.sample import Sample

_CENTRAL_SHARES = np.array([0.25, 0.5])


@np.errstate(all="ignore")
def influences(samples: Sequence[Sample], figures: Sequence[Floats]) -> list[Floats]:
    """For each class and cluster, Σ weight · (figure - mean) / size over its rows. `figures` has one for each value.

    Their squares add up to the sandwich variance of the mean. Each is divided by √(1 - the cluster's share of the
    class), after Bell and McCaffrey, which for G equal clusters is the usual G / (G - 1).
    """
    count, found = max(len(sample.cluster_sizes) for sample in samples), []
    for sample, figure in zip(samples, figures, strict=True):
        own, sizes = np.zeros(count), sample.cluster_sizes
        if sample.members and sample.units > 1:
            places, weights, clusters = sample.members
            totals = np.bincount(clusters, weights * (figure - sample.mean(figure)).take(places))
            own[: len(sizes)] = totals / np.sqrt(sample.size * (sample.size - sizes).clip(1e-12 * sample.size))
        found.append(own)
    return found


@np.errstate(all="ignore")
def unshown_variance(sample: Sample, figure: Floats, influence: Floats) -> float:
    """What the sandwich variance lacks when, by luck, none of a few large clusters strays.

    The small clusters still show the intraclass correlation, and that implies a variance. With equal sizes it adds 0.
    """
    if not sample.members or sample.units < 2:
        return 0.0
    (places, weights, clusters), sizes = sample.members, sample.cluster_sizes
    deviations = (figure - sample.mean(figure)).take(places)
    # A count's rows pair up with each other. A survey weight is one row.
    selves = weights if sample.draws is None else weights**2
    products = np.bincount(clusters, weights * deviations) ** 2 - np.bincount(clusters, selves * deviations**2)
    pairs, is_present = sizes**2 - np.bincount(clusters, selves), sizes > 0
    # Each cluster has a say by its rows, and not by its pairs.
    covariance = np.sum(products / sizes, where=is_present) / np.sum(pairs / sizes, where=is_present)
    implied = (selves @ deviations**2 + covariance * pairs.sum()) / sample.size**2
    return float(max(implied - influence @ influence, 0)) if np.isfinite(implied) else 0.0


def design_effects(samples: Sequence[Sample], figures: Sequence[Floats], level: float) -> Floats:
    """For the sum of the classes' mean figures: how many rows of each class are worth one independent row.

    Where clusters hold several classes whose figures rise together, each class's effect grows by that covariance.
    """
    parts = influences(samples, figures)
    variances = [float(own @ own) for own in parts]
    shared = max(float(np.square(sum(parts)).sum()) / sum(variances), 1.0) if sum(variances) else 1.0
    full = np.add(variances, list(map(unshown_variance, samples, figures, parts))).tolist()
    return np.array([shared * _design_effect(*each, level) for each in zip(samples, figures, full, strict=True)])


def overall_design_effect(samples: Sequence[Sample], figures: Sequence[Floats], level: float) -> float:
    """For the mean of a figure over all the rows, whose mix of classes is itself left to chance."""
    pairs = zip(samples, figures, strict=True)
    pooled = Sample.joined([sample.with_values(figure.astype(np.float64)) for sample, figure in pairs])
    return float(design_effects([pooled], [pooled.values], level)[0])


def tail_effect(sample: Sample, shares: Floats, level: float) -> float:
    """The greatest design effect of lying in a tail of one of these shares, on any score."""
    if not sample.size:
        return 1.0
    effects = []
    for own in map(sample.with_values, sample.values.T) if sample.values.ndim == 2 else [sample]:
        tails = [own.values <= end for end in own.quantiles(shares)]
        tails += [own.values >= end for end in own.quantiles(1 - shares)]
        effects += [design_effects([own], [tail * 1.0], level)[0] for tail in tails if not tail.all()]
    return float(max(effects, default=sample.size / sample.independent_size))


def effective_size(sample: Sample) -> float:
    """What the rows say of the class's distribution as a whole, in independent rows."""
    return sample.size / tail_effect(sample, _CENTRAL_SHARES, 0.95) if sample.members else sample.size


def few_clusters_effect(sample: Sample, level: float) -> float:
    """Korn and Graubard's (t at the clusters' degrees of freedom / t at the rows')², for a variance from few."""
    freedom = np.maximum([sample.independent_size - 1, sample.size - 1], 1)
    of_clusters, of_rows = stdtrit(freedom, (1 + level) / 2)
    return float(of_clusters / of_rows) ** 2


def _design_effect(sample: Sample, figure: Floats, variance: float, level: float) -> float:
    """The variance over that of independent rows: at least 1, and at most as if each cluster were one row.

    A few errors cannot show whether errors come in clusters. So one more row joins, at the figure's full range and with
    that greatest effect, as one more case joins in Clopper and Pearson's bound.
    """
    if not sample.size:
        return 1.0
    most, extra = sample.size / sample.independent_size, float(np.ptp(figure)) ** 2
    if not extra or sample.independent_size < 2:
        return most
    squares = sample.size * sample.mean((figure - sample.mean(figure)) ** 2)
    clustered = variance * sample.size**2
    effect = max((clustered + most * extra) / (squares + extra), 1.0) * few_clusters_effect(sample, level)
    # If the large clusters are the ones that stray, the rows show more than that.
    return min(effect, max(most, clustered / squares * (1 - 1 / sample.independent_size)))
