"""One tool call, as every check sees it. Edits and shell commands have the same effects."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from flowrail.checks.patching import Patching
from flowrail.checks.path_lists import PathList
from flowrail.checks.policy import Policy
from flowrail.checks.rewrites import Rewrite, present_text, rewrite_by
from flowrail.checks.terrain import Terrain
from flowrail.checks.wildcards import is_wild
from flowrail.events import PAST_LIMITS, ToolCall
from flowrail.paths import slashed
from flowrail.redaction import excerpt
from flowrail.shell.effects import REMOVING, UNKNOWN, WRITING, Analysis, Command, Effect, Kind
from flowrail.workflow.sessions import Entry


def quoted(command: Command) -> str:
    return f"`{excerpt(str(command), 120)}`"


@dataclass
class Case:
    call: ToolCall
    cwd: Path
    entry: Entry | None
    policy: Policy
    terrain: Terrain
    state_home: Path

    @cached_property
    def analysis(self) -> Analysis:
        call, cwd = self.call, str(self.cwd)
        found = self._script_analysis
        effects = [
            Effect(kind, self._absolute(path), Command((call.name, self._label(path)), cwd))
            for kind, paths in {
                Kind.READS: call.reads,
                Kind.WRITES: call.writes,
                Kind.DELETES_TREE: call.deletes,
                Kind.MOVES: call.moves,
                Kind.UNKNOWN: call.touches,
            }.items()
            for path in paths
            if kind is not Kind.UNKNOWN or self.terrain.places(self._absolute(path))
        ]
        effects += [Effect(Kind.PROMPTS, cwd, Command((call.name,), cwd), p) for p in call.prompts]
        if call.is_unread:
            effects.append(Effect(Kind.UNREADABLE, cwd, Command((call.name,), cwd), PAST_LIMITS))
        return replace(found, effects=(*effects, *found.effects, *self.patching.effects))

    @cached_property
    def _script_analysis(self) -> Analysis:
        if not (script := self.call.script):
            return Analysis((), ())
        from flowrail.shell.analysis import analyse

        return analyse(script.text, script.language, str(self.cwd), self.policy.table)

    @cached_property
    def patching(self) -> Patching:
        """By `apply_patch`, which is both a tool and a program in the shell."""
        patching = Patching()
        if self.call.patch is not None:
            patching.add(self.call.patch, str(self.cwd))
        for effect in self._script_analysis.effects:
            if effect.kind is Kind.PATCHES:
                patching.add(effect.subject, effect.path)
        return patching

    @property
    def is_analysed(self) -> bool:
        return "analysis" in vars(self)

    def effects(self, *kinds: Kind) -> list[Effect]:
        if self._kinds.isdisjoint(kinds):
            return []
        return [effect for effect in self.analysis.effects if effect.kind in kinds]

    @cached_property
    def _kinds(self) -> set[Kind]:
        return {effect.kind for effect in self.analysis.effects}

    def is_by_shell(self, effect: Effect) -> bool:
        return effect.command.words[0] != self.call.name

    @cached_property
    def rewrites(self) -> list[Rewrite]:
        """The text that the call puts in files, where that is known."""
        call, written = self.call, {effect.path for effect in self.effects(*WRITING)}
        own = [rewrite_by(call, self._absolute(path)) for path in call.writes[:1] if call.content]
        own += [Rewrite(self._absolute(path), before, after) for path, before, after in call.edits]
        own += self.patching.rewrites
        written -= {path for path, _, _ in call.edits}
        texts = {p: t for p, t in self.analysis.contents.items() if p in written and t != UNKNOWN}
        return [*own, *(Rewrite(path, present_text(path), text) for path, text in texts.items())]

    def listed(self, paths: PathList, effects: Iterable[Effect]) -> Iterator[tuple[Effect, str]]:
        """Each effect that reaches a listed path, with the first such place."""
        for effect in effects if paths else ():
            if place := next(filter(paths.holds, self.reach(effect, with_ignored=True)), None):
                yield effect, place

    def reach(self, effect: Effect, with_ignored: bool = False) -> Iterator[str]:
        """The places that an effect names, and then the files that a wildcard or folder holds."""
        terrain, path = self.terrain, effect.target
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        is_folder |= effect.command.words[0] == "mkdir"
        for place in dict.fromkeys([terrain.place(effect.path), terrain.place(path)]):
            if place:
                yield place + "/" * is_folder
        spreads = (is_wild(path) and self.is_by_shell(effect)) or (
            is_folder and effect.kind in REMOVING
        )
        if spreads and terrain.place(path) is not None:
            top = str(terrain.project.root_at(Path(path)))
            yield from (slashed(os.path.relpath(f, top)) for f in terrain.files(path, with_ignored))

    def _absolute(self, path: str) -> str:
        return slashed(os.path.join(self.cwd, os.path.expanduser(path)))

    def _label(self, path: str) -> str:
        return self.terrain.label(self._absolute(path))
