"""The shell's own commands that change what it remembers."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from flowrail.shell.arguments import Arguments
from flowrail.shell.effects import UNKNOWN, is_known
from flowrail.shell.outcomes import Outcome
from flowrail.shell.scope import POSITIONAL, Scope
from flowrail.shell.trace import Trace


class Invocation(NamedTuple):
    words: list[str]
    scope: Scope
    stdin: str
    trace: Trace


def _change_folder(call: Invocation) -> Outcome:
    scope, operands = call.scope, Arguments.parse(call.words, ()).operands
    folder = (scope.value("OLDPWD") or UNKNOWN) if operands == ["-"] else [*operands, "~"][0]
    moved = scope.inside(folder)
    # After `cd missing; rm -r *`, the shell is still where it was.
    is_sure = not is_known(moved.cwd) or "*" in moved.cwd or call.trace.is_folder(moved.cwd)
    return Outcome([moved], [] if is_sure else [scope])


def _push_folder(call: Invocation) -> Outcome:
    outcome, stack = _change_folder(call), (*call.scope.folder_stack, call.scope.cwd)
    return outcome._replace(passed=[replace(outcome.passed[0], folder_stack=stack)])


def _pop_folder(call: Invocation) -> Outcome:
    *stack, folder = call.scope.folder_stack or (call.scope.cwd,)
    return Outcome([replace(call.scope.inside(folder), folder_stack=tuple(stack))], [])


def _read(call: Invocation) -> Outcome:
    arguments = Arguments.parse(call.words, ("-a", "-d", "-n", "-p", "-t", "-u"))
    names, scope = [*arguments.values("-a"), *arguments.operands] or ["REPLY"], call.scope
    line = call.stdin.partition("\n")[0] if len(names) == 1 else UNKNOWN
    for name in names:
        scope = scope.set(name, line)
    return Outcome([scope], [call.scope])


def _read_lines(call: Invocation) -> Outcome:
    name = [*Arguments.parse(call.words, ("-d", "-n", "-s")).operands, "MAPFILE"][0]
    return Outcome([call.scope.set(name, *call.stdin.splitlines())], [])


def _set(call: Invocation) -> Outcome:
    arguments, scope = Arguments.parse(call.words, ("-o",)), call.scope
    if arguments.has("-e") or "errexit" in arguments.values("-o") or "+e" in call.words:
        scope = replace(scope, stops_on_error="+e" not in call.words)
    return Outcome(
        [scope.set(POSITIONAL, *arguments.operands) if "--" in call.words else scope], []
    )


def _shift(call: Invocation) -> Outcome:
    given, count = call.scope.get(POSITIONAL), "".join(call.words[:1]) or "1"
    rest = given[int(count) :] if given is not None and count.isdecimal() else (UNKNOWN,)
    return Outcome([call.scope.set(POSITIONAL, *rest)], [])


def _unset(call: Invocation) -> Outcome:
    emptied = dict.fromkeys(call.words, ())
    return Outcome([replace(call.scope, variables={**call.scope.variables, **emptied})], [])


def _leave(_: Invocation) -> Outcome:
    return Outcome([], [])


BUILTINS: dict[str, Callable[[Invocation], Outcome]] = {
    "cd": _change_folder,
    "set-location": _change_folder,
    "pushd": _push_folder,
    "popd": _pop_folder,
    "read": _read,
    "mapfile": _read_lines,
    "readarray": _read_lines,
    "set": _set,
    "shift": _shift,
    "unset": _unset,
    "exit": _leave,
    "continue": _leave,
    "break": _leave,
    "return": _leave,
}
