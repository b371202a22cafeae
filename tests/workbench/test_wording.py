"""What the service says reaches the user in the page's words."""

import re

from playwright.sync_api import expect

from cutwise.decision.problem import INSPECTION
from cutwise.trades.tolerance import SHAFTS
from tests.workbench.parts import csv_file, named, press

FOR_PROGRAMMERS = re.compile(
    r"\w_\w|`|/[a-z]|\?\w+=|If-|PUT|\bnull\b|: false|P\(|classifier|\bmax\b"
    r"|(?i:set|remove|widen|raise) (order|truncate|decimal|encoding|bootstrap)|model auto|criterion fixed"
    r"|(within|reached is|promise|probability) 0\.\d+\b(?!%)"
)
ROWS = {"values": [at % 10 + 20 * (at % 4 == 0) for at in range(40)], "labels": ["low", "high"] * 20}
LIMITED = {"type": "expected_utility", "limits": [{"given_class": "high", "action": "low", "max": 0.001}]}
FIXED = {"type": "fixed", "thresholds": [4], "actions": ["ship", "scrap"]}
STAKED = [[0, 0], [1, 0]]
CLASHING = [{"action": "ship", "max": 0.1}, {"action": "scrap", "max": 0.1}]
PROVOCATIONS = [
    ("solve", {**INSPECTION, "criterion": FIXED, "order": ["scrap", "ship"]}),
    ("solve", {**INSPECTION, "valid_range": {"lower": 2, "upper": 1}}),
    ("solve", {**INSPECTION, "actions": ["ship", "abstain"], "costs": [[0, 1], [1, 0]], "abstain_cost": 1}),
    ("solve", {**INSPECTION, "criterion": FIXED, "costs_per_stake": STAKED}),
    ("solve", {**INSPECTION, "criterion": {"type": "expected_utility", "limits": CLASHING}}),
    ("fit", {**ROWS, "criterion": LIMITED}),
    ("fit", {**ROWS, "labels": ["low", "Low"] * 20}),
    ("fit", {**ROWS, "validation": {"folds": 3, "holdout": 0.2}}),
    ("fit", {**ROWS, "segments": ["a"] * 20 + ["b"] * 20, "bootstrap": 100}),
    ("tolerance", {**SHAFTS, "retest_cost": 1, "abstain_cost": 1}),
    ("tolerance", {**SHAFTS, "actions": ["accept", "reject", "retest"]}),
    ("classifiers/never-saved/rollback", {"version": 1}),
]


def test_refusals_name_no_field_and_leave_the_users_words_alone(visit, server):
    answers = [server.client.post(f"/v1/{path}", json=body) for path, body in PROVOCATIONS]
    answers.append(server.client.put("/v1/classifiers/never-saved", json=INSPECTION, headers={"If-Match": '"3"'}))
    assert all(answer.is_client_error for answer in answers)
    details = [fault["detail"] for answer in answers for fault in answer.json().get("errors") or [answer.json()]]
    own = "No observation leads to 'set order', \"it's valid_range\"."
    reword = "async all => all.map((await import('./static/lib/words.js')).inPageWords)"
    *worded, unchanged = visit().evaluate(reword, [*details, own])
    assert [message for message in worded if FOR_PROGRAMMERS.search(message)] == []
    assert unchanged == own


def test_a_warning_leads_to_the_field_that_answers_it(visit):
    page = visit("spreadsheet")
    rows = "".join(f"{at % 7 + 5 * (at % 2)},{('bon', 'rayé')[at % 2]}\n" for at in range(60))
    named(page, "Drop a spreadsheet here, or choose one").set_input_files(csv_file(f"x,y\n{rows}", encoding="cp1252"))
    press(page, "Choose the encoding")
    expect(named(page, "Encoding")).to_be_focused()
