"""A fingerprint of what each check is set to, so that a simulation can tell which have changed."""

from flowrail.checks.guards import GUARDS
from flowrail.checks.judgement import OWN_CHECKS
from flowrail.checks.policy import Policy
from flowrail.checks.policy_loading import SETTINGS
from flowrail.contracts.contract import Contract
from flowrail.engine.scene import Scene
from flowrail.rules.catalog import Catalog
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
    terms |= {RULE + rule.name: rule.version for rule in catalog.enforcing}
    terms |= {CONTRACT: contract.version} if contract.clauses else {}
    return {name: fingerprint(text)[:8] for name, text in terms.items()}


class Terms:
    """They are journalled when they change, and each call's entry names them."""

    def __init__(self) -> None:
        self._latest: tuple[tuple[Policy, Catalog, Contract], dict[str, str], str] | None = None

    def recorded(self, scene: Scene) -> str:
        sources = scene.policy, scene.catalog, scene.contract
        if not (
            self._latest and all(a is b for a, b in zip(self._latest[0], sources, strict=True))
        ):
            terms = terms_of(*sources)
            self._latest = sources, terms, fingerprint(repr(terms))
        _, terms, name = self._latest
        if scene.session.terms != name:
            scene.workspace.record({"event": "terms", "terms": name, "checks": terms})
            with scene.workspace.editing(scene.origin.session_id) as records:
                records.session.terms = name
        return name
