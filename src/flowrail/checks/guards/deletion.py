"""Deleting what neither git nor a build can bring back."""

import os
import re
from collections.abc import Iterator

from flowrail.checks.case import Case
from flowrail.checks.guards.guard import DEFAULT, Finding, Guard, finding
from flowrail.checks.terrain import Terrain
from flowrail.checks.wildcards import is_wild, reaches
from flowrail.events import Action
from flowrail.shell.effects import REMOVING, UNKNOWN, Effect, Kind, is_known
from flowrail.text import first_few

# With more paths than this, one question to git about them all comes first.
FEW_PATHS = 5

_REBUILT = r"node_modules|__pycache__|\.(\w+_cache|next|nuxt|turbo|tox|nox|terraform|venv)"
_DISPOSABLE = re.compile(
    rf"(^|/)({_REBUILT}|\.cache|Caches|DerivedData|htmlcov|[^/]*\.egg-info|\.npm|\.pnpm-store"
    r"|\.cargo/(registry|git)|\.gradle/caches|\.m2/repository|go/pkg/mod|\.nuget/packages"
    r"|apt/lists|var/cache)(/|$)|^~/tmp/"
    r"|(\.(py[cod]|py\[\w+\]|o|class|log|tmp|bak|orig|rej|swp|pid|sock|DS_Store|coverage)|[^/]~)$"
)
# Source folders have these names too.
_OUTPUT = r"(^|/)(venv|dist|build|target|coverage|tmp)"
_PRECIOUS = re.compile(r"(^|/)\.env(\.(?!example|sample|test)[\w.]+)?$|\.(pem|key|tfstate)$")
_GIT_FOLDER = re.compile(
    r"(^|/)\.git($|/(?!hooks\b|rebase-|[A-Z_]+_(HEAD|MSG)$|.*\.(lock|log|pid)$))"
)
_HOME_SETTINGS = re.compile(
    r"~/\.((ba|z)shrc|\w*profile|gitconfig|(ssh|aws|kube)/(config|credentials|id_\w+|authorized_keys))$"
)


def _irrecoverable_deletion(case: Case) -> Iterator[Finding]:
    terrain, effects = case.terrain, case.effects(*REMOVING, Kind.REPLACES)
    for effect in effects:
        path = effect.target
        loss = _evident_loss(terrain, effect, path)
        if loss is None and _may_hold_work(case, effect, path):
            is_clean = len(effects) > FEW_PATHS and terrain.is_surely_clean(path)
            loss = "" if is_clean else _lost_work(terrain, effect, path)
        if loss:
            verb = {Kind.MOVES: "moves", Kind.REPLACES: "overwrites"}.get(effect.kind, "deletes")
            yield finding(effect, f"{verb} {loss}")


def _evident_loss(terrain: Terrain, effect: Effect, path: str) -> str | None:
    is_tree, label = effect.kind is Kind.DELETES_TREE, terrain.label(path)
    is_sweep = is_tree or (effect.kind is Kind.DELETES and path.endswith("/*"))
    if not is_known(path) and (effect.command.scripted or not is_sweep):
        return ""
    if not is_known(path[0]):
        return "" if _is_output(path) else "a folder whose name cannot be told"
    place = terrain.place(path)
    if place is None:
        return _loss_outside(terrain, effect, path, label)
    if _GIT_FOLDER.search(place) or (is_tree and reaches(place, ".git")):
        return "the whole project" if place in ("**/*", "**") else "the repository's history"
    is_whole = terrain.covers_project(path) or place in ("*", UNKNOWN)
    return "the whole project" if is_whole and is_tree else None


def _loss_outside(terrain: Terrain, effect: Effect, path: str, label: str) -> str:
    if effect.kind is Kind.REPLACES:
        return label if _HOME_SETTINGS.match(label) else ""
    root = terrain.temporary_root(path)
    if terrain.covers_project(path) and effect.kind is not Kind.DELETES:
        return f"{label}, and with it the whole project"
    if root:
        is_all = path in (root, f"{root}/*", f"{root}/{UNKNOWN}")
        return "every program's temporary files" if is_all and effect.kind in REMOVING else ""
    if effect.kind is Kind.MOVES:
        return label if reaches(path, terrain.home) or path.count("/") == 1 else ""
    return "" if _is_output(label) else f"{label}, outside the project"


def _is_output(path: str) -> bool:
    return bool(_DISPOSABLE.search(path) or re.search(rf"{_OUTPUT}(/\*)?$", path))


def _may_hold_work(case: Case, effect: Effect, path: str) -> bool:
    terrain = case.terrain
    if effect.kind is Kind.MOVES:
        return False
    if effect.kind is Kind.REPLACES and not is_wild(path):
        # Overwriting one file is how a shell edits, and `[ -f .env ] || cp` overwrites none.
        is_tested = re.search(rf"-[efs] +\S*{re.escape(os.path.basename(path))}", case.call.text)
        if is_tested or effect.command.scripted or not _PRECIOUS.search(path):
            return False
    is_there = is_wild(path) or not is_known(path) or os.path.lexists(path)
    return is_there and not re.search(rf"(^|/)({_REBUILT})(/|$)", terrain.place(path) or "")


def _lost_work(terrain: Terrain, effect: Effect, path: str) -> str:
    # Agents delete their own scratch files by name all the time.
    is_named_file = os.path.isfile(path) or os.path.islink(path)
    lost = [
        name
        for name, status in terrain.uncommitted(path, effect.kind is Kind.DELETES_TREE).items()
        if _is_work(name, status, is_named_file)
    ]
    for worktree in terrain.worktrees_under(path) if not is_named_file else ():
        changes = terrain.uncommitted(worktree).items()
        lost += [f"{os.path.basename(worktree)}/{n}" for n, s in changes if _is_work(n, s, False)]
    return f"uncommitted work ({', '.join(first_few(lost, 3))})" if lost else ""


def _is_work(name: str, status: str, is_named_file: bool) -> bool:
    is_built = re.search(rf"{_OUTPUT}/", name) and not re.search(r"(^|/)(src|lib|app)/", name)
    if status in ("??", "!!") and (is_built or _DISPOSABLE.search(name)):
        return False
    if status in ("??", "!!") and _PRECIOUS.search(name):
        return True
    return not is_named_file if status == "??" else status[1] in "MTAU"


GUARDS = [
    Guard(
        "irrecoverable-deletion",
        DEFAULT,
        Action.ASK,
        "Deleting the project, its `.git`, uncommitted changes, a folder or wildcard of untracked "
        "files, an uncommitted `.env` or key, or anything outside the project. Committed files, "
        "build output, caches and temporary files pass, and so does one untracked file by name.",
        "That cannot be undone. Commit or move what should be kept, or name a narrower path.",
        _irrecoverable_deletion,
    )
]
