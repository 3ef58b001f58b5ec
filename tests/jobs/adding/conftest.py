from contextlib import nullcontext

import pytest

from kgbot.jobs.adding import job
from kgbot.sandbox.mechanism import Mechanism
from kgbot.sources import confined
from kgbot.sources.read import read_source
from tests.support.website import Website


@pytest.fixture
def site():
    with Website() as website:
        yield website


@pytest.fixture
def unconfined(monkeypatch):
    """The real readers, without the second that a sandbox takes to start."""
    monkeypatch.setattr(confined, "read", lambda _, path, data: read_source(path, data))
    monkeypatch.setattr(job, "Child", lambda *_: nullcontext())
    monkeypatch.setattr(job, "choose_mechanism", lambda: Mechanism.NONE)
