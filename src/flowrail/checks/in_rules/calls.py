"""The rules' checks on a tool call."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice

from flowrail.checks.case import Case, quoted
from flowrail.checks.in_rules.code import (
    Change,
    TooSlowError,
    Violation,
    code_checks_on,
    path_violations,
)
from flowrail.checks.in_rules.commands import typed
from flowrail.checks.judgement import Judgement
from flowrail.checks.rewrites import Rewrite
from flowrail.command_patterns import stages_of
from flowrail.errors import FlowError
from flowrail.events import Action, Verdict
from flowrail.rules.check import Check, Subject
from flowrail.rules.rule import Rule
from flowrail.shell.effects import WRITING
from flowrail.text import first_few

MAX_LISTED = 10
MAX_PLACES = 5_000


def enforce(judgement: Judgement, case: Case, rules: Sequence[Rule]) -> list[Violation]:
    """Add the checks' verdicts to the judgement, and return what they found."""
    if not (rules and case.is_analysed):
        return []
    found = [*_in_commands(case, rules), *_in_paths(judgement, case, rules)]
    for rewrite in case.rewrites:
        found += _in_rewrite(judgement, case, rules, rewrite)
    judgement.verdicts += objections(found)
    return found


def objections(violations: Sequence[Violation]) -> Iterator[Verdict]:
    for (rule, check), alike in groupby(violations, key=lambda violation: violation[:2]):
        reason = f"{check.message} (see {rule.path})\n{_listed(list(alike))}"
        yield Verdict(rule.label, check.action, reason, rule.name)


def in_change(
    judgement: Judgement,
    rules: Sequence[Rule],
    place: str,
    before: str,
    after: str,
    is_prose: bool = False,
) -> list[Violation]:
    """Exemptions, and checks that could not run, go straight into the judgement."""
    try:
        change = Change(place, before, after, is_prose)
    except FlowError as error:
        judgement.faults.append(f"the rules' checks were skipped: {error}.")
        return []
    found: list[Violation] = []
    exemptions: dict[Rule, list[Violation]] = {}
    for rule, check in code_checks_on(rules, place):
        try:
            found += change.violations(rule, check)
        except TooSlowError as error:
            _note_time_out(judgement, rule, check, f"could not judge {place}: {error}.")
        if added := change.exemptions(rule, check):
            exemptions[rule] = added
    for rule, added in exemptions.items():
        reason = f"this exempts code from the rule, which is the user's call.\n{_listed(added)}"
        judgement.verdicts.append(Verdict(rule.label, Action.ASK, reason, rule.name))
    return found


def _listed(violations: Sequence[Violation]) -> str:
    return "\n".join(dict.fromkeys(first_few(violations, MAX_LISTED)))


def _in_commands(case: Case, rules: Sequence[Rule]) -> Iterator[Violation]:
    for rule in rules:
        for check in (check for check in rule.checks if check.subject is Subject.COMMAND):
            for command in typed(stages_of(check.expression), case.analysis):
                if not rule.scope or f"{case.terrain.place(command.cwd)}/".startswith(rule.scope):
                    yield Violation(rule, check, quoted(command))


def _in_paths(judgement: Judgement, case: Case, rules: Sequence[Rule]) -> Iterator[Violation]:
    rules = [rule for rule in rules if any(c.subject is Subject.PATH for c in rule.checks)]
    places = (place for effect in case.effects(*WRITING) for place in case.reach(effect))
    try:
        for place in islice(places, MAX_PLACES) if rules else ():
            yield from path_violations(rules, place)
    except FlowError as error:
        judgement.faults.append(f"the rules' path checks could not run: {error}.")


def _in_rewrite(
    judgement: Judgement, case: Case, rules: Sequence[Rule], rewrite: Rewrite
) -> list[Violation]:
    place, own = case.terrain.place(rewrite.path), Judgement()
    if not (place and code_checks_on(rules, place)):
        return []
    found = in_change(own, rules, place, *rewrite.whole_texts, rewrite.is_prose)
    # Asking git costs more than the checks, so it comes last.
    with suppress(FlowError):
        if (found or own != Judgement()) and case.terrain.ignored([rewrite.path]):
            return []
    judgement.verdicts += own.verdicts
    judgement.faults += own.faults
    return found


def _note_time_out(judgement: Judgement, rule: Rule, check: Check, what: str) -> None:
    judgement.faults.append(f"a check in {rule.path} {what}")
    if check.action is not Action.WARN:
        judgement.verdicts.append(Verdict(rule.label, Action.ASK, f"its check {what}", rule.name))
