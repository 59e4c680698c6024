#!/bin/sh
# Runs Flow on a Python that has its dependencies, and installs them first if need be.
# usage: launch.sh engine | launch.sh hook EVENT
mode=$1 event=${2-}

# Away from the project, whose files must not choose the interpreter or what it imports.
case $0 in */*) cd "${0%/*}" || exit 1 ;; esac
: "${CLAUDE_PLUGIN_DATA:=${XDG_CACHE_HOME:-$HOME/.cache}/flowrail}"

is_recent() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1
}

run() {
    PYTHONPATH="$PWD/../src" exec "$1" -P -X utf8 -m flowrail "$mode"
}

# Says so once, refuses Flow's commands so that none claims a lock, and lets all else through.
off() {
    [ "$mode" = engine ] && exec sh ./stand-in.sh
    text=$(printf 'Flow is off, so no rules or locks apply. %s' "$1" | tr -d '\000-\037' |
        sed 's/[\\"]/\\&/g')
    case $event in
        SessionStart) printf '{"systemMessage": "%s"}\n' "$text" ;;
        UserPromptExpansion) printf '{"decision": "block", "reason": "%s"}\n' "$text" ;;
    esac
    exit 0
}

if [ -n "${FLOW_PYTHON-}" ]; then
    "$FLOW_PYTHON" -P -S -c '' </dev/null >/dev/null 2>&1 && run "$FLOW_PYTHON"
    off "FLOW_PYTHON ($FLOW_PYTHON) is not Python 3.11 or newer. Mend or unset it, and restart."
fi

sum=$(cksum <requirements.txt)
environment="$CLAUDE_PLUGIN_DATA/environments/${sum%%[!0-9]*}"

run_if_installed() {
    [ -f "$environment/ready" ] || return
    for python in "$environment/bin/python" "$environment/Scripts/python.exe"; do
        [ -x "$python" ] && run "$python"
    done
}

run_if_installed
# After a failed install, only the start of a session tries again.
if [ -s "$environment.failed" ] && [ "$mode" = hook ] && [ "$event" != SessionStart ]; then
    off "$(cat "$environment.failed")"
fi
# The client gives up on a server that takes 30 s to connect, and an install can take longer.
[ "$mode" = engine ] && sh ./stand-in.sh handshake
cause="It needs Python 3.11 or newer on PATH. Install one, and restart Claude Code."
for name in python3 python python3.14 python3.13 python3.12 python3.11 python3.15 py; do
    is_recent "$name" || continue
    "$name" -X utf8 install.py "$environment" </dev/null >&2 && run_if_installed
    cause=$(cat "$environment.failed" 2>/dev/null)
    : "${cause:=Its install was cut short, or $CLAUDE_PLUGIN_DATA cannot be written.}"
    # Another Python may have pip. No other failure is worth waiting for twice.
    case $cause in *"has no pip"*) ;; *) break ;; esac
done
off "$cause"
