"""The plain rules of a Makefile or a justfile. What takes the tool itself to tell is unknown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from flowrail.shell.effects import UNKNOWN, is_known

_MAX_NESTING = 6
_MAX_LINE = 20_000

_MAKE_VARIABLE = re.compile(r"(?:export |override )?([\w.-]+)\s*([:?+!]{0,2})=\s*(.*)")
_MAKE_CONDITION = re.compile(r" *(ifn?def|ifn?eq|else|endif)\b *(.*)")
_MAKE_RULE = re.compile(r"([^\s:=#][^:=#]*)::?([^;#=]*)(?:;(.*)|#.*)?")
_MAKE_REFERENCE = re.compile(r"\$(?:\(([^()$]*)\)|\{([^{}$]*)\}|([^({]))")
_JUST_VARIABLE = re.compile(r"(?:export )?([\w-]+)\s*:=\s*(?:['\"](.*)['\"]$)?.*")
_JUST_RULE = re.compile(r"@?([\w-]+)([^:]*):(?!=)([^#]*)(?:#.*)?")
_JUST_REFERENCE = re.compile(r"\{\{\s*(.*?)\s*\}\}")
_DOLLAR = "\ue00f"


@dataclass
class Rule:
    needs: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)


@dataclass
class Recipes:
    reference: re.Pattern[str]
    variables: dict[str, str]
    rules: dict[str, Rule] = field(default_factory=dict)

    @classmethod
    def from_makefile(
        cls, text: str, given: dict[str, str], read: Callable[[str], str], folder: str
    ) -> Recipes:
        defaults = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "CURDIR": folder}
        recipes = cls(_MAKE_REFERENCE, defaults | {"$": _DOLLAR, "PWD": folder} | given)
        current: list[Rule] = []
        branches: list[bool | None] = []
        for line in _with_includes(text, read):
            if found := _MAKE_CONDITION.match(line):
                recipes._branch(branches, found[1], found[2])
            elif False in branches:
                continue
            elif line.startswith("\t"):
                for rule in current:
                    rule.lines.append(line)
            elif found := _MAKE_VARIABLE.fullmatch(line.partition(" #")[0].strip()):
                name, operator, value = found.groups()
                before = recipes.variables.get(name, "")
                if name not in given and not (operator == "?" and before):
                    values = {"+": f"{before} {value}", "!": UNKNOWN}
                    recipes.variables[name] = values.get(operator, value)
            elif found := _MAKE_RULE.fullmatch(line):
                names = [n for n in recipes.expand(found[1]).split() if not n.startswith(".")]
                current = [recipes.rules.setdefault(n, Rule(variables={"@": n})) for n in names]
                for rule in current:
                    rule.needs += recipes.expand(found[2]).split()
                    rule.lines += filter(None, [found[3]])
        return recipes

    @classmethod
    def from_justfile(cls, text: str, given: Sequence[str]) -> Recipes:
        recipes, rule = cls(_JUST_REFERENCE, {}), Rule()
        for line in text.replace("\\\n", " ").split("\n"):
            if line[:1].isspace():
                rule.lines.append(line)
            elif found := _JUST_VARIABLE.fullmatch(line):
                recipes.variables[found[1]] = UNKNOWN if found[2] is None else found[2]
            elif found := _JUST_RULE.fullmatch(line):
                rule = recipes.rules[found[1]] = Rule(needs=re.findall(r"[\w-]+", found[3]))
                for at, word in enumerate(found[2].split()):
                    name, _, default = word.lstrip("+*$").partition("=")
                    values = given[at:] if word[0] in "+*" else given[at : at + 1]
                    rule.variables[name] = " ".join(values) or default.strip("'\"")
        return recipes

    def _branch(self, branches: list[bool | None], word: str, rest: str) -> None:
        """None is a condition that cannot be told, and both of its sides count."""
        if word == "endif":
            del branches[-1:]
        elif word == "else":
            branches[-1:] = [
                None if rest or not branches or branches[-1] is None else not branches[-1]
            ]
        elif word.endswith("def"):
            branches.append((rest.strip() in self.variables) == (word == "ifdef"))
        else:
            sides = self.expand(rest).strip("() ").split(",")
            is_told = len(sides) == 2 and all(map(is_known, sides))
            is_same = is_told and sides[0].strip() == sides[1].strip()
            branches.append(is_same == (word == "ifeq") if is_told else None)

    def instantiate(self, target: str) -> None:
        """From a pattern rule, such as `deploy-%`."""
        for name, rule in list(self.rules.items()):
            start, is_pattern, end = name.partition("%")
            if is_pattern and (start or end) and target.startswith(start) and target.endswith(end):
                stem = target.removeprefix(start).removesuffix(end)
                self.rules.setdefault(target, replace(rule, variables={"@": target, "*": stem}))

    def lines(self, target: str) -> Iterator[str]:
        """The shell lines of a target and of all that it needs, each once."""
        names = [target]
        for name in names:
            rule = self.rules.get(name, Rule())
            names += [need for need in dict.fromkeys(rule.needs) if need not in names]
        for rule in (self.rules[name] for name in reversed(names) if name in self.rules):
            lines = [self.expand(line, rule).strip().lstrip("@+-") for line in rule.lines]
            if lines and lines[0].startswith("#!"):
                lines = ["\n".join([":", *lines]) if lines[0].endswith("sh") else UNKNOWN]
            yield from (line for line in lines if line and not line.startswith("#"))

    def expand(self, text: str, rule: Rule | None = None) -> str:
        known = self.variables | rule.variables if rule else self.variables

        def value(found: re.Match[str]) -> str:
            name = found[found.lastindex or 0]
            # To make, a variable that was never set is empty, unless it names the program.
            is_option = self.reference is _MAKE_REFERENCE and name.endswith(("ARGS", "FLAGS"))
            return known.get(name, "" if is_option else UNKNOWN)[:_MAX_LINE]

        for _ in range(_MAX_NESTING):
            text = self.reference.sub(value, text, count=100) if len(text) < _MAX_LINE else UNKNOWN
        return text.replace(_DOLLAR, "$")


def _with_includes(text: str, read: Callable[[str], str]) -> Iterator[str]:
    for line in text.replace("\\\n", " ").split("\n"):
        if re.match("-?include ", line):
            for included in filter(is_known, map(read, line.split()[1:20])):
                yield from included.replace("\\\n", " ").split("\n")
        else:
            yield line
