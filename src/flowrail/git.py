"""Questions to git. None of them changes a repository or takes its lock."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from flowrail.errors import FlowError

MAX_SECONDS = 10

# A cloned repository may hold a bare one, whose settings could name programs to run.
_SAFE = ("--no-optional-locks", "-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=")


@dataclass(frozen=True)
class Git:
    folder: str
    repository: str = ""
    """For a folder that has none of its own."""
    _answers: dict[object, str] = field(default_factory=dict, compare=False)

    def ask(self, *arguments: str, lines: Iterable[str] = ()) -> str:
        """Answers are remembered, so an instance serves one moment."""
        question = arguments, b"".join(os.fsencode(line) + b"\0" for line in lines)
        if question not in self._answers:
            self._answers[question] = self._run(*question)
        return self._answers[question]

    def _run(self, arguments: tuple[str, ...], stdin: bytes) -> str:
        import subprocess

        borrowed = ["--git-dir", self.repository, "--work-tree", "."] if self.repository else []
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *_SAFE, *borrowed, *arguments],
                input=stdin,
                capture_output=True,
                timeout=MAX_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise FlowError(f"git {arguments[0]} took over {MAX_SECONDS} s") from None
        except (OSError, ValueError) as error:
            raise FlowError(f"git did not start: {error}") from None
        if done.returncode not in (0, 1):  # Status 1 is how git says "none".
            raise FlowError(f"git {arguments[0]}: {os.fsdecode(done.stderr).strip()}")
        return os.fsdecode(done.stdout)

    def names(self, subcommand: str, *arguments: str, lines: Iterable[str] = ()) -> list[str]:
        return self.ask(subcommand, "-z", *arguments, lines=lines).split("\0")[:-1]

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        asked = "".join(f"{blob}\n" for blob in ids).encode()
        answer, found = io.BytesIO(os.fsencode(self._run(("cat-file", "--batch"), asked))), {}
        while heading := answer.readline().decode().split():
            if heading[-1] == "missing":
                raise FlowError(f"git lacks the object {heading[0]}")
            found[heading[0]] = answer.read(int(heading[-1]) + 1)[:-1]
        return found

    def committed_text(self, name: str, commit: str = "HEAD") -> str:
        """Empty if it has no such file."""
        blob = self.ask("rev-parse", "--quiet", "--verify", f"{commit}:{name}").strip()
        return self.blobs([blob])[blob].decode(errors="replace") if blob else ""

    def commit(self, revision: str) -> str:
        """Empty if there is none."""
        wanted = f"{revision}^{{commit}}"
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", wanted).strip()

    def branch(self, reference: str = "HEAD") -> str:
        return self.ask("symbolic-ref", "--quiet", "--short", reference).strip()

    def short_name(self, revision: str) -> str:
        return self.ask(
            "rev-parse", "--verify", "--abbrev-ref", "--end-of-options", revision
        ).strip()

    def changes(self, *arguments: str) -> dict[str, str]:
        """The status letters of each path that is not as it was committed, from the top."""
        options = ("--porcelain", "--no-renames", "--untracked-files=all")
        return {line[3:]: line[:2] for line in self.names("status", *options, *arguments)}
