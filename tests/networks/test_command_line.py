import json

from cutwise import query_network, solve_network
from cutwise.cli import main
from tests.networks.building import EXAMPLES, example

FEE = str(EXAMPLES / "network-measurement-fee.json")


def printed(capsys, *words):
    assert not main(["networks", *words])
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_a_policy_reads_as_sentences(capsys):
    [cutoff] = solve_network(example("measurement-fee")).policies["use"][1].thresholds
    lines = printed(capsys, "solve", FEE)
    assert "proven skip 70.0000%" in lines
    (line,) = (line for line in lines if line.startswith("new order melt down if echo is at least "))
    assert abs(float(line.split()[-2]) - cutoff) < 1e-5


def test_a_query_takes_its_evidence_as_an_argument(capsys):
    lines = printed(capsys, "query", FEE, "--evidence", '{"supplier": "new"}')
    assert {"porous 10.0000%", "probability of the evidence 30.0000%", "from scan fee -6"} <= set(lines)


def test_a_query_imposes_actions_and_compares_the_open_ones(capsys):
    asked = query_network(example("measurement-fee"), imposed={"scan": "order"}, compare_actions=True)
    lines = printed(capsys, "query", FEE, "--imposed", '{"scan": "order"}', "--compare-actions")
    assert "scan order 100.0000%" in lines
    [gain] = (line.split()[-1] for line in lines[lines.index("If imposed") :] if line.startswith("use machine"))
    assert abs(float(gain) - asked.action_utilities["use"]["machine"]) < 1e-3


def test_a_warning_names_its_context(capsys, tmp_path):
    model = example("measurement-fee")
    model["nodes"][4]["table"][0][1]["sd"] = 9
    (tmp_path / "wide.json").write_text(json.dumps(model))
    *_, context, warning = printed(capsys, "solve", str(tmp_path / "wide.json"))
    assert context == "If supplier is new and scan is order:"
    assert warning.startswith("Warning (tail_reversal)")


def test_json_is_the_answer_over_http(capsys, client):
    [line] = printed(capsys, "solve", FEE, "--json")
    assert json.loads(line) == client.post("/v1/networks/solve", json=example("measurement-fee")).json()


def test_a_case_is_classified_by_what_is_known(capsys):
    assert not main(["classify", FEE, '{"supplier": "new"}', '{"supplier": "new", "scan": "order", "echo": 30}'])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"supplier=new scan order", "supplier=new, scan=order, echo=30 use melt down"} <= set(lines)
