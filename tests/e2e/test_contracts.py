import json
import sys
from dataclasses import replace

import pytest

from rig.model import SIDE, text, tool
from tests.support import eventually


def bash(command):
    return tool("Bash", command=command)


@pytest.fixture
def recorded(client, repo):
    """What the CLI says of the client's sessions."""
    state = f"{client.env['HOME']}/.local/state"
    return lambda *words: json.loads(repo.flowrail(*words, "--json", XDG_STATE_HOME=state).stdout)


def test_lists_order_and_repetition(client, model, repo, write, tmp_path, recorded):
    path = repo.contract(
        'tool_blocklist: {tools: ["echo|bash"]}',
        "tool_allowlist: {tools: [Bash]}",
        "must_precede: {before: git status, after: touch}",
        "repetition_guard: {max_repeats: 2}",
    )
    client.env["AGENTASSERT_CONTRACT"] = str(path.rename(tmp_path / "mine.yaml"))
    model.will(bash("echo touch piped | bash"), write("written"), bash("touch early"))
    model.will(bash("git status"), bash("touch late"), *[bash("echo x >> log")] * 3)
    assert client.say("go").hook_errors == []
    assert {path.name for path in repo.root.iterdir()} == {".git", ".flow", "late", "log"}
    assert (repo / "log").read_text() == "x\nx\n"
    violations = recorded("contract", "report")["violations"]
    assert violations == {
        "must_precede": 2,
        "tool_blocklist": 1,
        "tool_allowlist": 1,
        "repetition_guard": 1,
    }
    assert recorded("journal", "verify")["intact"]


@pytest.mark.parametrize("agent", ["main", "WORKER"])
def test_must_state_hears_the_words_beside_the_call(client, model, repo, agent):
    repo.contract("must_state: {field: cost, before_tool_pattern: touch}")
    if agent != "main":
        model.will(tool("Agent", description="Pay", prompt=agent, run_in_background=False))
    model.will(bash("touch silent"), text("Cost: $2.") & bash("touch stated"), to=agent)
    with client.session() as session:
        session.say("go. cost: whatever")
        model.will(bash("touch later"))
        session.say("again")
    assert [(repo / name).exists() for name in ("silent", "stated", "later")] == [0, 1, 0]


def test_the_context_budget_reads_the_transcripts_usage(client, model, repo):
    repo.contract("context_budget: {max_tokens_per_turn: 5000, action_on_breach: deny}")
    large = replace(bash("sleep 0.5"), input_tokens=6000)
    model.will(bash("touch small"), large, replace(bash("touch large"), input_tokens=6100))
    client.say("go")
    assert [(repo / name).exists() for name in ("small", "large")] == [True, False]
    assert "ask the user to run /compact" in model.last.news


def test_drift_and_constraints_at_the_end_of_a_turn(client, model, repo, write, recorded):
    more = "\n  hard: [{name: sure, check: {field: output.text, not_contains: maybe}}]"
    more += "\n  soft: [{name: brief, check: {field: output.length, lt: 9}, recovery: Be brief.}]"
    repo.contract("process_drift: {window_size: 2, action: warn}", more=more)
    model.will(bash("ls"), bash("pwd"), write("a"), write("b"), text("Well, maybe."), text("Yes."))
    with client.session() as session:
        turn = session.say("go")
        assert "Give your whole answer again" in model.last.news
        session.say("next")
    assert turn.result == "Yes."
    assert "drifted by 1.00" in "".join(turn.notices)
    assert "Be brief." in model.last.news
    assert recorded("contract", "report")["recovered"] == 1


def test_a_judge_that_denies_sends_the_answer_back(client, model, repo, recorded):
    repo.contract("judge_predicate: {rubric: Takes a side, sample_rate: 1, action_on_fail: deny}")
    model.will(text("Either works. password=hunter22"), text("Use A."))
    model.will(text("FAIL: It takes none."), text("PASS"), to=SIDE)
    assert client.say("go").result == "Use A."
    assert "It takes none." in model.last.news
    assert "Either works. password=[redacted]" in model.received(SIDE)[0].text
    assert recorded("stats")["models"]["judge (haiku)"]["calls"] == 2


@pytest.mark.parametrize("backend", ["claude", "api"])
def test_a_judge_in_the_background_stops_at_its_ceiling(client, model, repo, recorded, backend):
    repo.contract(
        "judge_predicate: {rubric: Is kind, sample_rate: 1, cost_ceiling_usd_per_session: 0.001}"
    )
    client.env |= {"FLOW_RELEVANCE": backend, "FLOW_PYTHON": sys.executable}
    model.side_answer = text("**FAIL**: curt", input_tokens=20_000)
    with client.session() as session:
        session.say("go")
        eventually(lambda: recorded("stats")["models"])
        eventually(lambda: "has spent its $0.001" in "".join(session.say("again").notices))
    assert len(model.received(SIDE)) == 1
    assert recorded("stats")["models"]["judge (haiku)"]["usd"] == pytest.approx(0.002, rel=0.01)
    assert recorded("contract", "report")["penalties"] == 0.03


def test_low_trust_asks_and_circular_delegation_is_flagged(client, model, repo, write, recorded):
    repo.contract("tool_blocklist: {tools: [whoami]}")
    brief = {"description": "Pass it on", "prompt": "WORKER", "run_in_background": False}
    model.will(tool("Agent", **brief), *[bash("whoami")] * 5, write("a.ts", "let a: any"))
    model.will(tool("Agent", **brief), to="WORKER")
    client.say("go")
    assert "round in a circle" in model.received("WORKER")[-1].news
    assert "trust has fallen" in model.last.news
    assert not (repo / "a.ts").exists()
    checks = recorded("stats")["checks"]
    assert checks["delegation"]["actions"] == {"warn": 1}
    assert checks["type-safety"]["actions"] == {"ask": 1}
