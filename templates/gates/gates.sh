#!/bin/sh
# The project's gates, for git hooks and CI. Edit them freely: `flowrail update` keeps your edits.
# usage: gates.sh commit | push | install | ci [BASE]
# A gate is: gate NAME FOLDER COMMAND...
# shellcheck disable=SC2030,SC2031

before_commit() {
    # <commit>
}

before_push() {
    # <push>
}

install_for_ci() {
    # <install>
}

# Every gate runs, so that one attempt shows all that is wrong.
gate() {
    name=$1 folder=$2
    shift 2
    echo "Flow: $name in $folder: $*" >&2
    (
        cd "./$folder" || exit
        PATH=$PWD/.venv/bin:$PWD/node_modules/.bin:$root/.venv/bin:$root/node_modules/.bin:$PATH
        PATH=$PWD/.venv/Scripts:$root/.venv/Scripts:$PATH  # As it is named on Windows.
        if ! command -v "$1" >/dev/null; then
            echo "Flow: the $name gate DID NOT RUN, because $1 is not installed." >&2
            # Not everyone has every tool of a mixed repository. CI has to.
            [ "$stage" = commit ] || [ "$stage" = push ]
            exit
        fi
        [ "$1" = flowrail ] || unset GIT_INDEX_FILE
        [ "$name" != test ] || export CI="${CI:-true}"  # So that no runner starts to watch.
        [ "$1" = gofmt ] || exec "$@"
        # gofmt names the files that it would change, and succeeds.
        files=$("$@") && ! printf '%s' "$files" | grep -v '^vendor/'
    ) </dev/null || failed="$failed, $name in $folder"
}

# Git sets the first two for hooks. A test that runs git must not find this repository by them.
unset GIT_DIR GIT_WORK_TREE CDPATH CLAUDE_PROJECT_DIR
cd "$(dirname "$0")/.." || exit
root=$PWD stage=${1-} failed=
# `flowrail init --hooks` leaves a flowrail here, for those who have only the plugin.
repository=$(git rev-parse --git-common-dir) && PATH=$PATH:$(cd "$repository" && pwd)/flow

case $stage in
    commit)
        gate rules . flowrail check --staged
        before_commit
        ;;
    push) before_push ;;
    install) install_for_ci ;;
    ci)
        gate examples . flowrail rules test
        if git cat-file -e "${2-}^{commit}" 2>/dev/null; then
            gate rules . flowrail check --base "$2"
        else
            echo "Flow: there is no base commit to compare with, so whole files are checked." >&2
            gate rules . flowrail check
        fi
        before_commit
        before_push
        ;;
    *)
        echo "usage: gates.sh commit | push | install | ci [BASE]" >&2
        exit 2
        ;;
esac

[ -z "$failed" ] || { echo "Flow: failed:${failed#,}" >&2 && exit 1; }
