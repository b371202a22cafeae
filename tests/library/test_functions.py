"""The public functions agree with the request models, and their examples hold."""

import doctest
import inspect
import pickle
import subprocess
import sys
from importlib.metadata import version
from typing import get_args, get_type_hints

import pytest
from pydantic import BaseModel
from starlette.testclient import TestClient

import cutwise
from cutwise.api import create_app
from cutwise.api.settings import Settings
from cutwise.contract.descriptions import descriptions_of
from cutwise.decision.criteria import Criterion
from cutwise.decision.problem import INSPECTION
from cutwise.distributions.families.multivariate import AnyDistribution
from cutwise.library.views import _ChartOptions

EXPORTED = {name: getattr(cutwise, name) for name in cutwise.__all__}
FUNCTIONS = [value for name, value in EXPORTED.items() if name.islower()]


def name_of(value):
    return value.__name__


def members(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {annotation}
    return {member for argument in get_args(annotation) for member in members(argument)}


@pytest.mark.parametrize("function", FUNCTIONS, ids=name_of)
def test_a_function_has_its_models_fields_and_defaults_and_its_operations_answer(function):
    run = inspect.getclosurevars(function).nonlocals["run"]
    model, answer = get_type_hints(run).values()
    hints = get_type_hints(function)
    parameters = inspect.signature(function).parameters
    keywords = {name: each.default for name, each in parameters.items()}
    assert keywords.keys() == {next(iter(parameters)), *model.model_fields}
    for name, field in model.model_fields.items():
        is_simple = isinstance(field.default, int | float | str)
        assert keywords[name] in ([field.default] if is_simple else [None, inspect.Parameter.empty]), name
        assert f"    {name}: {descriptions_of(model)[name].splitlines()[0]}" in function.__doc__
        for simple in {int, float, bool} & {field.annotation}:
            assert simple in (hints[name], *get_args(hints[name])), name
    assert model in members(hints[next(iter(parameters))])
    assert function is cutwise.chart or (hints["return"] is answer and answer in EXPORTED.values())
    assert pickle.loads(pickle.dumps(function)) is function


def test_the_overloads_of_chart_have_its_keywords():
    hints, options = get_type_hints(cutwise.chart), get_type_hints(_ChartOptions)
    assert options == {name: hints[name] for name in hints.keys() - {"kind", "problem", "format", "return"}}


@pytest.fixture(scope="module")
def folder_with_a_store(tmp_path_factory):
    """Its cutwise.db holds two versions of `welds`, and a decision for the id `w-1`."""
    folder = tmp_path_factory.mktemp("store")
    with TestClient(create_app(Settings(database_url=f"sqlite:///{folder}/cutwise.db")), "http://127.0.0.1") as client:
        for abstain_cost in 5, 6:
            client.put("/v1/classifiers/welds", json=INSPECTION | {"abstain_cost": abstain_cost}).raise_for_status()
        client.post("/v1/classifiers/welds/classify", json={"observations": [1], "ids": ["w-1"]}).raise_for_status()
    return folder


@pytest.mark.parametrize("documented", [*FUNCTIONS, cutwise.Classifier], ids=name_of)
def test_the_example_in_a_docstring_holds(documented, request, monkeypatch):
    if "database_url" in documented.__doc__:
        monkeypatch.chdir(request.getfixturevalue("folder_with_a_store"))
    example = doctest.DocTestParser().get_doctest(documented.__doc__, {"cutwise": cutwise}, "example", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed


def test_every_family_and_criterion_is_exported_and_knows_its_tag():
    for union, tag in [(AnyDistribution, "family"), (Criterion, "type")]:
        assert len(members(union)) > 10
        for member in members(union):
            assert EXPORTED[member.__name__] is member
            assert (member.model_fields[tag].default,) == get_args(member.model_fields[tag].annotation)
    with pytest.raises(cutwise.InputError, match="/criterion/type: The field 'type' is missing"):
        cutwise.solve(INSPECTION, criterion={})


def test_a_request_may_be_a_dict_a_model_or_keywords():
    problem = cutwise.Problem(**INSPECTION)
    assert cutwise.solve(INSPECTION) == cutwise.solve(problem) == cutwise.solve(**INSPECTION)
    assert cutwise.solve(problem=problem) == cutwise.solve(problem)
    assert cutwise.solve(problem, criterion=cutwise.Youden()) == cutwise.solve(
        INSPECTION | {"criterion": {"type": "youden"}}
    )
    assert cutwise.solve(problem, actions=None, costs=None).actions == ["sound", "cracked"]
    whole = {"problem": problem, "observations": [1], "include_posteriors": False}
    assert cutwise.classify(whole).posteriors is None
    assert cutwise.classify(whole, include_posteriors=True) == cutwise.classify(problem, [1])


def test_wrong_arguments_are_named():
    with pytest.raises(cutwise.InputError, match="Did you mean 'bootstrap'"):
        cutwise.fit([1, 2], ["a", "b"], boostrap=5)
    for arguments, fields in [(([1, 2], "ab", [1, 1]), {}), (([1, 2], "ab"), {"labels": "ba"})]:
        with pytest.raises(TypeError, match="takes values, labels, then"):
            cutwise.fit(*arguments, **fields)


def test_importing_costs_nothing_until_a_name_is_used():
    assert cutwise.__version__ == version("cutwise")
    program = "import sys, cutwise; dir(cutwise); sys.exit('numpy' in sys.modules or 'pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
