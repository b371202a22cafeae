import numpy as np
import pytest

import cutwise
from cutwise.fitting.estimators.multivariate.out_of_fold import out_of_fold, scorer_of
from cutwise.fitting.estimators.registry import ESTIMATORS
from cutwise.fitting.evaluation.auc import area_under_curve
from cutwise.fitting.reading import rows_of
from cutwise.fitting.request import FitRequest


def noise(count, width):
    return {"values": np.random.default_rng(0).normal(size=(count, width)), "labels": np.arange(count) % 2}


@pytest.mark.parametrize("model", ["lda", "qda", "naive_bayes", "naive_histogram"])
def test_the_scorer_is_the_fitted_rules_own(model):
    fields = noise(200, 3) | {"model": model}
    rows = rows_of(FitRequest(**fields))
    scores = scorer_of(ESTIMATORS[model].fit(rows), rows.features)(fields["values"])
    assert scores == pytest.approx(cutwise.fit(**fields).classifier.scores(fields["values"]), abs=1e-8)


def test_noise_does_not_separate_out_of_fold():
    rows = rows_of(FitRequest(**noise(300, 100), model="lda"))
    held_out = out_of_fold(rows, lambda part: scorer_of(ESTIMATORS["lda"].fit(part), rows.features))
    assert held_out.sizes.tolist() == [150, 150]
    assert area_under_curve(*held_out.samples)[0] == pytest.approx(0.5, abs=0.1)


def test_weights_are_kept():
    rows = rows_of(FitRequest(**noise(40, 2), weights=np.arange(1, 41), model="lda"))
    assert out_of_fold(rows, lambda _: lambda values: values[:, 0]).sizes.tolist() == [400, 420]
