"""A fingerprint of what each check is set to, so that a simulation can tell which have changed."""

import operator

from flowrail.checks.guards import GUARDS
from flowrail.checks.judgement import OWN_CHECKS
from flowrail.checks.policy import Policy
from flowrail.checks.policy_loading import SETTINGS
from flowrail.contracts.contract import Contract
from flowrail.engine.scene import Scene
from flowrail.journal.seals import Json
from flowrail.rules.catalog import Catalog
from flowrail.rules.check import Check
from flowrail.text import fingerprint

CONTRACT = "contract"
RULE = "rule "


def terms_of(policy: Policy, catalog: Catalog, contract: Contract) -> dict[str, str]:
    """Only checks that are on have one."""
    programs = repr(policy.table.own_rows)
    values = repr([getattr(policy, name) for name in SETTINGS if name != "presets"])
    terms = dict.fromkeys(OWN_CHECKS, programs)
    for name, guard in GUARDS.items():
        if action := guard.action_under(policy):
            terms[name] = f"{action} {values} {programs}"
    terms |= {
        RULE + rule.name: repr(list(map(_essence, rule.checks))) for rule in catalog.enforcing
    }
    terms |= {CONTRACT: contract.version} if contract.clauses else {}
    return {name: fingerprint(text)[:8] for name, text in terms.items()}


def _essence(check: Check) -> tuple[object, ...]:
    return (
        check.subject,
        check.expression,
        check.action,
        check.files,
        check.grammars,
        check.hint,
        check.unless,
    )


class Terms:
    """Each entry that a check judged names them. They stand in every file that has such entries."""

    def __init__(self) -> None:
        self._latest: tuple[tuple[Policy, Catalog, Contract], Json] | None = None

    def entry_for(self, scene: Scene) -> Json:
        sources = scene.policy, scene.catalog, scene.contract
        if not (self._latest and all(map(operator.is_, self._latest[0], sources))):
            entry = {"checks": terms_of(*sources), "scoring": vars(scene.contract.scoring)}
            self._latest = sources, {"event": "terms", "terms": fingerprint(repr(entry))} | entry
        return self._latest[1]

    def record(self, scene: Scene, file: int) -> None:
        entry = self.entry_for(scene)
        if scene.session.terms != (mark := f"{entry['terms']} {file}"):
            scene.workspace.record(entry)
            with scene.workspace.editing(scene.origin.session_id) as records:
                records.session.terms = mark
