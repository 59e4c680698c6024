"""32 processes, let go together, change the same files."""

from flowrail.engine.workspace import Workspace
from flowrail.journal.verify import verify
from flowrail.notes import book
from flowrail.notes.book import Book, Capture
from flowrail.tasks.editing import Edits, edited
from tests.faults.support import FORK, forked
from tests.support import Conversation

PROCESSES = 32


def at_once(work):
    gate = FORK.Barrier(PROCESSES)

    def released(number):
        gate.wait(timeout=60)
        return work(number)

    return [result() for result in [forked(released, number) for number in range(PROCESSES)]]


def test_no_update_is_lost(repo, chat, monkeypatch):
    writers = PROCESSES + 2
    monkeypatch.setattr(book, "MAX_WRITES_A_MINUTE", 100)
    chat.reach("planned", "# Login\n" + "".join(f"- [ ] Step {n}\n" for n in range(writers)))
    workspace = Workspace.around(repo.root)

    def work(number):
        assert not Conversation(repo, f"p{number}").command("build", "search").blocked
        tick = Edits(done=[str(number + 1)])
        workspace.task_store(repo / ".flow").edit("login", lambda task: edited(task, tick))
        Book(workspace).capture(Capture("Money is in cents", f"Seen by p{number}."))

    work(PROCESSES)  # So that no child loads a module while it holds a lock.
    work(PROCESSES + 1)
    recorded = verify(workspace.journal).entries
    at_once(work)
    assert len({entry["task_file"] for entry in repo.sessions().values()}) == writers + 1
    assert (repo / ".flow/login.md").read_text().count("[x]") == writers
    [note] = Book(workspace).notes()
    assert (note.count, note.body.count("Seen by")) == (writers, writers)
    journal = verify(workspace.journal)
    assert (journal.entries, journal.findings) == (recorded + PROCESSES, [])


def test_no_item_is_claimed_twice(repo, chat):
    chat.reach("planned", "".join(f"- [ ] Step {n}\n" for n in range(8)))

    def claim(number):
        rival = Conversation(repo, f"p{number}")
        assert not rival.command("next", "login").blocked
        return rival.command("implement", str(number % 8 + 1)).reason

    refusals = list(filter(None, at_once(claim)))
    claims = [title for entry in repo.sessions().values() for title in entry["focus"]]
    assert sorted(claims) == [f"Step {n}" for n in range(8)]
    assert ["claimed" in reason for reason in refusals] == [True] * (PROCESSES - 8)


def test_no_rule_is_injected_twice(repo, chat):
    names = [f"area{n}" for n in range(8)]
    for name in names:
        repo.rule(name, f"patterns: {name}/**")
    chat.read("warm.py")
    sent = at_once(lambda number: chat.read(f"area{number % 8}/a.py").rules)
    assert sorted(name for rules in sent for name in rules) == names
