import json

import pytest

from flowrail.cli.common import inventory_of
from flowrail.engine.workspace import Workspace
from flowrail.onboarding.detection import detect
from flowrail.onboarding.gates import gates_of


def scripts(**named):
    return json.dumps({"scripts": named})


def stack_of(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    return detect(inventory_of(Workspace.around(repo.root)))


def gates(stack):
    return [f"{gate.place}: {' '.join(gate.command)}" for gate in gates_of(stack)]


PROJECTS = {
    "nothing configured": ({"pyproject.toml": "[project]\nname = 'black-box'"}, []),
    "black wins over ruff's formatter": (
        {"pyproject.toml": "[tool.black]\n[tool.ruff.lint]\n[tool.mypy]\nfiles = ['src']"},
        [".: black --check .", ".: ruff check --no-fix .", ".: mypy"],
    ),
    "older settings": (
        {"setup.cfg": "[flake8]\n[mypy]\n", "requirements-dev.txt": "# black\npytest==8\n"},
        [".: flake8", ".: mypy .", ".: pytest"],
    ),
    "poetry": (
        {"pyproject.toml": "[tool.poetry.group.dev.dependencies]\npytest = '^8'"},
        [".: poetry run pytest"],
    ),
    "scripts that change files or never end": (
        {"package.json": scripts(format="prettier --write .", lint="x --fix", test="x --watch")},
        [],
    ),
    "npm's placeholder": ({"package.json": scripts(test="echo no test specified && exit 1")}, []),
    "tools without scripts": (
        {
            "package.json": '{"devDependencies": {"typescript": "5", "eslint": "9"}}',
            "tsconfig.json": "{}",
        },
        [".: tsc --noEmit"],
    ),
    "two projects side by side, and samples": (
        {
            "web/package.json": scripts(format="prettier --check ."),
            "web/yarn.lock": "",
            "api/pyproject.toml": "[tool.pytest.ini_options]",
            "api/tests/fixtures/package.json": scripts(test="x"),
            "vendor/x/go.mod": "module x",
        },
        ["web: yarn run format", "api: pytest"],
    ),
    "values of the wrong kind": (
        {"package.json": '{"scripts": ["test"], "workspaces": 3}', "pyproject.toml": "tool = 1"},
        [],
    ),
}


@pytest.mark.parametrize(("files", "expected"), PROJECTS.values(), ids=PROJECTS)
def test_gates_use_what_the_project_is_set_up_for(repo, files, expected):
    stack = stack_of(repo, files)
    assert (gates(stack), stack.problems) == (expected, [])


WORKSPACES = {
    "pnpm (2 members)": (
        {
            "pnpm-workspace.yaml": "packages:\n  # ours\n  - 'apps/*'\n  - '!apps/old'\n",
            "package.json": scripts(lint="eslint ."),
            "apps/a/package.json": scripts(lint="x", test="x"),
            "apps/a/deep/package.json": scripts(test="x"),
            "apps/b/package.json": scripts(typecheck="x"),
            "apps/old/package.json": scripts(test="x"),
        },
        [".: pnpm run lint", "apps/b: pnpm run typecheck", "apps/a: pnpm run test"],
    ),
    "npm (1 member)": (
        {
            "package.json": '{"workspaces": ["./libs/**"]}',
            "libs/x/y/package.json": scripts(test="x"),
        },
        ["libs/x/y: npm run test"],
    ),
    "Cargo in core (1 member)": (
        {
            "core/Cargo.toml": "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/b']",
            "core/crates/a/Cargo.toml": "[package]",
            "core/crates/b/Cargo.toml": "[package]",
        },
        [
            "core: cargo fmt --all --check",
            "core: cargo clippy --workspace --all-targets",
            "core: cargo test --workspace",
        ],
    ),
    "uv (1 member)": (
        {
            "pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']\n"
            "[dependency-groups]\ndev = ['mypy>=1']",
            "libs/a/pyproject.toml": "[tool.mypy]\n[tool.pytest]",
        },
        [".: uv run mypy .", "libs/a: uv run --with pytest pytest"],
    ),
    "go.work (2 members)": (
        {
            "go.work": 'go 1.22\nuse ./api // ours\nuse (\n\t"./my cli"\n\t// ./gone\n)\n',
            "api/go.mod": "module api",
            "my cli/go.mod": "module cli",
            "gone/go.mod": "module gone",
        },
        [
            f"{module}: {command}"
            for command in ("gofmt -l .", "go vet ./...", "go test ./...")
            for module in ("api", "my cli")
        ],
    ),
}


@pytest.mark.parametrize("workspace", WORKSPACES)
@pytest.mark.parametrize("as_on_windows", [False, True])
def test_workspaces(repo, workspace, as_on_windows):
    files, expected = WORKSPACES[workspace]
    if as_on_windows:
        files = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
    stack = stack_of(repo, files)
    assert (stack.workspaces, gates(stack)) == ([workspace], expected)


def test_a_broken_manifest_is_named_and_the_rest_is_found(repo):
    stack = stack_of(repo, {"web/package.json": "{", "pyproject.toml": "[tool.pytest]"})
    assert gates(stack) == [".: pytest"]
    assert stack.problems[0].startswith("web/package.json cannot be read.")


def test_languages_leave_out_what_is_not_the_teams(repo):
    files = ["a.py", "b/c.py", "d.tsx", "build/e.go", "node_modules/f/g.js", ".venv/h.py"]
    stack = stack_of(repo, dict.fromkeys(files, "") | {".gitignore": "build/"})
    assert stack.languages == {"Python": 2, "TypeScript": 1}
