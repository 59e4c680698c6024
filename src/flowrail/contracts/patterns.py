"""A contract's pattern, which names tools, commands or a pipeline."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from flowrail.checks.case import Case, quoted
from flowrail.checks.in_rules.commands import named_by
from flowrail.command_patterns import names, stages_of
from flowrail.errors import FlowError
from flowrail.shell.effects import Command

MAX_LENGTH = 500

_RUNS_ITS_INPUT = re.compile(
    r"(sudo +)?(\*?(ba|z|da|k|fi)?sh|python[\d.]*|node|perl|ruby)\b\S*( .*)?"
)
_PERMISSION = re.compile(r"(\w+)\((.+)\)")
_TOOL = re.compile(r"[A-Z][a-z]\S*|\S*__\S*")
_WORD_EDGE = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[\W_])|(?=[\W_])")


class Pattern:
    """`|` separates alternatives. Before an interpreter, or between spaces, it is a pipe."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise FlowError(f"A pattern is over {MAX_LENGTH} characters.")
        self.text = text
        if permission := _PERMISSION.fullmatch(text):
            if permission[1] != "Bash":
                raise FlowError("Only Bash takes an argument in brackets. Use a constraint.")
            text = re.sub(r"[: ]\*$", "", permission[2])
        parts = [part.strip() for part in text.split("|")]
        has_tool = any(_TOOL.fullmatch(part) for part in parts)
        is_fed = parts[1:] and not has_tool and _RUNS_ITS_INPUT.fullmatch(parts[-1])
        self._tools = [] if is_fed or permission else [p.lower().replace("[", "[[]") for p in parts]
        commands = [f"{part} | {parts[-1]}" for part in parts[:-1]] if is_fed else parts
        commands = [text] if " | " in text and not has_tool else commands
        self._reading = " or ".join(f"`{command}`" for command in commands)
        # `*DROP TABLE*` is about a command's text, and names no program.
        self._phrases = [c.lower() for c in commands if re.match(r"\*+[^-*|][^|]*$", c)]
        plain = (
            c.lower() if c.isupper() else c for c in commands if c.lower() not in self._phrases
        )
        self._commands = list(map(stages_of, plain))

    def __str__(self) -> str:
        """As it was read."""
        return self._reading

    def is_tool(self, name: str) -> bool:
        return any(fnmatchcase(name.lower(), glob) for glob in self._tools)

    def is_in_tool(self, name: str) -> bool:
        """Any run of whole words: `deploy` is in mcp__cloud__deploy, and `sh` is not in Bash."""
        edges = sorted({0, len(name), *(edge.start() for edge in _WORD_EDGE.finditer(name))})
        likely = [g for g in self._tools if max(re.split(r"[*?]", g), key=len) in name.lower()]
        runs = (name[start:end].lower() for start in edges for end in edges if start < end)
        return bool(likely) and any(fnmatchcase(run, glob) for run in runs for glob in likely)

    def is_command(self, command: Command) -> bool:
        whole = (stages[0] for stages in self._commands if len(stages) == 1)
        return self._is_phrase_of(command) or any(names(each, command.words) for each in whole)

    def commands_in(self, case: Case) -> Iterator[Command]:
        analysis = case.analysis
        for stages in self._commands if analysis.commands else ():
            yield from named_by(stages, analysis)
        yield from filter(self._is_phrase_of, analysis.commands if self._phrases else ())

    def found_in(self, case: Case) -> str:
        """What it matches, of the tool and the commands that the agent typed."""
        if any(map(self.is_in_tool, case.call.names)):
            return f"the tool {case.call.name}"
        return next((quoted(c) for c in self.commands_in(case) if not c.scripted), "")

    def _is_phrase_of(self, command: Command) -> bool:
        text = " ".join(command.words).lower()
        return any(fnmatchcase(text, phrase) for phrase in self._phrases)
