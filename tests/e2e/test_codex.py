"""The real Codex against a scripted model. What counts is what reached the model and the disk."""

import json
import os
from dataclasses import replace

import psutil
import pytest

from flowrail.checks.patching import Patching
from flowrail.hosts.codex_wiring import FILE, SERVER_FILE, wired, with_server
from rig.codex import WITH_CODE_MODE, WITH_PLAIN_TOOLS, Codex
from rig.codex_model import CodexModel, code, freeform, function
from rig.model import text
from tests.codex_support import NO_PRINT, TOKEN, add, heredoc, patch, update
from tests.support import always_rules, dynamic_rules

FULL = 900_000


@pytest.fixture
def model():
    with CodexModel() as scripted:
        yield scripted


@pytest.fixture
def codex(tmp_path, repo, model):
    repo.write(FILE, wired(""))
    repo.write(SERVER_FILE, with_server(""))
    repo.write(".flow/config.toml", '[guards]\nprotected_paths = ["gen/**"]')
    repo.rule("quiet", NO_PRINT, kind="always")
    repo.rule("sql", "patterns: db/*.sql\nkeywords: [migration]")
    return Codex(tmp_path / "home", repo.root, model)


def patches(*sections):
    return freeform("apply_patch", patch(*sections))


def runs(command, **more):
    return function("exec_command", cmd=command, **more)


def patches_in_code(*sections):
    return code(("apply_patch", patch(*sections)))


@pytest.mark.parametrize(
    ("name", "write"), [(WITH_PLAIN_TOOLS, patches), (WITH_CODE_MODE, patches_in_code)]
)
def test_rules_come_first_and_guards_hold(codex, model, repo, name, write):
    model.will(
        write(add("db/1.sql", "first")),
        write(add("db/2.sql", "second"), add("ok.txt")),
        write(add("a.py"), add("gen/b.py")),
        write(add("a.py"), add("b.py", f"t = '{TOKEN}'")),
        write(add("a.py"), add("b.py", "print(1)")),
        write(f"*** Delete File: {FILE}"),
    )
    with codex.session(name) as session:
        assert not session.say("Go").hook_errors
    start, held, _, *refused = (request.news for request in model.received())
    assert (always_rules(start), dynamic_rules(held)) == (["quiet"], ["sql"])
    for check, news in zip(
        ["protected-file", "secrets", "quiet", "flow-settings"], refused, strict=True
    ):
        assert f"Flow ({check})" in news
    assert "who can do it themselves" in refused[-1]
    assert {path.name for path in repo.root.rglob("*.[sp][qy]*")} == {"2.sql"}
    assert (repo / FILE).exists()


def test_the_shell_is_judged_where_it_runs(codex, model, repo, tmp_path):
    repo.write("gen/kept", "")
    model.will(
        runs(heredoc(add("a")), workdir=str(repo / "gen")),
        runs(f"ls; {heredoc(add('gen/b'))}"),
        runs(f"touch '{repo.root}/gen/c'", workdir=str(tmp_path)),
        runs(heredoc(add("plain"))),
        runs(f"ls; {heredoc(add('listed'))}"),
    )
    with codex.session() as session:
        session.say("Go")
    assert model.last.text.count("Flow (protected-file)") == 3
    assert os.listdir(repo / "gen") == ["kept"]
    assert (repo / "plain").read_text() == (repo / "listed").read_text() == "x\n"


def test_flow_foresees_what_codex_writes(codex, model, repo):
    source = "class A:\n    x = 1\n\nclass B:\n    x = 1\n    y = “a”\n\nx = 1\nend\nx = 1\n"
    changes = [
        ["@@ class B:", "-    x = 1", "+    x = 2"],
        ["-class A:", "+class C:", "     x = 1", "", "@@", " end", "+more"],
        ["@@", "-x = 1", "+last", "*** End of File"],
        ["@@ class A:", "+appended"],
        ["@@", '-y = "a"', "+    y = 0"],
        ["@@", " class B:", "+    z = 1", " x = 1"],
        ["*** Move to: moved.txt", "@@", "-end"],
    ]
    sections = [update(repo.write(f"{n}.txt", source).name, *c) for n, c in enumerate(changes)]
    foreseen = Patching()
    foreseen.add(patch(*sections), str(repo.root))
    model.will(patches(*sections))
    with codex.session() as session:
        session.say("Go")
    assert len(foreseen.rewrites) == len(changes)
    for rewrite in foreseen.rewrites:
        assert source != (repo / rewrite.path).read_text() == rewrite.after


def test_long_rules_arrive_whole(codex, model, repo):
    bodies = [f"{n} " + "規則を守る。" * 1_200 for n in range(4)]
    repo.rule("long", "", bodies[0], kind="always")
    for n in 1, 2, 3:
        repo.rule(f"long{n}", "patterns: '*.ts'", bodies[n])
    model.will(*(patches_in_code(add("a.ts", str(attempt))) for attempt in range(4)))
    with codex.session(WITH_CODE_MODE) as session:
        session.say("Go")
    assert all(body in model.received()[3].text for body in bodies)
    assert model.last.text.count("Flow (rules-first)") >= 3
    assert (repo / "a.ts").read_text() == "3\n"


def engines_of(session):
    children = psutil.Process(session.pid).children()
    return [child for child in children if child.cmdline()[-2:] == ["engine", "--codex"]]


def test_the_engine_answers_alone_and_the_backstop_once_it_is_killed(codex, model):
    def judges_of_a_call(session):
        model.will(patches(add("gen/a")))
        hooks = session.say("Go").hooks
        assert model.last.news.count("Flow (protected-file)") == 1
        return [hook["handlerType"] for hook in hooks if hook["status"] == "blocked"]

    with codex.session() as session:
        session.say("Hello")
        assert judges_of_a_call(session) == ["mcpTool"]
        [engine] = engines_of(session)
        engine.kill()
        psutil.wait_procs([engine], timeout=1)
        assert judges_of_a_call(session) == ["command"]


def test_the_engine_knows_a_subagent_and_its_type(codex, model, repo):
    repo.rule("theirs", "patterns: '*.go'\naudience: [default]")
    brief = {"task_name": "helper", "message": "Go on", "fork_turns": "none"}
    model.will(function("spawn_agent", "collaboration", **brief))
    model.will(function("wait_agent", "collaboration"), patches_in_code(add("main.go")))
    model.will(patches_in_code(add("a.go")), to="helper")
    with codex.session(WITH_CODE_MODE) as session:
        hooks = session.say("Go").hooks
    assert [hook["handlerType"] for hook in hooks if hook["status"] == "blocked"] == ["mcpTool"]
    assert dynamic_rules(model.received("helper")[-1].text) == ["theirs"]
    assert [path.name for path in repo.root.glob("*.go")] == ["main.go"]


def test_the_engine_redacts_a_secret_that_it_was_not_given(codex, model, tmp_path):
    codex.env["SHOP_PASSWORD"] = "plain-words-here"
    model.will(runs("echo login:plain-words-here@shop"))
    with codex.session() as session:
        session.say("Go")
        [engine] = engines_of(session)
        assert "SHOP_PASSWORD" not in engine.environ()
    files = (tmp_path / "home/.local/state/flowrail").rglob("*.json*")
    kept = "".join(file.read_text() for file in files)
    assert "echo login:[redacted]@shop" in kept
    assert "plain-words" not in kept


def test_guards_hold_without_the_server(codex, model, repo):
    (repo / SERVER_FILE).unlink()
    model.will(patches(add("gen/a")), patches(add("db/1.sql")), patches(add("db/1.sql")))
    with codex.session() as session:
        session.say("Go")
    assert not (repo / "gen").exists()
    assert dynamic_rules(model.last.text) == ["sql"]
    assert (repo / "db/1.sql").exists()


def test_rules_come_back_after_compaction(codex, model):
    with codex.session() as session:
        session.say("Write a migration")
        session.compact()
        model.will(replace(runs("true"), input_tokens=FULL), text("A summary."))
        session.say("Go on")
    first, _, after_manual, _, after_automatic = model.received()
    assert "A summary." in after_automatic.text
    for request in first, after_manual, after_automatic:
        assert (always_rules(request.text), dynamic_rules(request.text)) == (["quiet"], ["sql"])


def test_a_subagent_has_its_rules_and_guards_also_after_compaction(codex, model, repo):
    brief = {"task_name": "helper", "message": "Write a migration", "fork_turns": "none"}
    model.will(function("spawn_agent", "collaboration", **brief))
    model.will(function("wait_agent", "collaboration"))
    model.will(
        replace(patches_in_code(add("gen/a")), input_tokens=FULL),
        text("A summary."),
        patches_in_code(add("b")),
        to="helper",
    )
    with codex.session(WITH_CODE_MODE) as session:
        session.say("Go")
    first, refused, compacted, last = model.received("helper")
    assert "Flow (protected-file)" in refused.news
    assert not always_rules(compacted.text)
    for request in first, last:
        assert (always_rules(request.text), dynamic_rules(request.text)) == (["quiet"], ["sql"])
    assert not (repo / "gen").exists()


def test_a_contract_sends_an_answer_back_and_model_calls_are_off(codex, model, repo):
    repo.rule("money", "relevance: Handling money")
    check = "{field: output.text, not_contains: guess}"
    repo.contract(more=f" []\n  hard:\n    - name: sure\n      check: {check}")
    model.will(text("I guess so."))
    with codex.session() as session:
        turn = session.say("Go")
    assert ["no model judges relevance" in notice for notice in turn.notices] == [True]
    assert "Give your whole answer again" in model.last.news


def test_codex_lets_a_hooks_question_through(codex, model, repo):
    question = {"hookEventName": "PreToolUse", "permissionDecision": "ask"}
    hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': question})}'"}
    repo.write(FILE, json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    model.will(patches(add("a")))
    with codex.session() as session:
        assert "unsupported" in session.say("Go").hook_errors[0]
    assert (repo / "a").exists()


def test_hooks_wait_for_the_users_trust(codex, model):
    with codex.session(is_trusted=False) as session:
        assert not session.say("Go").hooks
    assert not always_rules(model.last.text)


def test_the_user_hears_that_flowrail_is_missing(codex, tmp_path):
    codex.env["PATH"] = str(tmp_path)
    with codex.session() as session:
        assert "Flow is OFF" in session.say("Go").notices[0]
