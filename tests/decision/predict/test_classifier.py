import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cutwise
from cutwise.decision.problem import INSPECTION, TWO_FEATURES

X = [1, 2, 3, 7, 8, 9]
Y = np.array([0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (Y.tolist(), "i"),
        ((1 - 2 * Y).astype(np.int8), "i"),
        (Y + 0.5, "f"),
        (Y * 1.0, "f"),
        (Y == 1, "b"),
        ((Y == 0).tolist(), "b"),
        (Y.astype(str), "O"),
        ([1, 1, 1, "b", "b", "b"], "O"),
        (pd.Series(Y, dtype="Int64"), "i"),
        (pd.Series(Y, dtype="category"), "i"),
        (pd.Series(list("zzzaaa")), "O"),
        (pl.Series(Y == 1), "b"),
    ],
)
def test_a_fit_predicts_the_callers_own_labels(labels, kind):
    fitted = cutwise.fit(X, labels)
    for classifier in (fitted.classifier, pickle.loads(pickle.dumps(fitted.classifier))):
        assert classifier.predict(X).tolist() == list(labels)
        assert classifier.predict(X).dtype.kind == classifier.predict([]).dtype.kind == kind
    assert pickle.loads(pickle.dumps(fitted)).classifier.predict(X).tolist() == list(labels)


def test_labels_are_spelt_as_in_the_rows_whatever_the_classes_are_called():
    labels = ["OK"] * 3 + ["Bad "] * 3
    assert cutwise.fit(X, labels, classes=["bad", "ok"]).classifier.predict(X).tolist() == labels


def test_a_label_that_only_unusable_rows_have_does_not_stop_a_fit_from_predicting():
    assert cutwise.fit([*X, None], [*Y, 7]).classifier.predict([1, 9]).tolist() == [0, 1]
    assert cutwise.fit([*X, 5], [*Y, 7], weights=[1] * len(X) + [0]).classifier.predict([1, 9]).tolist() == [0, 1]


def test_what_is_no_class_is_never_given_a_label():
    assert cutwise.fit(X, Y).classifier.predict([1, None, 9]).tolist() == [0, None, 1]
    assert cutwise.fit(X, Y, fallback_action="0").classifier.predict([None, 9]).tolist() == [0, 1]
    unsure = cutwise.fit(X, Y, model="normal", abstain_cost=0.01).classifier
    assert unsure.predict([1, 5, 9, None]).tolist() == [0, "abstain", 1, None]
    assert cutwise.Classifier(INSPECTION).predict([1, 9]).tolist() == ["ship", "scrap"]


@pytest.mark.parametrize(
    "model", ["empirical", "auto", "kde", "mixture", "gamma", "lda", "naive_histogram", "piecewise"]
)
def test_it_answers_as_classify_does_before_and_after_pickling(model):
    labels = np.arange(200) % 2
    values = np.random.default_rng(0).gamma(3 + 3 * labels)
    fitted = cutwise.fit(values, labels, model=model, positive=1, validation={"folds": 0})
    expected = cutwise.classify(fitted.problem, values)
    for classifier in (fitted.classifier, cutwise.Classifier(fitted.problem)):
        assert classifier.classify(values) == expected
        assert pickle.loads(pickle.dumps(classifier)).classify(values) == expected
    assert pickle.loads(pickle.dumps(fitted)).classifier.predict(values).astype(str).tolist() == expected.actions


def test_it_solves_once_and_takes_every_field_of_classify(monkeypatch):
    rows = pd.DataFrame({"density": [480, 480], "moisture": [13, 13]})
    fields = {"stakes": [0, 1000], "costs_per_stake": [[0, 0], [1, 0]]}
    expected = cutwise.classify(TWO_FEATURES, rows, include_posteriors=False, **fields)
    classifier = cutwise.Classifier(TWO_FEATURES)
    monkeypatch.setattr("cutwise.decision.predict.classifier.solution_of", None)
    assert classifier.classify({"observations": rows, **fields}, include_posteriors=False) == expected
    assert classifier.predict(rows, **fields).tolist() == expected.actions == ["dry", "damp"]


def test_bad_input_is_pointed_at():
    with pytest.raises(cutwise.InputError, match=r"^/classes"):
        cutwise.Classifier({})
    with pytest.raises(cutwise.InputError, match="/labels: Unknown class 'snd'"):
        cutwise.Classifier(INSPECTION, labels={"snd": 0})
    with pytest.raises(cutwise.InputError, match="/observations/1"):
        cutwise.Classifier(INSPECTION).predict([1, "2"])


def test_a_large_batch_gets_the_actions_of_small_ones():
    classifier = cutwise.Classifier(INSPECTION | {"valid_range": {"lower": 0, "upper": 20}})
    cutoffs = np.array([0, 20, *classifier.solution.thresholds])
    values = [*cutoffs, *np.nextafter(cutoffs, -np.inf), *np.nextafter(cutoffs, np.inf), np.nan, -1e300, 1e300]
    assert classifier.predict(np.tile(values, 500)).tolist() == classifier.predict(values).tolist() * 500
