"""A task as a GitHub issue: its id is the title, and its text and claims are the body."""

import json
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from flowrail.credentials import find_credentials
from flowrail.errors import FlowError
from flowrail.phase import Phase
from flowrail.tasks.gh import Gh, RefusedError
from flowrail.tasks.task import Task, normal, version_of
from flowrail.text import fingerprint
from flowrail.workflow.sessions import Entry
from flowrail.workflow.task_files import is_task_id

MAX_BODY = 65_536
MAX_VERSIONS = 100
LOCK_WAIT_SECONDS = 15
ABANDONED_SECONDS = 120

_KEPT = re.compile(r"(?m)^<!-- flowrail (\{.*) -->$")

Issue = dict[str, Any]


class Issues:
    def __init__(self, gh: Gh, label: str) -> None:
        self._gh, self._label = gh, label

    def listed(self, state: str) -> list[Issue]:
        """Of two with one title, the task is the older if they are open, or else the newer."""
        order = f"sort=created&direction={'asc' if state == 'open' else 'desc'}"
        path = f"issues?labels={quote(self._label)}&state={state}&{order}"
        by_title: dict[str, Issue] = {}
        for issue in self._gh.listed(path):
            if "pull_request" not in issue and is_task_id(issue["title"]):
                by_title.setdefault(issue["title"].lower(), issue)
        return list(by_title.values())

    def get(self, number: int) -> Issue | None:
        """A list may lag behind a write, and this does not."""
        try:
            return dict(self._gh.call("GET", f"issues/{number}"))
        except RefusedError as error:
            if error.status in (404, 410):
                return None
            raise

    def create(self, task_id: str, body: str) -> Issue:
        fields = {"title": task_id, "body": body, "labels": [self._label]}
        return dict(self._gh.call("POST", "issues", fields))

    def update(self, issue: Issue, **fields: str) -> Issue:
        return dict(self._gh.call("PATCH", f"issues/{issue['number']}", fields))

    @contextmanager
    def locked(self, task_id: str) -> Iterator[None]:
        """GitHub cannot update an issue only if it is unchanged. But a label is made only once."""
        name, deadline = (
            f"flow-lock-{fingerprint(task_id.lower())}",
            time.monotonic() + LOCK_WAIT_SECONDS,
        )
        while not self._take(name):
            if time.monotonic() > deadline:
                raise FlowError(f"Someone else is changing `{task_id}`. Try again shortly.")
            time.sleep(0.2 + uuid.uuid4().int % 500 / 1000)
        try:
            yield
        finally:
            with suppress(FlowError):  # It lapses by itself.
                self._gh.call("DELETE", f"labels/{name}")

    def _take(self, name: str) -> bool:
        try:
            self._gh.call("POST", "labels", {"name": name, "description": f"{time.time():.0f}"})
        except RefusedError as error:
            if not error.is_duplicate:
                raise
            with suppress(RefusedError):  # It has just been given up.
                made = self._gh.call("GET", f"labels/{name}")["description"] or ""
                if not made.isdigit() or abs(time.time() - int(made)) > ABANDONED_SECONDS:
                    self._gh.call("DELETE", f"labels/{name}")
            return False
        return True


def task_of(issue: Issue) -> Task:
    body, name = (issue["body"] or "").replace("\r\n", "\n"), issue["title"]
    claims, versions = {}, tuple[str, ...]()
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        kept = json.loads(_KEPT.findall(body)[-1])
        versions = tuple(kept["versions"].split())
        for session, (focus, seen) in kept["claims"].items():
            titles = tuple(map(str, focus))
            claims[session] = Entry(Phase.PLANNED, f"{name}.md", titles, seen=float(seen))
    text, is_closed = normal(_KEPT.sub("", body)), issue["state"] == "closed"
    return Task(name, text, issue["html_url"], is_closed, claims, versions)


def body_of(task: Task) -> str:
    text = normal(_KEPT.sub("", task.text))
    versions = list(dict.fromkeys([*task.versions, version_of(text)]))[-MAX_VERSIONS:]
    held = {session: [each.focus, each.seen] for session, each in task.claims.items() if each.focus}
    kept = json.dumps({"claims": held, "versions": " ".join(versions)}, sort_keys=True)
    escaped = kept.replace(">", "\\u003e")
    body = f"{text}\n<!-- flowrail {escaped} -->"
    for secret in find_credentials(text):
        raise FlowError(f"The task holds what looks like {secret.kind}, so it was not sent.")
    if len(body) > MAX_BODY:
        raise FlowError(
            f"An issue has at most {MAX_BODY:,} characters, and this has {len(body):,}."
        )
    return body
