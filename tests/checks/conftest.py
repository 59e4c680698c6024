import json

import pytest

from tests.support import Conversation, Repo

SCRIPTS = {
    "test": "vitest run",
    "lint": "eslint web",
    "format": "prettier --write web",
    "build": "tsc --outDir dist",
    "eval": "node web/a.js",
    "pretidy": "git clean -fd",
    "tidy": "echo done",
    "check:own": "own-checker --all",
}
FILES = {
    ".gitignore": "dist/\ntmp/\nhtmlcov/\nnode_modules\n*.log\n*.pyc\n.env\n",
    "README.md": "# Shop\n",
    "package.json": json.dumps({"version": "1.0.0", "scripts": SCRIPTS}),
    "Makefile": "PY ?= python\nall: test\ntest:\n\t@$(PY) -m pytest $(ARGS)\n"
    "generate: test\n\t$(PY) scripts/gen.py\nclean:\n\t-$(RM) -r dist\nnuke:\n\tgit reset --hard\n"
    "style:\nifdef FIX\n\tblack .\nelse\n\tblack --check .\nendif\ndrop-%:\n\tdropdb $*\n",
    "pnpm-workspace.yaml": "packages:\n  - 'apps/*'\n",
    "apps/api/package.json": json.dumps(
        {"name": "@shop/api", "scripts": {"wipe": "prisma migrate reset", "lint": "eslint --fix ."}}
    ),
    "scripts/dev.sh": 'if [ "$1" = reset ]; then git clean -fd; fi\n'
    "[[ $1 == fix ]] && black .\nls\n",
    "scripts/args.sh": "FIX=0\n"
    "while [ $# -gt 0 ]; do case $1 in --fix) FIX=1 ;; esac; shift; done\n"
    'if [ "$FIX" = 1 ]; then black .; fi\n',
    "justfile": "stamp name:\n    touch {{name}}\n",
    "src/app.py": "from orders import total\nprint(total())\n",
    "src/orders.py": "def total():\n    return 1\n",
    "src/edited.py": "A = 1\n",
    "web/a.js": "console.log(1)\n",
    "scripts/gen.py": "from pathlib import Path\n"
    "(Path(__file__).parent.parent / 'src' / 'made.py').write_text('')\n",
    "scripts/via.py": "import gen\n",
    "scripts/tool.sh": '#!/bin/sh\ncd "$(dirname "$0")/.."\n'
    'case "$1" in show) cat README.md ;; bump) echo 2 > VERSION ;; esac\n',
}


def make_shop(root):
    """On a feature branch, with a changed file, an untracked one, and some that are ignored."""
    shop = Repo(root)
    shop.git("symbolic-ref", "HEAD", "refs/heads/main")
    for name, text in FILES.items():
        shop.write(name, text)
    shop.commit()
    shop.git("branch", "merged")
    shop.git("switch", "--create", "unmerged")
    shop.commit()
    shop.git("switch", "--create", "work", "main")
    for name in "src/edited.py", "notes.txt", "drafts/idea.md", "dist/a.js", ".env":
        shop.write(name, "changed\n")
    return shop


@pytest.fixture(scope="session")
def shared_shop(tmp_path_factory):
    """For tests that only judge commands."""
    return make_shop(tmp_path_factory.mktemp("shared") / "my shop")


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")


@pytest.fixture
def free(shared_shop):
    return Conversation(shared_shop, "free")


@pytest.fixture
def locked(shared_shop):
    conversation = Conversation(shared_shop, "locked")
    conversation.command("build", "login")
    return conversation
