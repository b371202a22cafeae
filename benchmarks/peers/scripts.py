"""For each operation, the script that one would write without cutwise. It takes cutwise's own request.

`python -m benchmarks.peers.scripts NAME FILE` runs one as a command, so each imports only what it needs.
"""

import io
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

Request = dict[str, Any]


def solve(problem: Request) -> Any:
    from benchmarks.peers import scipy_script

    return scipy_script.solve(problem)


def _weighted_densities(problem: Request, readings: Any) -> np.ndarray:
    from benchmarks.peers.scipy_script import laws_and_priors

    return np.array([prior * law.pdf(readings) for law, prior in zip(*laws_and_priors(problem), strict=True)])


def _names(problem: Request) -> np.ndarray:
    return np.array([each["name"] for each in problem["classes"]])


def classify(request: Request) -> Any:
    joint = _weighted_densities(request["problem"], request["observations"])
    actions = _names(request["problem"])[joint.argmax(axis=0)]
    return {"actions": actions, "posteriors": joint / joint.sum(axis=0)}


def query(request: Request) -> Any:
    from benchmarks.peers.scipy_script import laws_and_priors

    seen, cuts = request["evidence"]["observation"], solve(request["problem"])["thresholds"]
    ends = np.clip([-np.inf, *cuts, np.inf], seen["lower"], seen["upper"])
    laws, priors = laws_and_priors(request["problem"])
    joint = priors[:, None] * np.diff([law.cdf(ends) for law in laws])
    return {"class": joint.sum(axis=1) / joint.sum(), "region": joint.sum(axis=0) / joint.sum()}


def sensitivity(request: Request) -> Any:
    """Each prior at seven values. cutwise also sweeps every cost."""
    classes = request["problem"]["classes"]
    return [
        solve({"classes": [each | {"prior": factor if each is varied else 1} for each in classes]})
        for varied in classes
        for factor in np.geomspace(1 / 3, 3, 7)
    ]


def _splits(labels: np.ndarray) -> list[tuple[Any, Any]]:
    """All the rows, and then five folds."""
    from sklearn.model_selection import StratifiedKFold

    return [(slice(None), slice(None)), *StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels)]


def _cutoff_and_errors(own: np.ndarray, own_labels: np.ndarray, new: np.ndarray, new_labels: np.ndarray) -> list[float]:
    from sklearn.metrics import roc_curve

    false, true, cutoffs = roc_curve(own_labels, own)
    share = own_labels.mean()
    cutoff = cutoffs[1:][(share * (1 - true) + (1 - share) * false)[1:].argmin()]
    return [cutoff, np.mean((new >= cutoff) != new_labels)]


def _marker(values: np.ndarray, labels: np.ndarray, splits: list[tuple[Any, Any]]) -> Any:
    from sklearn.metrics import roc_auc_score

    folds = [_cutoff_and_errors(values[own], labels[own], values[new], labels[new]) for own, new in splits]
    return {"auc": roc_auc_score(labels, values), "folds": folds}


def _combined(values: np.ndarray, labels: np.ndarray, splits: list[tuple[Any, Any]]) -> Any:
    from sklearn.linear_model import LogisticRegression

    found = []
    for own, new in splits:
        score = LogisticRegression().fit(values[own], labels[own]).decision_function
        found.append(_cutoff_and_errors(score(values[own]), labels[own], score(values[new]), labels[new]))
    return found


def fit(request: Request) -> Any:
    values = np.asarray(request["values"])
    if "labels" not in request:
        from sklearn.mixture import GaussianMixture

        return GaussianMixture(2, tol=1e-6, random_state=0).fit(values[:, None]).means_
    labels = np.asarray(request["labels"])
    return (_marker if values.ndim == 1 else _combined)(values, labels, _splits(labels))


def compare(request: Request) -> Any:
    values, labels = np.asarray(request["values"]), np.asarray(request["labels"])
    splits = _splits(labels)
    return [*(_marker(column, labels, splits) for column in values.T), _combined(values, labels, splits)]


def validate(request: Request) -> Any:
    from sklearn.metrics import confusion_matrix

    (cutoff,) = solve(request["problem"])["thresholds"]
    return confusion_matrix(request["labels"], (np.asarray(request["values"]) >= cutoff).astype(int))


def drift(request: Request) -> Any:
    from scipy import optimize, stats

    from benchmarks.peers.scipy_script import laws_and_priors

    (low, high), _ = laws_and_priors(problem := request["problem"])
    values = np.asarray(request["observations"])
    a, b = low.pdf(values), high.pdf(values)
    share = optimize.minimize_scalar(lambda p: -np.log(a + p * (b - a)).sum(), bounds=(0, 1)).x
    test = stats.kstest(values, lambda x: (1 - share) * low.cdf(x) + share * high.cdf(x), method="asymp")
    classes = [each | {"prior": prior} for each, prior in zip(problem["classes"], (1 - share, share), strict=True)]
    return {"p_value": test.pvalue, "old": solve(problem), "new": solve({"classes": classes})}


def tolerance(request: Request) -> Any:
    """For a normal process, by quad and brentq on plain Python formulas."""
    from math import erf, exp, sqrt, tau

    from scipy import integrate, optimize

    mean, sd, noise = request["process"]["mean"], request["process"]["sd"], request["noise_sd"]
    lower, upper = request["specification"].values()
    stretches = (mean - 12 * sd, lower), (lower, upper), (upper, mean + 12 * sd)

    def inside_and_outside(weight: Any) -> tuple[float, float]:
        def weighted(t: float) -> float:
            return exp(-0.5 * ((t - mean) / sd) ** 2) / (sd * sqrt(tau)) * weight(t)

        below, inside, above = (integrate.quad(weighted, *ends)[0] for ends in stretches)
        return inside, below + above

    def margin(reading: float) -> float:
        good, bad = inside_and_outside(lambda t: exp(-0.5 * ((reading - t) / noise) ** 2))
        return good * request["costs"][0][1] - bad * request["costs"][1][0]

    low, high = (optimize.brentq(margin, (lower + upper) / 2, end) for end in (lower, upper))
    width = noise * sqrt(2)
    return [low, high, *inside_and_outside(lambda t: (erf((high - t) / width) - erf((low - t) / width)) / 2)]


def separation(trial: Request) -> Any:
    """The split by least squares, and one curve. cutwise fits several."""
    from scipy import optimize

    feed, fines, coarse = (np.divide(trial[name], np.sum(trial[name])) for name in ("feed", "fines", "coarse"))
    split = (feed - fines) @ (coarse - fines) / np.sum((coarse - fines) ** 2)
    grade = split * coarse / (split * coarse + (1 - split) * fines)
    sizes = np.sqrt(np.multiply(trial["edges"][1:], trial["edges"][:-1]))

    def plitt(size: np.ndarray, cut: float, sharpness: float, bypass: float) -> np.ndarray:
        return 1 - (1 - bypass) * 0.5 ** ((size / cut) ** sharpness)

    return optimize.curve_fit(plitt, sizes, grade, (np.median(sizes), 2, 0.1))[0]


def solve_network(network: Request) -> Any:
    from benchmarks.peers import agrum

    return agrum.solve(network)


def _svg(draw: Any) -> str:
    from matplotlib.figure import Figure

    figure, text = Figure(figsize=(7.2, 4.2), layout="constrained"), io.StringIO()
    draw(axes := figure.subplots())
    axes.legend()
    figure.savefig(text, format="svg")
    return text.getvalue()


def chart(request: Request) -> str:
    from benchmarks.peers.scipy_script import laws_and_priors, span

    problem = request["problem"]
    readings = np.linspace(*span(laws_and_priors(problem)[0]), 300)
    joint = _weighted_densities(problem, readings)

    def draw(axes: Any) -> None:
        for name, own in zip(_names(problem), joint, strict=True):
            axes.plot(readings, own, label=name)
            axes.fill_between(readings, own, where=own < joint.max(axis=0), alpha=0.5)
        for threshold in solve(problem)["thresholds"]:
            axes.axvline(threshold)

    return _svg(draw)


def report(request: Request) -> str:
    """A fit's figures, its ROC curve and the classes' histograms."""
    from sklearn.metrics import roc_curve

    values, labels = np.asarray(request["values"]), np.asarray(request["labels"])
    curve = _svg(lambda axes: axes.plot(*roc_curve(labels, values)[:2], label="ROC"))
    classes = _svg(lambda axes: axes.hist([values[labels == 0], values[labels == 1]], 30, label=["0", "1"]))
    return f"<pre>{fit(request)}</pre>{curve}{classes}"


def as_json(answer: Any) -> str:
    return json.dumps(answer, default=lambda array: array.tolist())


if __name__ == "__main__":
    print(as_json(globals()[sys.argv[1]](json.loads(Path(sys.argv[2]).read_bytes()))))
