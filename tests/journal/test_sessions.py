"""What sessions leave in the journal, and what the CLI makes of it."""

import json
import shutil

import pytest

from flowrail.engine.workspace import Workspace
from tests.support import Conversation

TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1z2Q"
NO_TODO = "patterns: src/**\nchecks:\n  - regex: TODO\n    message: Do it now."


def journal_of(repo):
    return Workspace.around(repo.root).journal


def cli(repo, *arguments):
    return json.loads(repo.flowrail(*arguments, "--json").stdout)


def changes(repo):
    found = cli(repo, "journal", "simulate")["changes"]
    return [(each["call"], each["check"], each["before"], each["after"]) for each in found]


def test_no_secret_prompt_or_ignored_file_is_kept_and_the_project_is_untouched(chat, repo):
    repo.write(".gitignore", ".env\nlocal.py")
    chat.prompt("my diary")
    chat.bash(f"curl -H 'X-Key: {TOKEN}' example.com")
    chat.write("a.py", f"KEY = '{TOKEN}'\nkept = 1")
    chat.write(".env", "WORD=swordfish")
    chat.write("../elsewhere.py", "swordfish")
    chat.bash("cat > .env <<E\nWORD=swordfish\nE")
    repo.write("local.py", "old = 'swordfish'")
    chat.write("local.py", "new = 1")
    text = journal_of(repo).path(1).read_text()
    assert "kept = 1" in text
    assert not [secret for secret in (TOKEN[4:-4], "swordfish", "diary") if secret in text]
    assert repo.git("status", "--short", "--ignored").split() == [
        "??",
        ".gitignore",
        "!!",
        "local.py",
    ]


def test_the_journal_can_be_switched_off(repo):
    repo.write(".flow/config.toml", "[journal]\nenabled = false")
    Conversation(repo).bash("ls")
    assert "is empty" in repo.flowrail("journal", "verify").stdout


def test_a_journal_that_cannot_be_written_is_told_once_and_blocks_nothing(chat, repo):
    shutil.rmtree(folder := journal_of(repo).folder)
    folder.write_text("in the way")
    said = [chat.bash("ls") for _ in range(3)]
    assert ["journal is not being written" in each.notice for each in said] == [False, True, False]
    assert {each.decision for each in said} == {"pass"}


def test_verify_exits_1_on_an_edit(chat, repo):
    chat.bash("git reset --hard")
    assert repo.flowrail("journal", "verify").returncode == 0
    path = journal_of(repo).path(1)
    path.write_text(path.read_text().replace("--hard", "--soft"))
    done = repo.flowrail("journal", "verify")
    assert (done.returncode, done.stdout.split(":")[0]) == (1, "edited")


@pytest.fixture
def worked(repo):
    repo.rule("todo", NO_TODO)
    repo.rule("money", "keywords: cents")
    repo.rule("unused", "keywords: zebra\nchecks:\n  - regex: zebra")
    talk = Conversation(repo)
    talk.prompt("count the cents")
    assert talk.write("src/a.py", "# TODO").checks == ["rules-first"]
    talk.end_batch()
    for _ in range(2):
        assert talk.write("src/a.py", "# TODO").checks == ["todo"]
    talk.bash("git reset --hard # <script>[red]\x1b[2J")
    talk.bash("git push --force origin '<script>[red]\x1b[2J'")
    talk.bash("npm install")
    return repo


def test_stats_count_each_rule_and_check(worked):
    stats = cli(worked, "stats")
    todo, money = stats["rules"]["todo"], stats["rules"]["money"]
    assert (todo["sent"], todo["violations_before"], todo["violations_after"]) == (1, 1, 2)
    assert (money["why"], money["tokens"]) == ({"keyword": 1}, 9)
    assert stats["checks"]["todo"] == {"actions": {"warn": 3}, "why": {"Do it now.": 3}}
    assert stats["dead_rules"] == stats["silent_checks"] == ["unused"]
    assert (stats["tool_calls"], stats["hooks"]["tool"]["events"]) == (6, 6)
    assert stats["agents"][0]["trust"] == 0.41
    assert cli(worked, "stats", "--session", "other")["sessions"] == 0


def test_text_from_sessions_stays_text_in_the_terminal_and_the_page(worked):
    shown = worked.flowrail("stats").stdout
    assert "<script>[red]" in shown
    assert "\x1b" not in shown
    for _ in range(2):
        assert worked.flowrail("stats", "--html", "report.html").returncode == 0
    page = (worked / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert not [each for each in ("<script", "src=", "href=", "url(") if each in page]


def test_a_report_overwrites_no_other_file(worked):
    worked.write("index.html", "<p>Mine")
    assert "not one of Flow's" in worked.flowrail("stats", "--html", "index.html").stderr
    assert (worked / "index.html").read_text() == "<p>Mine"


def test_with_nothing_changed_no_verdict_would_change(worked):
    assert changes(worked) == []


def test_simulate_lists_what_changed_rules_settings_and_contracts_would_do(worked):
    worked.rule("todo", f"{NO_TODO}\n    action: deny")
    worked.write(".flow/config.toml", '[guards]\ndiscard-work = "off"')
    blocklist = "invariants: {process: [{tool_blocklist: {tools: [npm install]}}]}"
    worked.write(".flow/contract.yaml", blocklist)
    assert [change[1:] for change in changes(worked)] == [
        *[("todo", "warn", "deny")] * 3,
        ("discard-work", "ask", "pass"),
        ("contract: tool_blocklist", "pass", "deny"),
    ]
    assert "warn > deny" in worked.flowrail("journal", "simulate").stdout


def test_simulate_judges_what_a_write_added_then_whatever_the_file_holds_now(chat, repo):
    filler = "pass\n" * 5000
    path = repo.write("a.py", f"print(0)\n{filler}")
    chat.write("a.py", f"print(0)\n{filler}x = 1\n")
    chat.write("a.py", f"print(0)\n{filler}print(1)\n")
    chat.tool("Edit", file_path=str(path), old_string="print(0)", new_string="print(0); y = 2")
    chat.bash(f"echo {TOKEN}")
    chat.bash("echo 'print(2)' > b.py")
    repo.write("b.py", "print(2)\n")
    path.unlink()
    repo.rule("quiet", "checks:\n  - pattern: print($X)\n    language: py")
    repo.write(".flow/config.toml", "[guards]\nlarge_edit_lines = 900")
    assert [change[0] for change in changes(repo)] == ["Write a.py", "Bash echo 'print(2)' > b.py"]


def test_simulate_knows_the_settings_after_the_oldest_entries_are_dropped(chat, repo):
    repo.write(".flow/config.toml", "[journal]\nmegabytes = 1")
    for _ in range(90):
        chat.write("a.txt", "some words " * 1400)
    draft = repo.write("drafts/a.md", "mine")
    assert chat.bash("rm -rf drafts").decision == "ask"
    shutil.rmtree(draft.parent)
    assert (changes(repo), journal_of(repo).path(1).exists()) == ([], False)


def test_two_sessions_go_on_together_after_the_state_is_cleared(chat, repo):
    other = Conversation(repo, "s2")
    other.bash("ls")
    shutil.rmtree(Workspace.around(repo.root).state_home)
    for talk in chat, other, chat, other:
        talk.bash("ls")
    assert (cli(repo, "journal", "verify")["findings"], cli(repo, "stats")["tool_calls"]) == ([], 4)
