"""The clock is set back, so that every saved time and every file lies in the future."""

import os
import time

import pytest

from flowrail.engine.workspace import Workspace
from flowrail.journal.verify import verify
from tests.faults.support import notices
from tests.support import Conversation

DAY = 86_400


@pytest.fixture
def set_back(monkeypatch):
    def set_back(seconds):
        now = time.time_ns
        monkeypatch.setattr(time, "time_ns", lambda: now() - seconds * 10**9)
        monkeypatch.setattr(time, "time", lambda: time.time_ns() / 10**9)

    return set_back


def test_locks_claims_and_the_journal_hold(repo, chat, set_back):
    chat.reach("planned").command("implement", "1")
    rival = Conversation(repo, "s2")
    rival.command("next", "login")
    set_back(365 * DAY)
    replies = [rival.write("a.py"), chat.write("a.py")]
    assert ([said.denied for said in replies], notices(replies)) == ([True, False], [])
    assert "claimed" in rival.command("implement", "1").reason
    assert "Nothing to clean up" in chat.command("cleanup", "--apply").reason
    assert verify(Workspace.around(repo.root).journal).findings == []


def test_a_claim_runs_out_by_the_new_clock(repo, chat, set_back):
    chat.reach("planned").command("implement", "1")
    set_back(365 * DAY)
    chat.read("a.py")
    set_back(-DAY)
    rival = Conversation(repo, "s2")
    rival.command("next", "login")
    assert not rival.command("implement", "1").blocked


@pytest.mark.parametrize("age", [0, DAY])
def test_an_edit_of_the_same_size_is_seen_however_old_it_looks(repo, chat, set_back, age):
    path = repo.rule("sql", "patterns: '*.sql'", "Use tabs.")
    before = path.stat()
    set_back(DAY)
    assert "Use tabs." in chat.read("a.sql").context
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        repo.rule("sql", "patterns: '*.sql'", "Ban tabs.")
    os.utime(path, ns=(before.st_mtime_ns - age * 10**9,) * 2)
    assert "Ban tabs." in chat.read("a.sql").context
