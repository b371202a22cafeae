"""How often 95% intervals hold the truth, and how often noise is called significant. Seeded simulations.

`python -m benchmarks.coverage [SAMPLES]` prints every setting. An interval that is null claims nothing, so it holds.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import stats

import cutwise
from benchmarks.harness import Row

SAMPLES = 600
"""Data sets in each setting; a third as many where refits are slow."""
# Each pair has one crossing that matters, so the best rule is one cutoff.
SHAPES = {
    "normal, weak": (stats.norm(0), stats.norm(0.8)),
    "normal": (stats.norm(0), stats.norm(1.5)),
    "normal, far apart": (stats.norm(0), stats.norm(3.2)),
    "skewed": (stats.lognorm(0.8), stats.lognorm(0.8, scale=3.5)),
    "model scores": (stats.beta(0.6, 4), stats.beta(2, 1.2)),
    "counts": (stats.poisson(2), stats.poisson(5)),
}


class Setting(NamedTuple):
    shape: str
    sizes: tuple[int, int]
    model: str
    miss: float = 1
    """What a miss costs, in false alarms."""
    is_survey: bool = False
    criterion: str = "expected_utility"


SETTINGS = [
    Setting("normal", (10, 10), "empirical"),
    Setting("normal", (10, 10), "auto"),
    Setting("normal", (10, 10), "normal"),
    Setting("normal, far apart", (10, 10), "empirical"),
    Setting("skewed", (100, 10), "empirical", miss=10),
    Setting("skewed", (100, 10), "auto", miss=10),
    Setting("counts", (30, 30), "empirical"),
    Setting("normal, weak", (50, 50), "empirical"),
    Setting("model scores", (150, 50), "auto", miss=5),
    Setting("normal", (100, 100), "empirical", is_survey=True),
    Setting("normal", (1000, 1000), "empirical"),
    Setting("normal, far apart", (200, 20), "empirical", criterion="youden"),
    Setting("normal", (300, 60), "auto", criterion="neyman_pearson"),
]
NOISE = {
    "plain errors": {},
    "costs": {"costs": {"0": {"1": 1}, "1": {"0": 1.1}}},
    "abstaining": {"abstain_cost": 0.45},
    "a limit": {"criterion": {"type": "expected_utility", "limits": [{"action": "0", "given_class": "1", "max": 0.2}]}},
    "youden": {"criterion": {"type": "youden"}},
    "minimax": {"criterion": {"type": "minimax"}},
    "f_beta": {"criterion": {"type": "f_beta", "positive": "1", "beta": 0.3}},
    "mcc": {"criterion": {"type": "mcc"}},
    "equal_error": {"criterion": {"type": "equal_error"}},
    "neyman_pearson": {"criterion": {"type": "neyman_pearson", "class": "1", "max_error": 0.2}},
}


def holds(bounds, truth):
    if bounds is None:
        return True
    return (bounds.lower is None or bounds.lower <= truth) and (bounds.upper is None or truth <= bounds.upper)


def draw(laws, sizes, rng):
    values = np.concatenate([law.rvs(size, random_state=rng) for law, size in zip(laws, sizes, strict=True)])
    return values.astype(float), np.repeat([0, 1], sizes)


def one_feature(setting, samples):
    """For each interval, whether it held in each simulated data set."""
    laws, rng, found = SHAPES[setting.shape], np.random.default_rng(setting.sizes), defaultdict(list)
    share = setting.sizes[1] / sum(setting.sizes)
    grid = np.unique(np.concatenate([law.ppf(np.linspace(0, 1, 20_001)[1:-1]) for law in laws]))
    low, high = (law.cdf(grid) for law in laws)
    losses, criterion = {
        "expected_utility": ((1 - share) * (1 - low) + setting.miss * share * high, {}),
        "youden": (high - low, {}),
        "neyman_pearson": (np.abs(high - 0.1), {"class": "1", "max_error": 0.1}),
    }[setting.criterion]
    best = int(np.argmin(losses))
    auc = 1 - float(np.diff(low, prepend=0) @ (high + np.append(0, high[:-1])) / 2)
    terms = {"costs": {"0": {"1": 1}, "1": {"0": setting.miss}}, "order": ["0", "1"], "positive": "1"}
    terms["criterion"] = {"type": setting.criterion, **criterion}
    if setting.is_survey:
        terms["priors"] = {"0": 1 - share, "1": share}
    samples, resamples = (
        (samples, 400) if setting.model == "empirical" and not setting.is_survey else (samples // 3, 50)
    )
    for seed in range(samples):
        values, labels = draw(laws, setting.sizes, rng)
        weights = 100 * rng.lognormal(0, 0.7, len(values)) if setting.is_survey else None
        fit = cutwise.fit(values, labels, weights=weights, model=setting.model, bootstrap=resamples, seed=seed, **terms)
        [cut] = fit.solution.thresholds or [-np.inf if fit.solution.regions[0].action == "1" else np.inf]
        passed, missed = (law.cdf(np.nextafter(cut, -np.inf)) for law in laws)
        cost = (1 - share) * (1 - passed) + setting.miss * share * missed
        error_rate = (1 - share) * (1 - passed) + share * missed
        own, folds, tests = fit.intervals, fit.validation.intervals, fit.intervals.diagnostics
        new = cutwise.validate(fit.problem, *draw(laws, setting.sizes, rng)).intervals
        today = cutwise.drift(fit.problem, draw(laws, rng.multinomial(1000, [0.8, 0.2]), rng)[0]).intervals
        with np.errstate(all="ignore"):
            ratios = (1 - missed) / (1 - passed), missed / passed
        checks = {
            "auc": (own.auc, auc),
            "sensitivity": (tests.sensitivity, 1 - missed),
            "specificity": (tests.specificity, passed),
            "ppv": (tests.ppv, 1 / (1 + (1 - share) / share / ratios[0])),
            "npv": (tests.npv, 1 / (1 + share / (1 - share) * ratios[1])),
            "LR+": (tests.positive_likelihood_ratio, ratios[0]),
            "LR-": (tests.negative_likelihood_ratio, ratios[1]),
            "threshold": (own.thresholds[0] if own.thresholds else None, (grid[best] + grid[best + 1]) / 2),
            "error area": (own.error_areas["1"], missed),
            "utility": (own.expected_utility, -cost),
            "folds: cost": (folds.expected_cost, cost),
            "folds: error rate": (folds.error_rate, error_rate),
            "folds: error area": (folds.error_areas["1"], missed),
            "validate: cost": (new.expected_cost, cost),
            "drift: prior": (today.priors["1"], 0.2),
        }
        for name, check in checks.items():
            found[name].append(holds(*check))
    return found


def two_features(each, samples):
    """Normal classes with unit covariance, whose log likelihood ratio is gap · x - |gap|² / 2."""
    rng, gap, found = np.random.default_rng(each), np.array([0.5, 1.5]), defaultdict(list)
    labels = np.repeat([0, 1], each)
    for seed in range(samples // 3):
        values = rng.normal(size=(2 * each, 2)) + np.outer(labels, gap)
        fit = cutwise.fit(values, labels, model="lda", bootstrap=120, validation={"folds": 0}, seed=seed)
        own, weights = fit.intervals, np.array(fit.solution.score.weights)
        found["weight"].append(holds(own.weights[1], gap[1]))
        found["offset"].append(holds(own.offset, -gap @ gap / 2))
        found["auc"].append(holds(own.auc, stats.norm.cdf(weights @ gap / np.sqrt(2 * weights @ weights))))
        section = own.band.sections[len(own.band.sections) // 2]
        along = int(own.band.along == "x2")
        found["band"].append(holds(section, (gap @ gap / 2 - gap[along] * section.at) / gap[1 - along]))
    return found


class Clustered(NamedTuple):
    """Normal readings of unit variance, whose class adds `_GAP` and whose cluster adds the same to each of its rows."""

    count: int
    each: int
    correlation: float
    is_mixed: bool = False
    """Whether the class is drawn for each row. A cluster then moves its classes together, and also apart."""
    is_uneven: bool = False
    """Whether the sizes are geometric, with the mean `each`."""
    large: float = 0
    """The chance that a cluster has 20 times the rows."""

    def draw(self, rng, width):
        sizes = rng.geometric(1 / self.each, self.count) if self.is_uneven else self.each
        if self.large:
            sizes = sizes * np.where(rng.random(self.count) < self.large, 20, 1)
        clusters = np.repeat(np.arange(self.count), sizes)
        labels = rng.permutation(len(clusters)) % 2 if self.is_mixed else clusters % 2
        shift, apart = rng.normal(size=(2, self.count, width))[:, clusters]
        shared = 0.6 * shift + 0.8 * apart * (2 * labels[:, None] - 1)
        noise = self.correlation**0.5 * shared + (1 - self.correlation) ** 0.5 * rng.normal(size=shared.shape)
        return noise + _GAP * labels[:, None], labels, clusters


_GAP = 1.5
CLUSTERED = [
    Clustered(60, 5, 0.8),
    Clustered(60, 5, 0.3),
    Clustered(16, 5, 0.5),
    Clustered(60, 5, 0.5, is_uneven=True),
    Clustered(30, 5, 0.5, is_mixed=True, is_uneven=True),
    Clustered(8, 50, 0.2, is_mixed=True),
    Clustered(100, 3, 0.8, is_mixed=True, large=0.1),
]


def in_clusters(setting, samples, *, is_named=True):
    """Two markers that are equally good. The refits of a comparison and of a bootstrap run on a third of the sets."""
    rng, found, law = np.random.default_rng(setting[:2]), defaultdict(list), stats.norm
    terms = {"priors": {"0": 0.5, "1": 0.5}, "order": ["0", "1"], "positive": "1"}
    limit = {"type": "neyman_pearson", "class": "1", "max_error": 0.35 if setting.count < 30 else 0.2}
    precision = {"type": "precision", "positive": "1", "min_precision": 0.7}
    for seed in range(samples):
        (values, labels, clusters), (new, *others) = setting.draw(rng, 2), setting.draw(rng, 1)
        rows = {"labels": labels, "clusters": clusters if is_named else None, "seed": seed}
        resamples = 0 if seed % 3 else 100
        fit = cutwise.fit(values[:, 0], bootstrap=resamples, validation={"repeats": 1}, **rows, **terms)
        [cut] = fit.solution.thresholds or [-np.inf if fit.solution.regions[0].action == "1" else np.inf]
        caught, passed = law.sf(cut - _GAP), law.cdf(cut)
        own, cost = fit.intervals, 1 - (caught + passed) / 2
        tested = cutwise.validate(fit.problem, new[:, 0], others[0], clusters=others[1] if is_named else None).intervals
        checks = {
            "auc": (own.auc, law.cdf(_GAP / 2**0.5)),
            "sensitivity": (own.diagnostics.sensitivity, caught),
            "specificity": (own.diagnostics.specificity, passed),
            "ppv": (own.diagnostics.ppv, caught / (caught + 1 - passed or 1)),
            "folds: cost": (fit.validation.intervals.expected_cost, cost),
            "validate: cost": (tested.expected_cost, cost),
            "validate: error area": (tested.error_areas["1"], 1 - caught),
        }
        if resamples:
            checks["threshold"] = own.thresholds[0] if own.thresholds else None, _GAP / 2
            [pair] = cutwise.compare(
                values, features=["a", "b"], model="lda", validation={"folds": 2, "repeats": 1}, **rows
            ).pairs
            checks["compare: auc"] = pair.intervals.auc_difference, 0
        for name, check in checks.items():
            found[name].append(holds(*check))
        for name, criterion, priors in ("miss", limit, terms["priors"]), ("precision", precision, None):
            stated = terms | {"criterion": criterion, "priors": priors, "validation": {"folds": 0}}
            try:
                cuts = cutwise.fit(values[:, 0], **rows, **stated).solution.thresholds
            except cutwise.InputError:
                cuts = []
            caught, alarms = law.sf(np.subtract(cuts, _GAP)), law.sf(cuts)
            is_kept = 1 - caught <= limit["max_error"] if name == "miss" else caught / (caught + alarms) >= 0.7
            found[f"guarantee: {name}"].append(is_kept.all())
    return found


def false_positives(terms, each, samples):
    """The share of data sets of pure noise with a p-value below 0.05: in the folds, and on new rows."""
    rng, labels, found = np.random.default_rng(each), np.repeat([0, 1], each), []
    for seed in range(samples // 3):
        fit = cutwise.fit(rng.normal(size=2 * each), labels, model="empirical", seed=seed, **terms)
        found.append([fit.validation.p_value, cutwise.validate(fit.problem, rng.normal(size=2 * each), labels).p_value])
    return (np.array(found) < 0.05).mean(axis=0)


def coverages(samples):
    for setting in SETTINGS:
        survey = ", survey weights" if setting.is_survey else ""
        yield (
            f"{setting.shape}, {setting.sizes}, {setting.model}, {setting.criterion}{survey}",
            one_feature(setting, samples),
        )
    for each in 10, 50:
        yield f"two features, {(each, each)}, lda", two_features(each, samples)
    for setting in CLUSTERED:
        yield setting, {f"clusters, {name}": held for name, held in in_clusters(setting, samples // 2).items()}


def measure() -> Iterator[Row]:
    shares = defaultdict(list)
    for _, found in coverages(SAMPLES):
        for name, held in found.items():
            shares[name].append(100 * np.mean(held))
    for name, own in shares.items():
        yield Row(f"95% intervals that hold the truth, in the worst setting: {name}", "Python", min(own), unit="%")
    worst = max(false_positives(terms, 50, SAMPLES).max() for terms in NOISE.values())
    yield Row("noise with a p-value below 0.05, under the worst criterion", "Python", 100 * worst, unit="%")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else SAMPLES
    for what, found in coverages(count):
        print(f"{what}:", ", ".join(f"{name} {np.mean(held):.0%}" for name, held in found.items()), flush=True)
    unnamed = in_clusters(CLUSTERED[0], count // 2, is_named=False)
    print("clusters that are not named:", ", ".join(f"{name} {np.mean(held):.0%}" for name, held in unnamed.items()))
    for what, terms in NOISE.items():
        print("noise, {}: folds {:.1%}, new rows {:.1%}".format(what, *false_positives(terms, 50, count)), flush=True)
