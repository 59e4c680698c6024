"""Whichever way a header is written and saved, it means the same."""

import json
import tempfile
from pathlib import Path

import yaml
from hypothesis import given
from hypothesis import strategies as st

from flowrail.rules.note import Note, NoteKind, parse_note
from flowrail.rules.parsing import parse_rule
from flowrail.rules.sources import Source
from flowrail.storage import read_text

GLOBS = ["**/*.ts", "*.{c,h}", "src/**", "app/[id]/**", "文書/*.md", "my docs/*", "[a-c]/x", "@a/*"]
WORDS = ["on", "no", "404", "1.10", "c#", "C++", "@Inject", "don't", "миграция", "決済", "a:b"]
WORDS += ["null", "~", "👩‍🎨", "50%", "%s", "&&", "big query", "שלום", "<div>", "x²", "-rf"]
PROSE = [*WORDS, "when:", "`Money`", '"so"', "(a,", "b)", "*bold*", "[x]", "{y}", "-", "a\\b", "#4"]


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


def dumped(value, **style):
    """As a program writes it, folded lines and all."""
    return yaml.safe_dump({"k": value}, **style).removeprefix("k:").rstrip("\n")


LISTS = [
    lambda items: " " + ", ".join(items),
    lambda items: " " + ",".join(items),
    lambda items: f" [{', '.join(items)}]",
    lambda items: " " + quoted(items),
    lambda items: " " + json.dumps(items),
    lambda items: " " + quoted(", ".join(items)),
    lambda items: "".join(f"\n- {item}" for item in items),
    lambda items: "".join(f"\n\n\t- {quoted(item)}  # why" for item in items),
    lambda items: " |" + "".join(f"\n  {item}" for item in items),
    lambda items: dumped(items, allow_unicode=True),
    lambda items: dumped(items, default_flow_style=None, width=30),
]
TEXTS = [
    lambda text: f" {text}",
    lambda text: f" {quoted(text)}",
    lambda text: f" >-\n  {text}",
    lambda text: dumped(text, allow_unicode=True, width=30),
    lambda text: dumped(text, width=30),
]


def lists_of(items):
    return st.lists(st.sampled_from(items), min_size=1, max_size=5, unique=True)


@st.composite
def saved(draw, text):
    """The text as an editor may leave it on disk, read back."""
    text = draw(st.sampled_from(["", "\n", " \n\n"])) + text
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig"]))))
        return read_text(Path(file.name), 100_000)


@given(lists_of(GLOBS), lists_of(WORDS), lists_of(PROSE).map(" ".join), st.data())
def test_every_dialect_gives_the_same_rule(globs, words, prose, data):
    def one_of(*choices):
        return data.draw(st.sampled_from(choices))

    def field(names, styles, value):
        name = one_of(str, str.upper, str.title)(one_of(*names))
        return f"{name}{one_of(':', ' :')}{one_of(*styles)(value)}"

    prose = f"Use {prose}"
    fields = [
        field(["patterns", "globs", "paths", "applyTo"], LISTS, globs),
        field(["keywords"], LISTS, words),
        field(["relevance", "description"], TEXTS, prose),
    ]
    header = one_of("\n", "\n\n", "\n# a comment\n").join(data.draw(st.permutations(fields)))
    text = data.draw(saved(f"---{one_of('', ' ')}\n{header}\n---\nBody.\n\n---\nMore."))
    rule, problems = parse_rule("r", "r.md", text, False, Source("project", Path()))
    assert problems == []
    assert (list(rule.patterns), list(rule.keywords), rule.relevance) == (globs, words, prose)
    assert rule.body == "Body.\n\n---\nMore."


@given(st.sampled_from(NoteKind), st.integers(1, 999), lists_of(PROSE), st.data())
def test_a_note_is_read_as_it_was_written(kind, count, tags, data):
    note = Note("n", "# Title\n\n---\nText.", kind, count, tuple(tags), other={"by": tags[0]})
    assert parse_note("n", "n.md", data.draw(saved(note.text))) == (note, [])
