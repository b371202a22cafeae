import io
import json

import openpyxl
import polars as pl
import pytest

import cutwise

CELLS = ["<0.05", "<0.05", 0.07, 0.2, "<=0.05", 0.6, 0.15, 2.5, 7.25, ">500"]
LABELS = ["well"] * 5 + ["ill"] * 5
FIT = cutwise.fit(CELLS, LABELS, model="empirical", features=["x"])
PROBLEM = FIT.problem.model_dump_json(exclude_none=True, by_alias=True)


def as_text(cells, separator=","):
    return "\n".join(f"{cell}{separator}{label}" for cell, label in zip(["x", *cells], ["state", *LABELS], strict=True))


def as_workbook(cells):
    book = openpyxl.Workbook()
    for row in zip(["x", *cells], ["state", *LABELS], strict=True):
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def upload(client, path, content, **fields):
    return client.post(path, files={"file": ("lab", content)}, data=fields)


@pytest.mark.parametrize(
    "content",
    [
        as_text(CELLS),
        as_text(["< 0,05", " <0,050", "0,07", "0,2", "≤0,05", "0,6", "0,15", "2,5", "7,25", ">\u00a0500"], ";"),
        as_text(["<5e-2", "\uff1c.05", *CELLS[2:4], "=<0.05", *CELLS[5:]]),
        as_workbook(CELLS),
    ],
    ids=["plain", "commas", "other signs", "workbook"],
)
def test_a_file_is_fitted_as_its_readings_are(client, content):
    answer = upload(client, "/v1/fit/file", content, label="state", model="empirical").json()
    assert (
        answer["problem"]["classes"]
        == client.post("/v1/fit", json={"values": CELLS, "labels": LABELS, "model": "empirical"}).json()["problem"][
            "classes"
        ]
    )
    assert answer["dropped"] == 0
    assert "Censored readings: 4 " in json.dumps(answer["warnings"])
    column = upload(client, "/v1/columns/file", content).json()["columns"][0]
    assert (column["numeric"], column["missing"]) == (True, 0)


def test_a_limit_follows_the_columns_decimal_mark(client):
    answer = upload(client, "/v1/fit/file", as_text([*["0,5"] * 5, *[">1.000"] * 5], ";"), label="state").json()
    assert "'>1000'" in answer["warnings"][0]["detail"]


@pytest.mark.parametrize(
    "cell", ["<LOD", "ND", "n.d.", "BLQ", "< LLOQ", "not detected", "<0.05 mg/L", "'<0.05", "&lt;0.05", "LT 0.05"]
)
def test_a_reading_without_its_limit_is_never_advised_away(client, cell):
    answer = upload(client, "/v1/fit/file", as_text([*CELLS[:3], cell, *CELLS[4:]]), label="state")
    assert answer.status_code == 422
    assert "row 5" in answer.text
    assert "detection limit" in answer.text
    assert "empty" not in answer.text


def test_a_classified_file_keeps_its_cells_and_names_the_undecided(client):
    text = as_text([*CELLS[:-1], "<400"])
    answer = upload(client, "/v1/classify/file", text, problem=PROBLEM)
    table = pl.read_csv(answer.content, infer_schema=False)
    assert table["x"][0] == "<0.05"
    assert table["action"].gather([0, 4, 8, 9]).to_list() == ["well", "well", "ill", None]
    assert "row 11" in answer.headers["Cutwise-Warnings"]
    book = upload(client, "/v1/classify/file", text, problem=PROBLEM, format="xlsx").content
    assert [cell.value for cell in openpyxl.load_workbook(io.BytesIO(book)).active["A"][1:4]] == CELLS[:3]


def test_a_stored_rule_records_them_as_they_came(client):
    path = "/v1/classifiers/censored"
    client.put(path, content=PROBLEM, headers={"content-type": "application/json"}).raise_for_status()
    cells, labels, ids = CELLS * 10, LABELS * 10, list(range(100))
    answer = client.post(f"{path}/classify", json={"observations": cells, "ids": ids}).json()
    assert answer["actions"] == list(FIT.classifier.classify(cells).actions)
    upload(client, f"{path}/classify/file", "id,x\na,<0.05\nb,3\n", id="id").raise_for_status()
    recorded = client.get(f"{path}/decisions", params={"limit": 200}).json()["items"]
    assert [item["observation"] for item in recorded] == [*cells, "<0.05", 3]
    client.post(f"{path}/outcomes", json={"ids": ids, "labels": labels[::-1]}).raise_for_status()
    performance = client.get(f"{path}/performance").json()
    assert (performance["drift"]["n"], performance["advice"]["verdict"]) == (102, "move")
