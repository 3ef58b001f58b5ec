"""SubRip and WebVTT: sentences across cues, each with its time and any speaker."""

from kgbot.sources.blocks import Blocks
from kgbot.sources.decoding import decode_lines
from kgbot.sources.speakers import spelt_apart
from kgbot.sources.subtitles.cues import cues_in
from kgbot.sources.subtitles.speech import paragraphs
from kgbot.sources.subtitles.tracks import by_language, without_repeats
from kgbot.sources.subtitles.turns import turns_in
from kgbot.wiki.source import Document, Origin
from kgbot.wiki.voice import Role, Voice

_LANGUAGES = ("First language", "Second language")


def read(data: bytes) -> Document:
    cues = without_repeats(cues_in(decode_lines(data)))
    tracks = [turns_in(track) for track in by_language(cues)]
    names = spelt_apart(turn.speaker for track in tracks for turn in track)
    has_speakers = any(names)
    blocks = Blocks()
    if has_speakers:
        blocks.metadata.origin = Origin.CONVERSATION
    for name, track in zip(_LANGUAGES, tracks, strict=False):
        if len(tracks) > 1:
            blocks.heading(1, name, "")
        for speaker, pieces in paragraphs(track):
            blocks.speech(
                Voice.named(Role.PERSON, names[speaker]) if has_speakers else None, *pieces
            )
    return blocks.document()
