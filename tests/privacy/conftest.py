import pytest

from tests.support.genome import Genome
from tests.support.private import LOAN, SOURCE, require_git_crypt


@pytest.fixture(autouse=True)
def _git_crypt():
    require_git_crypt()


@pytest.fixture
def vault(tmp_path) -> Genome:
    """Encrypted and unlocked, with one private source."""
    genome = Genome.create(tmp_path / "vault", "--encrypt")
    genome.commit({SOURCE: LOAN})
    return genome
