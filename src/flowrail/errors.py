"""What goes wrong, in words for the user."""

from dataclasses import dataclass


class FlowError(Exception):
    """A refusal or failure whose message names the cause and is shown as it is."""


@dataclass(frozen=True)
class Problem:
    """A fault in a file that the user keeps. The rest of the project goes on working."""

    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"
