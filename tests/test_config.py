from dataclasses import fields

import pytest

from flowrail.config import SETTINGS, Config, load_config
from flowrail.project import Project


@pytest.fixture
def load(repo, monkeypatch):
    monkeypatch.delenv("FLOW_RELEVANCE")

    def load(team, personal=""):
        repo.write(".flow/config.toml", team)
        repo.write(".flow/config.local.toml", personal)
        return load_config(Project.around(repo.root))

    return load


def test_personal_settings_win_and_the_environment_wins_over_both(load, monkeypatch):
    team = '\ufeff[relevance]\r\nmodel = "a"\r\nmax_runs = 3\r\nenabled = true'
    config = load(team, '[Relevance]\nmodel = "b"')
    assert config == Config(relevance_model="b", relevance_max_runs=3)
    monkeypatch.setenv("FLOW_RELEVANCE", "OFF")
    assert not load(team).relevance_enabled


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("modle = 'a'", "Did you mean `relevance.model`?"),
        ("model = '--settings=x'", "must be a model name"),
        ("interval_seconds = true", "must be a number"),
        ("model = haiku", "not TOML"),
        ("<<<<<<< HEAD", "not TOML"),
        ("base_url = 'http://example.com'", "not a setting"),
    ],
)
def test_one_bad_entry_is_named_and_the_rest_work(load, line, message):
    config = load(f"[rules]\nreminders = false\n[relevance]\n{line}\nmax_runs = 3\n")
    [problem] = config.problems
    assert (problem.line, config.rules_reminders, config.relevance_max_runs) == (4, False, 3)
    assert message in problem.message


@pytest.mark.parametrize(
    "text",
    [
        "[relevance]\nenabled = False",
        "[relevance]\nenabled = 'no'",
        "[relevance]\nenable = false",
        "[relevence]\nenabled = false",
        "relevance = false",
        "[relevance]\nenabled = false".encode("utf-16"),
    ],
)
def test_a_mistyped_off_switch_still_sends_nothing(load, text):
    config = load(text)
    assert not config.relevance_enabled
    assert "Model calls are off" in config.problems[0].message


def test_every_field_is_a_setting():
    names = {name.replace(".", "_") for name in SETTINGS}
    assert {field.name for field in fields(Config)} == names | {"open_entries", "problems"}


def test_a_word_may_be_in_any_case_and_a_name_keeps_its_own(load):
    config = load('[tasks]\nstore = "GitHub"\nlabel = "Flow"')
    assert config == Config(tasks_store="github", tasks_label="Flow")
