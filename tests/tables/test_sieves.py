import json

import pytest

from cutwise import InputError
from cutwise.cli import main
from cutwise.tables.sieves.analyse import separation_file

# Products mixed 3 to 2, so E is 0.6 and G is 0.6 * coarse / feed.
FEED, FINES, COARSE = [24, 22, 25, 29], [0, 10, 25, 65], [40, 30, 25, 5]
EDGES = [0, 74, 589, 1168, None]
GRADE = [3 / 29, 15 / 25, 18 / 22, 1]
HEADER = "size,feed,fines,coarse"
OF_FEED = "size,Overflow (% of feed),Underflow (% of feed)"
SIEVES = ["1168", "589", "74", "pan"]
PASSING = [[76, 54, 29], [100, 90, 65], [60, 30, 5]]
RETAINED = [[24, 46, 71], [0, 10, 35], [40, 70, 95]]


def table(sizes=SIEVES, header=HEADER, streams=(FEED, FINES, COARSE), step=1):
    rows = [",".join(map(str, row)) for row in zip(sizes, *streams, strict=True)]
    return "\n".join([header, *rows[::step]]) + "\n"


def with_last(streams, value):
    return [[*stream, value] for stream in streams]


SAME_TRIAL = {
    "sieves and a pan": table(),
    "fine to coarse": table(step=-1),
    "signs": table(["+1168", "+589", "+74", "-74"]),
    "signs that a spreadsheet took for numbers": table([1168, 589, 74, -74]),
    "signs, fine to coarse": table(["+1168", "+589", "+74", "-74"], step=-1),
    "both edges": table(["+1168", "-1168+589", "-589 +74", "\u221274"]),
    "ranges": table([">1168", "589-1168", "74 to 589", "<74"]),
    "upper edges": table(["+1168", "-1168", "-589", "-74"]),
    "a pan of size 0": table([1168, 589, 74, 0]),
    "a dash for the pan's opening": table([1168, 589, 74, "\u2013"]),
    "a pan that is named beside its opening": table(
        [14, 28, 200, "Pan"], "Sieve No.,Opening,feed,fines,coarse", ([1168, 589, 74, ""], FEED, FINES, COARSE)
    ),
    "dashes for open edges": table(
        [1168, 589, 74, "-"], "from,to,feed,fines,coarse", (["-", 1168, 589, 74], FEED, FINES, COARSE)
    ),
    "products as shares of the feed": table(header=OF_FEED, streams=([0, 4, 10, 26], [24, 18, 15, 3])),
    "one product as a share of the feed": table(
        header="size,Feed (%),Underflow (% of feed)", streams=(FEED, [24, 18, 15, 3])
    ),
    "a partition beside the streams": table(
        header=HEADER + ",% of feed to underflow", streams=(FEED, FINES, COARSE, [100, 82, 60, 10])
    ),
    "a pan with its size": table([1168, 589, 74, "Pan (-74)"]),
    "units": table(["1.168 mm", "589 µm", "74um", "PAN"]),
    "thousands": table(['"1,168"', 589, 74, "pan"]),
    "a total": table() + "Total,100,100,100\n",
    "a total without a name": table() + ",100,100,100\n",
    "a total in another language": table() + "Yhteensä,100,100,100\n",
    "a note with commas": table() + "\nSieved by QA, 3 May, dry\n",
    "a title and a note": "Cyclone 2\n\n" + table() + "\nWet screened\n",
    "a row of units": table(header=HEADER + "\nµm,%,%,%"),
    "a cyclone's names": table(header="Sieve (µm),Cyclone feed,O/F wt%,U/F wt%"),
    "long names": table(header="Aperture,% of feed,Overflow (% retained),Underflow (% retained)"),
    "an air separator's names": table(header="Screen,Feed,Product,Tailings"),
    "per cent signs": table(streams=[[f"{x}%" for x in stream] for stream in (FEED, FINES, COARSE)]),
    "no fines on the top sieve": table(streams=(FEED, ["", *FINES[1:]], COARSE)),
    "a dash for nothing": table(streams=(FEED, ["-", *FINES[1:]], COARSE)),
    "mesh beside the opening": table(
        SIEVES, "size (µm),Mesh,feed,fines,coarse", ([14, 28, 200, ""], FEED, FINES, COARSE)
    ),
    "two columns of edges": table(
        [1168, 589, 74, 0], "from,to,feed,fines,coarse", (["", 1168, 589, 74], FEED, FINES, COARSE)
    ),
    "grams and per cent under each name": table(
        header="Size,Feed,,Fines,,Coarse,\nµm,g,%,g,%,g,%",
        streams=[[scale * x for x in stream] for stream in (FEED, FINES, COARSE) for scale in (5, 1)],
    ),
    "cumulative columns beside the masses": table(
        header="size,feed %,feed cum %,fines,coarse", streams=(FEED, [24, 46, 71, 100], FINES, COARSE)
    ),
    "passing": table(SIEVES[:3], "size,feed % passing,fines % passing,coarse % passing", PASSING),
    "passing, said below the names": table(SIEVES[:3], HEADER + "\nµm,% passing,% passing,% passing", PASSING),
    "passing, with an empty pan": table(SIEVES, "size,feed cum,fines cum,coarse cum", with_last(PASSING, "")),
    "retained": table(
        SIEVES, "size,feed cum. retained,fines cum. retained,coarse cum. retained", with_last(RETAINED, 100)
    ),
    "retained, by class": table(
        ["+1168", "-1168+589", "-589+74", "-74"], "size,feed cum,fines cum,coarse cum", with_last(RETAINED, 100)
    ),
    "passing the upper edge": table(
        ["+1168", "-1168+589", "-589+74", "-74"],
        "size,feed passing,fines passing,coarse passing",
        [[100, *stream] for stream in PASSING],
    ),
}


def assert_is_the_trial(answer):
    assert [bounds.lower for bounds in answer.size_classes] + [answer.size_classes[-1].upper] == pytest.approx(EDGES)
    assert answer.overall_efficiency == pytest.approx(0.6)
    assert answer.grade_efficiency == pytest.approx(GRADE)


@pytest.mark.parametrize("text", SAME_TRIAL.values(), ids=SAME_TRIAL)
def test_a_sieve_table_as_a_laboratory_writes_it(saved, workbook, text):
    assert_is_the_trial(separation_file(saved(text), {}))
    if '"' not in text:
        rows = [[int(cell) if cell.isdigit() else cell for cell in line.split(",")] for line in text.splitlines()]
        assert_is_the_trial(separation_file(workbook(Trial=rows), {}))


def test_shares_of_the_feed_must_add_up_to_it(saved):
    with pytest.raises(InputError, match="come to 90"):
        separation_file(saved(table(header=OF_FEED, streams=([0, 4, 10, 16], [24, 18, 15, 3]))), {})


@pytest.mark.parametrize(
    ("fines", "coarse", "warned"),
    [
        (FINES, [40, 20, 25, 5], True),
        (FINES, [40, 300, 25, 5], True),
        ([0, 0.1, 0.25, 0.65], [0.4, 0.2, 0.25, 0.05], True),
        (FINES, [40, 30.4, 25, 5], False),
        ([0, 20, 50, 130], [120, 90, 75, 15], False),
    ],
)
def test_a_stream_that_misses_the_others_whole_is_named(saved, fines, coarse, warned):
    path = saved(table(header="size,fines,coarse", streams=(fines, coarse)))
    details = {each.code: each.detail for each in separation_file(path, {"overall_efficiency": 0.6}).warnings}
    assert (f"coarse to {sum(coarse):g}" in details.get("totals_differ", "")) == warned


def test_decimal_commas(saved):
    text = "Sieb (mm);Aufgabe;Feingut;Grobgut\n1,168;2,4;0;4\n0,589;2,2;1;3\n0,074;2,5;2,5;2,5\nBoden;2,9;6,5;0,5\n"
    answer = separation_file(saved(text, "cp1252"), {})
    assert (answer.edges, answer.grade_efficiency) == ([0, 0.074, 0.589, 1.168, None], pytest.approx(GRADE))


@pytest.mark.parametrize(
    ("text", "fields", "pointer"),
    [
        (table(header="d,a,b,c"), {"feed": "a", "fines": "b", "coarse": "c"}, "/coarse"),
        (table(SIEVES[:3], streams=PASSING), {"basis": "passing"}, "/basis"),
        (table(SIEVES[:3], streams=RETAINED), {"basis": "retained"}, "/basis"),
        (table(header="size,feed,underflow,overflow"), {"fines": "underflow", "coarse": "overflow"}, "/fines"),
        (
            table(header="size,fines,coarse", streams=(FINES, COARSE)),
            {"overall_efficiency": 0.6},
            "/overall_efficiency",
        ),
        (
            table(header="size,feed 1,feed 2,fines,coarse", streams=(FEED, FINES, FINES, COARSE)),
            {"feed": "feed 1"},
            "/feed",
        ),
    ],
)
def test_what_a_table_leaves_open_is_refused_until_a_field_settles_it(saved, text, fields, pointer):
    with pytest.raises(InputError) as refusal:
        separation_file(saved(text), {})
    assert refusal.value.faults[0].pointer == pointer
    assert_is_the_trial(separation_file(saved(text), fields))


def test_sizes_without_a_pan_could_be_either_edge(saved):
    path = saved(table([80, 40, 20, 10]))
    with pytest.raises(InputError, match="/size_is"):
        separation_file(path, {})
    assert separation_file(path, {"size_is": "upper"}).edges == [0, 10, 20, 40, 80]
    assert separation_file(path, {"size_is": "lower"}).edges == [10, 20, 40, 80, None]
    assert separation_file(path, {"size_is": "mean"}).sizes == [10, 20, 40, 80]


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        (table([1.168, 589, 74, "pan"]), "out of order"),
        (table([14, 28, 200, "pan"]), "Mesh numbers"),
        (table([14, 28, 200, "pan"], "mesh,feed,fines,coarse"), "mesh numbers"),
        (table(["+1168", "#28", 74, "pan"]), "row 3: '#28'"),
        (table(["+1168", "-1000+589", "-589+74", "-74"]), "does not begin where"),
        (table([1168, 589, 74, -53]), "does not begin where"),
        (table(["1.168 mm", "589", "74 µm", "pan"]), "row 3: '589' has no unit"),
        (table(streams=(FEED, [0, 10, "", 65], COARSE)), "'fines', row 4 has no value"),
        (table(streams=(FEED, [0, 10, -25, 65], COARSE)), "'fines', row 4"),
        (table(streams=(FEED, [0, "trace", 25, 65], COARSE)), "'fines', row 3: 'trace'"),
        (table() + "Flow,180,72,108\n", "row 6: 'Flow'"),
        (table() + ",1,2,3\n", "row 6"),
        (
            table(SIEVES, "size,feed coarser,fines coarser,coarse coarser", with_last(RETAINED, 0)),
            "'feed coarser', row",
        ),
        (table(streams=(["", *FEED[1:]], FINES, COARSE)), "'feed', row 2 has no value"),
        (table(streams=(FEED, ["NA", *FINES[1:]], COARSE)), "'fines', row 2 has no value"),
        (HEADER + "\n", "No rows"),
    ],
)
def test_faults_name_their_place(saved, text, mention):
    with pytest.raises(InputError) as refusal:
        separation_file(saved(text), {})
    assert mention in str(refusal.value)


def test_over_http_and_on_the_command_line(client, saved, capsys):
    text, flows = table(header="size,fines,coarse", streams=(FINES, COARSE)), '{"feed": 50, "fines": 20}'
    reply = client.post("/v1/separation/file", files={"file": ("trial.csv", text)}, data={"flows": flows})
    assert reply.json()["grade_efficiency"] == pytest.approx(GRADE)
    assert main(["separation", str(saved(text)), "--flows", flows, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == reply.json()
    assert main(["separation", str(saved(text)), "--flows", flows]) == 0
    assert "60.0000%" in capsys.readouterr().out


def test_the_rows_below_the_sieves_are_named(saved):
    answer = separation_file(saved(table() + "Total,100,100,100\nWet screened\n"), {})
    [detail] = [warning.detail for warning in answer.warnings if warning.code == "rows_left_out"]
    assert "row 6 ('Total" in detail
    assert "row 7 ('Wet" in detail


def test_a_table_is_read_as_a_trial_though_it_lacks_the_split(client):
    text = "Size\tOverflow\tUnderflow\r\n+100\t1,5\t9\r\n+50\t5\t4\r\npan\t8\t2\r\n"
    table = client.post("/v1/separation/read/file", files={"file": ("trial.txt", text)}).json()
    stated = {name: value for name, value in table["trial"].items() if value is not None}
    assert stated == {"edges": [0, 50, 100, None], "basis": "mass", "fines": [8, 5, 1.5], "coarse": [2, 4, 9]}
    assert table["columns"] == {"fines": "Overflow", "coarse": "Underflow"}
