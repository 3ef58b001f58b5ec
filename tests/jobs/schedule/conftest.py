import pytest

from kgbot.jobs.schedule import installed, launchd
from tests.support.timers import Machine


@pytest.fixture
def machine(tmp_path, monkeypatch) -> Machine:
    return Machine.create(tmp_path / "machine", monkeypatch)


@pytest.fixture
def mac(machine, monkeypatch) -> Machine:
    monkeypatch.setattr(installed, "INIT", launchd.Launchd)
    return machine


@pytest.fixture
def configure(home):
    """Genomes on servers, which installing never calls, and files for the named secrets."""

    def write(more="", secrets=()):
        (home / "config.toml").write_text(
            '[genomes.garden]\nrepo = "https://git.example.org/me/garden.git"\nforge = "forgejo"\n'
            + more
        )
        (home / "credentials").mkdir(mode=0o700, exist_ok=True)
        for name in secrets:
            (home / "credentials" / name).write_text("hush-hush\n")

    write()
    return write
