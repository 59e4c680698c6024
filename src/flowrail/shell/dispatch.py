"""From a program's words to its effects, by the table."""

import itertools
import re
from collections.abc import Sequence

from flowrail.shell.arguments import Arguments
from flowrail.shell.call import Call, Shell
from flowrail.shell.effects import DOWNLOADED, UNKNOWN, Command, Kind
from flowrail.shell.handlers import HANDLERS
from flowrail.shell.handlers.interpreters import run_executable
from flowrail.shell.handlers.tasks import run_unread_task
from flowrail.shell.scope import Scope
from flowrail.shell.table import SETUP_VERBS, Clause, Program, Table, first_operand

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_INSTALLED = re.compile(rf"(^[/~{UNKNOWN}]|node_modules|vendor|env|\.tox).*(bin|Scripts)/[^/]+$")
_ASKS_FOR_HELP = re.compile(r"([\w:-]+\0){0,3}--?help|--version|-version|version")
_ENDING = re.compile(r"(?<=.)@.*|\.(exe|cmd|bat|phar)$")


def run_program(shell: Shell, words: Sequence[str], scope: Scope, stdin: str) -> str:
    """Record the effects, and return what would be printed."""
    shell.trace.step()
    # Wrappers such as `env` and `sudo` take assignments before the command.
    assignments = list(itertools.takewhile(bool, map(_ASSIGNMENT.fullmatch, words)))
    for assignment in filter(None, assignments):
        scope = scope.set(assignment[1], assignment[2])
    if not (words := words[len(assignments) :]):
        return UNKNOWN
    command = Command(tuple(words), scope.cwd, scope.scripted)
    shell.trace.commands.append(command)
    call = Call(shell, command, scope, stdin, Arguments(words[1:], [], []))
    call.output = DOWNLOADED if DOWNLOADED in stdin else UNKNOWN
    program = _find(shell.table, words[0])
    if not program and "/" in words[0]:
        run_executable(call)
    elif words[0].startswith(DOWNLOADED):
        call.does(Kind.RUNS_DOWNLOAD)
    elif not (len(words) < 6 and _is_help(words, program)):
        _apply_rows(call, program)
    return call.output


def _is_help(words: Sequence[str], program: Program | None) -> bool:
    # To a known program, `version` may be a file's name.
    is_operand = program and words[-1] == "version"
    return not is_operand and bool(_ASKS_FOR_HELP.fullmatch("\0".join(words[1:])))


def _find(table: Table, word: str) -> Program | None:
    name = _ENDING.sub("", word.rpartition("/")[2].lower())
    if word.startswith("@"):
        return table.find(name)  # A scoped package, as npx takes it.
    if "/" in word and not _INSTALLED.search(word):
        return table.find(f"./{name}")
    # python3.12 is python, and mkfs.ext4 is mkfs.
    names = (name, name.rstrip("0123456789.-"), re.sub(r"^(mkfs|newfs)[._].*", r"\1", name))
    return next(filter(None, map(table.find, (*names, *[f"./{name}"] * ("/" in word)))), None)


def _apply_rows(call: Call, program: Program | None) -> None:
    matches = program.match(call.command.words[1:]) if program else []
    for clause, call.arguments in sorted(matches, key=lambda m: m.clause.verb not in SETUP_VERBS):
        _apply(call, clause)
    is_judged = any(clause.verb not in SETUP_VERBS for clause, _ in matches)
    if is_judged or call.command.words[1:2] in (("version",), ("help",)):
        return
    for (verb, selectors), call.arguments in reversed(matches):
        if verb == "else":
            HANDLERS[selectors[0]](call)
            return
    call.does(Kind.UNKNOWN)


def _apply(call: Call, clause: Clause) -> None:
    verb, selectors = clause
    match verb:
        case "passes" | "values" | "else":
            pass
        case "with" | "first":
            HANDLERS[selectors[0]](call)
        case "in":
            for folder in _select(call, selectors):
                call.scope = call.scope.inside(folder)
        case "runs" if selectors[0].startswith("$"):
            call.output = call.run(call.arguments.rest(first_operand(selectors[0])))
        case "runs":
            call.output = call.run([*selectors, *call.arguments.rest(0)])
        case "shell":
            for text in _select(call, selectors):
                call.output = call.run_text(text)
        case "task":
            run_unread_task(call, _select(call, selectors))
        case "prints":
            call.output = "\n".join(_select(call, selectors))
        case "lists":
            found = _select(call, selectors)
            call.output = "\n".join(_files_at(call, word) for word in found) or call.output
        case _ if selectors:
            call.each(Kind(verb), _select(call, selectors))
        case _:
            call.does(Kind(verb))


def _files_at(call: Call, word: str) -> str:
    return f"{word.rstrip('/')}/**/*" if call.trace.is_folder(call.path(word)) else word


def _select(call: Call, selectors: Sequence[str]) -> list[str]:
    found: list[str] = []
    for selector in selectors:
        if selector != "or":
            found += _values(call, selector)
        elif found:
            break
    return found


def _values(call: Call, selector: str) -> list[str]:
    if selector.startswith("-"):
        return call.arguments.values(*selector.split("|"))
    if selector.endswith("="):
        return [word.removeprefix(selector) for word in call.operands if word.startswith(selector)]
    if selector == "$in":
        return [call.stdin]
    if selector == "$last":
        return call.operands[-1:]
    if selector.startswith("$"):
        rest = call.operands[first_operand(selector) :]
        return rest[:1] if selector[1:].isdigit() else rest
    return [selector.replace("?", UNKNOWN)]
