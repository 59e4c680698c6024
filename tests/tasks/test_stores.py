"""One suite for both stores."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from flowrail.errors import FlowError
from flowrail.tasks.editing import Edits
from flowrail.tasks.questions import Question
from tests.support import Conversation

pytestmark = pytest.mark.usefixtures("either_store")

WHY = "Customers cannot get their money back."
REFUNDS = Edits(WHY, "A refund route.", ["Add the route", "Add the form"])
PROVIDER = Question("", "Which provider?", ("Hosted - fastest", "Our own"), "hosted")


def test_a_task_from_its_making_to_its_archive(repo):
    def task(*words, stdin=""):
        done = repo.flowrail("task", *words, stdin=stdin)
        return done.stdout + done.stderr

    assert "Created" in task(
        "create", "refunds", "--why", WHY, "--what", "A route.", "--item", "Add"
    )
    assert task("list").split() == ["refunds", "pending", "0/4"]
    assert "q1" in task("ask", "refunds", "-q", "Which?", "-o", "A - quick", "-o", "B", "-r", "B")
    assert "Recommended: B" in task("questions")
    assert "1 open question" in task("archive", "refunds", "--waiver", "A trial")
    assert "2. B (recommended)" in task("answer", "refunds", stdin="\n")
    assert json.loads(task("show", "refunds", "--json"))["questions"][0]["answer"] == "B"
    assert "has 3 open items" in task("archive", "refunds")
    assert "completed" in task("update", "Refunds.md", "--done", "1-4")
    assert "0 errors" in task("validate")
    assert "Archived" in task("archive", "refunds")
    assert (task("list"), task("list", "--archived").split()[1]) == (
        "There are no tasks.\n",
        "archived",
    )


def test_the_file_that_approval_wrote_is_a_task(chat, board):
    chat.reach("planned")
    assert [fault.level for fault in board().validate(board().find("login"))] == ["warning"]
    board().ask("login", PROVIDER)
    assert "q1: Which provider?" in chat.command("next").context
    refusal = chat.command("implement").reason
    assert "waits for question q1" in refusal
    assert "login q1: Which provider?" in Conversation(chat.repo, "s2").start().notice
    board().answer("login", "Q1", "Hosted")
    assert not chat.command("implement", "2").blocked
    assert board().claims(board().find("login")) == {"Hash passwords": "s1"}
    assert "archived as" in chat.command("reset").notice
    assert board().find("login").is_archived


def test_a_made_task_is_approved_by_the_users_go_and_held_to_its_tail(chat, board):
    assert board().create("refunds", "", REFUNDS).is_proposed
    chat.command("next", "refunds")
    assert not chat.command("implement").blocked
    assert not board().find("refunds").is_proposed
    assert "stays" in chat.command("reset").notice
    assert board().archive("refunds", "Only a\nspike").waiver == "Only a spike"


def test_dependencies_block_until_they_are_finished(chat, board):
    board().create("first", "", REFUNDS)
    board().create("second", "", Edits(WHY, "More.", ["One"], dependencies=["first"]))
    for name, message in ("second", "itself: first > second > first"), ("third", "is no task"):
        with pytest.raises(FlowError, match=message):
            board().update("first", Edits(dependencies=[name]))
    assert "It waits for task first." in chat.command("next", "second").context
    assert "waits for task first" in chat.command("implement").reason
    board().archive("first", "Dropped")
    assert not chat.command("implement").blocked


def test_changes_at_once_are_all_kept(board):
    board().create("refunds", "", REFUNDS)
    changes = [
        *(lambda n=n: board().update("refunds", Edits(done=[n])) for n in "12"),
        *[lambda: board().ask("refunds", PROVIDER)] * 3,
    ]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda change: change(), changes))
    task = board().find("refunds")
    assert [item.done for item in task.items[:2]] == [True, True]
    assert [question.id for question in task.questions] == ["q1", "q2", "q3"]


def test_what_is_refused_changes_nothing(board):
    board().create("refunds", "", REFUNDS)
    board().ask("refunds", PROVIDER)
    before = board().answer("refunds", "q1", "$(touch x) `y` @z {owner}").text
    assert "- Answer: $(touch x) `y` @z {owner}" in before
    refused = {
        "already": lambda: board().create("REFUNDS", "", REFUNDS),
        "cannot name a task": lambda: board().create("../x", "", REFUNDS),
        "at least 20": lambda: board().create("x", "", Edits("Short", "a", ["b"])),
        "one of the options": lambda: board().ask("refunds", Question("", "Why?", ("A",), "B")),
        "has been answered": lambda: board().answer("refunds", "q1", "again"),
        "no question q7": lambda: board().answer("refunds", "q7", "yes"),
        "matches no item": lambda: board().update("refunds", Edits(items=["a"], done=["9"])),
        "no open task": lambda: board().update("other", Edits(done=["1"])),
    }
    for message, attempt in refused.items():
        with pytest.raises(FlowError, match=message):
            attempt()
    assert [task.text for task in board().tasks] == [before]
