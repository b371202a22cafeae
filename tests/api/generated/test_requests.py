"""schemathesis makes up requests. Each gets an answer that the OpenAPI document describes, and never a 500.

A wholly generated request seldom passes the first check, so generated fields are also laid over sound requests about
real stored rules, recorded ids and files. `GENERATED_REQUESTS=300` makes a long run.
"""

import io
import os
from itertools import cycle

import orjson
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi import checks

from cutwise.api.bodies import FORM
from tests.api.generated.stock import stocks
from tests.api.test_openapi import DOCUMENT, OPERATIONS, SCHEMA, example_bodies

COUNT = int(os.environ.get("GENERATED_REQUESTS", "5"))
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
quickly = settings(
    max_examples=COUNT, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)


def store(client, kind, name):
    stock, path = stocks()[kind], f"/v1/classifiers/{name}"
    fields = stock.fields()
    client.put(path, json=stock.subject).raise_for_status()
    client.post(f"{path}/classify", json=only(fields, "classify_stored")).raise_for_status()
    client.post(f"{path}/outcomes", json=only(fields, "outcomes")).raise_for_status()


def properties(name):
    """The fields of an operation's body. Of a choice between bodies, all of theirs."""
    (body,) = OPERATIONS[name][2].get("requestBody", {}).get("content", {"": {"schema": {}}}).values()
    schema = body["schema"]
    return (
        DOCUMENT["components"]["schemas"].get(schema.get("$ref", "").rpartition("/")[2], schema).get("properties", {})
    )


def only(fields, name):
    return {field: value for field, value in fields.items() if field in properties(name)}


def as_form(fields):
    def text(name, value):
        return value if isinstance(value, str) or name == "features" else orjson.dumps(value).decode()

    return {name: text(name, value) for name, value in fields.items() if name != "file"}


def sound_body(name, stock, file_format):
    """The operation's own example, with the rule and the cases of `stock` wherever it takes such things."""
    operation = OPERATIONS[name][2]
    example = example_bodies(name, operation)[0]
    if FORM in operation.get("requestBody", {}).get("content", {}):
        if not (own := only(stock.form(), name)) or "Separation" in operation["tags"] or "tolerance" in name:
            return example
        getattr(stock.table(), f"write_{file_format}")(file := io.BytesIO())
        return {"data": as_form(own), "files": {"file": (f"cases.{file_format}", file.getvalue())}}
    if name == "store_classifier" or name == ("solve_network" if stock.is_network else "solve"):
        return {"json": stock.subject}
    if name == "sensitivity" and stock.is_network:
        # Varying every number, or one as far as a change of policy, takes seconds at each call.
        return {"json": {"network": stock.subject, "vary": [{"pointer": "/nodes/fee/table/2", "values": [-0.3]}]}}
    own = only(stock.fields(), name)
    if own.keys() & {"problem", "network", "observations", "values", "ids"}:
        return {"json": own | {field: example["json"][field] for field in example["json"].keys() & {"dialect"}}}
    return example


@pytest.mark.parametrize("name", OPERATIONS)
def test_generated_requests_get_described_answers(server, name):
    method, path, operation = OPERATIONS[name]
    described = SCHEMA[path][method]
    cases = described.as_strategy(GenerationMode.POSITIVE)
    if "requestBody" in operation or operation["parameters"]:
        cases |= described.as_strategy(GenerationMode.NEGATIVE)
    examples = {each["name"]: each["example"] for each in operation["parameters"] if "example" in each}
    query = {key: value for key, value in examples.items() if f"{{{key}}}" not in path}
    # Storing a rule solves it, so the operations that leave it as it is share one.
    owner = name.replace("_", "-") if method in ("put", "delete") or name == "rollback" else "shared"

    def status(kind, options):
        places = examples | {"name": f"generated-{kind}-{owner}"}
        if "{name}" in path and server.client.get(f"/v1/classifiers/{places['name']}").is_error:
            store(server.client, kind, places["name"])
        try:
            request = server.client.build_request(method, path.format(**places), **options)
            request.read()
        except (TypeError, ValueError):  # no client could send it
            return None
        response = server.client.send(request)
        described.Case(path_parameters=places).validate_response(response, checks=CHECKS)
        return response.status_code

    formats = cycle(["csv", "parquet", "ipc", "excel"])
    sound = {kind: sound_body(name, stock, next(formats)) | {"params": query} for kind, stock in stocks().items()}
    answered = [kind for kind, options in sound.items() if status(kind, options) < 300]
    assert answered

    @seed(0)
    @quickly
    @given(cases, st.sampled_from(answered), st.randoms())
    def answered_as_described(case, kind, chance):
        case.call_and_validate(base_url=server.url, checks=CHECKS)
        body = case.body if isinstance(case.body, dict) else {}
        generated = {"params": case.query or {}, "json": body, "data": {k: v for k, v in body.items() if k != "file"}}
        changes = [(part, *each) for part in generated if part in sound[kind] for each in generated[part].items()]
        for part, field, value in chance.sample(changes, min(len(changes), 4)):
            status(kind, sound[kind] | {part: sound[kind][part] | {field: value}})

    answered_as_described()
