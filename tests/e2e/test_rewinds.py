import json
from dataclasses import replace

import pytest

from rig.model import tool
from tests.support import SHIPPED, always_rules, dynamic_rules


@pytest.fixture
def write_sql(repo, model, write):
    repo.flowrail("init")
    repo.rule("sql", "patterns: '*.sql'\nkeywords: schema")
    repo.rule("pay", "keywords: payment")
    # The client saves a prompt about 0.1 s after it is sent, and no real model answers sooner.
    return lambda: model.will(replace(write("a.sql"), delay=1), replace(tool("Glob"), delay=1))


def test_only_the_rules_of_rewound_turns_are_sent_again(client, model, repo, write_sql):
    with client.session() as session:
        kept = session.say("fix payments")
        session.say("change the schema")
    answer = next(event["uuid"] for event in kept.events if event["type"] == "assistant")
    write_sql()
    client.say("another way", "--resume", kept.session_id, "--resume-session-at", answer)
    assert "change the schema" not in model.last.text
    assert not (repo / "a.sql").exists()
    assert dynamic_rules(model.last.text) == ["pay", "sql"]
    assert always_rules(model.last.text) == SHIPPED


def test_the_rules_of_a_prompt_that_another_hook_blocked_are_sent_again(
    client, model, repo, write_sql
):
    hook = {"type": "command", "command": "if grep -q forbidden; then exit 2; fi"}
    settings = {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}
    with client.session("--settings", json.dumps(settings)) as session:
        session.say("a forbidden schema")
        write_sql()
        session.say("go on")
    assert not (repo / "a.sql").exists()
    assert dynamic_rules(model.last.text) == ["sql"]


def test_turns_that_stay_keep_their_rules(client, model, repo, write_sql):
    with client.session() as session:
        session.say("/flow:build payments")
        session.say("/flow:phase")
        session.say("/flow:reset")
        session.say("change the schema")
        write_sql()
        session.say("go on")
    assert (repo / "a.sql").exists()
    assert dynamic_rules(model.last.text) == ["pay", "sql"]
