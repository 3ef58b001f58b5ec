"""What stands before a colon at the start of a cue, and whether that is a speaker's name."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kgbot.sources.subtitles.cues import Cue

NEW_SPEAKER = re.compile(r"(?:>>+|[-–—](?!\d))\s*")
_LABEL = re.compile(
    r"(?P<name>[^:：]{1,80}?)(?P<note> ?[(（][^()（）]{1,60}[)）])?"
    r"(?:: |：\s*|:$|(?<!\d):(?=[^\W\d_]))"
)
_PLAIN_NAME = re.compile(r"[^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3}")
_NAME_PART = re.compile(r"[^\W\d_][\w.'’-]{0,30},?|[-–|/&]|#?\d{1,3}")
_PARTICLE = re.compile(r"v[ao]n|d[aeiou]s?|de[lnr]|della|l[ae]|te[nr]|zu|bint?|ibn|[ae]l|y")
_HANDLE = re.compile(r"[a-z][a-z._-]{3,30}\d{2,4}|[\w.+-]{0,40}@[\w.-]{2,40}")
_TITLED = re.compile(r"(?:Dr|Prof|Mr|Mrs|Ms|Mx|Rev|Herr|Frau|Mme|Sra?)\.? \w")
_PRONOUNS = re.compile(r"(?i)\b(?:he|she|they|er|sie|il|elle|él|ella) ?/ ?\w")
_SIGNPOSTS = (
    r"(?:note|example|warning|caution|tip|hint|step|part|chapter|rule|source|remember|first|second"
    r"|third|next|finally|important|update|myth|fact|false|wrong|true|todo|error)"
)
_SIGNPOST = re.compile(rf"(?i){_SIGNPOSTS}(?: \d{{1,3}})?")
_NO_NAME = re.compile(rf"(?i){_SIGNPOSTS}\b|.*(?:注意|例如|比如|如下|说|是|は)$")


class Label(NamedTuple):
    name: str
    note: str
    """In parentheses after the name."""
    end: int

    @property
    def is_signpost(self) -> bool:
        """Such as `Note` or `Step 2`, which the same speaker says."""
        return bool(_SIGNPOST.fullmatch(self.name))

    @property
    def may_be_name(self) -> bool:
        if _NO_NAME.match(self.name):
            return False
        if _PLAIN_NAME.fullmatch(self.name) or _HANDLE.fullmatch(self.name):
            return True
        words = self.name.split()
        return any(word[0].isupper() for word in words) and all(
            _NAME_PART.fullmatch(word) and (not word[0].islower() or _PARTICLE.fullmatch(word))
            for word in words
        )

    @property
    def is_personal(self) -> bool:
        """A title, pronouns or an account's name, which no phrase has."""
        signs = _TITLED.match(self.name), _PRONOUNS.search(self.note), _HANDLE.fullmatch(self.name)
        return any(signs)


def label_of(text: str) -> Label | None:
    match = _LABEL.match(text)
    if not match or not (name := match["name"].removeprefix("[").removesuffix("]").strip()):
        return None
    return Label(name, match["note"] or "", match.end())


def speakers_in(cues: Sequence[Cue]) -> tuple[set[str], bool]:
    """The names, and whether nearly every cue starts with one, so that no other line can.

    Other words come before a colon too, so a name must recur, be in capitals, or lead such a cue.
    Beside such a name, one that can only be a person's counts as well.
    """
    if any(line.voice for cue in cues for line in cue.lines):
        return set(), False
    leading = [label.name for cue in cues if (label := _named(cue.lines[0].text))]
    if len(leading) >= max(2, 0.8 * len(cues)):
        return set(leading), True
    labels = [label for cue in cues for line in cue.lines if (label := _named(line.text))]
    found = Counter(label.name for label in labels)
    likely = (name for name, count in found.items() if count > 1 or name.isupper())
    sure = {n for n in likely if not (n[0].islower() or n.split()[-1][0].islower())}
    personal = {label.name for label in labels if label.is_personal}
    return sure | personal if sure or len(personal) > 1 else set(), False


def _named(text: str) -> Label | None:
    mark = NEW_SPEAKER.match(text)
    label = label_of(text[mark.end() :] if mark else text)
    return label if label and label.may_be_name else None
