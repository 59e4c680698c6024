"""Reading, searching and writing a project's notes."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from flowrail.engine.workspace import Workspace
from flowrail.errors import FlowError, Problem
from flowrail.notes.screening import conflicts_of, dangers_in
from flowrail.record_files import Records
from flowrail.rules.note import Note, NoteKind, parse_note
from flowrail.rules.ranking.terms import terms_of, tokens
from flowrail.rules.rule import NOTES
from flowrail.rules.shelf import MAX_RULE_BYTES
from flowrail.storage import create_text, locked, read_text, rewrite_text
from flowrail.text import did_you_mean
from flowrail.workflow.sessions import ensure_ignored
from flowrail.workflow.task_files import name_for, tasks_in

MAX_TITLE = 200
MAX_CHARACTERS = 20_000
MAX_WRITES_A_MINUTE = 10
MAX_FOUND = 10

_ARTICLES = {"a", "an", "the"}


@dataclass(frozen=True)
class Capture:
    title: str
    text: str = ""
    kind: NoteKind | None = None
    tags: Sequence[str] = ()
    supersedes: str = ""
    replaces: bool = False
    """The text takes the place of an earlier one, and is not added to it."""


@dataclass
class RecentWrites:
    times: list[float] = field(default_factory=list)


class Book:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._project = workspace, workspace.project
        self._folder = self._project.confine(self._project.flow / NOTES)
        self.problems: list[Problem] = []

    def notes(self) -> list[Note]:
        """The most often captured first."""
        found, self.problems = [], []
        for path in (self._folder / name for name in tasks_in(self._folder)):
            label = self._project.label(path)
            try:
                text = read_text(self._project.confine(path), MAX_RULE_BYTES)
            except (FlowError, OSError) as error:
                self.problems.append(Problem(label, 1, str(error)))
                continue
            note, faults = parse_note(path.stem, label, text)
            found += [note] if note else []
            self.problems += faults
        return sorted(found, key=lambda note: -note.count)

    def find(self, name: str) -> Note:
        known = {note.id.lower(): note for note in self.notes()}
        if note := known.get(Path(name).name.lower().removesuffix(".md")):
            return note
        raise FlowError(f"There is no note `{name[:80]}`.{did_you_mean(name, known)}")

    def search(self, query: str) -> list[Note]:
        """Those with the very words first, then those that the ranking finds close."""
        from flowrail.rules.ranking.ranker import CLOSE, Ranker

        notes, wanted = self.notes(), _terms(query)
        by_name = {note.as_rule().name: note for note in notes}
        matches = Ranker([note.as_rule() for note in notes]).best(query, len(notes))
        scores = {by_name[match.rule.name].id: match.score for match in matches}

        def has_words(note: Note) -> bool:
            text = " ".join([note.body, *note.tags])
            return query.casefold() in text.casefold() or bool(wanted and wanted <= _terms(text))

        ranked = [(has_words(note), scores.get(note.id, 0), note) for note in notes]
        ranked.sort(key=lambda each: each[:2], reverse=True)
        return [note for is_exact, score, note in ranked if is_exact or score > CLOSE][:MAX_FOUND]

    def capture(self, capture: Capture) -> Note:
        """A title that is there already, in any case or inflection, raises its count."""
        title, text = " ".join(capture.title.split()).lstrip("# "), capture.text.strip()
        if not 0 < len(title) <= MAX_TITLE:
            raise FlowError(f"A note needs a title of up to {MAX_TITLE} characters.")
        with self.locked():
            notes = self.notes()
            old = self.find(capture.supersedes) if capture.supersedes else None
            alike = (n for n in notes if not n.superseded_by and _gist(n.title) == _gist(title))
            earlier = next((note for note in alike if note != old), None)
            note = self._captured(earlier, replace(capture, title=title, text=text))
            compared = [n for n in notes if n != old and not (capture.replaces and n == earlier)]
            self._screen(note, replace(note, body=f"# {title}\n\n{text}"), compared)
            self._count_write()
            self.save(note)
            if old:
                self.save(replace(old, superseded_by=note.id))
        return note

    def save(self, note: Note) -> None:
        path = self._project.confine(self._folder / f"{note.id}.md")
        if not create_text(path, note.text):
            rewrite_text(Path(os.path.realpath(path)), note.text)

    @contextmanager
    def locked(self) -> Iterator[None]:
        ensure_ignored(self._project.confine(self._project.flow))
        with locked(self._project.confine(self._project.flow / "notes.lock")):
            yield

    def _captured(self, earlier: Note | None, capture: Capture) -> Note:
        body, tags = f"# {capture.title}\n\n{capture.text}".strip(), _tags(capture.tags)
        if not earlier:
            taken = {name.lower() for name in tasks_in(self._folder)}
            name = name_for(capture.title, taken.__contains__).removesuffix(".md")
            return Note(name, body, capture.kind or NoteKind.LEARNING, tags=tags)
        if not capture.replaces:
            is_known = _paragraphs(capture.text) <= _paragraphs(earlier.body)
            body = earlier.body if is_known else f"{earlier.body}\n\n{capture.text}"
        return replace(
            earlier,
            body=body,
            kind=capture.kind or earlier.kind,
            count=earlier.count + (not capture.replaces),
            tags=_tags([*earlier.tags, *tags]),
        )

    def _screen(self, whole: Note, added: Note, notes: list[Note]) -> None:
        if len(whole.text) > MAX_CHARACTERS:
            raise FlowError(
                f"A note has at most {MAX_CHARACTERS:,} characters. Nothing was written."
            )
        rules = self._workspace.catalog().rules.values()
        existing = [*rules, *(note.as_rule() for note in notes if note.is_current)]
        faults = list(dangers_in(replace(added.as_rule(), relevance=" ".join(added.tags))))
        if conflicts := list(conflicts_of(added.as_rule(), existing)):
            faults += [*conflicts, "If a note is out of date, use --supersedes ID or --replace."]
        if faults:
            raise FlowError("\n  ".join(["The note was not written.", *dict.fromkeys(faults)]))

    def _count_write(self) -> None:
        records, now = Records(self._workspace.state), time.time()
        recent = records.get(RecentWrites, "note-writes")
        recent.times = [at for at in recent.times if 0 <= now - at < 60]
        if len(recent.times) >= MAX_WRITES_A_MINUTE:
            raise FlowError(
                f"{MAX_WRITES_A_MINUTE} notes have been written in the last minute, so this was "
                "not. Keep to what a teammate would need."
            )
        recent.times.append(now)
        with suppress(OSError):  # A sandbox may allow the project and nothing else.
            self._workspace.make_state()
            records.save()


def _terms(text: str) -> set[str]:
    return {terms_of(word)[0] for word in tokens(text.lower()) if word not in _ARTICLES}


def _gist(title: str) -> list[str]:
    words = [
        word for word in re.findall(r"[^\W_]+|[+#<>=%]", title.casefold()) if word not in _ARTICLES
    ]
    return [terms_of(word)[0] if word.isascii() and word.isalpha() else word for word in words] or [
        title
    ]


def _paragraphs(text: str) -> set[str]:
    return {" ".join(paragraph.split()) for paragraph in text.split("\n\n")} - {""}


def _tags(tags: Sequence[str]) -> tuple[str, ...]:
    words = (" ".join(tag.split()) for listed in tags for tag in listed.split(","))
    return tuple(dict.fromkeys(filter(None, words)))
