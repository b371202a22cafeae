import datetime
import io
import random
import zipfile
from decimal import Decimal
from unittest.mock import Mock

import fastexcel
import numpy as np
import polars as pl
import pyarrow.ipc
import pyarrow.parquet
import pytest
import xlsxwriter

from cutwise import InputError
from cutwise.contract import limits
from cutwise.contract.errors import TooLargeError
from cutwise.tables.columns import describe_file
from cutwise.tables.options import ReadingOptions
from cutwise.tables.read import read_table

WRITERS = {
    "parquet": lambda frame, file: frame.write_parquet(file),
    "arrow": lambda frame, file: frame.write_ipc(file, compression="zstd"),
    "arrow_stream": lambda frame, file: frame.write_ipc_stream(file, compression="lz4"),
}


def packed(frame, kind):
    file = io.BytesIO()
    WRITERS[kind](frame, file)
    return file.getvalue()


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setenv(limits.UPLOAD_BYTES.setting, "200000")
    monkeypatch.setenv(limits.ROWS.setting, "5000")


def test_a_workbook_keeps_every_digit_and_tells_numbers_from_text(workbook):
    numbers = [0.1234567890123456, 1.5e-12, 1.234, 1e22]
    path = workbook(Data=[[], [None, "Title"], [None, "x"], *([None, x] for x in [*numbers, "2,5", "1.500", "NA"])])
    table = read_table(path, ReadingOptions(), ["X"])
    np.testing.assert_array_equal(table.numbers(0), [*numbers, 2.5, 1500, np.nan])
    assert table.text(0).cast(pl.Float64, strict=False).head(4).to_list() == numbers


@pytest.mark.parametrize("cell", ["<0.5", True])
def test_a_workbook_names_the_row_as_the_spreadsheet_shows_it(workbook, cell):
    table = read_table(workbook(Data=[[], [], ["x"], [1], [], [2], [cell]]), ReadingOptions(), ["x"])
    with pytest.raises(InputError, match="'x', row 7"):
        table.numbers(0)


def test_text_that_may_be_thousands_among_a_workbooks_numbers_is_refused(workbook):
    path = workbook(Data=[["x"], [950], ["1.200"], [80]])
    with pytest.raises(InputError, match="/decimal: Column 'x', row 3"):
        read_table(path, ReadingOptions(), ["x"]).numbers(0)
    assert read_table(path, ReadingOptions(decimal=","), ["x"]).numbers(0).tolist() == [950, 1200, 80]


def test_an_error_cell_is_missing_and_keeps_its_row(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "errors.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1, 2])
        sheet.write_formula(3, 0, "=NA()", value="#N/A")
        sheet.write_formula(4, 0, "=1/0", value="#DIV/0!")
        sheet.write(0, 1, 'a t="e" b')
    table = read_table(tmp_path / "errors.xlsx", ReadingOptions(), ["x"])
    np.testing.assert_array_equal(table.numbers(0), [1, 2, np.nan, np.nan])
    assert table.headers[1] == 'a t="e" b'


def test_the_sheet_is_the_one_asked_for_or_the_first_with_the_columns(workbook):
    path = workbook(Notes=[["Read me"], ["Some words"]], May=[["x"], [1], [2]], June=[["x"], [3], [4]])
    for wanted in ([], ["x"]):
        table = read_table(path, ReadingOptions(), wanted)
        assert (table.sheet, table.warnings[0].code) == ("May", "one_sheet_read")
    assert read_table(path, ReadingOptions(sheet="june "), ["x"]).numbers(0).tolist() == [3, 4]
    with pytest.raises(InputError, match="Did you mean 'June'"):
        read_table(path, ReadingOptions(sheet="Juni"))


@pytest.mark.parametrize("kind", WRITERS)
def test_typed_columns(saved, kind):
    frame = pl.DataFrame(
        {
            "whole": [1, None, 3],
            "^exact$": [Decimal("1.25"), None, Decimal("2.50")],
            "*": ["1,5", "NA", "2"],
            "kind": pl.Series(["a", None, "b"], dtype=pl.Categorical),
            "day": [datetime.date(2024, 5, 1)] * 3,
            "parts": [[1], [2], []],
            "never": pl.Series([2**62] * 3).cast(pl.Datetime("ms")),
        }
    )
    table = read_table(saved(packed(frame, kind)), ReadingOptions())
    assert table.format == kind
    np.testing.assert_array_equal(
        [table.numbers(at) for at in range(3)], [[1, np.nan, 3], [1.25, np.nan, 2.5], [1.5, np.nan, 2]]
    )
    assert table.labels(3).to_list() == ["a", None, "b"]
    for position, name in ((4, "day"), (5, "parts"), (6, "never")):
        with pytest.raises(InputError, match=name):
            table.numbers(position)


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("kind", WRITERS)
def test_a_small_file_that_unpacks_past_a_limit_is_refused(saved, kind):
    def read(frame):
        content = packed(frame, kind)
        assert len(content) < 50_000
        return read_table(saved(content), ReadingOptions())

    assert read(pl.DataFrame({"x": np.zeros(5_000)})).frame.height == 5_000
    with pytest.raises(InputError, match=r"5,001.*CUTWISE_MAX_ROWS"):
        read(pl.DataFrame({"x": np.zeros(5_001)}))
    for frame in (
        pl.DataFrame(np.zeros((4_000, 10))),
        pl.DataFrame({"x": ["a" * 300_000]}),
        pl.select(x=pl.repeat("a" * 1_000, 1_000)),
    ):
        with pytest.raises(TooLargeError, match="unpacked"):
            read(frame)


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize(
    "rows",
    [
        [["x"]] + [[1]] * 4_900,
        [["x"], *[[]] * 1_000, [None] * 1_000 + [1]],
        [["x"]] + [["a" * 30_000]] * 10,
    ],
    ids=["its XML", "a far cell", "shared text"],
)
def test_a_small_workbook_that_grows_past_the_limit_is_refused(workbook, rows):
    path = workbook(Data=rows)
    assert path.stat().st_size < 50_000
    with pytest.raises(TooLargeError, match="unpacked"):
        read_table(path, ReadingOptions())


@pytest.mark.usefixtures("small_limits")
def test_limits_on_text(saved):
    assert read_table(saved("x\n" + "1\n\n" * 5_000 + "Total\n"), ReadingOptions()).frame.height == 5_000
    with pytest.raises(InputError, match=r"6,000.*CUTWISE_MAX_ROWS"):
        read_table(saved("x\n" + "1\n" * 6_000), ReadingOptions())
    with pytest.raises(TooLargeError, match="CUTWISE_MAX_UPLOAD_BYTES"):
        read_table(saved("x\n" + "1" * 200_000), ReadingOptions())


def test_a_parquet_page_with_a_negative_count_is_refused(saved):
    file = io.BytesIO()
    pl.DataFrame({"x": [1.5, None] * 6}).write_parquet(file, compression="uncompressed", statistics=False)
    # A data page's header opens with its number of values, in zigzag form.
    twelve, minus_one = b"\x2c\x15\x18", b"\x2c\x15\x01"
    with pytest.raises(InputError, match="negative size"):
        read_table(saved(file.getvalue().replace(twelve, minus_one, 1)), ReadingOptions())


def test_a_zip_of_something_else_is_named(saved):
    path = saved(b"")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data.csv", "x\n1\n")
    with pytest.raises(InputError, match="not an xlsx"):
        read_table(path, ReadingOptions())


@pytest.mark.parametrize("failure", [TypeError, MemoryError])
@pytest.mark.parametrize("reader", ["scan_csv", "ParquetFile", "open_file", "read_excel"])
def test_a_failing_library_is_not_blamed_on_a_good_file(saved, workbook, monkeypatch, reader, failure):
    frame = pl.DataFrame({"x": [1.0, 2.0]})
    path = {
        "scan_csv": saved(frame.write_csv()),
        "ParquetFile": saved(packed(frame, "parquet")),
        "open_file": saved(packed(frame, "arrow")),
        "read_excel": workbook(Data=[["x"], [1], [2]]),
    }[reader]
    library = {"scan_csv": pl, "ParquetFile": pyarrow.parquet, "open_file": pyarrow.ipc, "read_excel": fastexcel}
    monkeypatch.setattr(library[reader], reader, Mock(side_effect=failure))
    with pytest.raises(failure):
        read_table(path, ReadingOptions())


@pytest.mark.parametrize("kind", [*WRITERS, "xlsx"])
def test_a_file_with_a_damaged_byte_is_read_or_refused(saved, kind):
    frame, file, draw = pl.DataFrame({"x": np.arange(30) / 7, "y": ["a", "bb"] * 15}), io.BytesIO(), random.Random(0)
    (WRITERS | {"xlsx": pl.DataFrame.write_excel})[kind](frame, file)
    refused = 0
    for _ in range(100):
        content = bytearray(file.getvalue())
        content[draw.randrange(8, len(content))] = draw.randrange(256)
        try:
            read_table(saved(bytes(content)), ReadingOptions())
        except InputError:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize("kind", [*WRITERS, "xlsx"])
def test_a_file_that_was_cut_short_is_refused(saved, workbook, kind):
    numbers = np.random.default_rng(0).normal(size=500)
    if kind == "xlsx":
        content = workbook(Data=[["x"], *numbers[:, None]]).read_bytes()
    else:
        content = packed(pl.DataFrame({"x": numbers}), kind)
    for length in random.Random(0).sample(range(500, len(content) - 100), 10):
        with pytest.raises(InputError, match="Save it again"):
            describe_file(saved(content[:length]), ReadingOptions())
