"""From what an operator types as `repo` to a forge, without a call to any."""

import pytest

from kgbot.config.schema import GenomeConfig
from kgbot.errors import UsageError
from kgbot.forges.address import Address
from kgbot.forges.connect import connect
from kgbot.forges.tokens import Token
from tests.support.genome import kgbot

SECRET = "s3cr3tvalue"


@pytest.mark.parametrize(
    ("repo", "keys", "variable", "back_end", "name"),
    [
        ("https://github.com/me/g.git", {}, "GITHUB_TOKEN", "GitHub", "https://github.com/me/g"),
        ("git@github.com:me/g", {}, "GITHUB_TOKEN", "GitHub", "https://github.com/me/g"),
        (
            "ssh://git@ssh.github.com:443/me/g.git",
            {},
            "GITHUB_TOKEN",
            "GitHub",
            "https://github.com/me/g",
        ),
        ("https://gitlab.com/a/b/g/", {}, "GITLAB_TOKEN", "GitLab", "https://gitlab.com/a/b/g"),
        ("git@codeberg.org:me/g.git", {}, "FORGEJO_TOKEN", "Gitea", "https://codeberg.org/me/g"),
        (
            "https://h.test/me/g",
            {"forge": "github"},
            "GH_ENTERPRISE_TOKEN",
            "GitHub",
            "https://h.test/me/g",
        ),
        (
            "https://h.test/git/me/g",
            {"forge": "gitea"},
            "GITEA_TOKEN",
            "Gitea",
            "https://h.test/git/me/g",
        ),
        (
            "nas:me/g",
            {"forge": "gitea", "forge_url": "http://h.test:3000/git/", "token_env": "T"},
            "T",
            "Gitea",
            "http://h.test:3000/git/me/g",
        ),
    ],
)
def test_a_remote_leads_to_its_back_end_and_token(
    monkeypatch, repo, keys, variable, back_end, name
):
    monkeypatch.setenv(variable, SECRET)
    host, token = connect(Address.parse(repo, "repo"), GenomeConfig(repo=repo, **keys))
    assert (type(host).__name__, host.name, token.value) == (back_end, name, SECRET)
    assert SECRET not in repr(token)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (f'repo = "https://me:{SECRET}@h.test/me/g.git"', "token_env"),
        (f'repo = "https://{SECRET}@h.test/me/g.git"', "token_env"),
        (f'repo = "https://h.test/me/g.git?token={SECRET}"', "token_env"),
        (f'repo = "https://h.test/me/g"\nforge = "gitea"\ntoken_env = "{SECRET}"', "no token"),
        ('repo = "ftp://h.test/me/g"', "https://"),
        ('repo = "https://h.test:port/me/g"', "no URL"),
        ('repo = "https://h.test/g"\nforge = "gitea"', "OWNER/NAME"),
    ],
)
def test_a_remote_that_cannot_be_used_is_refused_without_being_repeated(home, table, words):
    (home / "config.toml").write_text(f"[genomes.g]\n{table}\n")
    result = kgbot("run", "--genome", "g")
    assert result.status == 2 and words in result.err and SECRET not in result.err


def test_a_folder_with_a_forge_needs_an_origin(genome, home):
    (home / "config.toml").write_text(f'[genomes.g]\nrepo = "{genome.path}"\nforge = "github"\n')
    result = kgbot("run", "--genome", "g")
    assert result.status == 2 and "no remote called origin" in result.err


def test_a_private_genome_refuses_a_cloud_model_before_it_looks_for_its_forge(home):
    (home / "config.toml").write_text('[genomes.g]\nrepo = "https://h.test/me/g"\nprivate = true\n')
    result = kgbot("run", "--genome", "g", "--writer", "anthropic:any")
    assert result.status == 2 and "local models only" in result.err


@pytest.mark.parametrize(
    "saved", [b"abc\n", b"abc\r\n", b"\xef\xbb\xbfabc", "abc\r\n".encode("utf-16")]
)
def test_a_credential_is_read_as_editors_save_it(tmp_path, monkeypatch, saved):
    (tmp_path / "T").write_bytes(saved)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert Token.load("T", "forge").value == "abc"


def test_a_token_cannot_add_a_header(monkeypatch):
    monkeypatch.setenv("T", "abc\r\nX-Other: 1")
    with pytest.raises(UsageError, match="the token alone"):
        Token.load("T", "forge")
