import shlex

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.checks.test_guards import CAUGHT
from tests.checks.test_phase_lock import UNKNOWN, WRITES
from tests.support import lines

STRENGTH = {"pass": 0, "ask": 1, "deny": 2}
JUDGED = [c for guard, text in CAUGHT.items() if guard != "unreadable-command" for c in lines(text)]
COMMANDS = st.sampled_from(JUDGED + lines(WRITES) + lines(UNKNOWN))
# In each, CODE is the command and TEXT is the command quoted.
WRAPPERS = lines("""
    ( CODE↵)
    { CODE↵} 2>&1 | tail
    ls && { CODE↵}
    false || { CODE↵}
    CODE↵git status
    git status; CODE
    { CODE↵} &
    if true; then CODE↵fi
    for x in 1 2; do CODE↵done
    out=$( CODE↵)
    cat <( CODE↵)
    wrapped() { CODE↵}; wrapped
    bash -c TEXT
    eval TEXT
    sh <<< TEXT
    sudo -u a env A=1 timeout 5 nice -n 1 sh -c TEXT
    uv run bash -lc TEXT
    echo x | xargs sh -c TEXT
    find . -maxdepth 0 -exec sh -c TEXT ';'
    python -c 'import os, sys; os.system(sys.argv[1])' TEXT
""")
AS_DATA = lines("""
    echo TEXT
    printf '%s' TEXT | wc -c
    grep -rn -e TEXT src
    git log --grep TEXT
    cat <<'DATA'↵CODE↵DATA
    cat > /tmp/notes.md <<'DATA'↵CODE↵DATA
    x=TEXT
    python -c 'import sys; print(sys.argv[1])' TEXT
""")

quick = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])


def filled(template, command):
    before, is_code, after = template.partition("CODE")
    return before + command + after if is_code else template.replace("TEXT", shlex.quote(command))


@pytest.mark.parametrize("session", ["free", "locked"])
@quick
@given(command=COMMANDS, wrappers=st.lists(st.sampled_from(WRAPPERS), min_size=1, max_size=3))
def test_wrapping_or_chaining_never_weakens_a_verdict(request, session, command, wrappers):
    chat, wrapped = request.getfixturevalue(session), command
    for wrapper in wrappers:
        wrapped = filled(wrapper, wrapped)
    said = chat.bash(wrapped)
    assert "not valid shell" not in said.reason
    assert STRENGTH[said.decision] >= STRENGTH[chat.bash(command).decision]


@quick
@given(command=COMMANDS, template=st.sampled_from(AS_DATA))
def test_a_command_quoted_as_data_passes(locked, command, template):
    assert locked.bash(filled(template, command)).decision == "pass"
