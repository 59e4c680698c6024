"""From a file's text to a rule. What is sound in a faulty file is kept, and the fault is named."""

import re
from typing import Any

from flowrail.errors import FlowError, Problem
from flowrail.globs import Glob, compile_pattern
from flowrail.phase import Phase
from flowrail.rules.rule import EVERYONE, MAIN, SUBAGENTS, Rule
from flowrail.text import did_you_mean, fingerprint, shorten

_SIGNALS = ("patterns", "keywords", "relevance")
_FOR_READERS = ("name", "title", "description")


def parse_rule(name: str, path: str, text: str, always: bool) -> tuple[Rule | None, list[Problem]]:
    from flowrail.rules.header import KEYS, HeaderError, split_header

    try:
        header, body = split_header(text)
    except HeaderError as error:
        return None, [Problem(path, error.line, f"{error} The rule is off.")]
    if not body.strip():
        return None, [Problem(path, 1, "The rule has no text.")]

    fields = _Fields(header, path, text)
    for key in header:
        if key not in (*KEYS, *_FOR_READERS):
            fields.report(key, f"`{key}` is not a rule key.{did_you_mean(key, KEYS)}")
    rule = Rule(
        name=name,
        path=path,
        always=always,
        body=body.strip(),
        version=fingerprint(text.strip()),
        patterns=fields.patterns,
        globs=fields.globs(),
        keywords=fields.items("keywords"),
        relevance=" ".join(" ".join(fields.strings("relevance")).split()),
        audience=fields.audience(),
        phases=fields.phases(),
    )
    signals = [key for key in _SIGNALS if getattr(rule, key)]
    if always and signals:
        fields.report(signals[0], f"`{signals[0]}` has no effect in always/. Use dynamic/.")
    elif not (always or signals or fields.problems):
        fields.report("", "Nothing selects this rule. Give it patterns, keywords or relevance.")
    return rule, fields.problems


class _Fields:
    def __init__(self, header: dict[str, Any], path: str, text: str) -> None:
        self._header, self._path, self._text = header, path, text
        self.problems: list[Problem] = []
        self.patterns = self.items("patterns")

    def report(self, key: str, message: str) -> None:
        found = re.search(rf"(?im)^{re.escape(key)}[ \t]*:", self._text)
        line = self._text.count("\n", 0, found.start()) + 1 if found else 1
        self.problems.append(Problem(self._path, line, message))

    def strings(self, key: str) -> list[str]:
        value = self._header.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in values):
            self.report(key, f"`{key}` must be text, or a list of text.")
        return [item for item in values if isinstance(item, str)]

    def items(self, key: str) -> tuple[str, ...]:
        from flowrail.rules.header import split_list

        lines = (line for value in self.strings(key) for line in value.split("\n"))
        return tuple(item for line in lines for item in split_list(line))

    def globs(self) -> tuple[Glob, ...]:
        globs: list[Glob] = []
        for pattern in self.patterns:
            try:
                globs += compile_pattern(pattern)
            except FlowError as error:
                self.report("patterns", f"`{shorten(pattern, 60)}` is left out. {error}")
        if globs and not any(glob.includes for glob in globs):
            self.report("patterns", "Negations alone match nothing. Put `**` before them.")
        return tuple(globs)

    def audience(self) -> tuple[str, ...]:
        """Any other word is an agent's type, so only near misses can be told from those."""
        roles = []
        for word in map(str.lower, self.items("audience")):
            role = SUBAGENTS if word == "subagent" else word
            known = (EVERYONE, MAIN, SUBAGENTS)
            if role not in known and (hint := did_you_mean(role, known)):
                self.report("audience", f"`{role}` is read as an agent's type.{hint}")
            roles.append(role)
        return tuple(roles)

    def phases(self) -> tuple[Phase, ...]:
        phases = []
        for word in self.items("phases"):
            try:
                phases.append(Phase(word.lower()))
            except ValueError:
                self.report("phases", f"`{word}` is not a phase. They are {', '.join(Phase)}.")
        return tuple(phases)
