import subprocess
from itertools import count

import pytest

from kgbot.jobs import rotating
from kgbot.store.git import Git
from kgbot.store.gitcrypt import Key
from tests.support.genome import TANK, Genome, git
from tests.support.private import CONTEXT, LOAN, SOURCE, git_crypt, key_of, stored, unlocked_clone


class Killed(BaseException):
    """Nothing in kgbot catches it, so nothing is cleaned up."""


def opened_by(key, genome, revision):
    paths = genome.git("ls-tree", "-r", "--name-only", revision).split("\n")
    return [path for path in paths if Key(key).decrypt(stored(genome, f"{revision}:{path}"))]


def test_everything_is_encrypted_again_and_no_source_is_written_again(vault, tmp_path):
    vault.run(CONTEXT)
    rules = vault.read(".gitattributes") + "*.sh filter=git-crypt\n"
    vault.write({"run.sh": "echo 1\n", ".git-crypt/keys/default/0/AB.gpg": "Old key."})
    (vault.path / "run.sh").chmod(0o755)
    vault.commit({".gitattributes": rules, "raw/private/tank.md": TANK})
    vault.run(CONTEXT, "--policy", "manual")
    old, before, wiki = key_of(vault), opened_by(key_of(vault), vault, "main"), vault.wiki()

    result = vault.kgbot("keys", "rotate").json
    assert (result["files"], result["gpg_users"]) == (len(before), 1) and "old key" in result[
        "notes"
    ][0]
    assert (opened_by(old, vault, "main"), opened_by(key_of(vault), vault, "main")) == ([], before)
    assert (vault.git("status", "--porcelain"), vault.wiki()) == ("", wiki)
    clone = unlocked_clone(vault.path, key_of(vault), tmp_path / "clone")
    assert clone.wiki() == wiki and (clone.path / "run.sh").stat().st_mode & 0o100

    assert vault.run(CONTEXT).json["status"] == "idle"
    for revision in ("refs/kgbot/state", vault.git("branch", "--list", "feat/*").strip()):
        assert opened_by(old, vault, revision) == [] != opened_by(key_of(vault), vault, revision)
    assert vault.kgbot("keys", "rotate").status == 0
    assert vault.kgbot("review", "approve", 2, CONTEXT).status == 0 and "200 litres" in vault.wiki()


def test_a_kill_after_any_step_loses_nothing_and_the_same_command_finishes(tmp_path, monkeypatch):
    run, write, steps = Git.run, rotating.write_key, []

    def step(name):
        steps.append(name)
        if len(steps) == last:
            raise Killed

    def running(repository, *words, **options):
        output = run(repository, *words, **options)
        for verb in {"push", "update-ref", "reset", "checkout"} & set(words):
            step(verb)
        return output

    for last in count(1):
        genome = Genome.create(tmp_path / f"g{last}", "--encrypt")
        genome.commit({SOURCE: LOAN})
        old = key_of(genome)
        steps.clear()
        with monkeypatch.context() as patch:
            patch.setattr(Git, "run", running)
            patch.setattr(rotating, "write_key", lambda *given: (write(*given), step("key")))
            try:
                genome.kgbot("keys", "rotate")
                break
            except Killed:
                pass
        assert genome.read(SOURCE) == LOAN
        if last < 7:
            assert "keys rotate" in genome.run(CONTEXT).err
            with pytest.raises(subprocess.CalledProcessError):
                genome.git("commit", "--allow-empty", "-m", "In between")
        assert genome.kgbot("keys", "rotate").status == 0
        assert key_of(genome) != old and genome.git("status", "--porcelain") == ""
        assert (
            unlocked_clone(genome.path, key_of(genome), tmp_path / f"c{last}").read(SOURCE) == LOAN
        )
    assert last == 8


def test_a_result_that_does_not_read_back_is_not_committed(vault, monkeypatch):
    encrypt, key, refs = Key.encrypt, key_of(vault), vault.refs()
    monkeypatch.setattr(
        Key,
        "encrypt",
        lambda k, data, *more: (
            encrypt(k, data.replace(b"20", b"2"), *more) if more else encrypt(k, data)
        ),
    )
    assert "did not read back" in vault.kgbot("keys", "rotate").err
    assert (key_of(vault), vault.refs()) == (key, refs)


def test_it_waits_for_uncommitted_work_and_for_a_pull(vault, tmp_path):
    clone = unlocked_clone(vault.path, key_of(vault), tmp_path / "clone")
    vault.commit({"raw/private/tank.md": TANK})
    assert "Pull them first" in clone.kgbot("keys", "rotate").err
    vault.write({SOURCE: "Not committed yet."})
    assert "uncommitted" in vault.kgbot("keys", "rotate").err


def test_after_a_rotation_by_git_crypt_alone_a_rejection_stands_and_held_work_is_redone(vault):
    vault.commit({"raw/private/tank.md": TANK})
    vault.run(CONTEXT, "--policy", "manual")
    vault.kgbot("review", "reject", 1)
    (vault.path / ".git/git-crypt/keys/default").unlink()
    git_crypt(vault.path, "init")
    git(vault.path, "add", "--renormalize", ".")
    vault.git("commit", "-qm", "New key")
    assert vault.run(CONTEXT).outcomes == ["merged"]
    assert "200 litres" in vault.wiki() and "notary" not in vault.wiki()
