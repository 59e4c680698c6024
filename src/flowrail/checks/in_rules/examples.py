"""A rule's examples, run against its own checks."""

from collections.abc import Iterator

from flowrail.checks.in_rules.code import Source, has_hint
from flowrail.checks.in_rules.commands import typed
from flowrail.checks.policy import Policy
from flowrail.command_patterns import stages_of
from flowrail.errors import FlowError
from flowrail.globs import best_match
from flowrail.rules.check import Check, Subject
from flowrail.rules.rule import Rule
from flowrail.shell.analysis import analyse
from flowrail.text import shorten


def failures_of(rule: Rule, policy: Policy, cwd: str) -> Iterator[str]:
    proven: set[Check] = set()
    for example in rule.examples:
        shown = f"`{shorten(example.text, 80)}`"
        try:
            catching = [c for c in rule.checks if _catches(rule, c, example.text, policy, cwd)]
        except FlowError as error:
            yield f"{shown} could not be judged: {error}."
            continue
        if example.is_bad:
            proven.update(catching)
            if not catching:
                yield f"No check catches the bad example {shown}."
        elif catching:
            yield f"{_named(catching[0])} catches the good example {shown}."
    for check in rule.checks if rule.examples else ():
        if check not in proven:
            yield f"{_named(check)} catches no bad example."


def _named(check: Check) -> str:
    return f"`{check.subject}: {shorten(check.expression, 60)}`"


def _catches(rule: Rule, check: Check, text: str, policy: Policy, cwd: str) -> bool:
    if check.subject is Subject.PATH:
        return bool(best_match(check.files, text.strip()))
    if check.subject is Subject.COMMAND:
        return any(typed(stages_of(check.expression), analyse(text, "sh", cwd, policy.table)))
    sources = (Source(text, grammar) for grammar in check.grammars or [""])
    return has_hint(check, text) and any(source.matches(rule, check) for source in sources)
