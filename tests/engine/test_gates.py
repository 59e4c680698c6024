import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import PLAN, Conversation

MOVES = {
    "none": {"build": "planning"},
    "planning": {"approve": "planned", "reset": "none"},
    "planned": {
        "next": "planned",
        "implement": "implementing",
        "lock": "planning",
        "reset": "none",
    },
    "implementing": {"next": "planned", "lock": "planned", "reset": "none"},
}


def colleague(repo, name="s2"):
    other = Conversation(repo, name)
    assert not other.command("next", "login").blocked
    return other


@pytest.mark.parametrize("command", ["build", "approve", "next", "implement", "lock", "reset"])
@pytest.mark.parametrize("phase", MOVES)
def test_every_command_in_every_phase(repo, chat, phase, command):
    repo.write(".flow/SESSIONS.json", "{}")
    before = chat.reach(phase).entry
    said = chat.command(command)
    if command in MOVES[phase]:
        assert (chat.entry or {"phase": "none"})["phase"] == MOVES[phase][command]
    else:
        assert (said.blocked, chat.entry) == (True, before)
        assert all(f"/flow:{possible}" in said.reason for possible in MOVES[phase])


def test_only_an_expansion_of_our_own_command_moves_a_phase(chat):
    chat.reach("planned")
    chat.prompt("/flow:implement")
    chat.tool("Skill", skill="flow:implement")
    chat.send("UserPromptExpansion", command_name="other:implement")
    chat.send("UserPromptExpansion", command_name="implement")
    chat.subagent().command("implement")
    assert chat.entry["phase"] == "planned"


@pytest.mark.parametrize(
    ("plan", "cause"),
    [(" \n", "needs a written plan"), ("- [x] Done", "Every item"), (b"\xff", "not UTF-8")],
)
def test_implement_needs_open_work(chat, plan, cause):
    assert cause in chat.reach("planned", plan).command("implement").reason
    assert chat.entry["phase"] == "planned"


def test_a_plan_saved_on_windows(chat):
    chat.reach("implementing", "\ufeff- [ ] One\r\n- [ ] Two\r\n")
    assert chat.entry["focus"] == ["One", "Two"]


def test_a_move_that_both_transports_carry_is_made_once(repo, chat):
    chat.reach("implementing")
    for transport in Conversation(repo, resident=False), chat:
        transport.send("UserPromptExpansion", command_name="flow:lock", prompt_id="p1")
    assert chat.entry["phase"] == "planned"


def test_racing_sessions_never_claim_the_same_item(repo, chat):
    chat.reach("planned")
    others = [colleague(repo, f"other{number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        refused = list(pool.map(lambda other: other.command("implement", "2").blocked, others))
    assert refused.count(False) == 1
    chat.command("implement")
    assert chat.entry["focus"] == ["Add the route", "Add the form"]


def test_a_stale_claim_expires_and_does_not_revive(repo, chat):
    chat.reach("implementing")
    other = colleague(repo)
    assert "flowrail focus --clear --session s1" in other.command("implement").reason
    sessions = repo.sessions()
    sessions["s1"] |= {"seen": sessions["s1"]["seen"] - 9 * 3600, "theirs": 1}
    repo.write(".flow/SESSIONS.json", json.dumps(sessions))
    assert not other.command("implement", "1").blocked
    chat.prompt("back again")
    assert chat.entry["focus"] == ["Hash passwords", "Add the form"]
    assert chat.entry["seen"] > sessions["s1"]["seen"] + 3600
    assert chat.entry["theirs"] == 1


def test_two_tasks_with_one_description_get_two_files(repo, chat):
    chat.reach("planning")
    assert Conversation(repo, "s2").reach("planning").entry["task_file"] == "login-2.md"


def test_reset_loses_no_plan(repo, chat):
    repo.write(".flow/archive/login.md", "An older one.")
    chat.reach("planned")
    other = colleague(repo)
    assert "another session" in chat.command("reset").notice
    assert (repo / ".flow/login.md").exists()
    other.command("reset")
    assert (repo / ".flow/archive/login.md").read_text() == "An older one."
    assert (repo / ".flow/archive/login-2.md").read_text() == PLAN


def test_a_finished_task_is_archived_even_if_a_fork_never_left(repo, chat):
    chat.reach("planned", "- [x] Done")
    colleague(repo)
    chat.command("reset")
    assert (repo / ".flow/archive/login.md").exists()


@pytest.mark.parametrize("name", ["login", "LOGIN.md", "@.flow/login.md"])
def test_a_teammate_takes_up_a_task_file(repo, chat, name):
    repo.write(".flow/login.md", PLAN)
    assert "/flow:next login.md" in chat.command("next", "logout").reason
    assert "2  open  Hash passwords" in chat.command("next", name).context
    assert chat.write("a.py").denied


def test_the_phase_report(repo, chat):
    chat.reach("planned", PLAN.replace("[ ]", "[x]", 1) + "- [ ] Style it\n").command(
        "implement", "2"
    )
    colleague(repo).command("implement", "3")
    assert chat.command("phase").reason.split("\nCommands:")[0] == (
        "/flow:phase\n"
        "Phase: implementing. Writes are unlocked.\n"
        "Task: .flow/login.md\n"
        "Plan: 1 of 4 done\n"
        "  1  done           Add the route\n"
        "  2  in focus       Hash passwords\n"
        "  3  claimed by s2  Add the form\n"
        "  4  open           Style it"
    )
