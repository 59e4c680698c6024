import json

import pytest

from flowrail.hosts.codex_wiring import FILE, wired
from tests.codex_support import NO_PRINT, TOKEN, CodexConversation, add, heredoc, patch, update

APP = (
    'def a():\n    print(1)\n    return 1\n\n\ndef b():\n    """\n    Doc.\n    """\n    return 1\n'
)
SETTINGS = '[guards]\nprotected_paths = ["gen/**"]\nimmutable_paths = ["db/**"]'


@pytest.fixture
def codex(repo):
    repo.rule("quiet", NO_PRINT, kind="always")
    files = {"app.py": APP, "gen/api.py": "a\n", "db/1.sql": "a\n", "old.py": f"t = '{TOKEN}'\n"}
    files |= {".flow/config.toml": SETTINGS, ".gitignore": ".env", "draft.py": "a\n"}
    for name, content in (files | {FILE: wired("")}).items():
        repo.write(name, content)
    repo.commit()
    repo.write("draft.py", "uncommitted\n")
    conversation = CodexConversation(repo)
    conversation.start()
    return conversation


CASES = [
    (add("new.py"), None),
    (add("gen/new.py"), "protected-file"),
    (add("src/../gen/new.py"), "protected-file"),
    ("  *** Add File: gen/new.py \r\n+x\r", "protected-file"),
    (update("gen/api.py", "-a", "+b"), "protected-file"),
    ("*** Delete File: gen/api.py", "protected-file"),
    (update("app.py", "*** Move to: gen/app.py", " def a():"), "protected-file"),
    (update("db/1.sql", "-a", "+b"), None),
    (update("db/1.sql", "*** Move to: 1.sql", " a"), "immutable-path"),
    ("*** Delete File: app.py", None),
    ("*** Delete File: draft.py", "irrecoverable-deletion"),
    ("*** Delete File: draft.py\n" + add("draft.py"), None),
    (add("notes.md", "*** Delete File: gen/api.py"), None),
    (add("new.py", f"t = '{TOKEN}'"), "secrets"),
    (add(".env", f"T={TOKEN}"), None),
    (update("old.py", f"-t = '{TOKEN}'", "+t = None"), None),
    (add("new.py", "print(2)"), "quiet"),
    (update("app.py", "     print(1)", "-    return 1", "+    return 2"), None),
    (update("app.py", "*** Move to: moved.py", "-def a():", "+def c():"), None),
    (update("app.py", "-def a():", "+def c():", "@@ def b():", "     Doc.", "+    print(2)"), None),
    (update("app.py", "@@", " Doc.", "+    print(2)"), None),
    (update("app.py", "@@ def b():", "+    print(2)", "     return 1"), "quiet"),
    (update("app.py", "@@", "+print(2)"), "quiet"),
    (update("app.py", " not_there()", "+print(2)"), "quiet"),
    (add("new.py") + "\n" + update("new.py", " x", "+print(2)"), "quiet"),
    (add(".flow/SESSIONS.json", "{}"), "flow-state"),
    (update(".flow/config.toml", "+secrets = 'off'"), "flow-settings"),
    (f"*** Delete File: {FILE}", "flow-settings"),
    ("*** Rename File: app.py", "unreadable-command"),
    (update("app.py", "no sign"), "unreadable-command"),
]


@pytest.mark.parametrize(("section", "check"), CASES)
def test_a_patch_gets_one_verdict_as_a_tool_and_in_the_shell(codex, section, check):
    sections = add("first.txt"), section, add("last.txt")
    for said in codex.patch(*sections), codex.bash(f"ls; {heredoc(*sections)}"):
        assert (said.denied, said.checks) == (bool(check), [check] if check else [])


@pytest.mark.parametrize(
    "command",
    [
        f"cd gen && {heredoc(add('a.py'))}",
        f"applypatch '{patch(add('gen/a.py'))}'",
        f"cat <<'EOF' | apply_patch\n{patch(add('gen/a.py'))}\nEOF",
        "apply_patch < saved.patch",
    ],
)
def test_a_patch_is_found_however_the_shell_hands_it_over(codex, repo, command):
    repo.write("saved.patch", patch(add("gen/a.py")))
    assert codex.bash(command).checks == ["protected-file"]


def test_a_patch_that_cannot_be_read_is_refused_with_the_cause(codex):
    assert "line 3 of its patch" in codex.patch(update("app.py", "no sign")).reason
    assert "names no file" in codex.tool("apply_patch").reason
    assert codex.bash("./generate | apply_patch").denied


def test_a_violation_is_named_by_its_line_in_the_patched_file(codex):
    said = codex.patch(update("app.py", "@@ def b():", "+    print(2)", "     return 1"))
    assert "app.py:10" in said.reason


def test_a_patch_of_many_hunks_is_judged_to_its_end(codex, repo):
    repo.write("long.py", "".join(f"x{n} = 0\n" for n in range(20_000)))
    hunks = [f"@@\n- x{n} = 0\n+x{n} = 1" for n in range(20_000)]
    assert "long.py:20001" in codex.patch(update("long.py", *hunks, "+print(2)")).reason


def with_hook(position):
    settings = json.loads(wired(""))
    settings["hooks"]["PreToolUse"].insert(position, {"hooks": [{"command": "lint"}]})
    return json.dumps(settings)


@pytest.mark.parametrize(
    ("path", "content", "is_refused"),
    [
        (FILE, with_hook(1), False),
        (FILE, with_hook(0), True),
        (FILE, wired("").replace('"hooks": [', '"matcher": "None", "hooks": ['), True),
        (FILE, "{}", True),
        (FILE, "[", True),
        (".codex/config.toml", 'model = "gpt-5.5"', False),
        (".codex/config.toml", "[features]\nhooks = false", True),
        ("../elsewhere/config.toml", "hooks.state.x.enabled = false", True),
        ("../elsewhere/config.toml", "projects.x.trust_level = 'untrusted'", True),
        ("config.toml", "[features]\nhooks = false", False),
    ],
)
def test_codex_settings_are_kept(codex, tmp_path, monkeypatch, path, content, is_refused):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "elsewhere"))
    assert codex.patch(add(path, content)).checks == ["flow-settings"] * is_refused


@pytest.mark.parametrize(
    "command", ["rm -r .codex", f"sed -i s/a/b/ {FILE}", "codex features disable hooks"]
)
def test_claude_code_asks_before_it_unwires_codex(codex, chat, command):
    said = chat.bash(command)
    assert (said.decision, said.checks) == ("ask", ["flow-settings"])
