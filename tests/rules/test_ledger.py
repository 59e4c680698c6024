import re

from hypothesis import given
from hypothesis import strategies as st

from flowrail.rules.ledger import SEPARATOR, Ledger
from flowrail.rules.pieces import size
from flowrail.rules.rule import Rule
from tests.support import dynamic_rules

bodies = st.builds(
    lambda piece, times: (piece * times).strip(),
    st.sampled_from(["word ", "a line\n", "🙂", "x", "one\n\ntwo"]),
    st.integers(1, 9000),
)


@given(st.lists(bodies, max_size=5))
def test_everything_arrives_once_and_no_reply_is_over_the_cap(texts):
    rules = [Rule(f"r{n}", f"r{n}", "", False, body, "v1") for n, body in enumerate(texts)]
    ledger, blocks = Ledger(), []
    while sent := [block.text for block in ledger.send(rules, room=9900, now=0)]:
        assert size(SEPARATOR.join(sent)) <= 9900
        blocks += sent
    assert sorted(dynamic_rules("\n".join(blocks))) == [rule.name for rule in rules]
    for rule in rules:
        parts = [block.partition("\n")[2] for block in blocks if f"[{rule.name}]" in block]
        text = re.sub(r"\n\[The rest is in.*\]", "", "".join(parts))
        assert sorted("".join(text.split())) == sorted("".join(rule.body.split()))
