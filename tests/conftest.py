import gc
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from kgbot.cli.startup import hasten
from kgbot.jobs import clock
from tests.support.calendar import Calendar
from tests.support.children import Nursery
from tests.support.genome import GIT_CONFIG, Genome
from tests.support.scripted import ScriptedServer

pytest_plugins = ["tests.support.forges.fixtures"]

_KEEPING_CHILDREN = {"forges", "jobs", "mcp", "privacy", "reports", "web", "test_gating"}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """One more than there are cores, since a test of a forge spends much of its time waiting."""
    return min(os.cpu_count() or 1, 7) + 1


def pytest_collection_modifyitems(items):
    """The slow ones first, so that no worker is left with one when the others have finished."""
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)


def pytest_configure():
    hasten()


def pytest_collection_finish():
    """Thousands of tests and their libraries stay to the end, so no collection need visit them."""
    gc.freeze()


@pytest.fixture(scope="session")
def _homes(tmp_path_factory) -> Path:
    """To number a folder, pytest lists all the others beside it."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(_homes, monkeypatch) -> Path:
    """No test sees the developer's config, keys or git settings."""
    folder = Path(tempfile.mkdtemp(dir=_homes))
    monkeypatch.setenv("KGBOT_HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", GIT_CONFIG)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_FSYNC", "0")
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "BW_", "CREDENTIALS_")) or name.endswith(
            ("_TOKEN", "_NOTIFY_URLS", "_REPORT_URL", "_PING_URL", "_PUSH_SECRET")
        ):
            monkeypatch.delenv(name)
    return folder


@pytest.fixture(scope="session")
def nursery():
    with closing(Nursery()) as kept:
        yield kept


@pytest.fixture(autouse=True)
def _kept_children(request, nursery, monkeypatch):
    """The tests of the sandbox, the agents, the models and the program start their own."""
    folders = request.path.relative_to(Path(__file__).parent).parts
    if {*folders, request.path.stem} & _KEEPING_CHILDREN:
        nursery.install(monkeypatch)


@pytest.fixture(scope="session")
def _new_genomes(tmp_path_factory) -> Path:
    return tmp_path_factory.mktemp("new")


@pytest.fixture
def genome(_new_genomes, tmp_path) -> Genome:
    """As `kgbot init` makes it today. Copying one takes a seventh of the time."""
    if not (new := _new_genomes / clock.today() / "garden").exists():
        Genome.create(new)
    return Genome(shutil.copytree(new, tmp_path / "garden"))


@pytest.fixture
def calendar(monkeypatch) -> Calendar:
    calendar = Calendar()
    monkeypatch.setattr(clock, "now", calendar.now)
    return calendar


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        yield scripted


@pytest.fixture
def one_core(worker_id):
    """For a real model, whose threads spin in wait for each other when other tests run beside it.

    The tests in `models/` go without, so that those threads are still tried in the sandbox.
    """
    if worker_id == "master" or not hasattr(os, "sched_getaffinity"):
        yield
        return
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, [cores[int(worker_id.removeprefix("gw")) % len(cores)]])
    yield
    os.sched_setaffinity(0, cores)


@pytest.fixture
def corpus() -> Path:
    if not os.environ.get("KGBOT_CORPUS"):
        pytest.skip("KGBOT_CORPUS does not name a folder with peps/ in it")
    return Path(os.environ["KGBOT_CORPUS"])
