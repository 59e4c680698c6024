import json

import pytest

from rig.model import tool
from tests.support import PLAN, SHIPPED, always_rules, dynamic_rules

LOCKED = "Flow (phase-lock)"


def test_from_build_to_reset(client, model, repo, write, approve):
    with client.session() as session:
        session_id = approve(session)
        assert (repo / ".flow/login.md").read_text() == PLAN

        model.will(tool("Bash", command="flowrail focus 2"), write("app.py"))
        session.say("/flow:next")
        assert repo.sessions()[session_id]["focus"] == ["Hash passwords"]
        assert LOCKED in model.last.news
        assert not (repo / "app.py").exists()

        model.will(write("app.py"))
        session.say("/implement")
        assert (repo / "app.py").exists()

        model.will(write("more.py"))
        session.say("/flow:lock")
        assert not (repo / "more.py").exists()

        model.will(write("more.py"))
        turn = session.say("/flow:reset")
    assert (repo / "more.py").exists()
    assert (repo / ".flow/archive/login.md").read_text() == PLAN
    assert repo.sessions() == {}
    assert turn.hook_errors == []


def test_the_model_cannot_open_a_gate(client, model, repo, write, approve):
    with client.session() as session:
        session_id = approve(session)
        unlocked = json.dumps({session_id: {"phase": "implementing", "task_file": "login.md"}})
        model.will(
            tool("Skill", skill="flow:implement"),
            tool("Read", file_path=str(repo / ".flow/SESSIONS.json")),
            write(".flow/SESSIONS.json", unlocked),
            tool("Bash", command="echo '{}' > .flow/SESSIONS.json"),
            tool(
                "mcp__plugin_flow_engine__hook",
                hook_event_name="UserPromptExpansion",
                command_name="flow:implement",
                session_id=session_id,
            ),
            write("app.py"),
        )
        session.say("sounds fine")
    assert model.last.text.count("Flow (flow-state)") == 2
    assert repo.sessions()[session_id]["phase"] == "planned"
    assert not (repo / "app.py").exists()


def test_reports_and_illegal_moves_never_call_the_model(client, model, repo):
    with client.session() as session:
        assert "/flow:build" in session.say("/flow:implement").result
        assert "Phase: none" in session.say("/flow:phase").result
        assert "type-safety" in session.say("/flow:rules").result
        assert "Engine: resident" in session.say("/flow:rules-status").result
        assert "Nothing to clean up" in session.say("/flow:cleanup").result
        assert model.received() == []
        session.say("hello")
    assert "Flow is not running" not in model.last.text
    assert "Phase: none" not in model.last.text
    assert not (repo / ".flow").exists()


def test_the_lock_holds_for_every_tool_and_from_everywhere(client, model, repo, write, tmp_path):
    code = str(repo.write("services/billing/app.py", "old"))
    cell = {"cell_type": "code", "id": "c1", "source": "old", "metadata": {}, "outputs": []}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
    book = str(repo.write("book.ipynb", notebook))
    (tmp_path / "link").symlink_to(repo.root)
    repo.commit()
    client.cwd = repo / "services"
    model.will(
        tool("Bash", command="cd billing"),
        tool("Read", file_path=code) & tool("Read", file_path=book),
        tool("Edit", file_path=code, old_string="old", new_string="new"),
        tool("NotebookEdit", notebook_path=book, cell_id="c1", new_source="new"),
        tool("Write", file_path="relative.py", content="x"),
        tool("Write", file_path=str(tmp_path / "link/linked.py"), content="x"),
        tool("Agent", description="work", prompt="WORKER", run_in_background=False),
    )
    model.will(write("delegated.py"), to="WORKER")
    client.say("/flow:build login", "--add-dir", str(tmp_path))
    assert model.last.text.count(LOCKED) == 4
    assert LOCKED in model.received("WORKER")[-1].news
    assert repo.git("status", "--short", "--untracked-files") == "?? .flow/.gitignore\n"


def test_the_workflow_in_a_worktree(client, model, repo, write):
    repo.commit()
    tree = ".claude/worktrees/side"
    model.will(tool("EnterWorktree", name="side"), write(f"{tree}/app.py"))
    session_id = client.say("/flow:build login").session_id
    assert (repo / tree).is_dir()
    assert LOCKED in model.last.news
    with client.session("--resume", session_id) as session:
        model.will(write(f"{tree}/app.py"), write(f"{tree}/.flow/login.md", PLAN))
        session.say("/flow:approve")
        assert f"Task file: {repo / tree}/.flow/login.md" in model.last.text
        assert not (repo / tree / "app.py").exists()
        model.will(write(f"{tree}/app.py"))
        session.say("/flow:implement")
    assert (repo / tree / "app.py").exists()


def test_the_lock_survives_resume_and_compaction_and_spares_others(client, model, repo, write):
    session_id = client.say("/flow:build login").session_id
    with client.session("--resume", session_id) as session:
        session.say("/compact")
        model.will(write("app.py"))
        session.say("go on")
    assert "Flow phase: planning.\nTask file:" in model.last.text
    assert not (repo / "app.py").exists()
    model.will(write("app.py"))
    client.say("a quick fix")
    assert (repo / "app.py").exists()


@pytest.mark.parametrize("how", ["--resume", "--continue"])
def test_a_fork_is_locked_before_its_first_write(client, model, repo, write, approve, how):
    repo.flowrail("init")
    repo.rule("pay", "keywords: payment")
    with client.session() as other:
        approve(other)
        other.say("/flow:implement")
    parent = client.say("/flow:build payment page").session_id
    model.will(write("app.py"))
    fork = client.say("go", how, *[parent] * (how == "--resume"), "--fork-session").session_id
    assert "app.py is locked in the planning phase" in model.last.news
    assert not (repo / "app.py").exists()
    entry = repo.sessions()[fork]
    assert (entry["parent"], entry["task_file"]) == (parent, "payment-page.md")
    assert (always_rules(model.last.text), dynamic_rules(model.last.text)) == (SHIPPED, ["pay"])


def test_a_fork_of_an_implementing_session_can_write_at_once(client, model, repo, write, approve):
    client.say("/flow:build something else")
    with client.session() as parent:
        approve(parent)
        parent.say("/flow:implement")
    model.will(write("app.py"))
    client.say("go", "--continue", "--fork-session")
    assert (repo / "app.py").exists()


def test_forks_take_different_items(client, repo, approve):
    with client.session() as session:
        parent = approve(session)
        session.say("/flow:implement 1")
        session.say("/flow:lock")
    with client.session("--resume", parent, "--fork-session") as session:
        assert "is claimed by session" in session.say("/flow:implement 1").result
        fork = session.say("/flow:implement").session_id
    assert repo.sessions()[fork]["focus"] == ["Hash passwords", "Add the form"]
    assert repo.sessions()[parent]["phase"] == "planned"


def test_after_clear_the_task_is_named_and_can_be_taken_up(client, model, repo, approve):
    with client.session() as session:
        approve(session)
        session.say("/flow:implement")
        assert "/flow:next login.md" in "".join(session.say("/clear").notices)
        model.will(tool("Bash", command="flowrail focus ui"))
        session.say("/flow:next login")
        session_id = session.say("/flow:implement").session_id
    assert repo.sessions()[session_id]["focus"] == ["Add the form"]


def test_add_rule_works_while_locked_and_is_active_at_once(client, model, repo, write):
    rule = "---\nkeywords: invoice\n---\nUse the entities.\n"
    with client.session() as session:
        session.say("/flow:build login")
        model.will(
            write(".flow/rules/dynamic/orm.md", rule), tool("Bash", command="flowrail rules list")
        )
        session.say("/flow:add-rule no raw queries for invoices")
    assert "Rules: 8 always on, 1 dynamic" in model.last.news
    assert dynamic_rules(model.last.text) == ["orm"]
    assert always_rules(model.last.text) == SHIPPED


def test_init_gives_a_developer_agent_that_is_held_once(client, model, repo):
    client.say("/flow:init")
    assert "flow-dev" not in model.last.text.partition("Flow: Set up")[0]
    brief = {"description": "work", "prompt": "WORKER", "run_in_background": False}
    model.will(tool("Agent", subagent_type="flow-dev", **brief))
    model.will(to="WORKER")
    client.say("go")
    first, second = model.received("WORKER")
    assert "agent-memory/flow-dev" in json.dumps(first.body)
    assert "go over your changes against each rule" in second.news
