"""Where a genome's key is fetched from. It is never written anywhere on the way."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from kgbot.config.credentials import credential_file, secret
from kgbot.config.home import expanded
from kgbot.errors import KgbotError, UsageError
from kgbot.store.gitcrypt import Key, program

FORMS = "bitwarden:NOTE, command:PROGRAM ARGUMENTS, credential:NAME or file:PATH"
SECONDS = 120

_MAX_BYTES = 64 * 1024
_BITWARDEN_SAYS = {
    "Vault is locked": "The Bitwarden vault is locked. Set BW_SESSION from `bw unlock --raw`, or "
    "set BW_MASTER_PASSWORD.",
    "not logged in": "bw is not logged in. Run `bw login`, after `bw config server URL` for "
    "Vaultwarden.",
    "Not found": "The Bitwarden vault has no such note. Check the name in the genome's key.",
    "No notes available": "That Bitwarden item has no note. Paste `kgbot keys export --text` in.",
    "More than one result": "Several Bitwarden notes match that name. Give the note's ID instead.",
}


class KeyUnavailable(KgbotError):
    is_publishable = True


def fetch_key(source: str, relative_to: Path) -> tuple[Key, str]:
    """Also gives where it came from, in words. No message repeats `source`, which may be a key."""
    kind, _, where = source.partition(":")
    program()
    match kind if where.strip() else "":
        case "bitwarden":
            saved, origin = _from_bitwarden(where.strip()), "Bitwarden"
        case "command":
            saved, origin = _from_command(where), "the key's command"
        case "credential":
            file, origin = credential_file(where), "the systemd credential"
            if file is None:
                raise UsageError(
                    "The key's systemd credential is not there. Add LoadCredential= or "
                    "LoadCredentialEncrypted= to this genome's unit."
                )
            saved = _from_file(file)
        case "file":
            saved, origin = _from_file(relative_to / expanded(where)), "the key file"
        case _:
            raise UsageError(f"A key's source must be {FORMS}, and never the key itself.")
    if (key := Key.parse(saved)) is None:
        raise KeyUnavailable(
            f"What came from {origin} is no git-crypt key. It must be what `kgbot keys export` "
            "gives, as it is or in base64."
        )
    return key, origin


def _from_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_BYTES)
    except OSError as error:
        raise UsageError(f"The key file {path} cannot be read: {error.strerror}.") from None


def _from_command(line: str) -> bytes:
    try:
        first, *rest = shlex.split(line)
    except ValueError:
        raise UsageError("The key's command has a quotation mark that is not closed.") from None
    done = _run([str(expanded(first)) if first.startswith("~") else first, *rest], {})
    if done.returncode:
        # Its output is not repeated, since that may be the key.
        raise KeyUnavailable(
            f"The key's command ended with status {done.returncode}. Run it yourself to see why."
        )
    return done.stdout


def _from_bitwarden(note: str) -> bytes:
    """Secrets reach bw through its environment, where other users cannot see them."""
    session = {"BW_SESSION": secret("BW_SESSION")}
    password = {"BW_MASTER_PASSWORD": secret("BW_MASTER_PASSWORD")}

    def bw(environment: Mapping[str, str], *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return _run(["bw", "--nointeraction", *arguments], environment)

    def get(environment: Mapping[str, str]) -> subprocess.CompletedProcess[bytes]:
        bw(environment, "sync")  # Otherwise it answers from its copy, which a rotation outdates.
        return bw(environment, "get", "notes", "--", note)

    done = get(session)
    if b"Vault is locked" in done.stderr and password["BW_MASTER_PASSWORD"]:
        unlocked = bw(password, "unlock", "--passwordenv", "BW_MASTER_PASSWORD", "--raw")
        if unlocked.returncode:
            raise KeyUnavailable("bw would not unlock the vault with BW_MASTER_PASSWORD.")
        done = get({"BW_SESSION": unlocked.stdout.decode().strip()})
    if done.returncode:
        said = (advice for words, advice in _BITWARDEN_SAYS.items() if words in str(done.stderr))
        raise KeyUnavailable(next(said, "bw failed. Run `bw get notes NOTE` yourself to see why."))
    return done.stdout


def _run(command: list[str], more: Mapping[str, str]) -> subprocess.CompletedProcess[bytes]:
    environment = os.environ | {name: value for name, value in more.items() if value}
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=environment, timeout=SECONDS
        )
    except OSError as error:
        advice = "Install Bitwarden's CLI" if command[0] == "bw" else "Check the key's command"
        raise UsageError(f"{command[0][:40]} cannot be run: {error.strerror}. {advice}.") from None
    except subprocess.TimeoutExpired:
        raise KeyUnavailable(f"{command[0]} gave no key in {SECONDS} seconds.") from None
