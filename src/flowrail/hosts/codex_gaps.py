"""What a project has set up that does not work in Codex. The user is told as a session starts."""

from flowrail.engine.workspace import Workspace
from flowrail.phase import Phase
from flowrail.text import first_few

MAX_NAMED = 5

NO_WORKFLOW = (
    "Flow's commands and phases need Claude Code, so nothing was started and nothing is locked. "
    "Its rules and guards hold in Codex too."
)


def what_is_off(workspace: Workspace) -> str:
    """Empty if nothing is."""
    catalog, clauses = workspace.catalog(), workspace.contract().clauses
    has_models = workspace.config().relevance_enabled
    gaps = {
        "rules for a phase are not sent": [
            rule.name
            for rule in catalog.rules.values()
            if rule.phases and Phase.NONE not in rule.phases
        ],
        "no model judges relevance, so only local signals select": [
            rule.name for rule in catalog.rankable if not has_models
        ],
        "contract clauses that read the transcript are not enforced": [
            clause.name for clause in clauses if clause.needs_transcript
        ],
    }
    lines = [
        f"- {gap}: {', '.join(first_few(names, MAX_NAMED))}" for gap, names in gaps.items() if names
    ]
    return "\n".join(["in Codex, some of this project's set-up is off.", *lines]) if lines else ""
