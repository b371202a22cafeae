from dataclasses import dataclass
from typing import get_args

import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise import InputError
from cutwise.decision.multivariate.scores import LinearScore
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.registry import ESTIMATORS, ModelName
from cutwise.fitting.estimators.smoothing import PosteriorSmoother
from cutwise.fitting.reading import estimator_of
from cutwise.fitting.request import FitRequest
from cutwise.fitting.solving.estimates import Scored

HYPERPARAMETERS = {
    "bins": (3, {"histogram", "naive_histogram"}),
    "bandwidth": (1, {"kde"}),
    "trials": (30, {"binomial"}),
    "shrinkage": (0.5, {"lda", "qda"}),
    "restarts": (0, {"piecewise"}),
}


def test_the_names_are_the_registrys_keys():
    assert list(get_args(ModelName)) == list(ESTIMATORS)


def test_the_request_can_set_every_hyperparameter():
    assert {name for each in ESTIMATORS.values() for name in each.parameter_names()} <= set(FitRequest.model_fields)


@pytest.mark.parametrize("name", HYPERPARAMETERS)
def test_a_hyperparameter_reaches_its_models_and_is_refused_by_the_others(name):
    value, models = HYPERPARAMETERS[name]
    for model in ESTIMATORS:
        request = {"values": [1, 2, 5, 7], "labels": [0, 0, 1, 1], "positive": 1, "model": model, name: value}
        if model == "qda":
            request["values"] = [[1, 2], [2, 1], [5, 7], [7, 5]]
        if model in models:
            estimator = estimator_of(FitRequest(**request), ["0", "1"])
            assert getattr(estimator, "arguments", vars(estimator))[name] == value
        else:
            with pytest.raises(InputError, match=f"^/{name}: The model '{model}' has no {name}"):
                cutwise.fit(**request)


def test_a_new_model_needs_only_its_entry(monkeypatch):
    @dataclass(frozen=True)
    class SumOfFeatures(Estimator):
        multivariate = True

        def fit(self, rows):
            score = LinearScore(type="linear", weights=[1, 1], offset=0)
            scores = rows.holding(Sample.of(score.at(each.values), each.weights) for each in rows.samples)
            return Scored(score, PosteriorSmoother().fit(scores))

    monkeypatch.setitem(ESTIMATORS, "lda", SumOfFeatures())
    labels = np.arange(4000) % 2
    values = np.random.default_rng(0).normal(size=(4000, 2)) + labels[:, None]
    answer = cutwise.fit(values, labels, model="lda", bootstrap=9, level=0.8, validation={"folds": 2})
    assert answer.solution.thresholds == pytest.approx([1], abs=0.15)
    assert answer.validation.error_rate == pytest.approx(stats.norm.cdf(-(0.5**0.5)), abs=0.02)
    assert answer.auc == pytest.approx(stats.norm.cdf(1), abs=0.02)
    assert answer.intervals.weights == [None, None]
