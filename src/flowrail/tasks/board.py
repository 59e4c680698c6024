"""What can be done with tasks, whatever their store. The CLI and the MCP server both come here."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from flowrail.errors import FlowError
from flowrail.tasks import editing, questions
from flowrail.tasks.editing import Edits
from flowrail.tasks.files import no_such_task
from flowrail.tasks.markdown import with_field
from flowrail.tasks.questions import Question
from flowrail.tasks.store import Store
from flowrail.tasks.task import Task
from flowrail.tasks.validation import Fault, dependency_faults, faults_of, tail_shortfall
from flowrail.text import count
from flowrail.workflow.sessions import Entry
from flowrail.workflow.task_files import find_task, is_task_id


class Board:
    """It serves one moment, since it remembers what it has listed."""

    def __init__(self, store: Store, sessions: Mapping[str, Entry], claim_hours: float) -> None:
        self.store, self._sessions, self._claim_hours = store, sessions, claim_hours

    @cached_property
    def tasks(self) -> list[Task]:
        return self.store.tasks()

    @cached_property
    def archived(self) -> list[Task]:
        return self.store.archived()

    def find(self, task_id: str) -> Task:
        if task := _among(self.tasks, task_id) or _among(self.archived, task_id):
            return task
        raise no_such_task(task_id, [task.id for task in self.tasks])

    def status(self, task: Task) -> str:
        if task.is_archived:
            return "archived"
        if self.blockers(task):
            return "blocked"
        if task.is_finished:
            return "completed"
        is_begun = self.claims(task) or any(item.done for item in task.items)
        return "in-progress" if is_begun else "pending"

    def blockers(self, task: Task) -> list[str]:
        known = self._known(task)
        # A plan may say that it depends on what is no task, such as a newer database.
        others = filter(None, (known.get(name.lower()) for name in task.dependencies))
        waited_for = (each.id for each in others if not each.is_finished or each.open_questions)
        return [
            *(f"question {q.id}" for q in task.open_questions),
            *(f"task {n}" for n in waited_for),
        ]

    def claims(self, task: Task) -> dict[str, str]:
        """The claimed items' titles, each with its session."""
        return {
            title: session
            for session, entry in {**task.claims, **self._sessions}.items()
            if entry.task_file[:-3].lower() == task.id.lower()
            and entry.is_live(time.time(), self._claim_hours)
            for title in entry.focus
        }

    def create(self, task_id: str, title: str, edits: Edits) -> Task:
        if not is_task_id(task_id):
            raise FlowError(
                f"`{task_id[:80]}` cannot name a task. Use up to 80 letters, digits, - and _."
            )
        text = editing.new_text(title or task_id, edits)
        return self.store.create(task_id, self._with_sound_links(Task(task_id, text), edits))

    def update(self, task_id: str, edits: Edits) -> Task:
        if edits == Edits():
            raise FlowError("Nothing to change was given.")

        def change(task: Task) -> str:
            return self._with_sound_links(replace(task, text=editing.edited(task, edits)), edits)

        return self.store.edit(_bare(task_id), change)

    def ask(self, task_id: str, question: Question) -> Question:
        def change(task: Task) -> str:
            numbered = replace(question, id=questions.next_id(task.questions))
            return questions.with_question(task.text, numbered)

        asked = self.store.edit(_bare(task_id), change).questions
        return max(asked, key=lambda question: int(question.id[1:]))

    def answer(self, task_id: str, question_id: str, answer: str) -> Task:
        return self.store.edit(
            _bare(task_id), lambda task: questions.with_answer(task.text, question_id, answer)
        )

    def validate(self, task: Task) -> list[Fault]:
        return faults_of(task, self._known(task))

    def archive(self, task_id: str, waiver: str = "") -> Task:
        def change(task: Task) -> str:
            if obstacle := archiving_obstacle(task, bool(waiver.strip())):
                raise FlowError(f"`{task.id}` was not archived. {obstacle}")
            return with_field(task.text, "Waiver", waiver) if waiver.strip() else task.text

        return self.store.archive(_bare(task_id), change)

    def _with_sound_links(self, task: Task, edits: Edits) -> str:
        for fault in dependency_faults(task, self._known(task)) if edits.dependencies else ():
            raise FlowError(fault.message)
        return task.text

    def _known(self, task: Task) -> Mapping[str, Task]:
        """The archive is read only if the open tasks are not enough."""
        if all(name.lower() in self._open_by_id for name in task.dependencies):
            return self._open_by_id if task.dependencies else {}
        return self._all_by_id

    @cached_property
    def _open_by_id(self) -> dict[str, Task]:
        return {task.id.lower(): task for task in self.tasks}

    @cached_property
    def _all_by_id(self) -> dict[str, Task]:
        return {task.id.lower(): task for task in self.archived} | self._open_by_id


def archiving_obstacle(task: Task, is_waived: bool) -> str:
    if waiting := task.open_questions:
        return f"It has {count(len(waiting), 'open question')}: `flowrail task answer {task.id}`."
    if not is_waived and (shortfall := tail_shortfall(task)):
        finish = (
            "Finish that" if task.tail else f"Add it with `flowrail task update {task.id} --tail`"
        )
        return f'{shortfall} {finish}, or `flowrail task archive {task.id} --waiver "why not"`.'
    return ""


def _among(tasks: Sequence[Task], task_id: str) -> Task | None:
    by_file = {f"{task.id}.md": task for task in tasks}
    return by_file.get(find_task(task_id, list(by_file)) or "")


def _bare(task_id: str) -> str:
    return task_id.strip().rpartition("/")[2].removesuffix(".md")
