"""GitHub's REST API, through the user's own `gh` and login. Text goes in on stdin, as JSON."""

import itertools
import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email import message_from_string
from email.message import Message
from pathlib import Path
from typing import Any

from flowrail.errors import FlowError
from flowrail.processes import on_path
from flowrail.redaction import excerpt

PAGE_SIZE = 100
LONGEST_PAUSE_SECONDS = 5

_NO_LOGIN = 4


class RefusedError(FlowError):
    def __init__(self, status: int, content: Any) -> None:
        fields = content if isinstance(content, dict) else {}
        said = excerpt(str(fields.get("message")), 200).rstrip(".")
        # That is also how it answers a stranger about a private repository.
        hint = " Run `gh auth login`, as someone with write access." * (status in (401, 403, 404))
        super().__init__(f"GitHub answered {status}: {said}.{hint}")
        self.status = status
        self.is_duplicate = "already_exists" in str(fields.get("errors"))


@dataclass(frozen=True)
class Gh:
    folder: Path
    """`gh` takes the repository from its git remotes, or from the user's GH_REPO."""
    seconds: float = 20

    def call(self, method: str, path: str, body: object = None) -> Any:
        for is_retry in False, True:
            status, headers, content = self._run(method, path, body)
            is_spent = headers["x-ratelimit-remaining"] == "0"
            if not (status in (403, 429) and (is_spent or headers["retry-after"] or status == 429)):
                break
            reset = float(headers["x-ratelimit-reset"] or 0) - time.time() if is_spent else 60
            pause = float(headers["retry-after"] or reset)
            if is_retry or pause > LONGEST_PAUSE_SECONDS:
                until = time.strftime("%H:%M:%S", time.localtime(time.time() + pause))
                raise FlowError(f"GitHub's rate limit is reached. Try again after {until}.")
            time.sleep(max(0, pause))
        if status >= 300:
            raise RefusedError(status, content)
        return content

    def listed(self, path: str) -> Iterator[Any]:
        for page in itertools.count(1):
            yield from (found := self.call("GET", f"{path}&per_page={PAGE_SIZE}&page={page}"))
            if len(found) < PAGE_SIZE:
                return

    def _run(self, method: str, path: str, body: object) -> tuple[int, Message, Any]:
        if not (program := on_path("gh")):
            raise FlowError("Tasks are kept on GitHub here, and `gh` is not on PATH.")
        command = [
            program,
            "api",
            "--include",
            f"--method={method}",
            f"repos/{{owner}}/{{repo}}/{path}",
        ]
        plain = {k: v for k, v in os.environ.items() if k not in ("CLICOLOR_FORCE", "GH_FORCE_TTY")}
        try:
            done = subprocess.run(
                [*command, *["--input=-"] * (body is not None)],
                input=json.dumps(body),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=self.folder,
                env=plain,
                timeout=self.seconds,
            )
        except subprocess.TimeoutExpired:
            raise FlowError(f"GitHub did not answer within {self.seconds:g} s.") from None
        if done.returncode == _NO_LOGIN:
            raise FlowError("`gh` is not logged in. Run `gh auth login`.")
        if not done.stdout.startswith("HTTP/"):
            raise FlowError(f"gh: {excerpt(done.stderr, 300)}")
        head, _, text = done.stdout.partition("\n\n")
        status_line, _, headers = head.partition("\n")
        content = None
        with suppress(ValueError):
            content = json.loads(text)
        return int(status_line.split()[1]), message_from_string(headers), content
