"""The models whose figures come from held-out scores: auto, logistic_regression and probabilities."""

import pickle

import duckdb
import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

import cutwise
from cutwise import InputError
from cutwise.contract.reading import read
from cutwise.contract.writing import to_json
from cutwise.fitting.data.splits import ValidationPlan
from cutwise.fitting.learner import Learner
from cutwise.fitting.request import FitRequest

NO_FOLDS = {"validation": {"folds": 0}}
COSTS = np.array([[0, 1, 2], [5, 0, 2], [30, 10, 0]])


def drawn(count, classes, shape="normal", width=3, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=count)
    noise = rng.normal(size=(count, width)) * (1 + labels[:, None] * (shape == "unequal"))
    values = noise + 1.5 * np.eye(width)[labels]
    return np.exp(values) if shape == "skewed" else values, labels


def predicted(count, classes, seed=0):
    rng = np.random.default_rng(seed)
    shares = softmax(rng.normal(size=(count, classes)) * 1.5 - np.arange(classes), axis=1)
    return shares, (shares.cumsum(axis=1) < rng.random((count, 1))).sum(axis=1)


@pytest.mark.parametrize(("classes", "count"), [(2, 300), (4, 300), (2, 40_000)])
def test_logistic_regression_agrees_with_scikit_learn(classes, count):
    values, labels = drawn(count, classes, "skewed", width=4)
    weights = np.arange(count) % 3 + 0.5
    fit = cutwise.fit(values, labels, weights=weights, model="logistic_regression", **NO_FOLDS)
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(values, labels, weights)
    if classes == 2:
        assert [*fit.problem.score.weights, fit.problem.score.offset] == pytest.approx(
            [*peer.coef_[0], *peer.intercept_]
        )
    else:
        posteriors = np.array(list(fit.classifier.classify(values).posteriors.values())).T
        assert posteriors == pytest.approx(peer.predict_proba(values), abs=1e-7)


@pytest.mark.parametrize("overlap", [[], [[3, 1], [3, 1]]])
def test_separated_rows_are_penalised(overlap):
    values = np.array([[1, 0], [7, 1], [2, 1], [8, 0], [1, 2], [9, 2], *overlap], dtype=float)
    labels = np.arange(len(values)) % 2
    fit = cutwise.fit(values, labels, model="logistic_regression", **NO_FOLDS)
    peer = LogisticRegression(C=1, tol=1e-12).fit(values / values.std(axis=0), labels)
    assert "separated" in [each.code for each in fit.warnings]
    assert fit.problem.score.weights == pytest.approx(peer.coef_[0] / values.std(axis=0), abs=1e-5)


@pytest.mark.parametrize("model", ["auto", "logistic_regression"])
@pytest.mark.parametrize("classes", [2, 3])
def test_constant_and_collinear_features_and_units_do_no_harm(model, classes):
    values, labels = drawn(600, classes)
    awkward = np.c_[values * [1e-9, 1, 1e9] + [0, 1e6, 0], np.full(600, 0.1), values[:, 0] + values[:, 1]]
    plain, other = (cutwise.fit(each, labels, model=model, **NO_FOLDS) for each in (values, awkward))
    assert np.mean(plain.classifier.predict(values) == other.classifier.predict(awkward)) > 0.95
    assert "constant_feature" in [each.code for each in other.warnings]


@pytest.mark.parametrize("shape", ["skewed", "unequal"])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_claim_is_true_and_beats_lda(shape, classes):
    rows, (fresh, truth) = drawn(6000, classes, shape), drawn(50_000, classes, shape, seed=1)
    auto, lda = cutwise.fit(*rows, **NO_FOLDS), cutwise.fit(*rows, model="lda", **NO_FOLDS)
    error_rate = np.mean(auto.classifier.predict(fresh) != truth)
    assert auto.solution.error_rate == pytest.approx(error_rate, rel=0.08)
    assert error_rate < np.mean(lda.classifier.predict(fresh) != truth)


def test_many_features_of_noise_claim_nothing():
    values = np.random.default_rng(0).normal(size=(120, 150))
    assert cutwise.fit(values, np.arange(120) % 2, **NO_FOLDS).solution.error_rate > 0.38


def test_a_curved_rule_does_not_turn_back_beyond_the_rows():
    rng = np.random.default_rng(0)
    values = np.vstack([rng.normal(10, 2, (3000, 2)), rng.normal(14, 0.5, (600, 2))])
    fit = cutwise.fit(values, ["good"] * 3000 + ["bad"] * 600, **NO_FOLDS)
    assert fit.problem.score.formulas[0].matrix
    answer = fit.classifier.classify([[14, 14], [17, 17], [1e9, 1e9], [0, 0]])
    assert answer.actions == ["bad", "bad", "bad", "good"]
    assert 2 in answer.outliers


@pytest.mark.parametrize("shape", ["skewed", "unequal"])
@pytest.mark.parametrize(("classes", "limit"), [(2, 1), (3, 1), (3, 0.05)])
def test_the_problem_stores_and_exports(shape, classes, limit):
    criterion = {"type": "expected_utility", "limits": [{"action": "abstain", "max": limit}] * (limit < 1)}
    fit = cutwise.fit(*drawn(900, classes, shape), abstain_cost=0.3, criterion=criterion, guarantee=False, **NO_FOLDS)
    fresh = np.vstack([drawn(300, classes, shape, seed=1)[0], [[1e300, -1e300, 0], [np.nan, 1, 1]]])
    stored = cutwise.Problem.model_validate_json(to_json(fit.problem))
    actions = cutwise.classify(stored, fresh).actions
    assert cutwise.solve(stored) == fit.solution
    assert actions == pickle.loads(pickle.dumps(fit.classifier)).classify(fresh).actions
    table = dict(zip(fit.problem.features, fresh.T.copy(), strict=True))  # noqa: F841
    found = duckdb.sql(f'SELECT {cutwise.export(stored).expression} FROM "table"').fetchall()
    assert actions == [action for (action,) in found]


def test_three_classes_answer_questions():
    values, labels = drawn(600, 3, "skewed")
    fit = cutwise.fit(values[:, :2], labels, bootstrap=5, validation={"folds": 2, "repeats": 1})
    problem, row = fit.problem, values[0, :2].tolist()
    posteriors = {name: own[0] for name, own in cutwise.classify(problem, [row]).posteriors.items()}
    assert cutwise.query(problem, evidence={"observation": row}).model_dump()["beliefs"]["class"] == pytest.approx(
        posteriors
    )
    assert cutwise.drift(problem, values[labels < 2, :2]).priors["2"] < 0.1
    assert cutwise.sensitivity(problem).sweeps
    assert cutwise.chart(kind="boundary", problem=problem, format="vega-lite")["layer"]
    with pytest.raises(InputError, match="one axis"):
        cutwise.chart(kind="densities", problem=problem)


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_recalibrated_only_where_that_helps(classes):
    costs = COSTS[:classes, :classes]
    (shares, labels), (fresh, truth) = predicted(3000, classes), predicted(100_000, classes, seed=1)

    def paid(distort):
        fit = cutwise.fit(distort(shares), labels, classes=list(range(classes)), costs=costs.tolist(), **NO_FOLDS)
        return costs[truth, fit.classifier.predict(distort(fresh))].mean()

    def overconfident(shares):
        return softmax(3 * np.log(shares) - np.arange(classes), axis=1)

    best = costs[truth, (fresh @ costs).argmin(axis=1)].mean()
    assert paid(lambda shares: shares) < 1.01 * best
    assert paid(overconfident) < 1.03 * best < 0.9 * costs[truth, (overconfident(fresh) @ costs).argmin(axis=1)].mean()


def test_certainties_that_fail_are_not_believed():
    labels = np.arange(60) % 2
    said = np.eye(2)[labels ^ (np.arange(60) < 4)]
    assert cutwise.fit(said, labels, **NO_FOLDS).solution.error_rate == pytest.approx(4 / 60, abs=0.03)


def test_limits_on_many_rows_hold_on_them_all():
    shares, labels = predicted(30_000, 3)
    limits = [{"action": "2", "max": 0.1}, {"action": "0", "given_class": "1", "max": 0.05}]
    criterion = {"type": "expected_utility", "limits": limits}
    fit = cutwise.fit(shares, labels, classes=[0, 1, 2], costs=COSTS.tolist(), criterion=criterion, guarantee=False)
    actions = fit.classifier.predict(shares)
    assert np.mean(actions == 2) == pytest.approx(0.1, abs=0.001)
    assert np.mean(actions[labels == 1] == 0) <= 0.051
    assert fit.solution.expected_cost == pytest.approx(COSTS[labels, actions].mean(), rel=0.005)


def test_a_limit_among_three_classes_is_guaranteed():
    criterion = {"type": "expected_utility", "limits": [{"action": "0", "given_class": "1", "max": 0.05}]}
    shares, labels = predicted(1000, 3)
    actions = cutwise.fit(shares, labels, criterion=criterion, **NO_FOLDS).classifier.predict(shares)
    missed, count = np.sum(actions[labels == 1] == 0), np.sum(labels == 1)
    assert binom.cdf(missed, count, 0.05) <= 0.05 < binom.cdf(missed + 2, count, 0.05)
    with pytest.raises(InputError, match="too few to guarantee"):
        cutwise.fit(shares[:100], labels[:100], criterion=criterion)


@pytest.mark.parametrize(("row", "words"), [([0.5, 0.7], "adds up to 1.2"), ([1.5, -0.5], "has 1.5")])
def test_rows_that_are_no_probabilities_are_refused_by_place(row, words):
    with pytest.raises(InputError, match=f"^/values/2: This row {words}"):
        cutwise.fit([[0.9, 0.1], [0.2, 0.8], row], [0, 1, 1], model="probabilities")


@pytest.mark.parametrize("kind", [int, str])
def test_probabilities_of_numbered_classes_in_a_models_own_order(kind):
    rng = np.random.default_rng(0)
    shares, classes = softmax(rng.normal(size=(2000, 12)) * 2, axis=1), np.unique(np.arange(12).astype(kind))
    labels = classes[(shares.cumsum(axis=1) < rng.random((2000, 1))).sum(axis=1)]
    predicted = cutwise.fit(shares, labels, **NO_FOLDS).classifier.predict(shares)
    assert np.mean(predicted == classes[shares.argmax(axis=1)]) > 0.95


@pytest.mark.parametrize(
    ("model", "shift", "count", "is_kept"),
    [
        ("auto", 1, 200, True),
        ("auto", 0, 200, False),
        ("auto", 1, 50, False),
        ("logistic_regression", 1, 200, True),
        ("logistic_regression", 2, 200, False),
    ],
)
def test_folds_keep_the_form_only_of_a_clear_score_on_enough_rows(model, shift, count, is_kept):
    labels = np.arange(count) % 2
    values = np.random.default_rng(0).normal(size=(count, 4)) + shift * labels[:, None]
    estimate, _, learner = Learner.of(read(FitRequest, {"values": values, "labels": labels, "model": model})).fit()
    partition = ValidationPlan().split(learner.rows, np.random.default_rng(0))
    assert (estimate.in_folds([partition], learner.template) is not None) == is_kept


@pytest.mark.parametrize("positive", ["0", "1"])
def test_a_fold_is_scored_by_a_fit_to_the_other_rows_alone(positive):
    labels = np.arange(200) % 2
    values = np.random.default_rng(0).normal(size=(200, 3)) + labels[:, None]
    fields = {"values": values, "labels": labels, "model": "logistic_regression", "positive": positive}
    *_, learner = Learner.of(read(FitRequest, fields)).fit()
    partition = ValidationPlan().split(learner.rows, np.random.default_rng(0))
    for refit, (training, _) in zip(learner.refits([partition]), partition, strict=True):
        whole = learner.refit(training)
        assert refit.scores_at(values) == pytest.approx(whole.scores_at(values), abs=0.01)
        assert np.mean(refit.actions_at(values) == whole.actions_at(values)) > 0.9


@pytest.mark.parametrize("model", ["auto", "logistic_regression", "lda"])
def test_a_stated_order_may_start_at_either_end(model):
    values, labels = drawn(300, 2)
    up, down = (cutwise.fit(values, labels, model=model, order=order, **NO_FOLDS) for order in (["0", "1"], ["1", "0"]))
    assert len(up.solution.thresholds) == 1
    assert up.solution == down.solution
