from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from kgbot.jobs.adding import job
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sources.read import read_source
from tests.support.website import Website


@pytest.fixture
def site():
    with Website() as website:
        yield website


@pytest.fixture
def unconfined(monkeypatch):
    """The real readers, without the second that a sandbox takes to start."""
    reader = SimpleNamespace(call=lambda _, file, seconds: read_source(file.path, file.data))
    monkeypatch.setattr(job, "Child", lambda *_: nullcontext(reader))
    monkeypatch.setattr(job, "choose_mechanism", lambda: Mechanism.NONE)
