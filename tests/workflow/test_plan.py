import pytest

from flowrail.errors import FlowError
from flowrail.workflow.plan import choose, is_numbering, parse_plan
from flowrail.workflow.task_files import name_for

PLAN = """\
# Login
## API
- [x] Add the route
  - [ ] a step
  Done in abc123.
* [ ] Hash passwords
- [ ] Write tests
```markdown
- [ ] an example
```
## UI
1. [X] Add the form
2. [] Write tests
"""


def test_items_are_the_outermost_boxes():
    assert [(item.number, item.title, item.done) for item in parse_plan(PLAN)] == [
        ("1", "Add the route", True),
        ("2", "Hash passwords", False),
        ("3", "API: Write tests", False),
        ("4", "Add the form", True),
        ("5", "UI: Write tests", False),
    ]


def test_the_authors_numbers_are_used():
    items = parse_plan("- [ ] 1.1 One\n- [ ] 1.2 Two\n- [ ] 2.1 Three")
    assert [item.number for item in choose(items, ["1", "2.1"])] == ["1.1", "1.2", "2.1"]


@pytest.mark.parametrize(
    ("selectors", "numbers"),
    [
        (["2"], "2"),
        (["5", "2"], "25"),
        (["items 2-3, and 5"], "235"),
        (["api"], "23"),
        (["HASH"], "2"),
    ],
)
def test_choosing(selectors, numbers):
    assert "".join(item.number for item in choose(parse_plan(PLAN), selectors)) == numbers


@pytest.mark.parametrize(("selector", "fault"), [("9", "no item"), ("tests", "2 items")])
def test_an_unclear_choice_is_refused(selector, fault):
    with pytest.raises(FlowError, match=fault):
        choose(parse_plan(PLAN), [selector])


def test_a_sentence_with_a_number_is_not_a_choice():
    assert not is_numbering("use 2 agents")


@pytest.mark.parametrize(
    ("description", "name"),
    [
        ("I want to work on the Auth bug", "auth-bug.md"),
        ("https://tracker.example/browse/SHOP-12", "shop-12.md"),
        ("../../etc/passwd; $(x)", "etc-passwd-x.md"),
        ("決済を直す", "決済を直す.md"),
        ("", "task.md"),
        ("Claude", "claude-2.md"),
        ("taken", "taken-2.md"),
    ],
)
def test_task_names(description, name):
    assert name_for(description, {"taken.md"}.__contains__) == name
