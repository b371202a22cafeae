"""Recording, reading, labelling and erasing, over HTTP, on each kind of database."""

import csv
import io
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import httpx2
import polars as pl
import pytest
import xlsxwriter
from starlette.testclient import TestClient

from cutwise.api import Settings, create_app
from cutwise.cli import main
from cutwise.decision.problem import TWO_FEATURES
from cutwise.store import engines
from cutwise.store.decisions import reading, writing
from tests.problems import refusal
from tests.servers import eventually

# Ships below 1.5.
PARTS = {
    "classes": [
        {"name": "good", "distribution": {"family": "normal", "mean": 0, "sd": 1}},
        {"name": "bad", "distribution": {"family": "normal", "mean": 3, "sd": 1}},
    ],
    "actions": ["ship", "scrap"],
    "costs": [[0, 1], [1, 0]],
}
SEGMENTS = {
    "segments": [{"name": name, "share": 0.5, "classes": PARTS["classes"]} for name in ("home", "abroad")],
    "actions": PARTS["actions"],
    "costs": PARTS["costs"],
}
NETWORK = {
    "nodes": [
        {"name": "part", "type": "chance", "states": ["good", "bad"], "table": [0.75, 0.25]},
        {"name": "fate", "type": "decision", "states": ["ship", "scrap"], "parents": ["part"]},
        {"name": "gain", "type": "utility", "parents": ["part", "fate"], "table": [[8, 0], [-40, 0]]},
    ]
}
_NUMBERS = count()


class Rule:
    def __init__(self, api, problem=PARTS):
        self.api, self.name = api, f"rule-{next(_NUMBERS)}"
        self.path = f"/v1/classifiers/{self.name}"
        api.put(self.path, json=problem).raise_for_status()

    def post(self, job, **body):
        return self.api.post(f"{self.path}/{job}", json=body)

    def upload(self, job, content, **fields):
        return self.api.post(f"{self.path}/{job}/file", data=fields, files={"file": ("table", content)})

    def classify(self, ids, observations, **more):
        return self.post("classify", ids=list(ids), observations=observations, **more).raise_for_status().json()

    def get(self, **query):
        return self.api.get(f"{self.path}/decisions", params=query)

    def column(self, field, **query):
        return [item.get(field) for item in self.get(**query).raise_for_status().json()["items"]]

    def erase(self, **query):
        return self.api.delete(f"{self.path}/decisions", params=query)


@pytest.fixture
def rule(api):
    return Rule(api)


def app(url, **settings):
    return TestClient(create_app(Settings(database_url=url, **settings)), base_url="http://127.0.0.1")


def test_only_cases_with_ids_are_recorded_and_a_retry_once(api, rule):
    for _ in range(2):
        assert rule.classify(["a", 7, "c"], [0.1 + 0.2, 2, None])["actions"] == ["ship", "scrap", None]
    rule.post("classify", observations=[9]).raise_for_status()
    rule.classify([], [])
    rule.classify("a", [4])
    assert [(*item.values(),)[2:] for item in rule.get().json()["items"]] == [
        (1, 0.1 + 0.2, "ship", None),
        (1, 2, "scrap", None),
        (1, None, None, None),
        (1, 4, "scrap", None),
    ]
    assert rule.column("id") == list("a7ca")
    assert f'cutwise_records_total{{classifier="{rule.name}",event="recorded"}} 4.0' in api.get("/metrics").text


def test_a_large_batch_and_a_small_call_are_the_same_decisions(rule):
    observations = [n / 1024 + 1 / 4096 for n in range(3000)]
    rule.classify([5], [observations[5]])
    rule.classify(range(3000), observations)
    table = pl.read_parquet(rule.get(format="parquet").content)
    assert sorted(zip(table["observation"], table["id"], table["action"], strict=True)) == [
        (x, str(n), "ship" if x < 1.5 else "scrap") for n, x in enumerate(observations)
    ]


@pytest.mark.parametrize(
    ("problem", "sent", "file", "form"),
    [
        (
            PARTS | {"costs_per_stake": [[0, 0], [1, 0]]},
            {"observations": [1.0], "stakes": [250.5]},
            "x,amount\n1,250.5",
            {"stake": "amount"},
        ),
        (TWO_FEATURES, {"observations": [[14.5, 479]]}, "moisture,density\n14.5,479", {}),
        (SEGMENTS, {"observations": [1.0], "segments": ["abroad"]}, "x,where\n1,ABROAD", {"segment": "where"}),
        (SEGMENTS, {"observations": [1.0], "segments": ["moon"]}, "x,where\n1,moon", {"segment": "where"}),
        (NETWORK, {"observations": [{"part": "bad"}]}, "part\nbad", {}),
    ],
    ids=["stakes", "features", "segment", "unknown segment", "network"],
)
def test_every_kind_of_rule_records_a_cases_whole_context(api, problem, sent, file, form):
    rule = Rule(api, problem)
    (action,) = rule.classify("a", **sent)["actions"]
    rule.upload("classify", file.replace("\n", ",serial\n") + ",b", id="serial", **form).raise_for_status()
    assert [rule.column(field) for field in ("id", "action")] == [["a", "b"], [action] * 2]
    for field in ("observation", "stake", "segment"):
        assert rule.column(field) == sent.get(f"{field}s", [None]) * 2
    cells = [row["observation"] for row in csv.DictReader(io.StringIO(rule.get(format="csv").text))]
    assert list(map(json.loads, cells)) == sent["observations"] * 2
    label = problem["classes"][0]["name"] if problem is TWO_FEATURES else "good"
    assert rule.post("outcomes", ids=["b"], labels=[label]).json()["matched"] == 1
    refusal(rule.post("outcomes", ids=["b"], labels=["ship"]), 422)


@pytest.mark.parametrize(
    ("ids", "pointer"),
    [(["a"], "/ids"), ("ab", "/ids"), *((["a", bad], "/ids/1") for bad in ("x" * 201, "", None, 1.5, True, "\0"))],
)
def test_bad_ids_are_refused_whole(rule, ids, pointer):
    assert refusal(rule.post("classify", ids=ids, observations=[1, 2]), 422)["errors"][0]["pointer"] == pointer
    assert rule.column("id") == []


@pytest.mark.parametrize("cell", ["", "x" * 201, "1.23457E+17"])
def test_a_files_bad_id_is_refused_by_row(rule, cell):
    assert "row 3" in refusal(rule.upload("classify", f"id,x\na,1\n{cell},2\nc,3", id="id"), 422)["detail"]
    assert rule.column("id") == []


def test_a_segment_that_no_database_can_hold_is_refused(api):
    rule = Rule(api, SEGMENTS)
    refusal(rule.post("classify", ids=["a", "b"], observations=[1, 1], segments=["home", "a\0b"]), 422)
    assert rule.column("id") == []


def test_ids_are_read_as_they_are_shown(rule):
    with xlsxwriter.Workbook(workbook := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 1, ["x", 1, 1, 1])
        sheet.write_column(0, 0, ["id", 4711, 123456789012345])
        sheet.write(3, 0, 8, book.add_format({"num_format": "000"}))
    pl.DataFrame({"id": [12.0], "x": [1]}).write_parquet(parquet := io.BytesIO())
    for content in ("id,x\n007,1\n NA ,1\n1.10,1", workbook.getvalue(), parquet.getvalue()):
        rule.upload("classify", content, id="id").raise_for_status()
    rule.upload("classify", "id,x\nunasked,1", features="x").raise_for_status()
    assert rule.column("id") == ["007", "NA", "1.10", "4711", "123456789012345", "008", "12"]


def test_a_column_of_whole_ids_that_was_saved_as_floats_finds_its_cases(rule):
    rule.classify(["4711", "4712", "7.0", "7.1"], [0, 1, 0, 1])
    for first, second in ("4711.0", "4712.0"), ("7.0", "7.1"):
        assert rule.upload("outcomes", f"id,label\n{first},good\n{second},bad").json()["matched"] == 2


def test_an_accent_in_an_id_may_be_spelt_either_way(rule):
    rule.classify(["e\u0301-1", "\xe9-2"], [0, 1])
    assert rule.upload("outcomes", "id,label\n\xe9-1,good\ne\u0301-2,bad").json()["matched"] == 2
    assert rule.column("label", id="e\u0301-2") == ["bad"]


def test_outcomes_come_in_any_order_and_correct_earlier_ones(rule):
    rule.classify("abc", [0, 1, 2])
    taken = rule.post("outcomes", ids=list("czacb"), labels=["good", "bad", "GOOD", "bad", None]).json()
    assert (taken["matched"], taken["unknown"], taken["dropped"]) == (2, ["z"], 1)
    assert rule.column("label") == ["good", None, "bad"]
    assert (
        refusal(rule.post("outcomes", ids=list("ab"), labels=["bad", "god"]), 422)["errors"][0]["pointer"]
        == "/labels/1"
    )
    refusal(rule.post("outcomes", ids=list("ab"), labels=["bad"]), 422)
    assert "row 3" in refusal(rule.upload("outcomes", "id,label\na,bad\nb,god"), 422)["detail"]
    assert rule.upload("outcomes", "truth;part\ngood;c\n;a\nbad;b", id="part", label="truth").json()["matched"] == 2
    rule.classify("b", [5])
    assert rule.column("label") == ["good", "bad", "good", "bad"]


def test_decisions_are_paged_and_picked(api, rule):
    rule.classify("abc", [0, 1, 2])
    api.put(rule.path, json=PARTS | {"costs": [[0, 2], [1, 0]]})
    rule.classify("ad", [0, 1])
    times, first = rule.column("at"), rule.get(limit=3).json()
    assert rule.column("id", after=first["next"], limit=3) == rule.column("id", version=2) == ["a", "d"]
    assert rule.get(limit=5).json()["next"] is None
    assert rule.column("version", id="a") == [1, 2]
    assert rule.column("id", since=times[1], until=times[3].replace("Z", " 00:00")) == ["b", "c"]
    assert rule.column("id", until="2001-01-01") == rule.column("id", since="9999-01-01") == []
    for query in ({"since": "yesterday"}, {"until": "2027"}, {"id": "\0"}, {"format": "pdf"}):
        refusal(rule.get(**query), 422)
    for response in (rule.get(version=3), rule.get(version=3, format="csv"), api.get("/v1/classifiers/none/decisions")):
        refusal(response, 404)


def test_an_id_stays_text_in_every_download(rule):
    ids = ["007", "=1+1", "1e5", "12345678901234567890", 'é,"\n.', "@sum"]
    assert pl.read_parquet(rule.get(format="parquet").content).schema["id"] == pl.String
    rule.classify(ids, [-1.5] * 5 + [None])
    for table in (pl.read_parquet(rule.get(format="parquet").content), pl.read_excel(rule.get(format="xlsx").content)):
        assert (table["id"].to_list(), table["observation"].to_list()) == (ids, [-1.5] * 5 + [None])
    text = rule.get(format="csv").text
    assert [row["id"] for row in csv.DictReader(io.StringIO(text))] == ["'" * (each[0] in "=@") + each for each in ids]
    assert rule.upload("outcomes", text.replace('"ship",', '"ship",good')).json()["matched"] == 5


def test_erasing_takes_an_id_a_stretch_of_time_or_a_purged_name(api, rule, monkeypatch):
    monkeypatch.setattr(writing, "_ROWS_ERASED", 2)
    other = Rule(api)
    for each in (rule, other):
        each.classify("abcdefaghi", list(range(10)))
    rule.post("outcomes", ids=["a"], labels=["bad"])
    refusal(rule.erase(), 422)
    assert rule.erase(id="a").status_code == rule.erase(until=rule.column("at", id="e")[0]).status_code == 204
    rule.classify("a", [0])
    assert (rule.column("id"), rule.column("label", id="a")) == (list("efghia"), [None])
    api.delete(rule.path)
    assert len(rule.column("id")) == 6
    api.delete(rule.path, params={"purge": True})
    api.put(rule.path, json=PARTS)
    assert (rule.column("id"), len(other.column("id"))) == ([], 10)


def test_rolling_back_copies_the_stored_rule(api, rule):
    api.put(rule.path, params={"comment": "dearer"}, json=PARTS | {"costs": [[0, 9], [1, 0]]})
    refusal(api.post(f"{rule.path}/rollback", json={"version": 1}, headers={"if-match": '"1"'}), 412)
    refusal(rule.post("rollback", version=7), 404)
    refusal(rule.post("rollback", version=1, comment="x" * 1001), 422)
    response = rule.post("rollback", version=1, comment="back")
    assert (response.status_code, response.headers["location"]) == (201, f"{rule.path}?version=3")
    assert response.json()["solution"] == api.get(rule.path, params={"version": 1}).json()["solution"]
    assert [item["comment"] for item in api.get(f"{rule.path}/versions").json()["items"]] == [None, "dearer", "back"]
    assert rule.classify("a", [1.6])["actions"] == ["scrap"]


def test_old_decisions_go_by_themselves_and_leave_no_trace_in_the_files(tmp_path):
    with app(f"sqlite:///{tmp_path}/a.db", keep_days=1 / 86_400) as api:
        rule = Rule(api)
        rule.classify(["secret-id"], [1])
        assert rule.column("id") == ["secret-id"]
        eventually(lambda: not rule.column("id"))
        eventually(lambda: not any(b"secret-id" in path.read_bytes() for path in tmp_path.iterdir()))


def test_a_call_that_cannot_be_recorded_is_503_and_the_others_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr(engines, "LOCK_SECONDS", 0.1)
    with app(f"sqlite:///{tmp_path}/a.db") as api, closing(sqlite3.connect(tmp_path / "a.db")) as other:
        rule = Rule(api)
        other.execute("BEGIN EXCLUSIVE")
        refusal(rule.post("classify", ids=["a"], observations=[1]), 503)
        assert rule.post("classify", observations=[1]).json()["actions"] == ["ship"]
        other.rollback()
        rule.classify("b", [1])
        assert rule.column("id") == ["b"]


def test_answered_calls_of_two_servers_survive_a_kill_and_stay_out_of_the_log(start_server, database_url):
    settings = {"database_url": database_url, "api_key": "full", "classify_api_key": "small"}
    servers = [start_server(**settings) for _ in range(2)]
    for server in servers:
        server.client.headers["authorization"] = "Bearer full"
    rule, answered, small = Rule(servers[0].client), {}, {"authorization": "Bearer small"}
    for method, job in [
        ("GET", "decisions"),
        ("DELETE", "decisions"),
        *(("POST", job) for job in ("outcomes", "outcomes/file", "rollback")),
    ]:
        refusal(rule.api.request(method, f"{rule.path}/{job}", headers=small), 403)

    def call(caller):
        with suppress(httpx2.TransportError):
            for n in count():
                # Each case goes to both servers, beside calls that have no id.
                body = {"observations": [n % 3 + 0.123456]} | (
                    {"ids": [f"case-{caller // 2}-{n}"]} if caller < 6 else {}
                )
                answer = (
                    servers[caller % 2]
                    .client.post(f"{rule.path}/classify", json=body, headers=small)
                    .raise_for_status()
                )
                answered.update(zip(body.get("ids", []), answer.json()["actions"], strict=False))

    with ThreadPoolExecutor(8) as callers:
        calls = callers.map(call, range(8))
        try:
            eventually(lambda: len(answered) > 100)
        finally:
            for server in servers:
                server.process.kill()
    list(calls)
    with app(database_url) as rule.api:
        ids, actions = (rule.column(field, limit=1000) for field in ("id", "action"))
    assert len(ids) == len(set(ids))
    assert answered.items() <= dict(zip(ids, actions, strict=True)).items()
    assert not any(secret in server.log.read_text() for server in servers for secret in ("case-", ".123456,"))


def test_the_subcommands_label_list_erase_and_roll_back(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CUTWISE_DATABASE_URL", url := f"sqlite:///{tmp_path}/a.db")
    monkeypatch.setattr(reading, "_ROWS_FETCHED", 2)
    monkeypatch.setattr(writing, "_ROWS_WRITTEN", 2)
    assert main(["decisions", "list", "none"]) == 2
    with app(url) as api:
        rule = Rule(api)
        rule.classify("abcde", [0, 1, 2, 3, 4])
    (labels := tmp_path / "labels.csv").write_text("id,label\nz,bad\nb,good\ne,bad\n")
    for words in (
        ["outcomes", rule.name, str(labels)],
        ["decisions", "erase", rule.name, "--id", "a"],
        ["decisions", "list", rule.name, "-o", str(tmp_path / "all.parquet")],
        ["decisions", "list", rule.name, "--id", "e", "--since", "2020-01-01"],
        ["rollback", rule.name, "1", "--comment", "again"],
    ):
        assert main(words) == 0
    assert pl.read_parquet(tmp_path / "all.parquet")["label"].to_list() == ["good", None, None, "bad"]
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("labelled: 2", "'z'", "erased: 1", "scrap", "Version 2"))
    assert [main(words) for words in (["decisions", "erase", rule.name], ["rollback", "none", "1"])] == [2, 2]
