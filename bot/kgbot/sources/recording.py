"""Audio and video, through FFmpeg's libraries. They have no text until a model has listened."""

from collections.abc import Iterable
from dataclasses import replace
from io import BytesIO

from kgbot.errors import NeedsTranscript, UnreadableSource
from kgbot.sources.blocks import Blocks
from kgbot.sources.subtitles.speech import paragraphs
from kgbot.sources.subtitles.turns import Turn
from kgbot.wiki.source import BY_SPEECH, Document

RATE = 16_000
MAX_HOURS = 4

_CONTAINERS = "wav,mp3,mov,flac,ogg,matroska"
"""Others, such as a playlist, could name further files."""


def read(data: bytes) -> Document:
    if not data:
        raise _damaged()
    raise NeedsTranscript("it is a recording, and no run has listened to it yet.")


def samples(data: bytes) -> bytearray:
    """The first sound track, in one channel of 16-bit numbers."""
    import av

    sound, resampler = bytearray(), av.AudioResampler("s16", "mono", RATE)
    try:
        with av.open(BytesIO(data), "r", options={"format_whitelist": _CONTAINERS}) as file:
            if not file.streams.audio:
                raise UnreadableSource("it has no sound. Add its subtitles or its slides instead.")
            _refuse_long((file.duration or 0) / av.time_base)
            for frame in file.decode(audio=0):
                for part in resampler.resample(frame):
                    sound += bytes(part.planes[0])[: 2 * part.samples]
                _refuse_long(len(sound) / 2 / RATE)
    except (av.FFmpegError, ValueError):
        raise _damaged() from None
    return sound


def document_of(segments: Iterable[tuple[float, float, str]]) -> Document:
    """Each segment is a start, an end and what was said. Nobody is told from anybody else."""
    turns = [Turn(start, end, "", text.strip(), False) for start, end, text in segments]
    blocks = Blocks()
    for _, pieces in paragraphs([turn for turn in turns if any(map(str.isalnum, turn.text))]):
        blocks.paragraph(*pieces)
    if blocks.is_empty:
        raise UnreadableSource("no speech was found in it. Add a transcript instead.")
    return replace(blocks.document(), status=BY_SPEECH)


def _refuse_long(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise UnreadableSource(f"it is over {MAX_HOURS} hours long. Split it into shorter files.")


def _damaged() -> UnreadableSource:
    return UnreadableSource(
        "it is empty, damaged or no recording, despite its name. Save it again."
    )
