"""From a file's text to a rule. What is sound in a faulty file is kept, and the fault is named."""

import re
from typing import Any

from flowrail.errors import FlowError, Problem
from flowrail.globs import Glob, compile_pattern
from flowrail.phase import Phase
from flowrail.rules.check import Check, Example
from flowrail.rules.outline import title_of
from flowrail.rules.rule import EVERYONE, MAIN, SUBAGENTS, Rule
from flowrail.rules.sources import Source
from flowrail.text import did_you_mean, fingerprint, shorten

_FOR_READERS = ("name", "title")
_SPELLINGS = {"applyto": "applyTo", "alwaysapply": "alwaysApply"}


def parse_rule(
    name: str, path: str, text: str, always: bool, source: Source
) -> tuple[Rule | None, list[Problem]]:
    from flowrail.rules.header import PATTERN_KEYS, HeaderError, split_header

    try:
        header, body = split_header(text)
    except HeaderError as error:
        return None, [Problem(path, error.line, f"{error} The rule is off.")]
    fields = _Fields(header, path, text)
    if source.is_foreign and not body.strip():
        body = fields.line("description")  # Some put all that they have to say there.
    if not body.strip() and source.name != "local":
        return None, [] if source.is_foreign else [Problem(path, 1, "The rule has no text.")]

    fields.check_keys(source.is_foreign)
    is_pinned = fields.always_applies()
    is_in_always, always = always and not is_pinned, always or is_pinned
    globs, keywords = fields.globs(), fields.items("keywords")
    relevance = fields.line("relevance") or fields.line("description")
    if is_in_always and not source.is_foreign:
        for key in sorted(header.keys() & {*PATTERN_KEYS, "keywords", "relevance"})[:1]:
            fields.report(key, f"`{key}` has no effect in always/. Use dynamic/.")
    checks, examples = ((), ()) if source.is_foreign else (fields.checks(name), fields.examples())
    telling = _without_catch_alls(globs)
    if not (always or telling or keywords or relevance):
        if globs or source.is_foreign:
            relevance = shorten(title_of(body.strip()), 200)
        elif body.strip() and not (checks or fields.problems):
            fields.report("", "Nothing selects this rule. Give it patterns, keywords or relevance.")
    if always and source.scope:
        always, telling = False, tuple(compile_pattern("**"))
    rule = Rule(
        name=source.scope + name,
        label=name,
        path=path,
        always=always,
        body=body.strip(),
        version=fingerprint(text.strip()),
        patterns=fields.patterns,
        globs=telling,
        keywords=keywords,
        relevance=relevance,
        audience=fields.audience(),
        phases=fields.phases(),
        checks=checks,
        examples=examples,
        first_line=text.count("\n", 0, len(text.rstrip()) - len(body.strip())) + 1,
        source=source.name,
        scope=source.scope,
        is_foreign=source.is_foreign,
    )
    return rule, fields.problems


def _without_catch_alls(globs: tuple[Glob, ...]) -> tuple[Glob, ...]:
    """Most public rules have one, so it says nothing. With exceptions, it was meant."""
    if not all(glob.includes for glob in globs):
        return globs
    return tuple(glob for glob in globs if glob.specificity)


class _Fields:
    def __init__(self, header: dict[str, Any], path: str, text: str) -> None:
        from flowrail.rules.header import PATTERN_KEYS

        self._header, self._path, self._text = header, path, text
        self.problems: list[Problem] = []
        self._pattern_keys = [key for key in PATTERN_KEYS if key in header]
        found = (pattern for key in self._pattern_keys for pattern in self.items(key))
        self.patterns = tuple(dict.fromkeys(found))

    def check_keys(self, is_foreign: bool) -> None:
        """Another tool has keys of its own, so there only a near miss is a fault."""
        from flowrail.rules.header import KEYS, NESTED_KEYS

        keys = KEYS if is_foreign else (*KEYS, *NESTED_KEYS)
        for key in self._header:
            if key not in (*keys, *_FOR_READERS):
                hint = did_you_mean(key, [_SPELLINGS.get(known, known) for known in keys])
                if hint or not is_foreign:
                    self.report(key, f"`{key}` is not a rule key.{hint}")

    def always_applies(self) -> bool:
        word = self.line("alwaysapply").lower()
        if word not in ("", "true", "false", "yes", "no"):
            self.report("alwaysapply", "`alwaysApply` must be true or false.")
        return word in ("true", "yes")

    def line(self, key: str) -> str:
        return " ".join(" ".join(self.strings(key)).splitlines()).strip()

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
                self.report(self._pattern_keys[0], f"`{shorten(pattern, 60)}` is left out. {error}")
        if globs and not any(glob.includes for glob in globs):
            self.report(
                self._pattern_keys[0], "Negations alone match nothing. Put `**` before them."
            )
        return tuple(globs)

    def checks(self, name: str) -> tuple[Check, ...]:
        from flowrail.rules.check_parsing import parse_check

        listed, checks = self._header.get("checks") or [], []
        for number, fields in enumerate(listed if isinstance(listed, list) else [listed], 1):
            try:
                checks.append(parse_check(fields, self.patterns, f"This breaks the rule {name}."))
            except FlowError as error:
                self.report("checks", f"Check {number} is off. {error}")
        return tuple(checks)

    def examples(self) -> tuple[Example, ...]:
        from flowrail.rules.check_parsing import parse_examples

        try:
            return parse_examples(self._header.get("examples") or {})
        except FlowError as error:
            self.report("examples", str(error))
            return ()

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
