import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowrail.errors import FlowError
from flowrail.tasks.editing import Edits, edited, new_text
from flowrail.tasks.merging import merged
from flowrail.tasks.questions import Question, with_answer, with_question
from flowrail.tasks.task import Task
from flowrail.tasks.validation import faults_of
from tests.support import PLAN, Conversation

WHY = "Customers cannot get their money back."
PIECES = [
    *("- [ ] item", "1. [x] item", "## Questions", "### q7: what?", "Answer: yes", "```", "~~~"),
    *("- **Waiver:** x", "Depends on: y", "<!--", "-->", "---", "===", "words", "", "  ", "é"),
]
prose = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda lines: "\n".join([WHY, *lines]))


@given(prose, prose)
def test_what_a_user_types_stays_text(one, other):
    text = new_text(one, Edits(one, other, [other], handoff=one))
    text = with_question(text, Question("q1", one, (other,), context=other, blocks=one))
    task = Task("a", text)
    assert (len(task.items), task.waiver, task.dependencies, task.is_proposed) == (4, "", [], True)
    assert [question.id for question in task.open_questions] == ["q1"]
    assert Task("a", with_answer(text, "q1", one)).open_questions == []


@given(st.sets(st.sampled_from("123")), st.sets(st.sampled_from("123")))
def test_ticks_merge_whoever_made_them(ours, theirs):
    def ticked(numbers):
        return edited(Task("a", PLAN), Edits(done=sorted(numbers)))

    assert merged(PLAN, ticked(ours), ticked(theirs)) == ticked(ours | theirs)


def test_a_file_keeps_its_line_ends_mark_and_other_words(repo, board):
    text = (
        "\ufeff# Plan\n\n**Depends on:** none\n\n* [ ] 一つ\n\t- [ ] step\n\n\n\nTrailing  words\n"
    )
    path = repo.write(".flow/Plan.md", text.replace("\n", "\r\n"))
    board().update("plan", Edits(done=["1"]))
    assert path.read_bytes().decode() == text.replace("* [ ]", "* [x]").replace("\n", "\r\n")


def test_an_item_joins_the_work_and_not_the_tail():
    task = Task(
        "a", edited(Task("a", new_text("A", Edits(WHY, "B", ["One"]))), Edits(items=["Two"]))
    )
    assert [(item.title, item.section) for item in task.items[:2]] == [
        ("One", "Work"),
        ("Two", "Work"),
    ]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("### Requirement: A\nIt MUST work.\n#### Scenario: B\nWhen x, then y.", []),
        ("## REMOVED Requirements\n### Requirement: A", []),
        ("### Requirement: A\nIt should work.\n#### Scenario: B\nWhen x, then y.", ["error"]),
        ("### Requirement: A\nIt SHALL work.\n### Scenario: B\nWhen x, then y.", ["error"]),
        ("### Requirement: A\nIt SHALL work.", ["warning"]),
        ("### Requirement: A\nIt SHALL work.\n#### Scenario: B\nSomehow.", ["warning"]),
        ("<<<<<<< HEAD", ["error"]),
    ],
)
def test_specs(spec, expected):
    task = Task("a", edited(Task("a", f"Waiver: none needed\n{PLAN}"), Edits(spec=spec)))
    assert [fault.level for fault in faults_of(task, {})] == expected


def test_one_unreadable_task_is_named_and_the_others_are_listed(repo):
    repo.write(".flow/good.md", PLAN)
    repo.write(".flow/bad.md", b"\xff\xfe")
    listed = repo.flowrail("task", "list")
    assert (listed.stdout.split()[0], "bad.md cannot be read" in listed.stderr) == ("good", True)
    assert repo.flowrail("task", "validate").returncode == 1


def test_the_next_session_gets_a_handoff(chat, repo, board):
    chat.reach("implementing")
    summary = "The route is in. The form still posts to the old path, which the tests do not cover."
    for answer in summary, "You're welcome.":
        chat.send("Stop", last_assistant_message=answer)
    board().update("login", Edits(handoff="Mind the proxy."))
    context = Conversation(repo, "s2").command("next", "login").context
    assert summary in context
    assert "Mind the proxy." in context
    assert summary not in chat.command("next").context


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("flowrail task answer login q1 yes", "ask"),
        ("flowrail task ask login -q Which", "pass"),
        ("flowrail task create x --why y --what z --item w", "pass"),
        ("flowrail note add title", "pass"),
        ("flowrail promote x --apply", "ask"),
        ("flowrail task archive login", "deny"),
        ("flowrail check --rule x", "pass"),
    ],
)
def test_what_the_agent_may_do_while_planning(chat, command, decision):
    assert chat.reach("planning").bash(command).decision == decision


def test_only_an_approved_task_satisfies_the_merge_gate(repo, board):
    repo.write(".flow/config.toml", '[guards]\nmerge-spec-plan = "deny"')
    repo.commit()
    repo.git("switch", "--create", "feat/a")
    board().create("a", "", Edits(WHY, "B", ["One"]))

    def is_denied():
        repo.git("add", "--all")
        repo.git("commit", "--message=Add the plan")
        repo.git("switch", "-")
        said = Conversation(repo, "merger").bash("git merge --no-ff feat/a")
        repo.git("switch", "-")
        return said.denied

    assert is_denied()
    talk = Conversation(repo)
    talk.command("next", "a")
    talk.command("implement")
    assert not is_denied()


@pytest.mark.parametrize(
    "words",
    [
        "## Questions\n### Q1: Which hash?\nArgon2, as agreed.",
        "### q1: Foundations",
        "- **Depends on:** Redis 7, the users table",
        "- [ ] First\n  - Depends on: login",
    ],
)
def test_ordinary_words_in_a_plan_block_nothing(chat, words):
    chat.reach("planned", f"# Login\n\n{words}\n\n## Work\n- [ ] Add the route\n")
    assert not chat.command("implement").blocked


def test_items_are_found_where_a_reader_sees_them():
    text = (
        "## What changes\nOld.\n- [x] A\n<!--\n- [ ] B\n-->\n## Docs and tests\n### Docs\n- [ ] C"
    )
    task = Task("a", edited(Task("a", text), Edits(what="New.")))
    assert ([i.title for i in task.items], [i.title for i in task.tail]) == (["A", "C"], ["C"])


def test_lines_added_at_one_place_merge_only_as_items():
    assert merged(PLAN, f"{PLAN}- [ ] A\n", f"{PLAN}- [ ] A\n- [ ] B\n").count("[ ] A\n") == 1
    assert len(Task("a", merged(PLAN, f"{PLAN}- [ ] A\n", f"{PLAN}- [ ] B\n")).items) == 5
    with pytest.raises(FlowError, match="both have changed"):
        merged(PLAN, f"{PLAN}- Answer: yes\n", f"{PLAN}- Answer: no\n")


def test_an_edit_that_decides_for_the_user_is_put_to_them(chat, repo, board):
    chat.reach("planned")
    board().ask("login", Question("", "Which?"))
    text = (repo / ".flow/login.md").read_text()
    assert chat.write(".flow/login.md", text.replace("[ ]", "[x]")).decision == "pass"
    for said in (
        chat.write(".flow/login.md", f"{text}- Answer: Mine"),
        chat.write(".flow/login.md", f"Waiver: none needed\n{text}"),
        chat.bash("echo '- Answer: Mine' >> .flow/login.md"),
    ):
        assert (said.decision, said.checks) == ("ask", ["user-decisions"])
