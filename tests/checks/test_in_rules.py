import re

import pytest

from flowrail.checks.in_rules import code
from flowrail.rules.grammars import GRAMMARS
from tests.support import Conversation

NO_ANY = """checks:
  - pattern: $X as any   # a comment
    files: **/*.{ts,tsx}, !**/*.stories.tsx
    action: Deny
    message: Narrow it: a cast hides the shape."""


@pytest.fixture
def talk(repo):
    repo.rule("no-any", NO_ANY)
    return Conversation(repo)


def edit(talk, name, old, new):
    return talk.tool("Edit", file_path=str(talk.repo / name), old_string=old, new_string=new)


def test_a_write_is_denied_with_the_line_the_message_and_the_rule(talk):
    said = talk.write("a.ts", "let a = 1\nlet b = a as any\n")
    assert (said.decision, said.checks, said.rules) == ("deny", ["no-any"], ["no-any"])
    assert "Narrow it: a cast hides the shape." in said.reason
    assert "a.ts:2: let b = a as any" in said.reason


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ts", "// x as any\nlet s = 'x as any'"),
        ("a.py", "with x as any: pass"),
        ("a.stories.tsx", "x as any"),
        ("ignored/a.ts", "x as any"),
        ("../outside.ts", "x as any"),
    ],
)
def test_what_is_not_the_checks_concern_passes(talk, repo, name, content):
    repo.write(".gitignore", "ignored/")
    assert talk.write(name, content).raw.keys() <= {"hookSpecificOutput"}
    assert talk.write(name, content).decision == "pass"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_added_code_is_judged(talk, repo, ending):
    repo.write("a.ts", "let a = x as any\n/*\nnote\n*/\nlet b = 1\n".replace("\n", ending))
    assert edit(talk, "a.ts", "let a = x as any", "const c = x as any").decision == "pass"
    assert edit(talk, "a.ts", "note\n*/", "y as any\n*/").decision == "pass"
    assert talk.write("a.ts", "let b = 1\nlet a = x as any\n").decision == "pass"
    reason = edit(talk, "a.ts", "let b = 1", "let b = x as any").reason
    assert "a.ts:5:" in reason
    assert "a.ts:1:" not in reason


def test_text_in_a_shell_command_is_judged(talk, repo):
    repo.write("a.ts", "let a = x as any\n")
    assert "b.ts:1:" in talk.bash("cat > b.ts <<'E'\nlet b = x as any\nE").reason
    assert "a.ts:2:" in talk.bash("echo 'let b = x as any' >> a.ts").reason
    assert talk.bash("echo 'let b = 1' >> a.ts").decision == "pass"


@pytest.mark.parametrize(
    ("content", "decision"),
    [
        ("x as any // flow-ignore no-any: untyped vendor", "ask"),
        ("// flow-ignore no-any: untyped vendor\nx as any", "ask"),
        ("x as any // flow-ignore no-any:", "deny"),
        ("x as any // flow-ignore other: untyped vendor", "deny"),
        ("x as any // flow-ignore no-any: untyped vendor\ny as any", "deny"),
    ],
)
def test_an_exemption_needs_a_reason_and_the_user(talk, content, decision):
    assert talk.write("a.ts", content).decision == decision


def test_without_the_resident_engine_a_commands_write_is_told_at_the_next_call(talk, repo):
    talk = Conversation(repo, resident=False)
    talk.bash("cp vendor.txt a.ts")
    assert talk.bash("ls").notice == ""
    repo.write("a.ts", "x as any // flow-ignore no-any: vendored\ny as any")
    notice = talk.bash("ls").notice
    assert "a.ts:2: y as any" in notice
    assert "exempts code" in notice
    assert talk.prompt("next").notice == ""


def test_only_the_implementers_own_lines_hold_it(repo):
    repo.rule("todo", "checks:\n  - regex: TODO")
    main = Conversation(repo)
    developer = main.subagent(agent_type="flow-dev")
    repo.write("a.py", "# TODO\n")
    for agent in main, developer:
        assert agent.write("a.py", "# TODO\n# TODO\n").checks == ["todo"]
    repo.write("a.py", "# TODO\n# TODO\n")
    assert not main.send("Stop").blocked
    assert "a.py:2: # TODO" in developer.send("SubagentStop").reason
    repo.write("a.py", "# TODO\n")
    assert not developer.send("SubagentStop").blocked


def test_a_renamed_file_adds_nothing(talk, repo):
    repo.write("a.ts", "x as any")
    talk.bash("mv a.ts b.ts")
    (repo / "a.ts").rename(repo / "b.ts")
    assert talk.end_batch().notice == ""


def test_an_exemption_that_is_there_holds_until_it_is_removed(talk, repo):
    repo.write("a.ts", "// flow-ignore no-any: vendor\nx as any\n")
    assert edit(talk, "a.ts", "x as", "y as").decision == "pass"
    assert talk.write("a.ts", "x as any\n").denied
    assert talk.write("a.ts", "key as any // flow-ignore no-any: debugging").decision == "ask"


@pytest.mark.parametrize(
    ("pattern", "name", "content"),
    [
        ("panic($$$)", "a.go", "package a\nfunc f() { panic(1) }"),
        ("$X.unwrap()", "a.rs", "fn f() { g().unwrap(); }"),
        ("System.out.println($$$)", "A.java", "class A { void f() { System.out.println(1); } }"),
        ("var_dump($$$)", "a.php", "<?php var_dump($a);"),
        ("binding.pry", "a.rb", "def f\n  binding.pry\nend"),
    ],
)
def test_patterns_in_other_languages(repo, pattern, name, content):
    repo.rule("r", f"checks:\n  - pattern: {pattern}\n    files: {name}\n    action: deny")
    assert Conversation(repo).write(name, content).checks == ["r"]


def test_a_check_warns_by_default_and_takes_its_rules_patterns(repo):
    repo.rule("todo", "patterns: src/**\nchecks:\n- regex: ^\\s*TODO\\b")
    talk = Conversation(repo)
    assert talk.write("docs/a.md", "TODO").notice == ""
    talk.read("src/a.md")
    talk.end_batch()
    said = talk.write("src/a.md", "x\n\n TODO")
    assert said.decision == "pass"
    assert "src/a.md:3: TODO" in said.context


@pytest.mark.parametrize(
    ("expression", "command", "is_caught"),
    [
        ("npm install", "cd web && env CI=1 /usr/bin/npm install x | cat", True),
        ("npm install", "bash -c 'npm --prefix web install'", True),
        ("npm install", "echo npm install; npm run install", False),
        ("git push -f", "git -C . push -uf origin x", True),
        ("git push", "git commit -m push", False),
        ("psql *prod*", "psql -h db.prod.internal", True),
        ("pytest", "make test", False),
        ("rm -rf", "rm -f -r tmp", True),
        ("env|nc", "true && env | sort | sudo nc a 1", True),
        ("env | nc", "nc a 1 | env; env; nc a 1", False),
        ("env | nc", "env | sort && nc a 1", False),
    ],
)
def test_a_command_check_reads_parsed_commands(repo, expression, command, is_caught):
    repo.write("Makefile", "test:\n\tpytest\n")
    repo.rule("cmd", f"checks:\n  - command: {expression}\n    action: deny")
    assert ("cmd" in Conversation(repo).bash(command).checks) == is_caught


def test_a_path_check_covers_edits_and_the_shell(repo):
    repo.rule("gen", "checks:\n  - path:\n      - **/gen/**\n      - !*.md\n    action: ask")
    talk = Conversation(repo)
    assert talk.write("a/gen/x.py").decision == "ask"
    assert talk.bash("sed -i s/a/b/ gen/x.py").decision == "ask"
    assert talk.write("gen/x.md").decision == talk.bash("cat gen/x.py").decision == "pass"


def test_a_packages_checks_stay_in_its_folder(repo):
    repo.rule("no-any", NO_ANY)
    (repo / "web").mkdir()
    (repo / ".flow").rename(repo / "web/.flow")
    talk = Conversation(repo)
    assert talk.write("web/a.ts", "x as any").checks == ["no-any"]
    assert talk.write("api/a.ts", "x as any").decision == "pass"


def test_a_regex_that_runs_away_is_stopped_and_put_to_the_user(repo, monkeypatch):
    monkeypatch.setattr(code, "MAX_SECONDS", 0.05)
    repo.rule("slow", "checks:\n  - regex: (a|aa)+$\n    action: deny")
    said = Conversation(repo).write("a.txt", "a" * 200 + "!")
    assert said.decision == "ask"
    assert "slow.md could not judge a.txt" in said.notice


def test_a_syntax_search_that_runs_away_is_stopped_too(repo, monkeypatch):
    monkeypatch.setattr(code, "MAX_SECONDS", 0.2)
    rule = "kind: class_declaration"
    for _ in range(4):
        rule = f"inside: {{stopBy: end, has: {{stopBy: end, {rule}}}}}"
    repo.rule("slow", f"checks:\n  - rule: {{{rule}}}\n    files: a.ts\n    action: deny")
    repo.rule("no-any", NO_ANY)
    talk = Conversation(repo)
    assert "slow.md could not judge a.ts" in talk.write("a.ts", "f(g(1));\n" * 500).notice
    assert talk.write("b.ts", "x as any").denied


def test_files_that_a_command_does_not_name_are_checked_afterwards(talk, repo):
    repo.write("clean.ts", "old as any\n")
    repo.commit()
    repo.write("dirty.ts", "mine as any\n")
    talk.bash("unheard-of-codemod --all")
    talk.write("own.ts", "// flow-ignore no-any: approved\nx as any")
    repo.write("own.ts", "// flow-ignore no-any: approved\nx as any")
    repo.write("clean.ts", "old as any\nnew_ as any\n")
    repo.write("dirty.ts", "mine as any\nnew_ as any\n")
    repo.write("made.ts", "new_ as any\n")
    listed = re.findall(r"(?m)^\w+\.ts:\d", talk.end_batch().notice)
    assert sorted(listed) == ["clean.ts:2", "dirty.ts:2", "made.ts:1"]
    assert talk.end_batch().notice == ""


def test_what_a_command_wrote_and_committed_or_wrote_among_many_is_checked(talk, repo):
    repo.commit()
    talk.bash("unheard-of-codemod && git commit -am done")
    repo.write("a.ts", "x as any")
    repo.commit()
    assert "a.ts:1" in talk.end_batch().notice
    for number in range(10, 70):
        repo.write(f"{number}.ts", "let a = 1")
    talk.bash("unheard-of-codemod")
    repo.write("69.ts", "x as any")
    assert "69.ts:1" in talk.end_batch().notice
    talk.bash("unheard-of-codemod")
    for number in range(100, 160):
        repo.write(f"{number}.ts", "let a = 1")
    assert "changed more than 50 files" in talk.end_batch().notice


def test_checks_as_a_formatter_leaves_them(repo):
    nested = (
        '  - rule:\n     {\n      kind: comment,\n      regex: "one",\n     }\n    language: py'
    )
    braced = '  - {\n      regex: "two",\n      action: deny,\n    }'
    repo.rule("tidy", f"checks:\n{nested}\n{braced}")
    assert Conversation(repo).write("a.py", "# one").checks == ["tidy"]
    assert Conversation(repo).write("a.py", "two").denied


@pytest.mark.parametrize("language", GRAMMARS)
def test_every_listed_language_loads(repo, language):
    repo.rule("any", f"checks:\n  - pattern: $X\n    language: {language}")
    assert Conversation(repo).prompt("hello").notice == ""


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("regex: (", "regex is not valid"),
        ('regex: "\\bx"', "Use single quotes"),
        ("regex: ((a{1000}){1000}){1000}", "repeats multiply"),
        ("regex: x\n    acton: deny", "Did you mean `action`?"),
        ("regex: x\n    action: block", "`block` is not an action"),
        ("regex: x\n    command: y", "exactly one"),
        ("pattern: f($X)", "or a `language`"),
        ("pattern: a; b\n    language: ts", "not one piece of typescript"),
        ("command: a && b", "has no `&&`"),
        ("command: curl |", "name is missing"),
        ("rule: x\n    language: ts", "holds an ast-grep rule"),
        ("rule: {kind: nope}\n    language: ts", "Kind `nope` is invalid"),
        ("rule: {knd: a}\n    language: ts", "unknown field `knd`"),
    ],
)
def test_a_faulty_check_is_named_and_the_others_hold(repo, check, cause):
    repo.rule("mixed", f"{NO_ANY}\n  - {check}")
    talk = Conversation(repo)
    notice = talk.prompt("hello").notice
    assert "Check 2 is off" in notice
    assert cause in notice
    assert talk.write("a.ts", "x as any").denied
