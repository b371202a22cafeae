"""A network is stored, versioned and called like any rule."""

import csv
import io
import json

import pytest

import cutwise
from cutwise.contract.reading import read
from cutwise.decision.predict.batch import Batch
from cutwise.networks import best_policy
from cutwise.networks.query import NetworkQuestion, beliefs_under
from cutwise.networks.serving import extraction
from cutwise.store.records import Record
from cutwise.store.rules import StoredRule
from tests.networks.test_serving import CASTINGS, DRILLING, echo_cutoff
from tests.problems import refusal
from tests.trades.test_retest import REQUEST as RETEST

PATH = "/v1/classifiers/castings"
CASES = [
    {"supplier": "proven"},
    {"supplier": "new", "scan": "order", "echo": echo_cutoff(0.25) - 1e-8},
    {"supplier": "new", "scan": "order", "echo": 14},
    {"supplier": "new", "scan": "order", "echo": None},
]
ANSWER = {"decisions": ["scan", "use", "use", "use"], "actions": ["skip", "machine", "melt", None], "outliers": []}


@pytest.fixture
def stored(client):
    assert client.put(PATH, json=CASTINGS).status_code == 201
    yield client
    client.delete(f"{PATH}?purge=true")


def test_it_answers_as_the_network_sent_along_does_in_line_and_in_the_pool(stored):
    version = stored.get(PATH).json()["version"]
    assert stored.post("/v1/classify", json={"network": CASTINGS, "observations": CASES}).json() == ANSWER
    assert stored.post(f"{PATH}/classify", json={"observations": CASES}).json() == {"version": version, **ANSWER}
    many = stored.post(f"{PATH}/classify", json={"observations": CASES * 1000}).json()
    assert many["actions"] == ANSWER["actions"] * 1000
    for count in (0, 4000):
        refused = refusal(stored.post(f"{PATH}/classify", json={"observations": [CASES[0]] * count + [{}]}), 422)
        assert refused["errors"][0]["pointer"] == f"/observations/{count}/supplier"


def test_versions_may_change_kind_and_an_old_one_can_be_stored_again(stored):
    first = stored.get(PATH).json()
    assert stored.put(PATH, json=first["problem"]).status_code == 200
    assert stored.put(PATH, json=DRILLING).json()["version"] == first["version"] + 1
    assert stored.post(f"{PATH}/classify", json={"observations": [{}]}).json()["decisions"] == ["test"]
    old = stored.post(f"{PATH}/classify?version={first['version']}", json={"observations": CASES})
    assert old.json()["actions"] == ANSWER["actions"]


def test_it_is_queried_by_node(stored):
    answer = stored.post(f"{PATH}/query", json={"evidence": {"supplier": "new"}}).json()
    assert answer["beliefs"]["casting"]["porous"] == pytest.approx(0.25)
    assert "supplier" in refusal(stored.post(f"{PATH}/query", json={"evidence": {"suplier": "new"}}), 422)["detail"]


@pytest.mark.parametrize(
    ("job", "body"),
    [("export", {}), ("validate", {"values": [1, 2], "labels": ["a", "b"]}), ("drift", {"observations": [1] * 50})],
)
def test_calls_that_need_one_problem_say_so(stored, job, body):
    assert "'castings' is a network" in refusal(stored.post(f"{PATH}/{job}", json=body), 422)["detail"]


def test_a_fault_in_a_network_is_named_by_its_own_fields(client):
    misspelt = {"nodes": [{"name": "a", "type": "decision", "states": ["x"], "parent": []}]}
    [fault] = refusal(client.put(PATH, json=misspelt), 422)["errors"]
    assert fault["pointer"] == "/nodes/0/parent"
    assert "Did you mean 'parents'" in fault["detail"]
    assert refusal(client.put(PATH, json=CASTINGS | {"costs": []}), 422)["detail"].endswith("one of: 'nodes'.")


def test_a_file_is_read_by_its_columns(stored):
    def sent(text, path=PATH, **form):
        return stored.post(f"{path}/classify/file", files={"file": ("parts.csv", text)}, data=form)

    text = "id;Supplier;scan;echo\n1;Proven ;;\n2;new;order;9,5\n3;new;order;14\n4;new;order;\n"
    for answer in (sent(text), sent(text, "/v1", network=json.dumps(CASTINGS))):
        rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig")), delimiter=";"))
        assert [row["next_decision"] for row in rows] == ANSWER["decisions"]
        assert [row["action"] or None for row in rows] == ANSWER["actions"]
    assert "'Supplier', row 3: Unknown state 'nw'" in refusal(sent(text.replace("2;new", "2;nw")), 422)["detail"]
    assert "Row 3 needs 'echo'" in refusal(sent(text.replace("echo", "eco")), 422)["detail"]


def test_opening_it_solves_nothing_and_only_small_calls_are_answered_in_line(stored, monkeypatch):
    shown = stored.get(PATH).json()
    monkeypatch.delattr(extraction, "Elimination")
    rule = StoredRule.of(Record("n", 1, "", 2, "", json.dumps(shown["problem"]), json.dumps(shown["solution"])))
    few, many = (read(Batch, {"observations": CASES * count}) for count in (1, 100))
    assert rule.decider.classify(few).actions == ANSWER["actions"]
    assert (rule.classifies_quickly(few), rule.classifies_quickly(many)) == (True, False)


def test_queries_share_one_solution(stored, monkeypatch):
    shown = stored.get(PATH).json()
    rule = StoredRule.of(Record("n", 1, "", 2, "", json.dumps(shown["problem"]), json.dumps(shown["solution"])))
    questions = [NetworkQuestion(evidence=evidence) for evidence in ({"echo": 14}, {"use": "melt"}, {})]
    expected = [cutwise.query_network(CASTINGS, question.evidence) for question in questions]
    beliefs_under(rule.best_policy, questions[-1])
    monkeypatch.delattr(best_policy, "Elimination")
    assert [beliefs_under(rule.best_policy, question) for question in questions] == expected


def test_a_retest_is_recorded_through_both_stages(client):
    path, network = "/v1/classifiers/gauge", client.post("/v1/tolerance", json=RETEST).json()["problem"]
    assert client.put(path, json=network).status_code == 201
    first = {"ids": ["a", "b"], "observations": [{"reading": 50}, {"reading": 53.2}]}
    second = {"ids": ["b"], "observations": [{"reading": 53.2, "first": "retest", "again": 54.5}]}
    # The last is a late retry, which must not be recorded again.
    actions = [client.post(f"{path}/classify", json=body).json()["actions"] for body in (first, second, first)]
    assert actions == [["accept", "retest"], ["reject"], ["accept", "retest"]]
    outcomes = {"ids": ["a", "b", "c"], "labels": ["conforming", "nonconforming", "conforming"]}
    assert client.post(f"{path}/outcomes", json=outcomes).json()["unknown"] == ["c"]

    expected = [("a", "accept", "conforming"), ("b", "retest", "nonconforming"), ("b", "reject", "nonconforming")]
    listed = client.get(f"{path}/decisions").json()["items"]
    rows = list(csv.DictReader(io.StringIO(client.get(f"{path}/decisions?format=csv").text)))
    for items in (listed, rows):
        assert [(item["id"], item["action"], item["label"]) for item in items] == expected
    sent = [*first["observations"], *second["observations"]]
    assert [item["observation"] for item in listed] == [json.loads(row["observation"]) for row in rows] == sent
    assert "is a network" in refusal(client.get(f"{path}/performance"), 422)["detail"]
    misspelt = client.post(f"{path}/outcomes", json={"ids": ["a"], "labels": ["good"]})
    assert "'nonconforming'" in refusal(misspelt, 422)["detail"]
    client.delete(f"{path}?purge=true")
