"""Fixtures for any test that needs a forge."""

import socket
from contextlib import ExitStack

import pytest

from tests.support.forges import gitea as real
from tests.support.forges.github import GitHubSite
from tests.support.forges.gitlab import GitLabSite
from tests.support.forges.world import EmbeddedSite, World

HOSTED = ["gitea", "github", "gitlab"]


@pytest.fixture(scope="session")
def gitea():
    with real.serve() as server:
        yield server


@pytest.fixture
def make_world(request, tmp_path_factory, home, monkeypatch):
    with ExitStack() as stack:

        def make(kind, *flags):
            folder = tmp_path_factory.mktemp(kind)
            if kind == "gitea":
                site = real.GiteaSite(request.getfixturevalue("gitea"))
            elif kind == "embedded":
                site = EmbeddedSite(folder)
            else:
                (folder / "server").mkdir()
                stand_in = GitHubSite if kind == "github" else GitLabSite
                site = stack.enter_context(stand_in(folder / "server"))
            return World(site, folder, home, monkeypatch, flags)

        yield make


@pytest.fixture(params=["embedded", *HOSTED])
def world(request, make_world):
    return make_world(request.param)


@pytest.fixture(params=HOSTED)
def hosted(request, make_world):
    return make_world(request.param)


@pytest.fixture
def closed_port():
    """Ours, and nothing listens on it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]
