"""A stand-in for Bitwarden's `bw`, with the options, messages and exit status of version 2026.9.

BW_VAULT names a JSON file with `password`, `notes` as last synced, and `server`'s notes.
"""

import json
import os
import sys
from pathlib import Path

SESSION = "a-session-key"


def fail(message):
    print(message, file=sys.stderr, end="")
    sys.exit(1)


def main(arguments):
    file = Path(os.environ["BW_VAULT"])
    vault = json.loads(file.read_text()) if file.exists() else fail("You are not logged in.")
    if "--nointeraction" not in arguments:
        fail("It would wait for a password to be typed.")
    match [word for word in arguments if word != "--nointeraction"]:
        case ["unlock", "--passwordenv", name, "--raw"]:
            print(
                SESSION if os.environ.get(name) == vault["password"] else fail("Invalid."), end=""
            )
        case ["get", "notes", "--", _] if os.environ.get("BW_SESSION") != SESSION:
            fail("Vault is locked.")
        case ["sync"]:
            file.write_text(json.dumps(vault | {"notes": vault["server"]}))
        case ["get", "notes", "--", search]:
            found = [note for name, note in vault["notes"].items() if search in name]
            if len(found) > 1:
                fail("More than one result was found. Try getting a specific object by `id`.")
            print(found[0] if found else fail("Not found."), end="")
        case _:
            fail("error: unknown command")


if __name__ == "__main__":
    main(sys.argv[1:])
