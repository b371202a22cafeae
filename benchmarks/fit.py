"""Fitting a cutoff to labelled rows, beside scikit-learn's `roc_curve`."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import orjson
import polars as pl
from scipy import optimize, stats
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve
from sklearn.model_selection import RepeatedStratifiedKFold

import cutwise
from benchmarks.harness import CUTWISE, Row, best, cutwise_server, peak_memory, run_command
from cutwise.contract.reading import read
from cutwise.fitting.learner import Learner
from cutwise.fitting.request import FitRequest
from cutwise.fitting.solving.empirical import empirical_optimum

MILLION = 1_000_000
PEER = "roc_curve and argmin"
COSTS = {"0": {"1": 1}, "1": {"0": 5}}
NORMALS = {
    "classes": [{"name": str(k), "distribution": {"family": "normal", "mean": 1.5 * k, "sd": 1}} for k in (0, 1)]
}

by_default = partial(cutwise.fit, validation={"folds": 0})
fit = partial(by_default, model="empirical")


def draw(count, shares=(0.7, 0.3)):
    rng = np.random.default_rng(count)
    labels = rng.choice(len(shares), count, p=shares)
    return rng.normal(1.5 * labels), labels


def peer_cutoff(values, labels, weights=None):
    alarms, hits, cutoffs = roc_curve(labels, values, sample_weight=weights)
    share = np.average(labels, weights=weights)
    return cutoffs[np.argmin((1 - share) * alarms + 5 * share * (1 - hits))]


def peer_resamples(values, labels, count):
    rng = np.random.default_rng(0)
    for rows in (rng.integers(len(values), size=len(values)) for _ in range(count)):
        peer_cutoff(values[rows], labels[rows])


def peer_validated(values, labels):
    """What a default fit also gives: the AUC, and the errors on unseen rows in the same number of folds."""
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=max(min(600 // len(values), 5), 1), random_state=0)
    errors = [
        np.mean((values[test] >= peer_cutoff(values[training], labels[training])) != labels[test])
        for training, test in folds.split(values, labels)
    ]
    return peer_cutoff(values, labels), roc_auc_score(labels, values), np.mean(errors)


def cutoff_search(values, labels):
    """From raw rows to the exact rule, without the problem, the solution and the AUC that `fit` adds."""
    request = read(FitRequest, {"values": values, "labels": labels, "costs": COSTS, "order": ["0", "1"]})
    learner = Learner.of(request)
    return empirical_optimum(
        learner.rows.samples, learner.template.compiled, learner.template.pruner(learner.rows.sizes)
    )


def beside(what, ours, theirs, peer=PEER, target=2, rounds=5):
    our_time, their_time = best(ours, theirs, rounds=rounds)
    return Row(what, "Python", our_time, peer, their_time, target_ratio=target)


def searches() -> Iterator[Row]:
    values, labels = draw(MILLION)
    fitting = partial(fit, values, labels, costs=COSTS)
    searched, whole, theirs, sorted_ = best(
        partial(cutoff_search, values, labels), fitting, partial(peer_cutoff, values, labels), partial(np.sort, values)
    )
    yield Row("cutoff search, 1,000,000 rows", "Python", searched, PEER, theirs, target_ratio=12)
    yield Row("cutoff search, 1,000,000 rows", "Python", searched, "one np.sort", sorted_, target_ratio=1 / 2.5)
    what = "fit by empirical, 1,000,000 rows, no validation"
    yield Row(what, "Python", whole, PEER, theirs, target_ratio=5, peak_bytes=peak_memory(fitting))
    weights = np.random.default_rng(1).integers(1, 9, MILLION)
    for what, rows, options in [
        ("with ties", (values.round(2), labels), {}),
        ("with weights", (values, labels), {"weights": weights}),
    ]:
        yield beside(f"the same {what}", partial(fit, *rows, **options), partial(peer_cutoff, *rows, **options))
    peer = partial(peer_cutoff, values, labels)
    yield beside("the same by MCC", partial(fit, values, labels, criterion={"type": "mcc"}), peer)
    three = draw(MILLION, (0.5, 0.3, 0.2))
    yield beside(
        "the same with three classes",
        partial(fit, *three),
        lambda: [peer_cutoff(three[0], three[1] > split) for split in (0, 1)],
        f"{PEER}, twice",
    )
    yield beside("fit by auto, 1,000,000 rows, no validation", partial(by_default, values, labels), peer, target=5)
    for model in "auto", "empirical":
        ours, theirs = partial(fit, *draw(200), model=model), partial(peer_cutoff, *draw(200))
        yield beside(f"fit by {model}, 200 rows, no validation", ours, theirs, target=None)
    for count in 200, 5000, 100_000:
        ours, theirs = partial(cutwise.fit, *draw(count), costs=COSTS), partial(peer_validated, *draw(count))
        yield beside(f"default fit with its folds, {count:,} rows", ours, theirs, f"{PEER} in the same folds")


def resamples() -> Iterator[Row]:
    targets = {"auto": [5, 5, 5], "empirical": [2, 25, 40]}
    for model, (size, count) in product(targets, enumerate([200, 20_000, 100_000])):
        rows = draw(count)
        ours, theirs = best(
            partial(fit, *rows, model=model, costs=COSTS, bootstrap=1000), partial(peer_resamples, *rows, 50), rounds=3
        )
        what = f"1,000 resamples of {count:,} rows, by {model}"
        target = targets[model][size]
        yield Row(what, "Python", ours, "a loop over roc_curve (50, times 20)", 20 * theirs, target_ratio=target)


def checks() -> Iterator[Row]:
    values, labels = draw(MILLION)

    def peer_drift():
        low, high = stats.norm(0), stats.norm(1.5)
        a, b = low.pdf(values), high.pdf(values)
        share = optimize.minimize_scalar(lambda p: -np.log(a + p * (b - a)).sum(), bounds=(0, 1)).x
        return stats.kstest(values, lambda x: (1 - share) * low.cdf(x) + share * high.cdf(x), method="asymp")

    yield beside(
        "validate, 1,000,000 rows",
        partial(cutwise.validate, NORMALS, values, labels),
        lambda: confusion_matrix(labels, (values >= 0.75).astype(int)),
        "confusion_matrix",
    )
    drift = partial(cutwise.drift, NORMALS, values)
    yield beside("drift, 1,000,000 rows", drift, peer_drift, "minimize_scalar and kstest", rounds=3)


def interfaces() -> Iterator[Row]:
    with cutwise_server() as server:
        for count in 200, MILLION:
            body = orjson.dumps(
                dict(zip(["values", "labels"], draw(count), strict=True)), option=orjson.OPT_SERIALIZE_NUMPY
            )
            yield Row(
                f"fit, {count:,} rows of JSON, 5 folds", "HTTP", *best(partial(server.post, "/v1/fit", body), rounds=3)
            )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        pl.DataFrame(dict(zip(["marker", "outcome"], draw(MILLION), strict=True))).write_csv(path)
        seconds, peak = run_command(*CUTWISE, "fit", path, "--label", "outcome")
        yield Row("fit, 1,000,000 rows of CSV, 5 folds", "command line", seconds, peak_bytes=peak)


def measure() -> Iterator[Row]:
    for part in searches, resamples, checks, interfaces:
        yield from part()
