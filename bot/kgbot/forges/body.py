"""kgbot's part of a description, between two markers. What people write around it stays."""

import hashlib
import re

from kgbot.forges.pulls import PullRequest

MAX_CHARACTERS = 60_000
"""GitHub takes 65,536, which leaves some for people."""

_END = "<!-- kgbot end -->"
_OURS = re.compile(r"<!-- kgbot (?P<fields>(?:\w+=\w* )+)-->.*?<!-- kgbot end -->", re.DOTALL)
_CUT = "\n\n*Cut here for length. `kgbot review show` has all of it.*"


def marked(pull: PullRequest, text: str) -> str:
    """The marker says what is shown, so that the text need not come back byte for byte."""
    if len(text.encode()) > MAX_CHARACTERS:
        kept = text.encode()[:MAX_CHARACTERS].decode(errors="ignore")
        text = kept.rpartition("\n")[0] + _CUT
    shown = hashlib.sha256(f"{pull.proposal.head}{text}".encode()).hexdigest()[:12]
    proposal = pull.proposal
    fields = f"source={proposal.source_id} hash={proposal.source_hash} state={pull.state}"
    return f"<!-- kgbot version=1 pull={pull.id} {fields} shown={shown} -->\n\n{text}\n\n{_END}"


def marker(body: str) -> dict[str, str]:
    found = _OURS.search(body)
    return dict(field.split("=") for field in found["fields"].split()) if found else {}


def is_for(pull: PullRequest, body: str) -> bool:
    fields = marker(body)
    return (fields.get("pull"), fields.get("source")) == (str(pull.id), pull.proposal.source_id)


def with_ours(body: str, ours: str) -> str:
    found = _OURS.search(body)
    if found is None:
        return f"{ours}\n\n{body}".rstrip()
    return body[: found.start()] + ours + body[found.end() :]
