"""The operator's work on a genome's key: setting up, looking, exporting, unlocking and locking."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kgbot.config.home import Home
from kgbot.config.schema import Config, GenomeConfig
from kgbot.errors import KgbotError, UsageError
from kgbot.forges.checkouts import uncommitted
from kgbot.jobs import encrypting
from kgbot.jobs.genome import base_commit, commit_of, open_genome
from kgbot.jobs.init import commit_files, frontmatter_for, write_files
from kgbot.jobs.locating import locate
from kgbot.jobs.private_context import find_key, is_encrypted, require_encrypted
from kgbot.jobs.scratch import scratch_clone
from kgbot.store import gitcrypt
from kgbot.store.checkout_keys import CheckoutKeys, write_key
from kgbot.store.git import Git
from kgbot.store.key_sources import FORMS, fetch_key
from kgbot.store.keyring import Keyring
from kgbot.store.objects import Blob, Clone
from kgbot.wiki.ciphertext import is_ciphertext
from kgbot.wiki.layout import GENOME
from kgbot.wiki.sensitivity import is_private


@dataclass(frozen=True)
class Checkout:
    git: Git
    entry: GenomeConfig

    @property
    def keys(self) -> CheckoutKeys:
        return CheckoutKeys(self.git)

    @property
    def head(self) -> str:
        return commit_of(self.git, "HEAD", "The checkout's")

    def require_clean(self) -> None:
        if self.git.run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules"):
            raise UsageError(f"{self.git.directory} has uncommitted changes. Commit them first.")


@dataclass(frozen=True)
class KeyStatus:
    encrypted: bool
    checkout: str
    """unlocked, locked or none"""
    key: str
    """Where a key that fits is to be had, or nothing."""
    encrypted_files: int
    unencrypted_files: int
    hook: bool
    problems: tuple[str, ...]


def checkout_named(name: str, config: Config, home: Home) -> Checkout:
    where = locate(name, config, home)
    if where.folder is None or _is_bare(where.folder):
        raise UsageError("This needs a checkout. Clone the genome, and run it in the clone.")
    gitcrypt.program()
    return Checkout(where.folder, where.registered)


def status(name: str, config: Config, home: Home) -> KeyStatus:
    """Of the checkout's last commit if there is one, else of the base. It names no file."""
    where = locate(name, config, home)
    folder = None if where.folder is None or _is_bare(where.folder) else where.folder
    genome = open_genome(name, config, home, at="HEAD" if folder else None)
    keys, problems, origin = folder and CheckoutKeys(folder), [], ""
    is_unlocked = bool(keys and keys.file.exists())
    with scratch_clone(genome.git, home) as clone:
        tip = base_commit(genome)
        encrypted = is_encrypted(clone, tip, GENOME)
        sealed = [_is_sealed(clone, blob) for blob in _private_files(clone, tip).values()]
        if encrypted and (is_unlocked or where.registered.key):
            try:
                key, found = find_key(where.registered, folder, home)
                Keyring.fitting(key, found, clone, tip)
                origin = found
            except KgbotError as error:
                problems.append(str(error))
    if not all(sealed):
        mend = "`kgbot keys init`"
        problems.append(
            f"Private files that are committed unencrypted: {sealed.count(False)}. {mend} "
            "encrypts those in private/; rename any Private/. The history keeps their plaintext."
        )
    if keys and is_unlocked and keys.unsaved_mark.exists():
        problems.append("The key has not been backed up. Run `kgbot keys export FILE`.")
    hook = bool(folder and encrypting.has_hook(folder))
    state = "unlocked" if is_unlocked else "locked" if folder else "none"
    counts = sealed.count(True), sealed.count(False)
    return KeyStatus(encrypted, state, origin, *counts, hook, tuple(problems))


def encrypt(checkout: Checkout, config: Config, home: Home) -> tuple[int, str]:
    """Gives how many files had been committed unencrypted, and what is left to do for the hook."""
    git = checkout.git
    with scratch_clone(git, home) as clone:
        files = _private_files(clone, checkout.head)
        plain = [path for path, blob in files.items() if not _is_sealed(clone, blob)]
        has_key = is_encrypted(clone, checkout.head, GENOME) or any(
            blob.size and path not in plain for path, blob in files.items()
        )
    if has_key:
        checkout.keys.required()
    if set(uncommitted(git)) & {encrypting.ATTRIBUTES} or not checkout.keys.file.exists():
        checkout.require_clean()
    name = open_genome(str(git.directory), config, home, at="HEAD").name
    made = encrypting.set_up(git, home, frontmatter_for(name, private=True))
    write_files(git.directory, made)
    commit_files(git, [*made, *plain], "Encrypt the private directories")
    return len(plain), encrypting.install_hook(git)


def export(checkout: Checkout, file: Path | None) -> gitcrypt.Key:
    """Without a file, the caller shows it."""
    key = checkout.keys.required()
    if file is not None:
        if file.resolve().is_relative_to(checkout.git.directory.resolve()):
            raise UsageError("That is inside the genome, where it could be committed. Go outside.")
        if file.is_dir() or not file.parent.is_dir():
            raise UsageError(f"{file} cannot be made. Give a new file in a folder that exists.")
        if file.exists() and file.read_bytes() != key.data:
            raise UsageError(f"{file} exists, and may be an earlier key. Give a new file.")
        write_key(file, key)
    checkout.keys.unsaved_mark.unlink(missing_ok=True)
    return key


def unlock(checkout: Checkout, source: str | None, home: Home) -> str:
    """The key is tried first, since git-crypt would install a wrong one and then fail."""
    git, present = checkout.git, checkout.keys.current()
    if source:
        key, origin = fetch_key(source, Path.cwd())
    elif present or checkout.entry.key:
        key, origin = find_key(checkout.entry, git, home)
    else:
        raise UsageError(f"Say where the key is: pass --key with {FORMS}.")
    with scratch_clone(git, home) as clone:
        require_encrypted(clone, checkout.head, GENOME, git.directory.name)
        Keyring.fitting(key, origin, clone, checkout.head)
    if present != key:
        if present:
            raise UsageError("The checkout is unlocked with another key. Run `kgbot keys lock`.")
        checkout.require_clean()
        key.unlock(git.directory)
    return encrypting.install_hook(git)


def lock(checkout: Checkout, home: Home, *, force: bool) -> int:
    """Gives how many private files git does not track, which therefore stay readable."""
    keys = checkout.keys
    if key := keys.current():
        if keys.unsaved_mark.exists() and not (force or _is_kept(key, checkout.entry, home)):
            raise UsageError(
                "Locking deletes the checkout's key, and kgbot knows of no other copy. Run "
                "`kgbot keys export FILE` first, or pass --force if you have one."
            )
        checkout.require_clean()
        gitcrypt.in_checkout(checkout.git.directory, "lock")
        keys.unsaved_mark.unlink(missing_ok=True)
    return sum(map(is_private, uncommitted(checkout.git, ".")))


def _is_kept(key: gitcrypt.Key, entry: GenomeConfig, home: Home) -> bool:
    with suppress(KgbotError):
        return bool(entry.key) and find_key(entry, None, home)[0] == key
    return False


def _is_bare(git: Git) -> bool:
    return git.text("rev-parse", "--is-bare-repository") == "true"


def _private_files(clone: Clone, commit: str) -> dict[str, Blob]:
    return {p: blob for p, blob in clone.tree(commit).items() if is_private(p) and blob.is_file}


def _is_sealed(clone: Clone, blob: Blob) -> bool:
    return not blob.size or is_ciphertext(clone.read([blob.id])[blob.id][:65536])
