"""Everything that is wrong with a project's rules."""

from collections.abc import Iterator

from flowrail.config import Config
from flowrail.rules.catalog import Catalog
from flowrail.rules.outline import sections_of
from flowrail.rules.pieces import BLOCK_SIZE
from flowrail.rules.rule import Rule
from flowrail.text import tokens_in
from flowrail.upkeep.findings import Finding
from flowrail.upkeep.inventory import Inventory
from flowrail.upkeep.overlaps import contradictions, duplicates
from flowrail.upkeep.statements import statements_of
from flowrail.upkeep.wording import hidden_text, wording_faults

MAX_ALWAYS_ON_TOKENS = 2_000
MAX_SECTION_LINES = 50


def lint(catalog: Catalog, inventory: Inventory, config: Config) -> list[Finding]:
    found = [Finding(p.path, p.line, "broken", p.message) for p in catalog.problems]
    rules = sorted(catalog.rules.values(), key=lambda rule: not rule.always)
    statements = [statement for rule in rules for statement in statements_of(rule)]
    for rule in rules:
        found += [*hidden_text(rule), *_signal_faults(rule, inventory, config), *_size_faults(rule)]
    found += (fault for statement in statements for fault in wording_faults(statement))
    prose = [statement for statement in statements if statement.is_prose]
    found += [*duplicates(prose), *contradictions(prose), *_always_on_cost(catalog)]
    found += (
        Finding(hidden.path, 1, "never-fires", f"{winner.path} has its name, and wins.")
        for hidden, winner in catalog.shadowed
        if hidden.body != winner.body
    )
    shipped = {rule.path for rule in rules if rule.source == "shipped"}
    return sorted(finding for finding in set(found) if finding.path not in shipped)


def _signal_faults(rule: Rule, inventory: Inventory, config: Config) -> Iterator[Finding]:
    if rule.always or rule.is_loaded_by_host:
        return
    patterns = [pattern for pattern in rule.patterns if not pattern.startswith("!")]
    dead = [pattern for pattern in patterns if not inventory.has_match(pattern, rule.scope)]
    is_judged = rule.relevance and (config.relevance_local or config.relevance_enabled)
    has_path = inventory.holds_any(rule.globs, rule.scope)
    if dead:
        listed = ", ".join(f"`{pattern}`" for pattern in dead)
        yield Finding(rule.path, 1, "dead-glob", f"No file matches {listed}.")
    if not (has_path or rule.keywords or rule.checks or is_judged) and (patterns or rule.relevance):
        cause = "both relevance tiers are off" if rule.relevance else "it has no other signal"
        yield Finding(rule.path, 1, "never-fires", f"Nothing here can select it: {cause}.")


def _size_faults(rule: Rule) -> Iterator[Finding]:
    if len(rule.body) <= BLOCK_SIZE:
        return
    message = f"It has about {tokens_in(rule.body):,} tokens, and does not fit in one reply."
    yield Finding(rule.path, rule.first_line, "costly", message)
    line = rule.first_line
    for section in sections_of(rule.body):
        if (length := section.text.count("\n")) > MAX_SECTION_LINES:
            yield Finding(rule.path, line, "long-section", f"This section has {length} lines.")
        line += length


def _always_on_cost(catalog: Catalog) -> Iterator[Finding]:
    total = sum(tokens_in(rule.body) for rule in catalog.always)
    if total > MAX_ALWAYS_ON_TOKENS:
        largest = max(catalog.always, key=lambda rule: len(rule.body))
        message = f"Always-on rules cost about {total:,} tokens a session, and this one the most."
        yield Finding(largest.path, largest.first_line, "costly", message)
