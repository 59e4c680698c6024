import time

import pytest

from flowrail.errors import FlowError
from flowrail.tasks import issues
from flowrail.tasks.editing import Edits
from flowrail.text import fingerprint
from rig.github import Response
from tests.support import PLAN, Conversation, Repo, eventually


@pytest.fixture
def elsewhere(github, repo, tmp_path):
    """A teammate's clone. Its state is its own, as on another machine."""
    other = Repo(tmp_path / "other")
    other.write(".flow/config.toml", (repo / ".flow/config.toml").read_text())
    return Conversation(other, "theirs")


def tick(repo, title):
    path = repo / ".flow/login.md"
    path.write_text(path.read_text().replace(f"[ ] {title}", f"[x] {title}\n  Done: {title}"))


def test_claims_hold_across_machines_until_they_are_given_up(chat, elsewhere):
    chat.reach("planned").command("implement", "1")
    assert "claimed by s1" in elsewhere.command("next", "login").context
    assert "claimed by session s1" in elsewhere.command("implement", "1").reason
    elsewhere.command("implement")
    assert elsewhere.entry["focus"] == ["Hash passwords", "Add the form"]
    assert list(elsewhere.repo.sessions()) == ["theirs"]
    assert "another session is still working" in chat.command("reset").notice
    elsewhere.command("next")
    assert not elsewhere.command("implement", "1").blocked


def test_an_idle_machine_loses_its_claim_for_good(chat, elsewhere, monkeypatch):
    chat.reach("planned").command("implement", "1")
    later = time.time() + 9 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    elsewhere.command("next", "login")
    assert not elsewhere.command("implement", "1").blocked
    chat.command("lock")
    assert "claimed by theirs" in chat.command("next").context
    assert chat.entry["focus"] == []


def test_edits_of_two_copies_and_of_the_issue_are_merged(chat, elsewhere, github, repo):
    chat.reach("implementing")
    elsewhere.command("next", "login")
    tick(repo, "Add the route")
    tick(elsewhere.repo, "Hash passwords")
    issue = github.issues[0]
    issue["body"] = (
        issue["body"].replace("[ ] Add the form", "[x] Add the form").replace("\n", "\r\n")
    )
    chat.send("Stop")
    eventually(lambda: "Done: Add the route" in issue["body"] and not github.labels)
    assert "3 of 3 done" in elsewhere.command("next").context
    assert issue["body"].count("Done:") == 2


def test_a_conflict_touches_neither_side(chat, github, repo, board):
    chat.reach("implementing")
    github.issues[0]["body"] = theirs = github.issues[0]["body"].replace("the form", "a page")
    path = repo.write(".flow/login.md", ours := PLAN.replace("the form", "a dialog"))
    with pytest.raises(FlowError, match="both have changed"):
        board().update("login", Edits(done=["1"]))
    assert (github.issues[0]["body"], path.read_text(), github.labels) == (theirs, ours, {})


def test_an_older_copy_from_git_undoes_nothing(github, chat, repo, board):
    chat.reach("implementing")
    repo.commit()
    board().update("login", Edits(done=["1"]))
    repo.git("restore", ".flow/login.md")
    assert [i.done for i in board().update("login", Edits(done=["2"])).items] == [True, True, False]


def test_every_page_is_read_and_only_tasks_count(github, board):
    for number in range(205):
        github.open_issue(f"task-{number}", PLAN, ["flow-task"])
    github.open_issue("../escape", PLAN, ["flow-task"])
    github.open_issue("unlabelled", PLAN, [])
    github.open_issue("change", PLAN, ["flow-task"])["pull_request"] = {}
    assert len(board().tasks) == 205
    assert board().update("task-204", Edits(done=["1"])).items[0].done


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_named(github, board):
    message = {"message": "API rate limit exceeded"}
    github.failures.append(Response(403, message, (("retry-after", "0"),)))
    assert board().tasks == []
    spent = ("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", f"{time.time() + 900:.0f}")
    github.failures.append(Response(403, message, spent))
    with pytest.raises(FlowError, match=r"rate limit is reached\. Try again after \d\d:"):
        board().find("login")
    assert len(github.requests) == 3


def test_without_a_login_nothing_is_claimed_but_the_lock_still_moves(chat, github, monkeypatch):
    chat.reach("implementing")
    monkeypatch.delenv("GH_TOKEN")
    assert "gh auth login" in chat.repo.flowrail("task", "list").stderr
    assert "gh auth login" in chat.command("next").notice
    assert "gh auth login" in chat.command("implement").reason
    assert chat.write("a.py").denied
    assert "stays open" in chat.command("reset").notice
    assert not chat.write("a.py").denied


def test_a_held_lock_is_waited_for_and_an_abandoned_one_is_taken(github, board, monkeypatch):
    github.open_issue("login", PLAN, ["flow-task"])
    lock = github.labels[f"flow-lock-{fingerprint('login')}"] = {
        "description": f"{time.time():.0f}"
    }
    with monkeypatch.context() as patch, pytest.raises(FlowError, match="Someone else"):  # noqa: PT012
        patch.setattr(issues, "LOCK_WAIT_SECONDS", 0)
        board().update("login", Edits(done=["1"]))
    lock["description"] = "1"
    assert board().update("login", Edits(done=["1"])).items[0].done


def test_a_secret_is_never_sent(github, board):
    why = "Rotate ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1z2Q"
    with pytest.raises(FlowError, match="was not sent"):
        board().create("rotate", "", Edits(why, "All.", ["One"]))
    assert github.issues == []


def test_an_edit_on_an_older_branch_erases_nothing(github, chat, repo, board):
    chat.reach("implementing")
    repo.commit()
    repo.git("branch", "old")
    board().update("login", Edits(items=["Add a test"], done=["1"]))
    repo.commit()
    repo.git("switch", "old")
    tick(repo, "Hash passwords")
    task = board().update("login", Edits(done=["3"]))
    assert [item.done for item in task.items] == [True, True, True, False]


def test_a_committed_edit_in_a_fresh_clone_is_sent(chat, repo, elsewhere, board):
    chat.reach("implementing")
    other = elsewhere.repo
    other.write(".flow/login.md", PLAN)
    other.commit()
    tick(other, "Hash passwords")
    other.commit()
    assert "Done: Hash passwords" in board(other).update("login", Edits(done=["1"])).text


def test_a_copy_opens_no_second_issue(chat, github, elsewhere, board):
    chat.reach("implementing")
    elsewhere.repo.write(".flow/login.md", PLAN)
    github.issues[0] |= {"html_url": "http://github.localhost/team/other/issues/1", "labels": []}
    with pytest.raises(FlowError, match="moved or deleted"):
        board().update("login", Edits(done=["1"]))
    github.issues[0] |= {"state": "closed", "labels": ["flow-task"]}
    assert board(elsewhere.repo).tasks == []
    assert "is closed" in elsewhere.command("next", "login").notice
    assert len(github.issues) == 1
