"""SIGKILL in the middle of writes.

A kill on a timer mostly lands between writes. So each writer runs under a profiler that counts
the calls that change a file, and kills its own process just before or after a chosen one. Where
that call is a `write`, a random part of the bytes goes to the file first.
"""

import io
import json
import os
import random
import signal
import sys
import time
from collections import Counter

from flowrail import storage
from flowrail.engine.records import Session
from flowrail.engine.workspace import Workspace
from flowrail.journal.verify import verify
from flowrail.notes.book import Book
from flowrail.phase import Phase
from flowrail.rules.note import Note
from flowrail.workflow.sessions import Entry
from tests.faults.support import Resident, is_killed

KILLS = 1000
FILLER = "Every word of this has to survive. " * 20
CHANGING = {"write", "replace", "chmod", "truncate", "unlink"}


class Killer:
    """With no step to die at, it counts them."""

    def __init__(self, fatal_step=None, share=0.0):
        self.fatal_step, self.share, self.steps = fatal_step, share, []

    def run(self, writer, number):
        sys.setprofile(self._watch)
        try:
            writer(number)
        finally:
            sys.setprofile(None)

    def _watch(self, frame, event, function):
        if event not in ("c_call", "c_return") or function.__name__ not in CHANGING:
            return
        owner = getattr(function, "__self__", None)
        is_file = isinstance(owner, io.BufferedWriter | io.FileIO)
        if not (is_file or owner is sys.modules["posix"]):
            return
        if len(self.steps) == self.fatal_step:
            if event == "c_return" and isinstance(owner, io.BufferedWriter):
                self._tear(owner)
            os.kill(os.getpid(), signal.SIGKILL)
        self.steps.append(function.__name__)

    def _tear(self, file):
        start = os.fstat(file.fileno()).st_size
        file.flush()
        os.ftruncate(file.fileno(), start + int((file.tell() - start) * self.share))


class Files:
    """For each kind of file, a change and a reading that gives the number last written."""

    def __init__(self, repo):
        self.repo, self.workspace = repo, Workspace.around(repo.root)
        self.workspace.make_state()
        self.sessions = self.workspace.sessions(repo.root)
        self.tasks, self.book = self.workspace.task_store(repo / ".flow"), Book(self.workspace)
        self.tasks.create("login", "")

    def write_sessions(self, number):
        with self.sessions.edit() as entries:
            entries["s1"] = Entry(Phase.PLANNED, "login.md", (FILLER,), seen=number)

    def read_sessions(self):
        [spare] = self.workspace.state.glob("spare-*.json")
        assert json.loads(spare.read_text())["s1"]["focus"] == [FILLER]
        return self.repo.sessions()["s1"]["seen"]

    def write_records(self, number):
        with self.workspace.editing("s1") as records:
            records.session.word = f"{FILLER}{number}"

    def read_records(self):
        return _number(self.workspace.records("s1").session.word)

    def write_in_place(self, number):
        with self.workspace.editing("s1") as records:
            records.get(Session, "main.trust").word = f"{FILLER}{number}"

    def read_in_place(self):
        return _number(self.workspace.records("s1").get(Session, "main.trust").word)

    def write_task(self, number):
        self.tasks.edit("login", lambda _: f"{FILLER}{number}")

    def read_task(self):
        [task] = self.tasks.tasks()
        return _number(task.text)

    def write_note(self, number):
        with self.book.locked():
            self.book.save(Note("cents", f"{FILLER}{number}"))

    def read_note(self):
        [note] = self.book.notes()
        return _number(note.body)

    def write_new_file(self, number):
        storage.create_text(self.repo / f"made/{number:04}.md", f"{FILLER}{number}")

    def read_new_file(self):
        return _number(max((self.repo / "made").glob("*.md")).read_text())

    def write_journal(self, number):
        # So small that files are started and dropped all the time.
        self.workspace.journal.append({"event": "test", "text": f"{FILLER}{number}"}, 12_000)

    def read_journal(self):
        found = verify(self.workspace.journal)
        assert found.is_intact, found.findings
        return _number([*self.workspace.journal.entries(b'"text"')][-1]["text"])


def _number(text):
    assert text.startswith(FILLER)
    return int(text.removeprefix(FILLER))


def test_every_file_is_the_old_one_or_the_new_one(repo):
    files, dice, kills = Files(repo), random.Random(1), Counter()
    kinds = ["sessions", "records", "in_place", "task", "note", "new_file", "journal"]
    steps, latest = {}, dict.fromkeys(kinds, 1)
    for kind in kinds:
        getattr(files, f"write_{kind}")(0)
        (counting := Killer()).run(getattr(files, f"write_{kind}"), 1)
        steps[kind] = len(counting.steps)
    steps["journal"] += 12  # Those of a recovery, a new file and a dropped one.

    number = 1
    while kills.total() < KILLS:
        kind, number = dice.choice(kinds), number + 1
        killer = Killer(dice.randrange(steps[kind]), dice.random())
        has_died = is_killed(killer.run, getattr(files, f"write_{kind}"), number)
        found = getattr(files, f"read_{kind}")()
        assert found == number or (has_died and found == latest[kind]), (kind, number)
        kills[kind, found == number] += has_died
        latest[kind] = found

    # Each kind died both before its change took effect and after, and left half-written files.
    assert all(kills[kind, is_new] > 10 for kind in kinds for is_new in (False, True)), kills
    stumps = [path.stat().st_size for path in repo.root.rglob("*.tmp")]
    assert sum(0 < size < len(FILLER) for size in stumps) > 50
    assert not list(repo.root.glob(".flow/*.damaged-*"))


def test_signals_that_follow_each_other_at_the_clients_exit_lose_no_entry(repo):
    with Resident(repo) as engine:
        for number in range(40):
            engine.write(f"{number}.txt")
        engine.process.send_signal(signal.SIGINT)
        for _ in range(5):
            time.sleep(0.01)
            engine.process.terminate()
    entries = Workspace.around(repo.root).journal.entries()
    assert sum(entry["event"] == "tool" for entry in entries) == 40
