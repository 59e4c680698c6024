"""One run of one task, and its score."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError
from flowrail.evaluation.tasks import Task
from flowrail.evaluation.worktrees import worktree
from flowrail.expressions import search
from flowrail.git import Git
from flowrail.hosts.headless import Client, Result
from flowrail.rules.rule import Rule
from flowrail.text import beyond
from flowrail.upkeep import revisions
from flowrail.upkeep.violations import survey


@dataclass
class Run:
    task: str
    with_rules: bool
    error: str = ""
    assertions: int = 0
    failed_assertions: list[str] = field(default_factory=list)
    violations: list[str] = field(default_factory=list)
    tokens: int = 0
    usd: float = 0.0


@dataclass(frozen=True)
class Trial:
    workspace: Workspace
    rules: Sequence[Rule]
    """Both sides are scored by their checks."""
    client_options: Sequence[str]
    seconds: float

    def runs(self, tasks: Sequence[Task], repeats: int) -> Iterator[Run]:
        """The sides take turns to go first, so that neither always meets a warm cache."""
        config, is_first = self.workspace.config(), True
        with tempfile.TemporaryDirectory(
            prefix="flowrail-eval-", ignore_cleanup_errors=True
        ) as top:
            scratch = Path(top).resolve()
            settings = {
                "XDG_STATE_HOME": str(scratch / "state"),  # These runs stay out of the journal.
                "FLOW_RELEVANCE": config.relevance_backend if config.relevance_enabled else "off",
            }
            client = Client(self.client_options, settings)
            for repeat in range(repeats):
                for number, task in enumerate(tasks):
                    for with_rules in (True, False) if repeat % 2 else (False, True):
                        folder = scratch / f"{repeat}-{number}-{with_rules:d}"
                        with worktree(self.workspace.project, folder, with_rules) as (root, start):
                            if is_first:
                                client.require_flow(root)
                            run, is_first = Run(task.id, with_rules), False
                            try:
                                result = client.say(task.prompt, root, self.seconds)
                                self._score(run, task, result, Git(str(root)), start)
                            except FlowError as error:
                                run.error = str(error)
                        yield run

    def _score(self, run: Run, task: Task, result: Result, git: Git, start: str) -> None:
        changes = list(
            revisions.since(git, start, lambda place: not place.startswith(".flow/")).each
        )
        output = "\n".join([result.answer, *map(_added, changes)])
        calls = "\n".join(result.tool_calls)
        run.assertions, run.tokens, run.usd = len(task.assertions), result.tokens, result.usd
        run.failed_assertions = [str(a) for a in task.assertions if not a.holds(output, calls)]
        found = survey(self.rules, changes, is_diff=True).violations
        run.violations = [f"{violation.rule.name}: {violation}" for violation in found]
        run.violations += [
            gate for gate in task.gates if search(f"(?i){gate}", f"{output}\n{calls}")
        ]


def _added(change: revisions.Revision) -> str:
    return "\n".join(beyond(change.before.splitlines(), change.after.splitlines(), key=str))
