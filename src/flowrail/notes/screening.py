"""What a note has to pass. It will be read by every teammate's agent as the team's own word."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from flowrail.credentials import find_credentials
from flowrail.rules.rule import Rule
from flowrail.upkeep.overlaps import contradictions
from flowrail.upkeep.statements import statements_of
from flowrail.upkeep.wording import hidden_text, wording_faults


def dangers_in(rule: Rule) -> Iterator[str]:
    for found in find_credentials(f"{rule.relevance}\n{rule.body}"):
        yield f"It holds what looks like {found.kind} ({found.hint})."
    yield from (finding.message for finding in hidden_text(rule))
    faults = (fault for statement in statements_of(rule) for fault in wording_faults(statement))
    yield from dict.fromkeys(fault.message for fault in faults if fault.code == "injection")


def conflicts_of(new: Rule, existing: Iterable[Rule]) -> Iterator[str]:
    """A note may surface beside any rule, so it is compared as if it were always on."""
    own = replace(new, always=True, path="", version="new")
    statements = (each for rule in (*existing, own) for each in statements_of(rule))
    # A note's title is often all that it says.
    said = [each for each in statements if each.is_prose or each.rule.is_note]
    for finding in contradictions(said):
        if finding.path == own.path and not finding.message.startswith(":"):
            yield f"It contradicts what is on record: {finding.message}"
