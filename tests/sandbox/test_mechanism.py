import sys
from pathlib import Path

import pytest

from kgbot.errors import AgentError, KgbotError, UsageError
from kgbot.sandbox import bubblewrap, mechanism, proof, start
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import Mechanism, choose_mechanism
from tests.sandbox.probes import act, profile

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture(autouse=True)
def undecided(monkeypatch):
    monkeypatch.delenv("KGBOT_SANDBOX", raising=False)
    monkeypatch.setattr(mechanism, "_first_working", mechanism._first_working.__wrapped__)


def test_a_mechanism_can_be_forced(confining, monkeypatch):
    monkeypatch.setenv("KGBOT_SANDBOX", confining)
    assert choose_mechanism() is confining


@pytest.mark.parametrize("name", ["none", "firejail"])
def test_the_variable_cannot_turn_the_sandbox_off(monkeypatch, name):
    monkeypatch.setenv("KGBOT_SANDBOX", name)
    with pytest.raises(UsageError, match="landlock, bubblewrap, sandbox-exec"):
        choose_mechanism()


def test_the_one_that_works_is_chosen(confining, monkeypatch):
    real = start.start_confined

    def only_one(profile, candidate):
        if candidate is not confining:
            raise start.CannotStart("not in this kernel")
        return real(profile, candidate)

    monkeypatch.setattr(start, "start_confined", only_one)
    assert choose_mechanism() is confining


@pytest.mark.parametrize(
    ("name", "reason"), [("bubblewrap", "not installed"), ("sandbox-exec", "does not exist")]
)
def test_without_a_sandbox_the_error_says_how_to_get_one(monkeypatch, tmp_path, name, reason):
    monkeypatch.setenv("KGBOT_SANDBOX", name)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(KgbotError, match=f"{reason}.*install bubblewrap.*--no-sandbox"):
        choose_mechanism()


def test_a_broken_bubblewrap_is_quoted(monkeypatch, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no namespaces' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("KGBOT_SANDBOX", "bubblewrap")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(KgbotError, match="bwrap: no namespaces"):
        choose_mechanism()


def test_a_child_that_is_not_confined_is_refused_before_its_entry_loads(monkeypatch, tmp_path):
    (tmp_path / "entry.py").write_text(f"open({str(tmp_path / 'loaded')!r}, 'w')")
    monkeypatch.setattr(bubblewrap, "wrapper", lambda *_, **__: [])
    with pytest.raises(AgentError, match="not confined: it could read a file outside its view"):
        act(Child(profile(tmp_path, entry="entry:handlers"), Mechanism.BUBBLEWRAP), "count")
    assert not (tmp_path / "loaded").exists()


def test_with_no_confinement_every_attempt_in_the_proof_succeeds(monkeypatch):
    monkeypatch.setattr("kgbot.sandbox.seatbelt.wrapper", lambda *_, **__: ["/usr/bin/env", "A=1"])
    with pytest.raises(start.CannotStart) as caught:
        start.start_confined(profile(), Mechanism.SANDBOX_EXEC)
    assert str(caught.value).removeprefix("it is not confined: it could ").split(", ") == [
        "read a file outside its view",
        "write a file",
        "open a connection",
        "start a process",
        "signal its parent",
        "open its parent's environment",
        "start a program",
        "see environment variables",
    ]


def test_the_parent_does_not_take_the_childs_word():
    with proof.trial() as trial:
        assert trial.breaches([]) == []
        proof._connect(trial.targets.port)
        Path(trial.targets.folder, "written").touch()
        assert trial.breaches([]) == ["write a file", "open a connection"]
