import json
import sys
import tomllib

import pytest

from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.hosts.codex import keep_conversation_private
from flowrail.hosts.codex_wiring import wired, with_server
from tests.codex_support import NO_PRINT, TOKEN, CodexConversation, add, update
from tests.support import always_rules


@pytest.fixture
def codex(repo):
    return CodexConversation(repo)


def test_a_question_becomes_a_refusal_with_a_way_forward(codex):
    said = codex.bash("git push --force")
    assert (said.decision, said.checks) == ("deny", ["force-push"])
    assert "who can do it themselves" in said.reason


def test_a_rule_counts_as_read_once_the_model_has_been_asked_again(codex, repo):
    repo.rule("sql", "patterns: db/*.sql")
    assert codex.bash("cat db/1.sql").rules == ["sql"]
    assert codex.patch(add("db/2.sql")).checks == ["rules-first"]
    assert codex.send("PreModelRequest").raw == {}
    assert not codex.patch(add("db/3.sql")).denied


def test_a_rule_that_claude_md_holds_is_still_sent(codex, repo):
    repo.rule("tabs", "", "Indent with tabs.", kind="always")
    repo.write("CLAUDE.md", "Indent with tabs.\n")
    assert always_rules(codex.start().context) == ["tabs"]


@pytest.mark.parametrize(("source", "rules"), [("fork", ["tabs"]), ("resume", [])])
def test_only_a_resumed_session_is_taken_to_have_its_rules(codex, repo, source, rules):
    repo.rule("tabs", "", kind="always")
    codex.start()
    assert always_rules(codex.start(source).context) == rules


def test_the_user_hears_once_of_what_is_off(codex, repo):
    repo.rule("plans", "phases: [planning]", kind="always")
    repo.rule("money", "relevance: Handling money")
    repo.contract("must_state: {field: cost, before_tool_pattern: make}", "context_budget: {}")
    notice = codex.start().notice
    assert all(name in notice for name in ("plans", "money", "must_state", "context_budget"))
    assert not codex.start("compact").notice
    assert not codex.bash("make").denied


def test_a_plain_project_starts_without_a_notice(codex):
    assert not codex.start().notice


def test_a_workflow_command_claims_no_lock(codex):
    said = codex.prompt("/flow:build login")
    assert said.blocked
    assert "nothing is locked" in said.reason


def test_lists_of_tools_know_a_patch_by_claude_codes_names(codex, repo):
    repo.write(".flow/config.toml", '[guards]\nallowed_tools = ["Edit"]')
    assert not codex.patch(add("a.txt")).denied
    repo.contract("tool_blocklist: {tools: [Write]}")
    assert codex.patch(add("a.txt")).checks == ["contract: tool_blocklist"]


@pytest.mark.parametrize(("choice", "has_models"), [("", False), ("on", False), ("api", True)])
def test_model_calls_need_the_users_own_word(repo, monkeypatch, choice, has_models):
    repo.write(".flow/config.toml", "[relevance]\nenabled = true")
    monkeypatch.setenv("FLOW_RELEVANCE", choice)
    keep_conversation_private()
    assert Workspace.around(repo.root).config().relevance_enabled is has_models


def test_the_journal_can_judge_a_patch_again_and_keeps_no_ignored_file(codex, repo):
    repo.write(".gitignore", ".env")
    repo.write("b.py", "print(0)\n")
    codex.patch(add("a.py"), update("b.py", " print(0)", "+print(1)"))
    codex.patch(add(".env", f"HOST=private\nT={TOKEN}"))
    repo.write("b.py", "print(0)\nprint(1)\n")
    repo.rule("quiet", NO_PRINT)
    report = repo.flowrail("journal", "simulate").stdout
    assert "apply_patch a.py" in report
    assert "pass > deny" in report
    journal = Workspace.around(repo.root).state / "journal"
    assert not any(b"HOST=private" in file.read_bytes() for file in journal.iterdir())


def test_the_hook_imports_no_typer_and_names_bad_input(repo):
    done = repo.flowrail("hook", "--codex", stdin="[]", PYTHONPROFILEIMPORTTIME="1")
    assert (done.returncode, done.stdout) == (1, "")
    assert "not a hook input" in done.stderr
    assert "typer" not in done.stderr


def test_wiring_leaves_the_users_hooks_in_their_places():
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint é"}]}
    text = wired(json.dumps({"description": "Ours", "hooks": {"PreToolUse": [theirs]}}))
    settings = json.loads(text)
    assert settings["description"] == "Ours"
    assert settings["hooks"]["PreToolUse"][0] == theirs
    assert settings["hooks"]["PreToolUse"][1]["hooks"][0]["command"].startswith("sh -c ")
    assert sys.prefix not in text


def test_the_server_joins_the_users_settings_once():
    theirs = '# Ours\nmodel = "x"\n[mcp_servers.other]\ncommand = "y"'
    text = with_server(theirs)
    assert text.startswith(theirs)
    assert list(tomllib.loads(text)["mcp_servers"]) == ["other", "flow_hooks"]
    assert with_server(edited := text.replace('"flowrail"', '"mine"')) == edited


@pytest.mark.parametrize("text", ["[", "mcp_servers = {}", "mcp_servers = 1"])
def test_settings_that_cannot_take_the_server_are_named(text):
    with pytest.raises(FlowError, match=r"\.codex/config\.toml .* left as it is"):
        with_server(text)


def test_the_agent_asks_before_it_changes_the_server(codex, repo):
    repo.write(".codex/config.toml", with_server(""))
    change = update(".codex/config.toml", '-command = "flowrail"', '+command = "mine"')
    assert codex.patch(change).checks == ["flow-settings"]
    assert not codex.patch(update(".codex/config.toml", "+[tui]")).denied


def test_wiring_again_changes_nothing_even_if_the_user_has():
    text = json.dumps(json.loads(wired(""))).replace("flowrail hook", "uv run flowrail hook")
    assert wired(text) == text


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', '{"hooks": {"Stop": [1]}}']
)
def test_a_broken_file_is_named(text):
    with pytest.raises(FlowError, match=r"\.codex/hooks\.json .* left as it is"):
        wired(text)
