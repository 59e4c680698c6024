"""What holds for any order of commands."""

import uuid

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from flowrail.phase import Phase
from flowrail.workflow.transitions import TRANSITIONS
from tests.support import PLAN, Conversation

COMMANDS = sorted({command for moves in TRANSITIONS.values() for command in moves})


def reachable(start, without=()):
    found = [start]
    for phase in found:
        ends = {move.to for name, move in TRANSITIONS[phase].items() if name not in without}
        found += ends - set(found)
    return set(found)


def test_no_phase_is_a_dead_end_and_only_implement_leads_to_implementing():
    for phase in Phase:
        assert reachable(phase) == set(Phase)
        is_reached = Phase.IMPLEMENTING in reachable(phase, without=["implement"])
        assert is_reached == (phase is Phase.IMPLEMENTING)
    assert reachable(Phase.PLANNING, without=["approve", "reset"]) == {Phase.PLANNING}


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(0, 11), min_size=6, max_size=12))
def test_the_engine_follows_the_table_and_the_lock_follows_the_phase(repo, choices):
    chat, phase = Conversation(repo, uuid.uuid4().hex), Phase.NONE
    for choice in choices:
        # Half of the choices are legal ones, so that a walk gets somewhere.
        commands = COMMANDS if choice < len(COMMANDS) else list(TRANSITIONS[phase])
        command = commands[choice % len(commands)]
        # `next` without a task needs a file's name, and gets none here.
        move = None if (phase, command) == (Phase.NONE, "next") else TRANSITIONS[phase].get(command)
        assert chat.command(command).blocked == (move is None)
        phase = move.to if move else phase
        assert f"Phase: {phase}." in chat.command("phase").reason
        assert chat.write("a.py").denied == phase.locked
        if move and command == "approve":
            repo.write(f".flow/{chat.entry['task_file']}", PLAN)
