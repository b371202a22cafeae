import re
from pathlib import Path

import numpy as np
import orjson
import pytest
import schemathesis
from schemathesis.specs.openapi import checks

from cutwise.api import Settings, create_app, openapi
from cutwise.api.bodies import FORM
from cutwise.decision.problem import THREE_EVENTS

DOCUMENT = orjson.loads(openapi.document(create_app(Settings()), ""))
SCHEMA = schemathesis.openapi.from_dict(DOCUMENT)
OPERATIONS = {
    operation["operationId"]: (method, path, operation)
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}


@pytest.fixture
def stored(server):
    """The classifier that the examples name."""
    server.client.put("/v1/classifiers/line-1", json=THREE_EVENTS).raise_for_status()
    return server


def test_the_committed_file_is_current(client):
    committed = Path(__file__).parents[2] / "openapi" / "openapi.json"
    assert client.get("/openapi.json").content == committed.read_bytes(), "run `make openapi`"


def test_the_file_is_valid_and_its_names_are_distinct():
    SCHEMA.validate()
    assert len(OPERATIONS) == sum(map(len, DOCUMENT["paths"].values()))
    # pydantic spells out the module of two models that share a name, and generated clients inherit that.
    assert [name for name in DOCUMENT["components"]["schemas"] if "__" in name] == []


def test_everything_is_described():
    bare = [
        f"{name}.{field}"
        for name, schema in DOCUMENT["components"]["schemas"].items()
        for field, part in schema.get("properties", {}).items()
        if not part.get("description") and not part.keys() & {"const", "$ref"}
    ]
    for name, (_, _, operation) in OPERATIONS.items():
        bare += [name] if operation["description"] == operation["summary"] else []
        bare += [f"{name}?{each['name']}" for each in operation["parameters"] if not each["description"]]
    assert bare == []


def test_examples_are_named_after_what_they_show():
    examples = OPERATIONS["classify"][2]["requestBody"]["content"]["application/json"]["examples"]
    assert next(iter(examples)) == "Classes: e1, e2, e3"
    assert len(examples) == 3


def test_the_docs_page_needs_nothing_from_elsewhere(client):
    page = client.get("/docs").text
    assert "://" not in page
    addresses = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", page)
    assert len(addresses) >= 3
    assert all(client.get(address).is_success for address in addresses)


def table_for(fields):
    """A file with the columns that a form's example names."""
    chance = np.random.default_rng(0)
    features = fields.get("features") or [fields.get("id", "reading")]
    rows = [[*chance.normal(2 + 3 * (row % 3), 1, len(features)), f"e{row % 3 + 1}"] for row in range(90)]
    return "\n".join(",".join(map(str, row)) for row in [[*features, fields.get("label", "label")], *rows])


def example_bodies(name, operation):
    content = operation.get("requestBody", {}).get("content")
    if content is None:
        return [{}]
    if FORM not in content:
        return [{"json": each["value"]} for each in content["application/json"]["examples"].values()]
    properties = content[FORM]["schema"]["properties"]
    fields = {field: part["example"] for field, part in properties.items() if part.get("example")}
    if "network" in name:
        return [
            {"data": fields, "files": {"file": (Path(__file__).parents[2] / "examples/network-seal.dne").read_bytes()}}
        ]
    table = "size,feed,fines,coarse\n0,30,55,5\n10,25,30,20\n20,25,13,37\n40,20,2,38"
    is_sieved = "Separation" in operation["tags"]
    return [{"data": fields, "files": {"file": ("table.csv", table if is_sieved else table_for(fields))}}]


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_example_runs_as_it_stands(stored, name):
    method, path, operation = OPERATIONS[name]
    values = {each["name"]: each["example"] for each in operation["parameters"] if each["in"] == "path"}
    query = {
        each["name"]: each["example"] for each in operation["parameters"] if each["in"] == "query" and "example" in each
    }
    described = SCHEMA[path][method]
    bodies = example_bodies(name, operation)
    assert bodies, "the request model has no example"
    for body in bodies:
        request = stored.client.build_request(method, path.format(**values), params=query, **body)
        request.read()
        response = stored.client.send(request)
        assert response.is_success, response.text
        case = described.Case(path_parameters=values)
        case.validate_response(response, checks=[checks.response_schema_conformance, checks.content_type_conformance])
