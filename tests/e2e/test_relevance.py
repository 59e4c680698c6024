import json
from pathlib import Path

import pytest

from rig.model import SIDE, Answer, text, tool
from tests.support import dynamic_rules, eventually

PICK = text('{"rules": ["money"]}')


@pytest.fixture(autouse=True)
def rules(repo):
    repo.rule("money", "relevance: Amounts of money")
    repo.rule("style", "relevance: Visual design")


@pytest.fixture(params=["claude", "api"])
def backend(request, repo):
    repo.write(".flow/config.local.toml", f'[relevance]\nbackend = "{request.param}"\n')


def finished_runs(client):
    records = Path(client.env["HOME"]).glob(".local/state/flowrail/*/sessions/*/relevance.json")
    return [run for path in records for run in json.loads(path.read_text())["log"]]


def test_a_file_that_a_rule_names_is_not_attached_to_the_question(client, model, repo, tmp_path):
    (tmp_path / "private.txt").write_text("Not for the model")
    mention = f"@{tmp_path}/private.txt"
    repo.rule("money", f"relevance: Money, as in {mention} says")
    repo.rule("all", "", f"See {mention} first.", kind="always")
    model.side_answer = PICK
    with client.session() as session:
        session.say("/flow:build totals")
        session.say("/flow:approve")
    assert mention in model.received(SIDE)[-1].text
    for request in *model.received(SIDE), model.last:
        assert "Not for the model" not in request.text


@pytest.mark.usefixtures("backend")
def test_a_background_pass_is_delivered_at_the_next_event(client, model):
    model.side_answer = PICK
    with client.session() as session:
        session.say("the totals are off; the password is hunter2hunter2")
        eventually(lambda: finished_runs(client))
        turn = session.say("go on")
    assert dynamic_rules(model.last.news) == ["money"]
    [request] = model.received(SIDE)
    assert request.body["model"] == "claude-haiku-5-5"
    assert "the totals are off" in request.text
    assert "hunter2" not in json.dumps(request.body)
    assert turn.notices == []


def test_a_pass_outlives_a_headless_client(client, model):
    model.side_answer = PICK
    session_id = client.say("the totals are off").session_id
    eventually(lambda: finished_runs(client))
    client.say("go on", "--resume", session_id)
    assert dynamic_rules(model.last.news) == ["money"]


def test_a_client_that_is_not_on_path_is_found(client, model):
    client.env["PATH"] = client.env["PATH"].partition(":")[2]
    model.side_answer = PICK
    with client.session() as session:
        session.say("the totals are off")
        assert eventually(lambda: finished_runs(client))[0]["chosen"] == ["money"]


def test_a_trailing_run_judges_only_what_came_after_the_watermark(client, model, repo):
    repo.write(".flow/config.toml", "[relevance]\ninterval_seconds = 4\n")
    with client.session() as session:
        session.say("first words")
        eventually(lambda: finished_runs(client))
        model.will(tool("Bash", command="grep -r ledger ."))
        session.say("second words")
        session.say("last words")
        eventually(lambda: any("last words" in sent.text for sent in model.received(SIDE)))
        eventually(lambda: len(finished_runs(client)) == len(model.received(SIDE)))
    later = "".join(request.text for request in model.received(SIDE)[1:])
    assert "grep -r ledger" in later
    assert "first words" not in later
    starts = [run["at"] for run in finished_runs(client)]
    assert starts[1] - starts[0] > 3.5


def test_checkpoints_wait_for_sonnet(client, model, repo, approve):
    repo.write(".flow/config.toml", "[relevance]\nmax_runs = 0\n")
    model.will(PICK, text('{"rules": ["style"]}'), to=SIDE)
    with client.session() as session:
        approve(session)
        assert dynamic_rules(model.received()[-2].news) == ["money"]
        session.say("/flow:implement")
    assert dynamic_rules(model.last.news) == ["style"]
    assert "Rules to check the plan against: money, style" in model.last.news
    assert [request.body["model"] for request in model.received(SIDE)] == ["claude-sonnet-5-6"] * 2
    assert "Hash passwords" in model.received(SIDE)[1].text


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(status=429), "rate-limited (429)"),
        (Answer(status=529), "overloaded (529)"),
        (text("No.", stop_reason="refusal"), "the model refused"),
        (text('{"rules": ["mo', stop_reason="max_tokens"), "cut off"),
        (text("money, I think"), "malformed"),
        (text('{"rules": ["gold"]}'), "unknown rules, which were ignored: gold"),
        (text("late", delay=30), "no answer came within 1 s"),
    ],
)
def test_a_failure_is_told_once_and_work_goes_on(client, model, repo, approve, answer, cause):
    timeout = 1 if answer.delay else 60
    repo.write(".flow/config.toml", f"[relevance]\nmax_runs = 0\ntimeout_seconds = {timeout}\n")
    repo.rule("local", "keywords: go")
    model.side_answer = answer
    with client.session() as session:
        session.say("/flow:build login")
        first = session.say("/flow:approve")
        session.say("/flow:lock")
        second = session.say("/flow:approve go")
    assert cause in "".join(first.notices)
    assert second.notices == ["Flow: planned. Project writes are locked."]
    assert dynamic_rules(model.last.news) == ["local"]


def test_the_off_switch(client, model, approve):
    client.env["FLOW_RELEVANCE"] = "off"
    with client.session() as session:
        approve(session)
        assert "Relevance pass: off" in session.say("/flow:rules-status").result
    assert model.received(SIDE) == []
