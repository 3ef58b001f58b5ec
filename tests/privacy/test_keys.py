"""Setting a key up, finding it, and what happens without the right one."""

import base64
import json
import subprocess
import sys

import pytest

from kgbot.store.gitcrypt import Key
from tests.support import bw
from tests.support.genome import TANK, Genome, git, kgbot
from tests.support.private import (
    CONTEXT,
    LOAN,
    SOURCE,
    git_crypt,
    key_of,
    register,
    stored,
    without_git_crypt,
)


@pytest.fixture
def locked(vault):
    """The genome, and its key."""
    key = key_of(vault)
    git_crypt(vault.path, "lock")
    return vault, key


@pytest.fixture
def bitwarden(tmp_path, monkeypatch):
    (program := tmp_path / "bin/bw").parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {sys.executable} -IS {bw.__file__} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=":")
    monkeypatch.setenv("BW_VAULT", str(file := tmp_path / "bw.json"))
    return lambda notes: file.write_text(
        json.dumps({"password": "pw", "notes": {}, "server": notes})
    )


def test_init_leaves_the_checkout_unlocked_and_says_how_to_back_up(tmp_path):
    (tmp_path / "new/raw/private").mkdir(parents=True)
    (tmp_path / "new" / SOURCE).write_text(LOAN)
    assert "keys export" in kgbot("init", tmp_path / "new", "--encrypt").out
    genome = Genome(tmp_path / "new")
    genome.commit({})
    assert genome.read(SOURCE) == LOAN and stored(genome, f"main:{SOURCE}")[1:9] == b"GITCRYPT"
    seen = genome.kgbot("keys", "status")
    assert (seen.status, seen.json["checkout"], seen.json["hook"]) == (1, "unlocked", True)
    assert "not been backed up" in seen.json["problems"][0]


def test_the_only_copy_of_a_key_is_not_deleted_by_locking(vault, tmp_path):
    assert "no other copy" in vault.kgbot("keys", "lock").err
    assert vault.kgbot("keys", "export", file := tmp_path / "backup").status == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (key_of(vault), 0o600)
    vault.write({"raw/private/new.md": TANK})
    assert vault.kgbot("keys", "lock").json["untracked"] == 1
    assert b"notary" not in (vault.path / SOURCE).read_bytes()
    assert vault.kgbot("keys", "unlock", "--key", f"file:{file}").status == 0
    assert (vault.read(SOURCE), vault.kgbot("keys", "status").status) == (LOAN, 0)


def test_export_overwrites_nothing_and_stays_out_of_the_genome(vault, tmp_path):
    (earlier := tmp_path / "earlier").write_text("Another key.")
    for arguments in ([earlier], [vault.path / "key"], [tmp_path], [], [tmp_path / "k", "--text"]):
        assert vault.kgbot("keys", "export", *arguments).status == 2
    assert earlier.read_text() == "Another key." and not vault.git("status", "--porcelain")
    assert base64.b64decode(vault.kgbot("keys", "export", "--text").json["key"]) == key_of(vault)


def test_a_genome_that_exists_can_be_encrypted(genome):
    genome.commit({SOURCE: LOAN, ".gitattributes": "*.md text"})
    assert "keys init" in genome.run(CONTEXT).err
    assert genome.kgbot("keys", "status").json["unencrypted_files"] == 1
    assert genome.kgbot("keys", "init").json["were_unencrypted"] == 1
    head = genome.git("rev-parse", "main")
    assert (genome.kgbot("keys", "init").status, genome.git("rev-parse", "main")) == (0, head)
    assert genome.read(".gitattributes").startswith("*.md text\n")
    assert genome.run(CONTEXT).outcomes == ["merged"]


def test_init_commits_nothing_that_the_filter_would_miss(vault):
    vault.write({"raw/Private/a.md": "Old."})
    vault.git("add", "--all")
    vault.git("commit", "--no-verify", "-qm", "In the clear")
    vault.write({"raw/Private/a.md": LOAN})
    result = vault.kgbot("keys", "init")
    assert (result.status, stored(vault, "main:raw/Private/a.md")) == (1, b"Old.")
    assert "stay unencrypted: 1" in result.err


def test_a_key_that_encrypts_other_folders_counts_as_the_key(genome):
    git_crypt(genome.path, "init")
    genome.commit({".gitattributes": "secrets/** filter=git-crypt", "secrets/a.txt": "Mine."})
    git_crypt(genome.path, "lock")
    assert "is locked" in genome.kgbot("keys", "init").err


def test_a_file_under_an_unknown_key_stops_an_unlock_before_it_starts(locked, tmp_path):
    genome, key = locked
    genome.commit({"raw/private/other.md": Key.generate().encrypt(b"Theirs.")})
    (tmp_path / "key").write_bytes(key)
    assert "keys opens: 1" in genome.kgbot("keys", "unlock", "--key", tmp_path / "key").err
    assert genome.git("status", "--porcelain") == ""


def test_a_page_that_was_encrypted_twice_is_not_written_over(vault):
    vault.write({"wiki/private/index.md": stored(vault, "main:wiki/private/index.md")})
    vault.git("commit", "--no-verify", "-qam", "Twice")
    assert "is damaged" in vault.run(CONTEXT).err


@pytest.mark.parametrize(("name", "more"), [("tank.md", "More."), ("dull.md", "")])
def test_a_source_that_moved_into_private_is_noticed_until_it_is_reverted(vault, name, more):
    vault.commit({"raw/tank.md": TANK})
    vault.run()
    (vault.path / "raw/tank.md").unlink()
    vault.commit({f"raw/private/{name}": TANK + more})
    assert "still have public pages: 1" in vault.run().out
    vault.kgbot("revert", "raw/tank.md")
    assert vault.kgbot("review", "approve", 2).status == 0
    assert "still have public pages" not in vault.run().out and "litres" not in vault.wiki()


def test_a_locked_genome_is_never_given_a_second_key(locked):
    assert "is locked" in locked[0].kgbot("keys", "init").err


@pytest.mark.parametrize(
    "saved",
    [
        bytes,
        base64.encodebytes,
        lambda key: base64.b64encode(key).rstrip(b"="),
        lambda key: base64.encodebytes(key).decode().replace("\n", "\r\n").encode("utf-16"),
        lambda key: f" {base64.b64encode(key).decode()}\n".encode("utf-8-sig"),
    ],
)
def test_a_key_is_read_as_people_save_it(saved):
    key = Key.generate()
    assert Key.parse(saved(key.data)) == key and Key.parse(saved(key.data[:-30])) is None


@pytest.mark.parametrize(
    "source", ["file:my key", "command:cat '{home}/my key'", "credential:my key"]
)
def test_a_key_comes_from_a_file_a_command_or_a_credential(locked, home, monkeypatch, source):
    genome, key = locked
    (home / "my key").write_bytes(key)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(home))
    (home / "config.toml").write_text(
        f'[genomes.vault]\nrepo = "{genome.path}"\nkey = "{source.format(home=home)}"'
    )
    assert genome.run(CONTEXT).outcomes == ["merged"]


@pytest.mark.parametrize("secret", [("BW_SESSION", bw.SESSION), ("BW_MASTER_PASSWORD", "pw")])
def test_a_key_comes_from_bitwarden_as_the_server_has_it(
    locked, home, bitwarden, monkeypatch, secret
):
    genome, key = locked
    bitwarden({"vault key": base64.encodebytes(key).decode()})
    monkeypatch.setenv(*secret)
    register(home, genome, key="bitwarden:vault key")
    assert genome.run(CONTEXT).outcomes == ["merged"]


@pytest.mark.parametrize(
    ("notes", "environment", "words"),
    [
        (None, {}, "bw login"),
        ({}, {}, "vault is locked"),
        ({}, {"BW_MASTER_PASSWORD": "wrong"}, "would not unlock"),
        ({}, {"BW_SESSION": bw.SESSION}, "no such note"),
        ({"a key": "x", "b key": "y"}, {"BW_SESSION": bw.SESSION}, "Several"),
        ({"key": "My shopping list"}, {"BW_SESSION": bw.SESSION}, "no git-crypt key"),
    ],
)
def test_trouble_with_bitwarden_is_named(
    vault, home, bitwarden, monkeypatch, notes, environment, words
):
    if notes is not None:
        bitwarden(notes)
    for pair in environment.items():
        monkeypatch.setenv(*pair)
    register(home, vault, key="bitwarden:key")
    refs, result = vault.refs(), vault.run(CONTEXT)
    assert (result.status, vault.refs()) == (1, refs) and words in result.err


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        (None, 2, "--key"),
        ("file:wrong", 1, "does not open"),
        ("file:missing", 2, "cannot be read"),
        ("credential:missing", 2, "LoadCredential"),
        ("command:false", 1, "status 1"),
        ("command:no-such-program", 2, "cannot be run"),
        ("AEdJVENSWVBUS0VZ", 2, "never the key itself"),
    ],
)
def test_without_the_right_key_nothing_changes(locked, home, source, status, words):
    genome, _ = locked
    (home / "wrong").write_bytes(Key.generate().data)
    register(home, genome, **({"key": source} if source else {}))
    refs = genome.refs()
    for result in (genome.run(CONTEXT), genome.kgbot("keys", "unlock")):
        (message,) = result.err.splitlines()
        assert (result.status, words in message, "AEdJ" in message) == (status, True, False)
    assert (genome.refs(), genome.git("status", "--porcelain")) == (refs, "")
    assert not (genome.path / ".git/git-crypt/keys/default").exists()


def test_without_git_crypt_public_work_goes_on_and_the_rest_says_how_to_get_it(
    locked, tmp_path, monkeypatch
):
    genome, _ = locked
    genome.commit({"raw/tank.md": TANK})
    without_git_crypt(monkeypatch, tmp_path / "bin")
    assert genome.run().outcomes == ["merged"]
    for result in (
        genome.run(CONTEXT),
        genome.kgbot("doctor"),
        genome.kgbot("keys", "rotate"),
        kgbot("init", tmp_path / "new", "--encrypt"),
    ):
        assert result.status == 1 and "apt install git-crypt" in result.out + result.err
    assert not (tmp_path / "new").exists()


def refusal(genome):
    genome.git("add", "--all")
    with pytest.raises(subprocess.CalledProcessError) as refused:
        genome.git("commit", "-qm", "Add")
    return refused.value.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"raw/Private/a b's\n.md": LOAN},
        {"raw/.gitattributes": "private/** -filter", "raw/private/new.md": LOAN},
        {"raw/private/.gitattributes": "* -filter", "raw/private/new.md": LOAN},
    ],
)
def test_the_hook_refuses_plaintext_on_a_private_path(vault, files):
    vault.write(files)
    assert "unencrypted" in refusal(vault)


@pytest.mark.parametrize("path", ["wiki/private/new.md", "secret.txt"])
def test_the_hook_refuses_plaintext_in_a_locked_checkout(locked, path):
    genome, _ = locked
    genome.write(
        {path: LOAN, ".gitattributes": genome.read(".gitattributes") + "*.txt filter=git-crypt"}
    )
    assert path in refusal(genome)


def test_the_hook_refuses_a_move_out_of_private_and_allows_one_within(vault):
    vault.git("mv", SOURCE, "raw/articles")
    assert "leaves private/" in refusal(vault)
    vault.git("mv", "raw/articles/loan.md", "raw/private/a b's ü.md")
    vault.git("add", "--renormalize", ".")
    vault.commit({"raw/private/empty.md": "", "raw/private/two\nlines.md": TANK})
    vault.git("mv", "raw/private/a b's ü.md", "raw/private/c.md")
    vault.commit({"raw/public.md": TANK})


def test_somebodys_own_hook_is_kept(vault, tmp_path):
    (tmp_path / "key").write_bytes(key_of(vault))
    git(tmp_path, "clone", "-q", vault.path, "clone")
    (hook := tmp_path / "clone/.git/hooks/pre-commit").write_text("#!/bin/sh\n")
    result = kgbot("keys", "unlock", "-g", tmp_path / "clone", "--key", f"file:{tmp_path}/key")
    assert hook.read_text() == "#!/bin/sh\n" and "kgbot-pre-commit too" in result.out
