import pytest

from tests.support.console import serving
from tests.support.genome import PUMP, TANK


@pytest.fixture
def held(genome):
    """The pump is merged, and the tank is held as pull request 2. Gives its commit."""
    genome.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    genome.run("--limit", 1)
    return genome.run("--policy", "manual").source["pull_request"]["head"]


@pytest.fixture
def served(genome):
    with serving(genome.path) as served:
        yield served
