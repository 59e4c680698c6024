import json

import pytest

from tests.support import Conversation, always_rules


def foreign(repo, name, header, body=None):
    folder = ".cursor/rules" if name.endswith(".mdc") else ".github/instructions"
    return repo.write(f"{folder}/{name}", f"---\n{header}\n---\n{body or f'Text of {name}.'}\n")


def listed(repo):
    done = repo.flowrail("rules", "list", "--json")
    return {rule["name"]: rule for rule in json.loads(done.stdout)}, done.stderr


def test_braces_in_apply_to_stay_whole(repo, chat):
    foreign(repo, "ui.instructions.md", 'applyTo: "ui/**/*.{css,scss}, theme/**"\nexcludeAgent: a')
    rules, faults = listed(repo)
    assert (rules["ui"]["patterns"], faults) == (["ui/**/*.{css,scss}", "theme/**"], "")
    assert chat.write("ui/a/b.scss").rules == ["ui"]


def test_an_unquoted_glob_loads_beside_a_broken_rule(repo, chat):
    foreign(repo, "api/proto.mdc", "description:\nglobs: *.proto\nalwaysApply: false")
    foreign(repo, "broken.mdc", "description: a\nglobs: [a")
    said = chat.read("a/b.proto")
    assert said.rules == ["proto"]
    assert ".cursor/rules/broken.mdc:3:" in said.notice


@pytest.mark.parametrize("key", ["paths", "globs", "applyTo"])
def test_every_key_is_understood_in_flows_own_rules(repo, chat, key):
    repo.rule("sql", f"{key}: db/**\ndescription: Stored data")
    repo.rule("pinned", "alwaysApply: true")
    said = chat.read("db/a")
    assert (said.rules, always_rules(said.context)) == (["sql"], ["pinned"])
    assert listed(repo)[0]["sql"]["relevance"] == "Stored data"


def test_a_catch_all_is_no_signal(repo):
    foreign(repo, "charts.mdc", "globs: **/*, *.yaml", "# Helm charts\nPin every chart's version.")
    foreign(repo, "pods.instructions.md", "applyTo: '**'", "# Kubernetes\nSet limits on each pod.")
    foreign(repo, "pinned.mdc", "globs: **/*\nalwaysApply: true")
    repo.write(".cursorrules", "Old but in force.")
    chat = Conversation(repo)
    assert {"pinned", ".cursorrules"} < {*always_rules(chat.start().context)}
    assert chat.write("a.txt").raw == {}
    assert chat.read("a.yaml").rules == ["charts"]
    assert chat.prompt("the kubernetes pod keeps restarting").rules == ["pods"]


def test_two_tools_rules_with_one_name_or_one_text(repo, chat):
    foreign(repo, "go.mdc", "globs: *.go", "One.")
    foreign(repo, "go.instructions.md", "applyTo: '*.go'", "Two.")
    foreign(repo, "golang.instructions.md", "applyTo: '*.go'", "One.")
    said = chat.read("a.go")
    assert (said.rules, said.context.count("One."), said.context.count("Two.")) == (
        ["go"] * 2,
        1,
        1,
    )


def test_personal_rules(repo, tmp_path):
    for name in "style", "noisy":
        repo.write(f".flow/rules/always/{name}.md", f"The team's {name}.")
    repo.write(".flow/rules.local/always/style.md", "My style.")
    repo.write(".flow/rules.local/always/noisy.md", "")
    for name in "style", "mine":
        repo.write(tmp_path / f"config/flowrail/rules/always/{name}.md", f"Everywhere {name}.")
    said = Conversation(repo).start()
    assert (always_rules(said.context), said.notice) == (["style", "mine"], "")
    assert "My style." in said.context
    assert "rules.local" not in repo.git("status", "--short", "--untracked-files")


def test_a_packages_rules_are_scoped_to_its_folder(repo, chat):
    for package in "web", "api", "node_modules/x", "copied":
        repo.write(f"{package}/.flow/rules/always/base.md", f"All of {package}.")
        repo.write(f"{package}/.flow/rules/dynamic/src.md", "---\npatterns: /src/**\n---\nSource.")
        repo.write(f"{package}/.flow/rules/dynamic/pay.md", "---\nkeywords: payment\n---\nPay.")
    repo.write(".gitignore", "copied")
    assert chat.prompt("a payment").rules == []
    for elsewhere in "src/a.ts", "node_modules/x/src/a.ts", "copied/src/a.ts":
        assert chat.read(elsewhere).rules == []
    said = chat.write("web/src/a.ts")
    assert (said.denied, said.rules) == (True, ["src", "base"])
    assert "[base] (for web/)\nAll of web." in said.reason
    assert chat.end_batch().rules == ["pay"]
    assert Conversation(repo, resident=False).read("api/a.py").rules == ["base"]
    assert (
        sum(
            rule["name"] == "base"
            for rule in json.loads(repo.flowrail("rules", "list", "--json").stdout)
        )
        == 2
    )


def test_a_session_that_starts_in_a_package_has_its_rules(repo):
    repo.write(".flow/config.toml", "")
    repo.write("web/.flow/rules/always/base.md", "All of web.")
    assert Conversation(repo, start=repo / "web").start().rules == ["base"]


@pytest.mark.parametrize(
    ("switch", "name"),
    [
        ("cursor", ".cursor/rules/a.mdc"),
        ("copilot", ".github/instructions/a.instructions.md"),
        ("packages", "web/.flow/rules/dynamic/a.md"),
        ("local", ".flow/rules.local/dynamic/a.md"),
        ("user", "../config/flowrail/rules/dynamic/a.md"),
    ],
)
def test_each_source_can_be_switched_off(repo, switch, name):
    repo.write(name, "---\nglobs: '*.ts'\n---\nText.")
    assert Conversation(repo, "on").read("web/a.ts").rules == ["a"]
    repo.write(".flow/config.toml", f"sources.{switch} = false")
    assert Conversation(repo, "off").read("web/a.ts").rules == []


def test_what_the_host_loads_is_not_sent_again(repo):
    for name in "imported", "copied", "linked", "commented":
        foreign(repo, f"{name}.mdc", "alwaysApply: true")
    repo.write(
        "CLAUDE.md",
        "@docs/a.md\n  Text of copied.mdc.\n"
        "Not so: Text of commented.mdc.\n<!-- Text of commented.mdc. -->",
    )
    repo.write("docs/a.md", "See @../.cursor/rules/imported.mdc")
    (repo / ".claude/rules").mkdir(parents=True)
    (repo / ".claude/rules/a.md").symlink_to(repo / ".cursor/rules/linked.mdc")
    chat = Conversation(repo)
    assert chat.start().context.count("Text of") == 1
    assert chat.subagent("a1", "Explore").send("SubagentStart").context.count("Text of") == 4


def test_a_host_rule_for_some_paths_does_not_stand_in_for_an_always_on_one(repo):
    repo.write(".flow/rules/always/input.md", "Validate all input.")
    repo.write(".claude/rules/api.md", "---\npaths: api/**\n---\nValidate all input.")
    assert always_rules(Conversation(repo).start().context) == ["input"]


def test_a_path_that_a_prompt_names_selects(repo, chat):
    repo.write("web/.flow/rules/always/base.md", "All of web.")
    repo.write("web/a.ts", "")
    assert chat.prompt("and/or web/gone.ts").rules == []
    assert chat.prompt("why is web/a.ts slow?").rules == ["base"]


def test_another_tools_folder_cannot_reach_outside(repo, tmp_path):
    (tmp_path / "private.md").write_text("Private.")
    (repo / ".cursorrules").symlink_to(tmp_path / "private.md")
    said = Conversation(repo).start()
    assert "Private." not in said.context
    assert "leads out of the project" in said.notice
