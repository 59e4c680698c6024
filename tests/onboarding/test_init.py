import json
import shutil
import sys

import pytest
import yaml

from flowrail.shipped import templates
from tests.support import Conversation


def everything_in(repo):
    return {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}


@pytest.fixture
def shop(repo):
    repo.write("pyproject.toml", "[tool.ruff]\n[tool.uv.workspace]\nmembers = []\n")
    repo.write("shop.py", "")
    return repo


def test_plain_init_only_proposes(shop):
    said = shop.flowrail("init").stdout
    for words in "Python (1 file)", "uv (0 members)", "ruff check", "--rules", "--hooks", "--ci":
        assert words in said
    assert "No tool was found for: types, test" in said
    proposed = [".flow/rules/dynamic/python.md", ".git/hooks/pre-push", ".flow/gates.sh"]
    assert all(name in said and not (shop / name).exists() for name in proposed)


def test_a_dry_run_names_what_the_real_run_writes(shop):
    before = everything_in(shop)
    planned = shop.flowrail("init", "--all", "--dry-run").stdout
    assert everything_in(shop) == before
    done = shop.flowrail("init", "--all").stdout
    for future, past in ("Would write", "Wrote"), ("Would add", "Added"), ("Would set", "Set"):
        planned = planned.replace(future, past)
    assert planned.splitlines() == [s for s in done.splitlines() if not s.startswith("Commit")]


def test_accepting_everything_twice_changes_nothing(shop):
    shop.write(".github/workflows/flow.yml", "ours")
    assert "Left .github/workflows/flow.yml alone" in shop.flowrail("init", "--all").stdout
    before = everything_in(shop)
    assert "Proposed" not in shop.flowrail("init", "--all").stdout
    assert everything_in(shop) == before
    assert before[shop / ".github/workflows/flow.yml"] == b"ours"
    shared = b"".join(text for path, text in before.items() if ".git" not in path.parts)
    assert not any(path.encode() in shared for path in (str(shop.root), sys.prefix))


def test_accepted_rules_fit_and_take_effect(shop):
    shop.flowrail("init", "--rules")
    names = {path.stem for path in (shop / ".flow/rules/dynamic").glob("*.md")}
    assert names == {"python", "workspace"}
    said = Conversation(shop).write("shop.py", "breakpoint()\n")
    assert said.denied
    assert "Take the breakpoint out" in said.reason


def test_every_optional_rule_is_sound(repo):
    for name in "a.py", "a.ts", "a.js", "a.rs", "a.go", "go.work":
        repo.write(name, "")
    repo.flowrail("init")
    for source in templates("rules").values():
        shutil.copy(source, repo / ".flow/rules/dynamic")
    for command in ("lint", "--strict"), ("test",):
        done = repo.flowrail("rules", *command)
        assert done.returncode == 0, done.stdout
    assert "untested" not in done.stdout


def test_unwrap_is_fine_in_rusts_test_folder(repo):
    for name in "src/main.rs", "tests/port.rs":
        repo.write(name, "fn port() { read().unwrap(); }\n")
    repo.flowrail("init", "--rules")
    found = json.loads(repo.flowrail("check", "--format", "json").stdout)
    assert [each["path"] for each in found] == ["src/main.rs"]


def test_the_workflow_lies_at_the_top_and_keeps_a_folders_name_as_text(repo):
    name = 'a: "b" ${{ x }}'
    repo.write(f"{name}/.flow/config.toml", "")
    repo.write(f"{name}/go.mod", "module a")
    repo.flowrail("init", "--ci", CLAUDE_PROJECT_DIR=str(repo / name))
    job = yaml.safe_load((repo / ".github/workflows/flow.yml").read_text())["jobs"]["gates"]
    assert job["env"]["GATES"] == "./a: \"b\" ${{ '${{' }} x }}/.flow/gates.sh"
    assert [step["uses"] for step in job["steps"] if "uses" in step][1:] == ["actions/setup-go@v5"]
    assert not any("install flowrail" in step.get("run", "") for step in job["steps"])


def test_without_git_the_hooks_are_said_to_be_missing(repo):
    shutil.rmtree(repo / ".git")
    assert "not a git repository" in repo.flowrail("init", "--all").stdout


def test_nothing_is_written_through_a_link_that_leads_out(repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (repo / ".github").symlink_to(outside)
    assert "leads out of the project" in repo.flowrail("init", "--ci").stderr
    assert not any(outside.iterdir())


def test_codex_is_wired_once_beside_the_users_own_hooks(repo):
    path = repo.write(
        ".codex/hooks.json", '{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}'
    )
    assert "Would add" in repo.flowrail("init", "--codex", "--dry-run").stdout
    assert "flowrail" not in path.read_text()
    assert "approve them in /hooks" in repo.flowrail("init", "--codex").stdout
    assert ("mine" in path.read_text(), path.read_text().count("flowrail hook --codex")) == (
        True,
        7,
    )
    assert "[mcp_servers.flow_hooks]" in (repo / ".codex/config.toml").read_text()
    assert "already set up" in repo.flowrail("init", "--codex").stdout
