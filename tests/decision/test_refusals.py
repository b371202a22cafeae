"""Bad input is refused with its place and its remedy."""

import math

import pytest
from scipy import stats

import cutwise
from tests.decision.random_problems import normal, problem, sample

TWO = problem(normal(0), normal(2))
THREE = problem(normal(0), normal(2), normal(4))


def limits(*each):
    return {"criterion": {"type": "expected_utility", "limits": list(each)}}


@pytest.mark.parametrize(
    ("posed", "pointer", "words"),
    [
        (problem(normal(0)), "/classes", "2"),
        (problem(normal(0), normal(1, -1)), "/classes/1/distribution/sd", "above 0"),
        (problem(normal(0), {"family": "Normal"}), "/classes/1/distribution/family", "Did you mean 'normal'"),
        (problem(normal(0), normal("1")), "/classes/1/distribution/mean", "number"),
        (problem(normal(0), {"family": "poisson", "mean": 1}), "/classes", "discrete"),
        (problem(normal(0), normal(1), priors=[0.9, 0.01]), "/classes", "0.91"),
        (problem(normal(0), normal(1), priors=[0, 0]), "/classes", "add up to 0"),
        (problem(normal(0), normal(1), priors=[0.9]), "/classes/1/prior", "prior"),
        (problem(normal(0), {"family": "gaussian"}), "/classes/1/distribution/family", "Did you mean 'normal'"),
        (problem(normal(0), {"family": "sample"}), "/classes/1/distribution/family", "'empirical'"),
        (problem(normal(0), normal(1) | {"variance": 1}), "/classes/1/distribution/variance", "Did you mean 'sd'"),
        (problem(normal(0), {"family": "kde", "values": [1, 1]}), "/classes/1/distribution/bandwidth", "no spread"),
        (TWO | {"criterion": "youden"}, "/criterion", "'type'"),
        (TWO | {"costs": [[None, 1], [1, 0]]}, "/costs/0/0", "not null"),
        (TWO | {"cost": []}, "/cost", "Did you mean 'costs'"),
        (TWO | {"costs": [[0, 1], [1]]}, "/costs/1", "one for each action"),
        (TWO | {"costs": [[0, 1], [1, True]]}, "/costs/1/1", "number"),
        (TWO | {"costs": {"a": {"b": 1}}}, "/costs/b", "'a'"),
        (TWO | {"costs": {"a": {"B": 1}, "b": {"a": 1}}}, "/costs/a/B", "Did you mean 'b'"),
        (TWO | {"utilities": {"a": {"b": 0}, "b": {"a": 0}}}, "/utilities/a", "no value"),
        (TWO | {"actions": ["ship", "scrap"]}, "/actions", "Give costs"),
        (TWO | {"order": ["a", "c"]}, "/order/1", "Unknown action"),
        (TWO | {"order": "atuo"}, "/order", "Did you mean 'auto'"),
        (TWO | {"fallback_action": "hold"}, "/fallback_action", "Unknown action"),
        (THREE | {"criterion": {"type": "mcc"}}, "/criterion", "two classes"),
        (TWO | {"abstain_cost": 0.1, "criterion": {"type": "equal_error"}}, "/criterion", "two actions"),
        (TWO | {"criterion": {"type": "f_beta", "positive": "c"}}, "/criterion/positive", "Unknown class"),
        (TWO | {"criterion": {"type": "youden", "beta": 2}}, "/criterion/beta", "Unknown field"),
        (TWO | {"criterion": {"type": "fixed", "thresholds": [1], "actions": ["a"]}}, "/criterion/actions", "Give 2"),
        (TWO | limits({"class": "a", "max": 0.1}), "/criterion/limits/0", "given_action"),
        (TWO | limits({"action": "c", "max": 0.1}), "/criterion/limits/0/action", "Unknown action"),
        (
            TWO
            | limits(
                {"action": "b", "given_class": "a", "max": 0.01}, {"action": "a", "given_class": "b", "max": 0.01}
            ),
            "/criterion/limits/1",
            f"{math.ceil(1e6 * stats.norm.cdf(stats.norm.isf(0.01) - 2)) / 1e6}",
        ),
        (
            problem(
                sample([1, 2, 6]),
                sample([3, 4, 5]),
                order=["a", "b"],
                criterion={"type": "precision", "positive": "b", "min_precision": 0.9},
            ),
            "/criterion/min_precision",
            "0.75",
        ),
    ],
)
def test_refusal(posed, pointer, words):
    with pytest.raises(cutwise.InputError) as caught:
        cutwise.solve(posed)
    assert caught.value.faults[0].pointer == pointer
    assert words in caught.value.faults[0].detail


def test_faults_in_a_nested_problem_point_into_it():
    with pytest.raises(cutwise.InputError, match=r"^/problem/costs: "):
        cutwise.classify(TWO | {"costs": [[0, 1]]}, [1])
