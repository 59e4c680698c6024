"""What is being written or typed: secrets, and sheer size."""

import re
from collections.abc import Iterator

from flowrail.checks.case import Case
from flowrail.checks.guards.guard import DEFAULT, Finding, Guard
from flowrail.credentials import Credential, find_credentials
from flowrail.events import Action
from flowrail.shell.effects import UNKNOWN
from flowrail.text import added_lines, count

_TEST_FILE = re.compile(
    r"(?i)(^|[/_.-])((conf)?tests?|testdata|specs?|e2e|cy|stories|fixtures?|mocks?|examples?)[/_.-]"
)


def _secrets(case: Case) -> Iterator[Finding]:
    terrain = case.terrain
    settled: set[str] = set()
    for rewrite in case.rewrites:
        path, before, after = rewrite.path, rewrite.before, rewrite.after
        present = find_credentials(after)
        settled.update(each.value for each in present)
        found = [each for each in present if each.value not in before]
        # A file that git ignores, or that lies outside the project, is where a secret belongs.
        if found and terrain.place(path) is not None and not terrain.ignored([path]):
            label = terrain.label(path)
            is_test = _TEST_FILE.search(label)
            yield from (_finding(label, each) for each in found if each.has_shape or not is_test)
    for rewrite in case.patching.rewrites if case.call.script else ():
        # A patch spells out the secret that it removes.
        settled.update(each.value for each in find_credentials(rewrite.before))
    unplaced = "" if case.call.writes else case.call.content
    for each in find_credentials(case.call.script.text if case.call.script else unplaced):
        if each.value not in settled:
            yield _finding("this call", each)


def _finding(where: str, credential: Credential) -> Finding:
    text = f"{where} holds what looks like {credential.kind} ({credential.hint})."
    return Finding(text, Action.DENY if credential.is_sure else Action.ASK)


def _large_edit(case: Case) -> Iterator[Finding]:
    limit = case.policy.large_edit_lines
    for rewrite in case.rewrites:
        path, before, after = rewrite.path, rewrite.before, rewrite.after
        if before.count("\n") + after.count("\n") < limit or case.terrain.place(path) is None:
            continue
        old, new = before.splitlines(), after.splitlines()
        is_appended = after[:1] == UNKNOWN
        changed = max(
            added_lines(old, new).total(), 0 if is_appended else added_lines(new, old).total()
        )
        if changed > limit:
            yield Finding(f"this changes {count(changed, 'line')} of {case.terrain.label(path)}.")


GUARDS = [
    Guard(
        "secrets",
        DEFAULT,
        Action.DENY,
        "A private key or a provider's token in a command, or added to a file that git does not "
        "ignore. A password-like value, or a token that looks made up, is only put to the user. "
        "Reports show at most four characters from each end.",
        "Read it from the environment or from a file that git ignores.",
        _secrets,
    ),
    Guard(
        "large-edit",
        DEFAULT,
        Action.WARN,
        "One edit that adds or removes more than `large_edit_lines` lines of a file.",
        "Smaller steps are easier to review and to undo.",
        _large_edit,
    ),
]
