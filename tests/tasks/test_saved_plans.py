"""A plan gives the same items however it is written, and an edit changes only what it names."""

from hypothesis import given
from hypothesis import strategies as st

from flowrail.tasks.editing import Edits, edited
from flowrail.tasks.task import Task

TITLES = [
    "Add it",
    "Вход",
    "決済を直す",
    "Fix `a[x]`",
    "אבג",
    "Ship ✅",
    "Read [it](a.md)",
]
HEADINGS = ["## {}", "### {} ###", "##\u00a0{}", "## **{}**", "{}\n---", "## {}  "]
BULLETS = ["- ", "* ", "+ ", "1. ", "12) ", "-\t", "-   ", "-\u00a0"]
BOXES = {
    True: ["[x]", "[X]", "[ x]", "[x ]", "[х]", "[✓]"],
    False: ["[ ]", "[]", "[\u3000]", "[  ]"],
}
NOT_ITEMS = [
    "",
    "\n",
    "    - [ ] a step\n",
    "Some words.\n",
    "- [a link](x.md)\n",
    "```md\n- [ ] an example\n```\n",
    "````\n```\n- [ ] an example\n```\n````\n",
    "```\n```md\n- [ ] an example\n```\n",
    "```pytest``` runs them.\n",
    "<!--\n- [ ] put aside\n-->\n",
    "<!-- - [ ] put aside -->\n",
]


@st.composite
def plans(draw):
    """A text, and the titles and ticks that it is meant to have."""

    def one_of(choices):
        return draw(st.sampled_from(choices))

    titles = draw(st.lists(st.sampled_from(TITLES), min_size=1, unique=True))
    meant = [(title, draw(st.booleans())) for title in titles]
    name = one_of(["Docs and tests", "DOCS AND TESTS", "Docs\u00a0and  tests"])
    text = f"# Login\n\n{one_of(HEADINGS).format(name)}\n"
    for title, is_done in meant:
        text += f"{one_of(BULLETS)}{one_of(BOXES[is_done])} {title}{one_of(['', '  '])}\n"
        text += one_of(NOT_ITEMS)
    return text, meant


def ticks(text):
    return [(item.title, item.done) for item in Task("t", text).items]


@given(plans())
def test_the_items_are_those_that_the_author_sees(plan):
    text, meant = plan
    assert ticks(text) == meant
    assert len(Task("t", text).tail) == len(meant)


@given(plans(), st.data())
def test_a_tick_changes_one_line_and_can_be_taken_back(plan, data):
    text, meant = plan
    at = data.draw(st.integers(0, len(meant) - 1))
    title, was_done = meant[at]
    done, reopened = Edits(done=[str(at + 1)]), Edits(reopened=[str(at + 1)])
    flipped = edited(Task("t", text), reopened if was_done else done)
    assert ticks(flipped) == [*meant[:at], (title, not was_done), *meant[at + 1 :]]
    assert sum(a != b for a, b in zip(text.split("\n"), flipped.split("\n"), strict=True)) == 1
    assert ticks(edited(Task("t", flipped), done if was_done else reopened)) == meant
