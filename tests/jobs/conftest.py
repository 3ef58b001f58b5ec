import pytest

from tests.support.writers import quoting


@pytest.fixture
def configure(home, genome, server):
    server.writer = quoting

    def write(budget="", prices="input_price = 10.0\noutput_price = 10.0"):
        (home / "config.toml").write_text(
            f'[models.paid]\nspec = "{server.spec}"\ncontext_tokens = 8192\n{prices}\n'
            f'[genomes.garden]\nrepo = "{genome.path}"\n{budget}\n'
        )

    write()
    return write
