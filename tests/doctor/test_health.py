import json

import pytest

from flowrail import __version__
from flowrail.engine import tools
from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.shell import syntax
from tests.support import Conversation


@pytest.fixture(autouse=True)
def installed(tmp_path):
    (plugins := tmp_path / "claude/plugins").mkdir(parents=True)
    listed = {"flow@flow": [{"scope": "user", "version": __version__, "installPath": "x"}]}
    (plugins / "installed_plugins.json").write_text(json.dumps({"plugins": listed}))
    (plugins.parent / "settings.json").write_text('{"enabledPlugins": {"flow@flow": true}}')


@pytest.fixture
def faults(doctor):
    def run():
        status, report = doctor("--json")
        found = [each for each in report["results"] if each["status"] == "off"]
        assert (status, report["healthy"]) == (bool(found), not found)
        assert all(each["cure"] for each in found)
        return {each["subject"]: f"{each['detail']} {each['cure']}" for each in found}

    return run


def test_a_sound_project_passes_and_is_left_as_it_was(repo, doctor):
    status, report = doctor()
    assert status == 0, report
    for sample in "lock", "shell parser", "guard", "rule delivery", "rule check":
        assert f"ok    {sample}:" in report
    assert [path.name for path in repo.root.iterdir()] == [".git"]


@pytest.mark.parametrize(
    ("name", "text", "subject", "words"),
    [
        (".flow/rules/dynamic/a.md", "---\npatterns: [\n---\nA", "rules", "dynamic/a.md:"),
        (
            ".flow/rules/dynamic/a.md",
            "---\nchecks: [{regex: x}]\nexamples: {bad: [z]}\n---\nA",
            "rules",
            "catches no bad example",
        ),
        (".flow/config.toml", "[rules]\nreminder = true", "settings", "line 2"),
        (".flow/contract.yaml", "kind: [", "contract", "contract.yaml"),
        (".flow/manifest.json", "{", "manifest", "damaged"),
        (".flow/SESSIONS.json", '{"s1": {', "sessions", "flowrail status"),
        (".flow/gates.sh", "", "gates", "flowrail init --hooks"),
        (".claude/settings.json", '\ufeff{"disableAllHooks": true}', "hooks", "settings.json"),
        (".claude/settings.json", "{,", "plugin", "cannot be read"),
        (".claude/settings.json", '{"env": {"FLOW_PYTHON": "gone"}}', "launcher", "gone"),
        (
            ".claude/settings.local.json",
            '{"enabledPlugins": {"flow@flow": false}}',
            "plugin",
            "disabled in .claude/settings.local.json",
        ),
        ("../managed/managed-settings.json", '{"allowManagedHooksOnly": true}', "hooks", "admin"),
        ("../claude/plugins/installed_plugins.json", "{}", "plugin", "claude plugin install"),
        ("../claude/plugins/data/flow-flow/environments/1.failed", "No pip.", "launcher", "No pip"),
        ("../state", "a file", "state", "XDG_STATE_HOME"),
    ],
)
def test_a_fault_is_named_with_its_cure(repo, faults, name, text, subject, words):
    path = repo.write(name, text)
    found = faults()
    assert list(found) == [subject]
    assert words in found[subject]
    assert path.read_bytes() == text.encode()


def test_the_nearer_settings_file_wins(repo, faults):
    repo.write(".claude/settings.json", '{"disableAllHooks": true}')
    repo.write(".claude/settings.local.json", '{"disableAllHooks": false}')
    assert faults() == {}


def test_a_guard_that_the_team_lifted_is_a_note(repo, doctor):
    repo.write(".flow/config.toml", '[guards]\nforce-push = "off"')
    status, report = doctor()
    assert (status, "note  guards: switched off: force-push" in report) == (0, True)


def test_the_samples_notice_a_broken_parser(faults, monkeypatch):
    def fail(*_):
        raise FlowError("the shfmt-py package is not installed")

    monkeypatch.setattr(syntax, "_parse_short", fail)
    assert "shfmt-py" in faults()["shell parser"]


def test_the_samples_notice_an_engine_that_decides_nothing(faults, monkeypatch):
    monkeypatch.setattr(tools, "on_tool_requested", lambda *_: tools.Judgement())
    assert list(faults()) == ["lock", "shell parser", "guard", "rule delivery", "rule check"]


def test_an_edited_journal(repo, faults):
    Conversation(repo).prompt("hello")
    path = Workspace.around(repo.root).journal.path(1)
    path.write_text(path.read_text().replace('"prompt"', '"stop"'))
    assert "not intact" in faults()["journal"]


def test_a_model_is_looked_for_only_when_one_is_needed(repo, faults, monkeypatch):
    monkeypatch.delenv("FLOW_RELEVANCE")
    assert faults() == {}
    repo.rule("sql", "relevance: Changing the schema")
    assert "not on PATH" in faults()["model"]
    monkeypatch.setenv("FLOW_RELEVANCE", "api")
    assert "ANTHROPIC_API_KEY" in faults()["model"]


def test_a_flow_folder_that_leads_out_of_the_project(repo, faults, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo / ".flow").symlink_to(tmp_path / "elsewhere")
    assert "leads out of the project" in faults()["lock"]


def test_gates_that_have_stopped_running(repo, doctor, faults):
    repo.flowrail("init", "--all")
    assert faults() == {}
    repo.write("pyproject.toml", "[tool.black]\n")
    assert "out of date: .flow/gates.sh" in doctor()[1]
    repo.flowrail("update")
    assert "`black` is not installed" in faults()["gates"]
    for name in "pre-commit", "pre-push":
        (repo / ".git/hooks" / name).chmod(0o644)
    assert "pre-push does not run them" in faults()["gates"]


def test_a_team_may_have_the_workflow_alone(repo, faults):
    repo.flowrail("init", "--ci")
    assert faults() == {}
