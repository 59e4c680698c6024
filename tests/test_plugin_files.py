"""Files that have to agree with each other."""

import json
import re
import subprocess
import sys
import tomllib

import frontmatter
import pytest

from flowrail import __version__
from flowrail.checks.guards import GUARDS
from flowrail.checks.policy_loading import SETTINGS as GUARD_SETTINGS
from flowrail.config import SETTINGS
from flowrail.engine.commands import NAMES
from flowrail.shell.table import VERBS
from rig.client import PLUGIN


def read(name):
    return (PLUGIN / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "generator"),
    [("hooks/hooks.json", "generate_hooks"), ("docs/guard-reference.md", "generate_guards_page")],
)
def test_a_generated_file_is_what_its_generator_prints(name, generator):
    generated = subprocess.check_output([sys.executable, PLUGIN / f"scripts/{generator}.py"])
    assert read(name) == generated.decode()


def test_no_guard_has_a_settings_name():
    assert {name.replace("-", "_") for name in GUARDS}.isdisjoint(GUARD_SETTINGS)


def test_the_plugin_and_the_package_have_one_version():
    assert json.loads(read(".claude-plugin/plugin.json"))["version"] == __version__


def test_every_command_has_a_file_that_only_the_user_can_invoke():
    paths = [*PLUGIN.glob("skills/*/SKILL.md"), *PLUGIN.glob("commands/*.md")]
    posts = [frontmatter.load(path) for path in paths]
    assert sorted(post["name"] for post in posts) == sorted(NAMES)
    assert all(post["disable-model-invocation"] is True for post in posts)


def test_tests_run_on_the_versions_that_the_launcher_installs():
    def pins(name):
        return set(re.findall(r"(?m)^[\w-]+==\S+", read(name)))

    locked = pins("hooks/requirements.txt")
    assert locked <= pins("requirements-dev.txt")
    for dependency in tomllib.loads(read("pyproject.toml"))["project"]["dependencies"]:
        assert any(
            pin.startswith(dependency.replace(">", "=").split("=")[0] + "==") for pin in locked
        )


def test_the_manual_names_every_setting_and_command():
    assert [name for name in SETTINGS if f"`{name}`" not in read("docs/configuration.md")] == []
    assert [name for name in NAMES if f"`/flow:{name}" not in read("docs/commands.md")] == []
    assert [name for name in GUARD_SETTINGS if f"`{name}`" not in read("docs/guards.md")] == []
    assert [verb for verb in VERBS if f"`{verb}" not in read("docs/shell.md")] == []
