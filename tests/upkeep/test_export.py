import pytest

from tests.support import Conversation


@pytest.fixture
def team(repo):
    repo.write(".flow/rules/always/money.md", "Amounts are cents --> never floats.")
    repo.rule("ui", "patterns: ['*.{css,scss}', theme/, '!a.css']\nrelevance: 'Styles: all'")
    repo.rule("pay", "keywords: [refund]")
    repo.rule("planning", "keywords: a\nphases: planning")
    repo.write("web/.flow/rules/always/web.md", "Web only.")
    repo.write(".flow/rules.local/always/money.md", "Personal.")
    return repo


def export(repo, *options):
    return repo.flowrail("rules", "export", *options)


def test_each_tool_gets_its_own_format(team):
    export(team)
    cursor = (team / ".cursor/rules/ui.mdc").read_text()
    assert cursor.startswith(
        "---\ndescription: Styles: all\nglobs: **/*.css,**/*.scss,**/theme/**\nalwaysApply: false\n"
    )
    copilot = team / ".github/instructions"
    assert 'applyTo: "**"' in (copilot / "money.instructions.md").read_text()
    assert 'applyTo: "web/**"' in (copilot / "web/web.instructions.md").read_text()
    agents = (team / "AGENTS.md").read_text()
    assert "Amounts are cents" in agents
    assert "- `.flow/rules/dynamic/pay.md`: Work that involves refund" in agents
    assert "Personal" not in agents
    assert "planning" not in agents


def test_the_users_text_is_kept(team):
    team.write("AGENTS.md", "# Ours\r\n```\r\n<!-- FLOW:START\r\n```\r\n")
    team.write("AGENTS.override.md", "Override.\n")
    export(team)
    team.write("AGENTS.md", (team / "AGENTS.md").read_bytes() + b"After.\r\n")
    team.write(".flow/rules/always/money.md", "Changed --> twice.\n<!-- FLOW:START\n```")
    export(team, "--to", "agents")
    assert export(team, "--to", "agents", "--check").returncode == 0
    agents, override = (team / "AGENTS.md").read_bytes(), (team / "AGENTS.override.md").read_text()
    assert (agents[:8], agents[-8:], agents.count(b"Changed")) == (b"# Ours\r\n", b"After.\r\n", 1)
    assert override.startswith("<!-- FLOW-CODEX:START")
    assert override.partition("-->")[2] == "\n\nOverride.\n"


def test_check_finds_stale_files_and_writes_nothing(team):
    assert (export(team, "--check").returncode, (team / "AGENTS.md").exists()) == (1, False)
    export(team)
    assert export(team, "--check").returncode == 0
    (team / ".flow/rules/dynamic/pay.md").unlink()
    assert "stale: .cursor/rules/pay.mdc" in export(team, "--check").stdout
    theirs = team.write(
        ".cursor/rules/theirs.mdc", "Never edit what has `<!-- Exported by flowrail`."
    )
    export(team)
    assert ((team / ".cursor/rules/pay.mdc").exists(), theirs.exists()) == (False, True)


def test_an_exported_file_is_never_a_second_rule(team):
    (team / ".flow/rules.local/always/money.md").unlink()
    export(team)
    (team / ".flow/rules/dynamic/ui.md").rename(team / ".flow/rules/dynamic/look.md")
    team.rule("look", "patterns: '*.css'", "New text.")
    said = Conversation(team).read("b.css")
    assert said.rules == ["look"]
    assert "Amounts" not in said.context  # Without a CLAUDE.md, the host loads AGENTS.md.


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".cursor/rules/ui.mdc", "Mine.", "not exported"),
        ("AGENTS.md", "<!-- FLOW:START", "needs one"),
    ],
)
def test_nothing_of_the_users_is_overwritten(team, name, text, cause):
    team.write(name, text)
    assert cause in export(team).stderr
    assert ((team / name).read_text(), (team / ".github").exists()) == (text, False)
