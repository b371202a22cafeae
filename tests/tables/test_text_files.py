import csv
import gzip
import io
import random

import numpy as np
import pytest

from cutwise import InputError
from cutwise.tables.options import ReadingOptions
from cutwise.tables.read import read_table

CLEAN = "état,width (mm)\nsound,1.5\nfêlé,-2.25\nsound,1200.5\n"
ROWS = [("sound", 1.5), ("fêlé", -2.25), ("sound", 1200.5)]


def rows_of(path, *, named=True, **options):
    table = read_table(path, ReadingOptions(**options), ["état", "width (mm)"] if named else [], whole=not named)
    labels = table.labels(table.columns.position("état")).to_list()
    numbers = table.numbers(table.columns.position("width (mm)"))
    return [(label, None if np.isnan(x) else x) for label, x in zip(labels, numbers, strict=True)]


SAME_TABLE = {
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "aligned by spaces": 'état  "width (mm)"\n  sound   1.5 \nfêlé  -2.25\nsound 1200.5\n',
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "a title": "Line 4, week 12\n\n" + CLEAN,
    "a title with no gap": "Line 4\n" + CLEAN,
    "a title with other separators": "a;b;c;d\n\n" + CLEAN,
    "export details": "Exported,2024-05-01\nBy,QA\nRows,3\n\n" + CLEAN,
    "blank rows": "\n\n" + CLEAN.replace("\n", "\n,\n  \n\n"),
    "a separator after every row": CLEAN.replace("\n", ",\n"),
    "a separator after the data rows": CLEAN.replace("5\n", "5,\n"),
    "rows of separators": CLEAN + ",,,,,\n,,\n",
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "spaces before quotes": 'état, "width (mm)"\n"sound", "1.5"\n"fêlé", -2.25\n"sound", "1,200.5"\n',
    "capitals": CLEAN.replace("état,width", "ÉTAT,Width"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "thousands points": "état;width (mm)\nsound;1,5\nfêlé;-2,25\nsound;1.200,5\n",
    "thousands spaces": "état;width (mm)\nsound;1,5\nfêlé;\u22122,25\nsound;1\u202f200,5\n",
    "thousands apostrophes": CLEAN.replace("1200", "1'200"),
    "a total": CLEAN + "Total,1199.75\n",
    "inch marks": 'état,width (mm),part\nsound,1.5,5" pipe\nfêlé,-2.25,bolt\nsound,1200.5,6" pipe\n',
    "a line break in a cell": 'état,width (mm),note\nsound,1.5,"a\nb,3"\nfêlé,-2.25,\nsound,1200.5\n',
    "a header that begins like zlib": "x^2,état,width (mm)\n1,sound,1.5\n4,fêlé,-2.25\n9,sound,1200.5\n",
    "escaped quotes": 'état,width (mm),part\nsound,1.5,"2\\""\nfêlé,-2.25,"a \\"b, c\\""\nsound,1200.5,"3\\""\n',
    "a path that ends in a backslash": 'état,width (mm),in\nsound,1.5,"C:\\"\nfêlé,-2.25,"D:\\"\nsound,1200.5,\n',
    "a commented header": "# " + CLEAN,
    "numpy's header": '# saved by a script of ours\n# état "width (mm)"\nsound 1.5\nfêlé -2.25\nsound 1200.5\n',
    "R's row names": '"état" "width (mm)"\n"a" "sound" 1.5\n"b" "fêlé" -2.25\n"c" "sound" 1200.5\n',
    "R's row numbers": "état\twidth (mm)\n1\tsound\t1.5\n2\tfêlé\t-2.25\n3\tsound\t1200.5\n",
    "an unnamed index": ",état,width (mm)\n0,sound,1.5\n1,fêlé,-2.25\n2,sound,1200.5\n",
    "group names above the header": "Part,,Gauge\nid,état,width (mm)\n0,sound,1.5\n1,fêlé,-2.25\n2,sound,1200.5\n",
}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, text, named):
    assert rows_of(saved(text), named=named) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(saved, encoding):
    assert rows_of(saved(CLEAN + "±5°,7\n", encoding)) == [*ROWS, ("±5°", 7)]


def test_a_stray_byte_spoils_only_its_own_cell(saved):
    path = saved("état,width (mm),note\nfêlé,1,\n".encode() + b"sound,2,5\xb0\n")
    assert rows_of(path) == [("fêlé", 1), ("sound", 2)]
    table = read_table(path, ReadingOptions())
    assert (table.text(2)[1], table.warnings[0].code) == ("5°", "encoding_assumed")


def test_a_code_page_is_stated_or_named_in_a_warning(saved):
    path = saved("x,state\n1,годен\n2,брак\n", "cp1251")
    stated = read_table(path, ReadingOptions(encoding="Windows-1251"))
    assert (stated.text(1).to_list(), stated.warnings) == (["годен", "брак"], [])
    assert "cp1252" in read_table(path, ReadingOptions()).warnings[0].detail
    with pytest.raises(InputError, match="Unknown encoding"):
        ReadingOptions(encoding="base64")


@pytest.mark.parametrize("mark", [".", "?", "<NA>", "\\N", "#DIV/0!", "#NAME?", "#N/A", "#WERT!", "Err:502"])
def test_a_missing_mark_is_neither_a_class_nor_a_fault(saved, mark):
    assert rows_of(saved(f"{CLEAN}{mark},1\nsound,{mark}\n")) == [*ROWS, (None, 1), ("sound", None)]


@pytest.mark.parametrize("title", ["", "Readings of line four\n\n"])
@pytest.mark.parametrize("separator", ",;\t ")
def test_columns_without_a_header_are_numbered(saved, title, separator):
    text = title.replace(" ", "_") + "1.5,a,7\n2.5,b,8\n3.5,a,9\n".replace(",", separator)
    table = read_table(saved(text), ReadingOptions(), ["column 1"])
    assert (table.header_row, table.numbers(table.columns.position("Column 1")).tolist()) == (0, [1.5, 2.5, 3.5])
    assert table.warnings[-1].code == "no_header"


@pytest.mark.parametrize("text", ['"x"\n"a" 850\n"b" 740\n', "x\n1 850\n2 740\n", "x\n1\t850\n2\t740\n"])
def test_the_row_names_of_a_single_column_are_not_thousands(saved, text):
    table = read_table(saved(text), ReadingOptions(), ["x"])
    assert table.numbers(table.columns.position("x")).tolist() == [850, 740]


@pytest.mark.parametrize("header", ["land,2001,2002,2003,2004", "0,1,2,3,4"])
def test_evenly_spaced_figures_name_columns(saved, header):
    assert read_table(saved(f"{header}\na,1,5,2,8\nb,3,1,4,1\n"), ReadingOptions()).headers == header.split(",")


def test_header_row_0_makes_the_first_row_a_case(saved):
    table = read_table(saved("a,b\nc,d\n"), ReadingOptions(header_row=0))
    assert (table.text(0).to_list(), table.warnings) == (["a", "c"], [])


def test_a_late_accent_decides_the_encoding(saved):
    text = "état,width (mm)\n" + "a,1\n" * 100_000 + "€,2\n"
    assert rows_of(saved(text, "cp1252"))[-1] == rows_of(saved(text))[-1] == ("€", 2)


def test_missing_cells_keep_their_rows(saved):
    text = "état,width (mm)\nsound,NA\n,1\nNA,2\nNone, n/a \nshort\n"
    assert rows_of(saved(text)) == [("sound", None), (None, 1), (None, 2), ("None", None), ("short", None)]


def test_a_total_is_named_in_a_warning_unless_it_is_a_class(saved):
    table = read_table(saved(CLEAN + "\nTotal,9\n"), ReadingOptions())
    assert [(warning.code, "row 6" in warning.detail) for warning in table.warnings] == [("rows_left_out", True)]
    assert len(rows_of(saved("état,width (mm)\ntotal,1\npartial,2\ntotal,3\n"))) == 3


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("Title\n\n" + CLEAN + "\nsound,<0.5\n", ["'width (mm)'", "row 8", "<0.5"]),
        (CLEAN + "sound,see note\n", ["row 5", "see note"]),
        (CLEAN + "rare,l.5\n", ["row 5", "l.5"]),
        (CLEAN + "rare,oops\nsound,1\n", ["row 5", "oops"]),
        (CLEAN.replace("1.5", "oops"), ["row 2", "oops"]),
        ('état,width (mm),by\nsound,1,me\nsound,2,"\nfêlé,3,you\nfêlé,4,"\n', ["Row 3", "quotation mark"]),
        ("état,width (mm),by\n" + "sound,1,me\n" * 500 + 'sound,2,"\nfêlé,4,"\n', ["Row 502", "quotation mark"]),
        (CLEAN.encode() + b"sound \x81,1\n", ["row 5", "could not be read"]),
        ("état,width (mm)\n1,2\n3,4,\n5,6,7\n0,1\n", ["Row 4", "3 cells"]),
        ("width (mm),état\n3,1,sound\n4,25,sound\n7,5,fêlé\n", ["Row 2", "quotes"]),
        ("width (mm)\tétat\n85\t1\t0\n74\t0\t1\n91\t1\t1\n", ["Row 2", "3 cells"]),
        ("a," * 16_384 + "b\n" + "1," * 16_384 + "2\n", ["16,385", "16,384"]),
        ("Dear Sir,\n\nThe parts came on 3 May, late.\nWe sent 2 back.\n\nYours,\nA. Buyer\n", ["not a table"]),
        ("%PDF-1.4\n1 0 obj\n2 0 obj\n3 0 obj\n", ["not a table"]),
        (CLEAN + "sound,1e999\n", ["row 5", "1e999"]),
        (CLEAN + 'sound,"2,5"\n', ["row 5", "2,5", "decimal mark"]),
        (CLEAN + "sound,2,5\n", ["Row 5", "3 cells"]),
        (CLEAN + "sound,2,,5\n", ["Row 5", "4 cells"]),
        (CLEAN + "sound,1\n" * 50_000 + "sound,2,,,5\n", ["Row 50005"]),
        ("état,width (mm)\nsound,1,5\nfêlé,2,25\n", ["Row 2", "quotes"]),
        ("état,width (mm),note\nsound,1.5,\nfêlé,2,25,\nsound,3,\n", ["Row 3", "4 cells"]),
        (CLEAN + '"sound,1\nsound,2\n"sound,3\n', ["Row 5", "quotation mark"]),
        (CLEAN + "sound,1\n" * 500 + '"sound,1\nsound,2\n', ["Row 505", "quotation mark"]),
        ("état,width (mm),Width (MM) ,width (mm)\nsound,1,2,3\n", ["more than one", "width (mm) (column 4)"]),
        ("état,depth\nsound,1\n", ["width (mm)", "depth"]),
        (CLEAN.replace(",", "\t") + 'sound\t"1\nsound\t2\n', ["Row 5", "quotation mark"]),
        ("", ["empty"]),
        ("1,2\n3,4\n5,6\n", ["column 1", "column 2"]),
        (gzip.compress(CLEAN.encode()), ["uncompressed"]),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ["xls"]),
    ],
    ids=lambda value: None if isinstance(value, list) else ascii(value[-24:]),
)
def test_refusals_name_the_place(saved, text, mentions):
    with pytest.raises(InputError) as refusal:
        rows_of(saved(text))
    assert [word for word in mentions if word not in str(refusal.value)] == []


def test_options_settle_the_layout(saved):
    table = read_table(saved("1;2\n10;20\n30;40\n"), ReadingOptions(separator=";", header_row=2))
    assert (table.headers, table.numbers(1).tolist()) == (["10", "20"], [40])
    with pytest.raises(InputError, match="has no sheet"):
        rows_of(saved(CLEAN), sheet="Data")


@pytest.mark.parametrize("text", ["x\n1,5\n2,25\n3\n", "x\n1.5\n2.25\n\n3", 'x\n"1,5"\n"2,25"\n3\n'])
@pytest.mark.parametrize("wanted", [[], ["x"]])
def test_a_single_column(saved, text, wanted):
    assert read_table(saved(text), ReadingOptions(), wanted).numbers(0).tolist() == [1.5, 2.25, 3]


def test_a_single_column_keeps_its_quoted_gaps_and_its_first_row(saved):
    np.testing.assert_array_equal(read_table(saved('x\n1\n""\n3\n'), ReadingOptions()).numbers(0), [1, np.nan, 3])
    with pytest.raises(InputError, match="row 2: 'pending'"):
        read_table(saved("x\npending\n1\n2\n3\n"), ReadingOptions()).numbers(0)


@pytest.mark.parametrize("seed", range(60))
def test_what_the_csv_module_writes_is_read_back(saved, seed):
    rng = random.Random(seed)
    separator, mark = rng.choice(",;\t|"), rng.choice(".,")
    rows = [(rng.choice(["a", "b c", "d,e", "f;g", 'h"i', "j\nk"]), round(rng.gauss(0, 1e4), 2)) for _ in range(30)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
    writer.writerows([["Report, final; v2"], []][: rng.randrange(3)])
    writer.writerow(["état", "width (mm)"])
    spelling, marks = rng.choice([".2f", ",.2f", ".8e"]), str.maketrans(",.", ".," if mark == "," else ",.")
    writer.writerows((label, format(number, spelling).translate(marks)) for label, number in rows)
    assert rows_of(saved(text.getvalue()), named=seed % 2) == rows


@pytest.mark.parametrize("header", ["offset", "# offset"])
def test_a_lone_column_keeps_its_readings_below_a_loggers_comments(saved, header):
    comments = "# Exported: 2024-05-02\n# Gauge: G7\n" * (header == "offset")
    table = read_table(saved(f"{comments}{header}\n1.5\n2.25\n3\n"), ReadingOptions())
    assert (table.headers, table.numbers(0).tolist()) == ([header], [1.5, 2.25, 3])
