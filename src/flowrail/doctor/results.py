"""What the doctor finds."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"
    """Switched off on purpose, or not set up."""
    OFF = "off"


@dataclass(frozen=True)
class Result:
    subject: str
    status: Status
    detail: str
    cure: str = ""


def ok(subject: str, detail: str) -> Result:
    return Result(subject, Status.OK, detail)


def note(subject: str, detail: str, cure: str = "") -> Result:
    return Result(subject, Status.NOTE, detail, cure)


def off(subject: str, detail: str, cure: str) -> Result:
    return Result(subject, Status.OFF, detail, cure)
