def test_a_files_columns_are_described(client):
    lines = [f"part-{n};{'bad' if n % 3 == 0 else ' good'};{n},5;{'<LOD' if n == 7 else n % 2};" for n in range(150)]
    text = "\n".join(["Line 4", "", "id;state;width;count;", *lines, "", "last;NA;;1;"])
    answer = client.post("/v1/columns/file", files={"file": ("a.csv", text)}).json()
    assert (answer["sheets"], answer["header_row"], answer["rows"]) == ([], 3, 151)
    identity, state, width, count = answer["columns"]
    assert (identity["numeric"], identity["fault"], identity["distinct"]) == (False, None, None)
    assert (state["distinct"], state["missing"]) == (
        [{"value": "good", "count": 100}, {"value": "bad", "count": 50}],
        1,
    )
    assert (width["numeric"], width["missing"], width["first_values"][:2]) == (True, 1, ["0,5", "1,5"])
    assert not count["numeric"]
    assert "row 11: '<LOD'" in count["fault"]


def test_a_workbook_lists_its_sheets(client, workbook):
    files = {"file": ("a.xlsx", workbook(May=[["x"], [1], [2]], June=[["y", "y"], [3, 4]]).read_bytes())}
    answer = client.post("/v1/columns/file", files=files, data={"sheet": "June"}).json()
    assert (answer["sheets"], answer["sheet"]) == (["May", "June"], "June")
    assert [column["name"] for column in answer["columns"]] == ["y (column 1)", "y (column 2)"]
