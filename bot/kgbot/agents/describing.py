"""A picture in the words of a model that has vision."""

from collections.abc import Callable
from dataclasses import replace

from kgbot.agents.calls import Picture
from kgbot.agents.replies import DescriptionReply, Junk, read_reply, schema_of
from kgbot.errors import AgentError, UnreadableSource
from kgbot.models.protocol import Message, Prompt, Reply
from kgbot.sources.blocks import Blocks, Piece
from kgbot.sources.read import finished, naming
from kgbot.wiki.source import BY_VISION, Document, Origin

TRIES = 2
REPLY_TOKENS = 1500


def describe(job: Picture, ask: Callable[[Prompt], Reply]) -> Document:
    briefing, problem = job.briefing, ""
    task = (Message("user", briefing.task.render(language=briefing.language)),)
    schema = schema_of(DescriptionReply, {})
    for _ in range(TRIES):
        try:
            reply = ask(Prompt(briefing.system.render(), task, schema, REPLY_TOKENS, job.jpeg))
            with naming(job.path):
                return finished(job.path, _document(read_reply(reply, DescriptionReply)))
        except Junk as junk:
            problem = str(junk)
    raise AgentError(f"The writer gave no description of the picture: {problem}.")


def _document(reply: DescriptionReply) -> Document:
    if not reply.sentences:
        raise UnreadableSource("the writer sees nothing in it that is worth a page.")
    blocks = Blocks()
    blocks.metadata.add("title", reply.title)
    blocks.paragraph(*(Piece(sentence, "picture") for sentence in reply.sentences))
    return replace(blocks.document(), status=BY_VISION, origin=Origin.MODEL)
