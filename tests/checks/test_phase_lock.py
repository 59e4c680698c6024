import shutil

import pytest

from flowrail.shell import syntax
from tests.support import Conversation, lines

WRITES = r"""
    echo x >| a
    echo x &> a
    exec > a
    cat <<E >a↵x↵E
    sed -i '' s/a/b/ README.md
    sed 's/a/b/w out.txt' README.md
    awk '{ print $1 > "out.txt" }' README.md
    perl -pi.bak -e 's/a/b/' README.md
    perl -e 'open(F, ">", "a.txt")'
    ruby -e 'File.open("a.txt", "w") { |f| f.puts 1 }'
    php -r 'file_put_contents("a.txt", "x");'
    node -e 'const {writeFileSync} = require("fs"); writeFileSync("a.txt", "x")'
    python -c "import pathlib↵for p in pathlib.Path('src').rglob('*.py'): p.write_text('')"
    python -c "import sys; open(sys.argv[1], 'w')" a.txt
    python -c "from os import remove as r; r('README.md')"
    python -c "import subprocess as sp; sp.check_call('touch a', shell=True)"
    python -c "import pandas as pd; pd.read_csv('a.csv').to_csv('b.csv')"
    python -c "exec(open('scripts/gen.py').read().replace('x', 'x')); open('a', 'w')"
    cat > /tmp/edit.py <<'E'↵open("README.md", "a")↵E↵python /tmp/edit.py
    cd /tmp/no-such-folder; touch a
    false && cd /tmp; touch a
    if [ -d x ]; then d=/tmp; else d=src; fi; touch $d/a
    cd /tmp; cd -; touch a
    (cd /tmp); touch a
    touch tmp/../a
    ln -s "$PWD/src" /tmp/a-link && touch /tmp/a-link/a
    f() { touch "$1"; }; f a
    trap 'touch a' EXIT
    echo 'touch a' | sh
    ls src/*.py | while read f; do sed -i s/a/b/ "$f"; done
    while IFS= read -r f; do rm "$f"; done < <(git ls-files)
    files=(a b); touch "${files[@]}"
    grep -rl x src | xargs sed -i s/x/y/
    fd -e py -x sed -i s/a/b/
    [[ $(touch a) ]]
    echo $(( $(touch a) ))
    x=${y:-$(touch a)}
    env -C src touch a
    rsync -a /tmp/x/ .
    rm -rf ..
    chmod +x scripts/tool.sh
    tar xf /tmp/a.tgz
    curl -sLO https://example.invalid/a.zip
    sqlite3 shop.db 'delete from users where id = 1'
    git -C src add .
    git stash
    git tag v2
    git config user.name x
    git fetch origin main:main
    git switch -c x
    npm run lint -- --fix
    yarn format
    npx -y prettier@3 --write .
    npx @biomejs/biome format --write .
    make generate
    just stamp a
    uv run scripts/gen.py
    uv run --with black black src
    docker compose run --rm app black .
    ./scripts/tool.sh bump
    cargo +nightly fmt
    yarn workspace @shop/api add -D @types/node
    pnpm -r lint
    docker run -v "$PWD:/src" python black /src
    make style FIX=1
    sh scripts/args.sh a --fix
    sh scripts/dev.sh fix
"""
UNKNOWN = r"""
    own-tool --go
    ./gradlew rewriteRun build
    $CMD a
    touch "$X"
    eval "$(own-tool)"
    claude -p "fix it"
    kubectl apply -f x.yaml
    python scripts/via.py
    python -c "import os↵for r, d, f in os.walk('.'): open(r + '/x', 'w')"
"""
READS = r"""
    python -c "print('a'.replace('a', 'b')); [1].remove(1); {}.copy()"
    python -c "import json, sys; json.dump({}, sys.stdout)"
    python -c "import os, tempfile; open(os.path.join(tempfile.mkdtemp(), 'a'), 'w')"
    python -c "import sqlite3; sqlite3.connect(':memory:').execute('drop table t')"
    python -c "import subprocess, sys; subprocess.run([sys.executable, '-m', 'pytest'])"
    python src/app.py
    node -e 'console.log(/a/.exec("a"))'
    perl -pe 's/copy/move/g' README.md
    sed -e 's/a/w b/' -e '$a\we' README.md
    awk '{ if ($1 > 3) print "a > b"; else printf("%d", $2 > 1) }' README.md
    awk '{ print $1 | "sort -u" }' README.md
    git branch -a --contains HEAD
    git tag --sort=-v:refname
    git config --global user.name x
    git fetch --all
    git clone https://example.invalid/a /tmp/a-clone↵cd /tmp/a-clone↵git reset --hard
    mkdir -p /tmp/a-repo && cd /tmp/a-repo; git init; touch a; git add a
    cd "$(mktemp -d)" && touch a
    cd /tmp/no-such-folder || exit 1; touch a
    set -e; cd /tmp/no-such-folder; touch a
    echo x > tmp/a; echo x > b.log; mkdir -p htmlcov/x
    find . \( -name '*.log' -o -name '*.pyc' \) -delete
    npm run build && npm ci && pnpm test -- --run
    npm run check:own
    own-tool --help
    sh scripts/args.sh a b
    make style && sh scripts/dev.sh logs && mkdir -p src
    ./gradlew clean checkFormat :app:testDebugUnitTest
    eval "$(fnm env)" && turbo run test --concurrency 4
    python -c "print(frame['a'].replace({1: 2}))"
    source .venv/bin/activate && .venv/bin/python -m pytest
    make && make clean
    ./scripts/tool.sh show
    cargo fmt --all -- --check
    mkdir -p .flow/rules/dynamic && echo x > .flow/rules/dynamic/a.md
    cat > .flow/login.md <<E↵plan↵E
    docker compose -f a.yml exec db psql -c 'select 1'
    ssh example.invalid 'cat /etc/os-release'
    grep -rn "/flow:implement" .
    ls **/*.py(N)
"""


@pytest.mark.parametrize(
    ("commands", "decision"), [(WRITES, "deny"), (UNKNOWN, "ask"), (READS, "pass")], ids=range(3)
)
def test_shell_commands(locked, commands, decision):
    found = {command: locked.bash(command) for command in lines(commands)}
    assert [c for c, said in found.items() if said.decision != decision or said.notice] == []
    assert all("phase-lock" in said.checks for said in found.values() if decision != "pass")


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        (r"Set-Content -Path src\a.py -Value 'it''s'", "deny"),
        ("Get-ChildItem src | ForEach-Object { Add-Content a.txt $_ }", "deny"),
        ("$p = 'a.txt'; if (Test-Path $p) { Remove-Item $p }", "deny"),
        ("git add .; git commit -m x", "deny"),
        ("[IO.File]::WriteAllText('a.txt', 'x')", "ask"),
        ("Get-ChildItem -Recurse | Where-Object { $_.Length -gt 100 } | Sort-Object", "pass"),
        ("$x = Get-Content README.md; $x | Measure-Object", "pass"),
        (r'git status 2>$null; Set-Content "$env:TEMP\a.txt" x', "pass"),
    ],
)
def test_powershell(locked, command, decision):
    assert locked.tool("PowerShell", command=command).decision == decision


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("Monitor", {"command": "tail -f a.log > seen.txt"}, "deny"),
        ("Monitor", {"command": "tail -f a.log"}, "pass"),
        ("mcp__fs__write_file", {"path": "a.py", "content": "x"}, "deny"),
        ("mcp__fs__write_file", {"path": "/tmp/a.py", "content": "x"}, "pass"),
        ("mcp__fs__move_file", {"source": "README.md", "destination": "/tmp/a"}, "deny"),
        ("mcp__ide__replaceSymbolBody", {"relative_path": "src/app.py", "body": "x"}, "deny"),
        ("mcp__fs__read_multiple_files", {"paths": ["README.md"]}, "pass"),
        ("mcp__ide__massage", {"file_path": "README.md"}, "ask"),
        ("mcp__git__git_commit", {"repo_path": ".", "message": "x"}, "deny"),
        ("mcp__git__git_log", {"repo_path": "."}, "pass"),
        ("mcp__term__execute_command", {"command": "touch a"}, "deny"),
        ("mcp__forge__create_issue", {"owner": "a", "repo": "b", "path": "a.py"}, "pass"),
        ("mcp__fs__search_and_replace", {"targetFile": "README.md"}, "deny"),
        ("mcp__web__download_file", {"url": "https://example.invalid", "path": "a"}, "deny"),
        ("mcp__ide__executeCode", {"code": "open('a', 'w')"}, "deny"),
        ("mcp__fs__edit_file", {"path": "README.md", "dryRun": True}, "pass"),
        ("mcp__fs__str_replace_editor", {"command": "view", "path": "README.md"}, "pass"),
        ("mcp__notes__write_memory", {"memory_file_name": "a"}, "pass"),
        ("mcp__docs__search", {"query": "rm -rf src"}, "pass"),
    ],
)
def test_other_tools(locked, tool, arguments, decision):
    assert locked.tool(tool, **arguments).decision == decision


def test_a_move_is_denied_and_the_log_passes(locked):
    assert locked.bash("git mv src/app.py src/b.py").denied
    assert (
        locked.bash("git log -3").raw.get("hookSpecificOutput", {}).get("permissionDecision")
        is None
    )


@pytest.mark.parametrize("command", ["touch a", "git reset --hard", "rm -rf ../.git", "ls"])
def test_a_subfolder_gets_the_same_verdict(locked, shared_shop, command):
    below = Conversation(shared_shop, "locked", cwd=str(shared_shop / "src"))
    at_root = locked.bash(command.replace("../", ""))
    assert (
        below.bash(command).checks == locked.bash(f"cd src && {command}").checks == at_root.checks
    )


def test_a_project_without_git_still_has_its_ignore_file(shop):
    shutil.rmtree(shop / ".git")
    chat = Conversation(shop).reach("planning")
    assert [chat.bash(f"touch {name}").decision for name in ("a", "a.log")] == ["deny", "pass"]


def test_a_clone_in_an_ignored_folder_is_not_the_project(shop):
    shop.git("clone", ".", "tmp/copy")
    chat = Conversation(shop).reach("planning")
    assert chat.bash("cd tmp/copy && touch a && git add a").decision == "pass"


def test_without_the_parser_a_lock_holds_and_other_work_goes_on(locked, free, monkeypatch):
    monkeypatch.setattr(syntax, "_parser", lambda: "/no/such/shfmt")
    assert "could not be judged" in locked.bash("echo 'not cached' > a").reason
    first, second = free.bash("echo 'nor this' > a"), free.bash("echo 'nor this' > a")
    assert (first.decision, second.notice) == ("pass", "")
    assert "shell commands are not being checked" in first.notice
