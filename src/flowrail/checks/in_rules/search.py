"""Searching syntax trees. ast-grep cannot be interrupted, so it runs in a child that can end."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from flowrail.processes import module_command, module_environment

if TYPE_CHECKING:
    from subprocess import Popen

_idle: list[Popen[bytes]] = []


def search(text: str, grammar: str, rule: object, seconds: float) -> list[tuple[int, str]]:
    """Where each match starts, and how it begins."""
    child = _take_child()
    assert child.stdin
    assert child.stdout
    child.stdin.write(json.dumps([text, grammar, rule, seconds]).encode() + b"\n")
    child.stdin.flush()
    if not (answer := child.stdout.readline()):
        child.communicate()
        raise TimeoutError
    _idle.append(child)
    return [(start, opening) for start, opening in json.loads(answer)]


def _take_child() -> Popen[bytes]:
    """One that waits is kept for the next search. It ends with this process, when its pipe does."""
    from subprocess import DEVNULL, PIPE, Popen

    try:
        while (child := _idle.pop()).poll() is not None:
            child.communicate()
    except IndexError:
        command = module_command("flowrail.checks.in_rules.search_child")
        env = os.environ | module_environment()
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env)
    return child
