"""The guards that a team switches on, in config.toml or through guards.config.json."""

import json

import pytest

from tests.support import Conversation


@pytest.fixture
def team(shop):
    def configure(settings):
        shop.write(".flow/config.toml", f"[guards]\n{settings}\n")
        return Conversation(shop)

    return configure


@pytest.fixture
def legacy(shop):
    def configure(**settings):
        shop.write(
            ".claude/guards.config.json",
            "\ufeff" + json.dumps(settings, indent=1)[:-2] + ", // a\n}",
        )
        return Conversation(shop)

    return configure


def checks(chat, *commands):
    return [" ".join(chat.bash(command).checks) for command in commands]


def test_a_protected_path_gets_one_verdict_from_every_tool(shop, team):
    path = str(shop.write("gen/api.ts", "a"))
    chat = team('protected_paths = ["gen/**"]')
    for said in (
        chat.tool("Edit", file_path=path, old_string="a", new_string="b"),
        chat.tool("mcp__fs__edit_file", path=path),
        chat.bash("sed -i s/a/b/ gen/api.ts"),
        chat.bash("cd gen && echo x > new.ts"),
        chat.bash("find . -name '*.ts' -exec sed -i s/a/b/ {} +"),
        chat.bash("mv gen old"),
        chat.bash("patch -p1 <<E\n--- a/gen/api.ts\n+++ b/gen/api.ts\nE"),
    ):
        assert (said.decision, said.checks) == ("deny", ["protected-file"])
    assert checks(chat, "cat gen/api.ts > a.ts", "sed -i s/a/b/ src/*.py", "npm i x") == [""] * 3


def test_an_ignored_file_can_be_protected(team):
    chat = team('protected_paths = "dist/a.js, x"')
    assert checks(chat, "rm -r dist", "rm dist/*", "rm dist/b.js") == ["protected-file"] * 2 + [""]


def test_immutable_paths_can_be_edited_but_not_removed(team):
    chat = team('immutable_paths = "src/orders.py"')
    commands = "git mv src/orders.py a.py", "git rm -r src", "echo x >> src/orders.py"
    assert checks(chat, *commands) == ["immutable-path", "immutable-path", ""]


def test_the_tool_allowlist(team):
    chat = team('allowed_tools = ["Read", "mcp__docs__*"]')
    tools = "Read", "mcp__docs__search", "ReadMore", "Bash"
    assert [chat.tool(name).denied for name in tools] == [False, False, True, True]


def test_the_trunk(shop, team, tmp_path):
    chat = team('presets = ["trunk"]')
    commands = "git commit -m x", "npm ci", "cp a src/b.py", "echo x >> .gitignore"
    assert checks(chat, *commands) == [""] * 4
    assert checks(chat, "git switch main && git commit -m x") == ["trunk-commit"]
    shop.git("switch", "main")
    caught = ["trunk-commit", "trunk-edit", "trunk-edit", "trunk-edit guard-file"]
    assert checks(chat, *commands) == caught
    assert [chat.write(n).denied for n in ("lib.rs", "docs/a.txt", "a.log")] == [True, False, False]
    allowed = "git switch -c x && git commit -m x", "git merge --squash work && git commit -m x"
    assert checks(chat, *allowed) == ["", ""]
    assert checks(chat, "git commit -m 'see .worktrees/x'") == ["trunk-commit"]
    assert checks(chat, "git worktree add a -b a && cd a && npm ci && git commit") == [""]
    assert checks(chat, "git cherry-pick unmerged") == ["trunk-commit"]
    shop.git("worktree", "add", str(tmp_path / "tree"), "work")
    assert not chat.write(tmp_path / "tree/src/a.py").denied


def test_a_project_without_commits_has_no_trunk(repo):
    repo.write(".flow/config.toml", "guards.presets = ['trunk']")
    assert checks(Conversation(repo), "touch a.py && git commit") == [""]


def test_the_trunk_may_have_any_name(shop, team):
    assert checks(team('presets = "trunk"\ntrunk_branches = ["work"]'), "git commit") != [""]
    shop.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/work")
    assert checks(team('presets = "trunk"'), "git commit") == ["trunk-commit"]


def test_worktrees_strict_shell_and_scheduling(team):
    chat = team('presets = ["worktrees", "strict-shell", "no-scheduling"]')
    expected = {
        "git checkout -b feat/a": "worktree-workflow",
        "git switch -c docs/a": "",
        "bash -c ls": "shell-delegation",
        "eval ls": "shell-delegation",
        "npm run eval": "",
        "python /tmp/a.py": "temporary-script",
        "python -c 1": "inline-code",
        "echo x | crontab -": "os-scheduling",
        "systemctl --user enable --now a.timer": "os-scheduling",
        "cp a ~/Library/LaunchAgents/a.plist": "os-scheduling",
        "crontab -l": "",
    }
    assert dict(zip(expected, checks(chat, *expected), strict=True)) == expected
    said = chat.subagent().write("/tmp/a.sh")  # The main agent has lost its trust by now.
    assert (said.decision, said.checks) == ("pass", ["temporary-script"])


def test_deploys(shop, team):
    chat = team('presets = ["deploys"]\ndeploy_hosts = ["*.shop.invalid"]')
    shop.git("remote", "add", "origin", "https://example.invalid/shop")
    commands = "./scripts/deploy.sh", "git push && make deploy", "cat deploy.sh"
    assert checks(chat, *commands) == ["deploy-before-push", "", ""]
    commands = "git stash push; make -j2 deploy", "git push origin a; bash -x deploy.sh"
    assert checks(chat, *commands, "make deploy-check") == ["deploy-before-push"] * 2 + [""]
    shop.git("update-ref", "refs/remotes/origin/work", "HEAD")
    commands = "bash deploy.sh", "git commit -m x && bash deploy.sh"
    assert checks(chat, *commands) == ["", "deploy-before-push"]
    commands = "scp -r dist me@a.shop.invalid:/srv", "ssh a.shop.invalid 'sudo systemctl restart a'"
    assert checks(chat, *commands, "ssh a.shop.invalid ls") == ["direct-deploy"] * 2 + [""]


@pytest.fixture
def merge(shop, team):
    """The gates that stop a branch with these files."""

    def attempt(files, subject="Work", branch="feat/a"):
        shop.git("switch", "--force-create", branch, "main")
        for name, text in files.items():
            shop.write(name, text)
        shop.git("add", "--force", *files)
        shop.git("commit", "--message", subject)
        shop.git("switch", "main")
        chat = team('presets = ["merge-gates"]\ncore_paths = ["src/orders.py"]')
        return chat.bash(f"git merge -m 'Merge it' --no-ff {branch}").checks

    return attempt


PAPERS = {"docs/specs/a.md": "x", "docs/plans/a.md": "x"}


@pytest.mark.parametrize(
    ("heading", "stopped"),
    [("## v2.1.0", False), ("[2.1.0] - May\n---", False), ("## 2.1.01", True)],
)
@pytest.mark.parametrize(
    "manifest",
    [
        {"package.json": '{"scripts": {"version": "x"}, "version": "2.1.0"}'},
        {"package.json": '{"version": "0.0.0"}', "Cargo.toml": "[package]\nversion = '2.1.0'"},
        {"package.json": "{}", "build.gradle": "version '2.1.0-SNAPSHOT'"},
    ],
)
def test_the_version_gate_reads_the_incoming_branch(merge, manifest, heading, stopped):
    files = manifest | {"CHANGELOG.md": f"## 1.0.0\n{heading}\n"}
    assert merge(files, branch="fix/a") == ["merge-version"] * stopped


def test_the_spec_and_docs_gates(merge):
    assert merge({"a.py": "x"}) == ["merge-spec-plan"]
    assert (
        merge(PAPERS)
        == merge({".flow/a.md": "- [x] A"})
        == merge({"a.py": "x"}, branch="fix/a")
        == []
    )
    assert merge(PAPERS, "Add the spec") == ["merge-spec-plan"]
    assert merge(PAPERS, "Address the spec review") == merge(PAPERS, "Inspect it") == []
    assert merge(PAPERS | {"src/orders.py": "x"}) == ["merge-docs"]
    assert merge(PAPERS | {"src/orders.py": "x", "CLAUDE.md": "x"}) == []


def test_guards_config_json_is_honoured(shop, legacy):
    chat = legacy(protectedFiles=["orders.py"], immutablePaths=["web"], blockShellDelegation=False)
    expected = {
        "rm src/orders.py": "protected-file",
        "git rm web/a.js": "immutable-path",
        "bash -c ls": "",
        "git checkout -b fix/a": "worktree-workflow",
        "chmod -x .claude/hooks/guard.cjs": "guard-file",
        "cat .claude/hooks/guard.cjs": "",
        "node /tmp/a.js": "temporary-script",
    }
    assert dict(zip(expected, checks(chat, *expected), strict=True)) == expected
    shop.git("switch", "main")
    names = "src/a.py", "package.json", ".husky/pre-commit", "docs/src/a.md", "web/a.js"
    assert [chat.write(name).denied for name in names] == [True, True, True, False, False]
    shop.write(".flow/config.toml", '[guards]\ntrunk-edit = "off"')
    assert not chat.write("src/a.py").denied


def test_faults_in_guards_config_json_are_named(legacy):
    said = legacy(protectedFiles=["a.db"], guardFiles="(", sshhost="a").bash("rm a.db")
    assert said.denied
    assert "guards.config.json:5: `guardFiles` is not a regular expression" in said.notice
    assert "Did you mean `sshHost`?" in said.notice


def test_an_expression_cannot_hang_the_engine(shop, legacy):
    shop.git("switch", "main")
    said = legacy(editBlockPaths=["(a|aa)+(?=b)\\1$"]).write("a" * 80)
    assert "takes too long" in said.notice


def test_a_team_adds_programs(shop):
    rows = '"acme" = "values --env"\n"acme lint" = "passes"\n"acme gen" = "writes -o or ./?"\n'
    rows += '"acme wipe" = "destroys-data ?"\n"scripts/gen.py --check" = "passes"'
    shop.write(".flow/config.toml", f"[programs]\n{rows}")
    chat = Conversation(shop).reach("planning")
    commands = "acme --env a lint", "acme gen", "acme gen -o dist", "acme wipe", "acme other"
    assert checks(chat, *commands) == ["", "phase-lock", "", "destructive-database", "phase-lock"]
    assert checks(chat, "python scripts/gen.py --check") == [""]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('forcepush = "off"', "Did you mean `force-push`?"),
        ("force-push = false", 'It must be "off"'),
        ('presets = ["trunc"]', "The presets are"),
        ('core_paths = ["a"\nforce-push = "deny"', "not TOML"),
        ('large_edit_lines = "a"', "a whole number"),
        ('immutable_paths = ["*a*a*a*a"]', "too many wildcards"),
        ('[programs]\n"acme" = "wrytes $@"', "Did you mean `writes`?"),
        ('[programs]\n"acme" = "runs"', "needs something after it"),
    ],
)
def test_one_bad_setting_is_named_and_the_rest_work(team, line, message):
    said = team(f'protected_paths = ["a"]\n{line}').bash("touch a")
    assert said.denied
    assert message in said.notice
    assert f"config.toml:{3 + line.startswith('[')}:" in said.notice
