"""Several rows from one patient or batch."""

import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.fitting import reading
from cutwise.fitting.data.clusters import cluster_resample
from cutwise.fitting.data.splits import ValidationPlan
from cutwise.fitting.request import FitRequest
from cutwise.tables.labelled import compare_file, fit_file


def patients(count=40, each=5, width=None, seed=0, is_mixed=False):
    rng = np.random.default_rng(seed)
    clusters = np.repeat(np.arange(count), each)
    labels = rng.integers(2, size=len(clusters)) if is_mixed else clusters % 2
    values = rng.normal(size=(count, width or 1))[clusters] + rng.normal(size=(len(clusters), width or 1))
    values += 1.5 * labels[:, None]
    return values if width else values[:, 0], labels, clusters


def rows_of(values, labels, clusters, **more):
    return reading.rows_of(FitRequest(values=values, labels=labels, clusters=clusters, **more))


def width_of(bounds):
    return bounds.upper - bounds.lower


@pytest.mark.parametrize("plan", [{"folds": 5}, {"holdout": 0.3}])
@pytest.mark.parametrize("is_mixed", [False, True])
def test_a_split_keeps_each_cluster_whole(plan, is_mixed):
    values, labels, clusters = patients(23, np.arange(23) % 6 + 1, is_mixed=is_mixed)
    rows, tested = rows_of(values, labels, clusters), []
    for sides in ValidationPlan(**plan).split(rows, np.random.default_rng(1)):
        training, test = (np.isin(values, np.concatenate([each.values for each in side.samples])) for side in sides)
        assert (training != test).all()
        assert not set(clusters[training]) & set(clusters[test])
        assert set(labels[training]) == set(labels[test]) == {0, 1}
        tested.append(test)
    assert np.sum(tested, axis=0).max() == 1
    assert "holdout" in plan or np.any(tested, axis=0).all()


@pytest.mark.parametrize("is_mixed", [False, True])
def test_a_resample_draws_whole_clusters(is_mixed):
    values, labels, clusters = patients(12, is_mixed=is_mixed)
    drawn = cluster_resample(rows_of(values, labels, clusters).samples, np.random.default_rng(0))
    times = {value: count for each in drawn for value, count in zip(each.values, each.counts, strict=True)}
    table = np.array([times.get(value, 0) for value in values]).reshape(12, 5)
    assert (table == table[:, :1]).all()
    assert table[:, 0].sum() == 12
    assert table.max() > 1


def test_clusters_of_one_row_give_the_plain_intervals():
    values, labels, clusters = patients(200, 1)
    plain, own = cutwise.fit(values, labels), cutwise.fit(values, labels, clusters=clusters)
    assert own.solution == plain.solution
    assert width_of(own.intervals.auc) == pytest.approx(width_of(plain.intervals.auc), rel=0.05)
    plain, own = (cutwise.validate(own.problem, values, labels, clusters=each) for each in (None, clusters))
    assert own.p_value == pytest.approx(plain.p_value)
    assert width_of(own.intervals.expected_cost) == pytest.approx(width_of(plain.intervals.expected_cost))


def test_copies_of_a_row_add_nothing():
    values, labels, clusters = patients(120, 1)
    criterion = {"type": "neyman_pearson", "class": "1", "max_error": 0.2}
    copies = [np.repeat(each, 7) for each in (values, labels, clusters)]
    plain = cutwise.fit(values, labels, criterion=criterion)
    own = cutwise.fit(*copies[:2], clusters=copies[2], criterion=criterion)
    assert own.guarantee.promises[0].observed == pytest.approx(plain.guarantee.promises[0].observed)
    assert width_of(own.intervals.auc) == pytest.approx(width_of(plain.intervals.auc), rel=0.05)
    assert [each.sample_size for each in own.problem.classes] == pytest.approx([60, 60])
    tested = cutwise.validate(plain.problem, *copies[:2], clusters=copies[2], positive=1)
    exact = stats.binomtest(round(tested.confusion_counts["1"]["1"] / 7), 60).proportion_ci()
    bounds = tested.intervals.diagnostics
    assert (bounds.sensitivity.lower, bounds.sensitivity.upper) == pytest.approx(exact)


def test_the_paired_test_is_obuchowskis():
    """By every pair of rows, for clusters that each hold two rows of one class and three of the other."""
    count, labels = 15, np.tile([0, 0, 1, 1, 1], 15)
    values, _, clusters = patients(count, width=2)
    values += np.outer(labels, [1.5, 0.8])
    wins = (values[labels == 1][:, None] > values[labels == 0][None]) @ [1.0, -1.0]
    high, low = (wins.mean(axis=axis).reshape(count, -1) - wins.mean() for axis in (1, 0))
    totals = high.sum(axis=1) / high.size + low.sum(axis=1) / low.size
    statistic = wins.mean() / np.sqrt(totals @ totals * count / (count - 1))
    [pair] = cutwise.compare(values, labels, clusters=clusters, features=["a", "b"]).pairs
    assert pair.p_value == pytest.approx(2 * stats.t(count - 1).sf(abs(statistic)))


@pytest.mark.parametrize("model", ["auto", "logistic_regression", "lda"])
def test_a_score_cannot_recognise_a_patient(model):
    """Noise that is much the same within a patient predicts the label only if their rows are on both sides."""
    rng, clusters = np.random.default_rng(3), np.repeat(np.arange(30), 8)
    values = rng.normal(size=(30, 20))[clusters] + 0.05 * rng.normal(size=(240, 20))
    terms = {"model": model, "features": [f"x{at}" for at in range(20)], "validation": {"repeats": 1}}
    leaky, fit = (cutwise.fit(values, clusters % 2, clusters=each, **terms) for each in (None, clusters))
    assert leaky.validation.error_rate < 0.2 < 0.3 < fit.validation.error_rate
    assert fit.validation.p_value > 0.05
    assert model == "lda" or fit.solution.expected_cost > 0.25


def test_one_stray_patient_does_not_turn_a_rule_back():
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(40), 10)
    levels = np.concatenate([rng.normal(0, 0.5, 20), [-4], rng.normal(4, 1.5, 19)])
    values, labels = levels[clusters] + 0.01 * rng.normal(size=400), clusters >= 20
    plain, own = (cutwise.fit(values, labels, clusters=each, model="normal") for each in (None, clusters))
    assert (len(plain.solution.thresholds), len(own.solution.thresholds)) == (2, 1)


def test_counts_are_the_rows_that_they_stand_for():
    values, labels, clusters = patients()
    counts = np.arange(len(values)) % 3 + 1
    grouped = cutwise.fit(values, labels, clusters=clusters, weights=counts, bootstrap=40)
    values, labels, clusters = (np.repeat(each, counts) for each in (values, labels, clusters))
    spelt_out = cutwise.fit(values, labels, clusters=clusters, bootstrap=40)
    assert grouped.intervals.thresholds == spelt_out.intervals.thresholds
    for own in (lambda fit: fit.intervals.auc), (lambda fit: fit.validation.intervals.expected_cost):
        assert width_of(own(grouped)) == pytest.approx(width_of(own(spelt_out)))


def test_a_file_names_its_clusters_in_any_letter_case_or_width(tmp_path):
    values, labels, clusters = patients(width=2)
    letters = "pP\uff30"
    lines = [f"{letters[at % 3]}{clusters[at]},{a},{b},{labels[at]}" for at, (a, b) in enumerate(values)]
    (path := tmp_path / "rows.csv").write_text("\n".join(["patient,a,b,ill", *lines]), "utf-8")
    form = {"label": "ill", "cluster": "patient"}
    own = fit_file(path, form | {"features": ["a"]})
    assert own.validation == cutwise.fit(values[:, 0], labels, clusters=clusters).validation
    compared = compare_file(path, form | {"features": ["a", "b"]})
    assert compared.pairs == cutwise.compare(values, labels, clusters=clusters, features=["a", "b"]).pairs
    path.write_bytes(path.read_bytes().replace(b"\nP0,", b"\n,", 1))
    with pytest.raises(cutwise.InputError, match=r"patient.*row 3.*names no cluster"):
        fit_file(path, form | {"features": ["a"]})


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"clusters": ["a"] * 4}, "Every usable row is of one cluster"),
        ({"clusters": ["a", "b"]}, "4 values but 2 clusters"),
        ({"clusters": ["a", None, "b", "c"]}, "names no cluster"),
        ({"clusters": list("abcd"), "stakes": [1, 2, 3, 4], "costs_per_stake": {1: {0: 1}}}, "with stakes"),
    ],
)
def test_refusals(fields, words):
    with pytest.raises(cutwise.InputError, match=words):
        cutwise.fit([1, 2, 3, 4], [0, 0, 1, 1], **fields)


def test_json_may_name_more_clusters_than_there_can_be_classes(client):
    values, labels, clusters = patients(1500, 2)
    rows = {"values": values.tolist(), "labels": labels.tolist(), "clusters": [f"p{at}" for at in clusters]}
    own = cutwise.fit(values, labels, clusters=clusters)
    assert client.post("/v1/fit", json=rows).json()["intervals"]["auc"] == own.intervals.auc.model_dump()


def test_a_class_in_one_cluster_is_not_validated():
    fit = cutwise.fit([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1], clusters=list("abcddd"), bootstrap=50)
    assert fit.validation is None
    assert fit.intervals.auc is None
    assert any("only one cluster" in each.detail for each in fit.warnings)


def test_large_clusters_that_happen_not_to_stray_leave_room_for_one_that_does():
    """Each cluster is wholly right or wholly wrong, so 5 large ones in the right say little of their kind."""
    sizes, is_wrong = np.repeat([200, 2], [5, 200]), np.arange(205) >= 185
    clusters = np.repeat(np.arange(205), sizes)
    classes = [{"name": name, "distribution": cutwise.Normal(mean=mean, sd=1)} for name, mean in (("a", 0), ("b", 1))]
    values, labels = np.append(is_wrong[clusters], 1.0), [*"a" * len(clusters), "b"]
    tested = cutwise.validate({"classes": classes}, values, labels, clusters=np.append(clusters, 205))
    # If any cluster errs with the chance 0.1, as the small ones do, all 5 are right more often than not.
    assert tested.error_areas["a"] < 0.03
    assert tested.intervals.error_areas["a"].upper > 0.2
