import time

import pytest

from tests.support import Conversation

DENIED = "flowrail hook"


def test_low_trust_turns_a_warning_into_a_question_until_it_is_earned_back(chat):
    for _ in range(4):
        assert chat.bash(DENIED).denied
    assert chat.write("a.ts", "let a: any").decision == "pass"
    said = chat.write("a.ts", "let a: any")
    assert (said.decision, said.checks) == ("ask", ["type-safety"])
    assert "trust has fallen to 0.28" in said.reason
    assert chat.subagent().write("a.ts", "let a: any").decision == "pass"
    for _ in range(4):
        assert chat.bash("ls").decision == "pass"
    assert chat.write("a.ts", "let a: any").decision == "pass"


def test_trust_drifts_back_while_the_agent_is_idle(chat, monkeypatch):
    for _ in range(6):
        chat.bash(DENIED)
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert chat.write("a.ts", "let a: any").decision == "pass"


def test_waiting_for_rules_costs_no_trust(repo):
    for number in range(8):
        repo.rule(f"r{number}", f"patterns: {number}.md\nchecks:\n  - regex: TODO")
    talk = Conversation(repo)
    assert all(talk.write(f"{number}.md").denied for number in range(8))
    talk.end_batch()
    assert talk.write("0.md", "TODO").decision == "pass"


def delegate(agent, name, agent_type, brief):
    said = agent.tool("Agent", subagent_type=agent_type, prompt=brief)
    child = agent.subagent(name, agent_type)
    child.send("SubagentStart")
    return child, said.notice


@pytest.mark.parametrize(
    ("chain", "finding"),
    [
        ([("a", "Fix it"), ("a", "Fix a part"), ("b", "Read")], ""),
        ([("a", "Fix it"), ("b", "Look"), ("a", "Mend")], "in a circle: main > a > b > a"),
        ([("a", "Fix it"), ("b", "fix it!")], "in a circle"),
        ([("a", "1"), ("b", "2"), ("c", "3"), ("d", "4")], "4 levels deep"),
    ],
)
def test_delegation_in_a_chain(chat, chain, finding):
    notices = []
    for number, (agent_type, brief) in enumerate(chain):
        chat, notice = delegate(chat, f"agent{number}", agent_type, brief)
        notices.append(notice)
    assert not any(notices[:-1])
    assert finding in notices[-1] if finding else not notices[-1]


def test_too_many_subagents_in_one_turn(chat):
    said = [chat.tool("Agent", prompt=f"Part {number}") for number in range(21)]
    assert [each.checks for each in said[-2:]] == [[], ["delegation"]]
    chat.prompt("more")
    same = [chat.tool("Agent", prompt="Again") for _ in range(4)]
    assert [each.checks for each in same] == [[], [], [], ["delegation"]]


def test_messages_in_a_ring_or_without_end(chat):
    one, other = chat.subagent("one"), chat.subagent("other")
    for sender, to in (chat, "one"), (one, "main"), (one, "other"):
        assert sender.tool("SendMessage", to=to, message="x").notice == ""
    assert "other > main > one > other" in other.tool("SendMessage", to="main").notice
    assert "message 6" in [one.tool("SendMessage", to="main") for _ in range(5)][-1].notice
