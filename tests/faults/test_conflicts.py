"""Files that git could not merge."""

import subprocess

import pytest

from flowrail.config import load_config
from flowrail.project import Project
from tests.faults.support import notices
from tests.support import CONTRACT, PLAN


@pytest.fixture(params=["--no-diff3", "--diff3"])
def conflict(request, repo, tmp_path):
    """Writes what git makes of two changes to the `%s` in a text."""

    def write(name, text, ours, base, theirs):
        versions = [tmp_path / side for side in ("ours", "base", "theirs")]
        for path, part in zip(versions, (ours, base, theirs), strict=True):
            path.write_text(text % part)
        command = ["git", "merge-file", "--stdout", request.param, *versions]
        repo.write(name, subprocess.run(command, capture_output=True, check=False).stdout)

    return write


def test_no_side_of_a_setting_is_chosen(repo, chat, conflict):
    text = "[relevance]\nmodel = 'kept'\n%s\n[journal]\nmegabytes = 5\n"
    conflict(".flow/config.toml", text, "max_runs = 1", "max_runs = 2", "max_runs = 3")
    config = load_config(Project.around(repo.root))
    assert config.relevance_max_runs == type(config).relevance_max_runs
    assert (config.relevance_model, config.journal_megabytes) == ("kept", 5)
    [notice] = notices([chat.prompt("one"), chat.prompt("two")])
    assert notice.count("config.toml") == 1
    assert "config.toml:3: A merge conflict" in notice


def test_what_both_sides_of_a_list_hold_still_applies(repo, chat, conflict):
    text = "[guards]\nprotected_paths = ['db/**'%s]\n"
    conflict(".flow/config.toml", text, ", 'a/**'", "", ", 'b/**'")
    assert [chat.write(f"{name}/x").decision != "pass" for name in ("db", "a", "b")] == [1, 0, 0]


@pytest.mark.parametrize("order", [1, -1])
def test_an_off_switch_on_either_side_sends_nothing(repo, conflict, monkeypatch, order):
    monkeypatch.delenv("FLOW_RELEVANCE")
    sides = ["enabled = false", "", "max_runs = 3"][::order]
    conflict(".flow/config.toml", "[relevance]\n%s\n", *sides)
    assert not load_config(Project.around(repo.root)).relevance_enabled


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        (".flow/rules/always/torn.md", "Indent.\nUse %s.\n", 2),
        (".flow/rules/dynamic/torn.md", "---\nkeywords: indent\n---\n```\n%s\n```\n", 5),
        (".flow/rules/dynamic/torn.md", "---\nkeywords: indent, %s\n---\nUse them.\n", 2),
        (".cursor/rules/torn.mdc", "---\nalwaysApply: true\n---\nUse %s.\n", 4),
        (".flow/notes/torn.md", "# Indent\n\nUse %s.\n", 3),
        (".flow/contract.yaml", CONTRACT + "metadata: {a: %s}\n", 8),
    ],
)
def test_a_torn_file_is_named_and_never_reaches_the_model(repo, chat, conflict, name, text, line):
    repo.rule("sound", "keywords: indent")
    conflict(name, text, "tabs", "either", "spaces")
    first, second = chat.prompt("indent this"), chat.prompt("and that")
    assert first.rules == ["sound"]
    assert "torn" not in first.context + second.context
    assert f"{name}:{line}: A merge conflict" in first.notice
    assert not second.notice


def test_a_rule_may_show_markers_indented_and_underline_a_heading(repo, chat):
    repo.rule("merging", "keywords: merge", "Merging\n=======\n\n    <<<<<<< HEAD\n    >>>>>>> b")
    assert chat.prompt("merge it").rules == ["merging"]


def test_a_torn_plan_unlocks_nothing(chat, conflict):
    chat.reach("planned")
    conflict(".flow/login.md", PLAN + "%s\n", "- [x] Test it", "- [ ] Test", "- [ ] Test it")
    assert "has a merge conflict" in chat.command("implement").reason
    assert chat.write("a.py").denied
