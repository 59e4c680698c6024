"""A task as a GitHub issue: its id is the title, and its text and claims are the body."""

import json
import re
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote

from flowrail.credentials import find_credentials
from flowrail.errors import FlowError
from flowrail.phase import Phase
from flowrail.tasks.gh import Gh, RefusedError
from flowrail.tasks.task import Task
from flowrail.text import fingerprint
from flowrail.workflow.sessions import Entry
from flowrail.workflow.task_files import is_task_id

MAX_BODY = 65_536
LOCK_WAIT_SECONDS = 15
ABANDONED_SECONDS = 120

_CLAIMS = re.compile(r"(?m)^<!-- flowrail claims (.*) -->$")

Issue = dict[str, Any]


class Issues:
    def __init__(self, gh: Gh, label: str) -> None:
        self._gh, self._label = gh, label

    def listed(self, state: str) -> list[Issue]:
        """Of two with one title, the older is the task."""
        path = f"issues?labels={quote(self._label)}&state={state}&sort=created&direction=asc"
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
    claims = {}
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        for session, (focus, seen) in json.loads(_CLAIMS.findall(body)[-1]).items():
            titles = tuple(map(str, focus))
            claims[session] = Entry(Phase.PLANNED, f"{name}.md", titles, seen=float(seen))
    text = f"{_CLAIMS.sub('', body).strip()}\n"
    return Task(name, text, issue["html_url"], issue["state"] == "closed", claims)


def body_of(text: str, claims: Mapping[str, Entry]) -> str:
    held = {session: [each.focus, each.seen] for session, each in claims.items() if each.focus}
    listed = json.dumps(held, sort_keys=True).replace(">", "\\u003e")
    body = _CLAIMS.sub("", text).strip() + f"\n\n<!-- flowrail claims {listed} -->" * bool(held)
    if secrets := [found for found in find_credentials(text) if found.has_shape]:
        raise FlowError(f"The task holds what looks like {secrets[0].kind}, so it was not sent.")
    if len(body) > MAX_BODY:
        raise FlowError(
            f"An issue has at most {MAX_BODY:,} characters, and this has {len(body):,}."
        )
    return body
