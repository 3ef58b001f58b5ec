"""The reviewer with a language model: one fresh context for each batch of claims."""

from kgbot.agents.calls import Findings, Hearing
from kgbot.agents.replies import (
    OUTDATES,
    Ask,
    JudgementReply,
    Junk,
    ReviewReply,
    read_reply,
    schema_of,
)
from kgbot.agents.windows import reply_tokens
from kgbot.evidence.claims import Claim
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.models.protocol import Message, Prompt

MAX_REASON = 120


def judge(hearing: Hearing, ask: Ask) -> Findings:
    briefing, claims = hearing.briefing, hearing.claims
    count = len(claims)
    bounds = {
        "judgements": {"minItems": count, "maxItems": count},
        "number": {"minimum": 1, "maximum": count},
        "reason": {"maxLength": MAX_REASON},
        "other": {"minimum": 0, "maximum": max(len(claim.neighbours) for claim in claims)},
    }
    prompt = Prompt(
        briefing.system.render(language=briefing.language),
        (Message("user", briefing.task.render(claims=claims, doubted=hearing.doubted)),),
        schema_of(ReviewReply, bounds),
        reply_tokens(briefing.context_tokens),
    )
    try:
        judgements = sorted(read_reply(ask(prompt), ReviewReply).judgements, key=lambda j: j.number)
    except Junk as junk:
        return Findings(problem=str(junk))
    if [judgement.number for judgement in judgements] != list(range(1, count + 1)):
        return Findings(problem="the reply does not judge each statement exactly once")
    return Findings(tuple(map(_judgement, claims, judgements)))


def _judgement(claim: Claim, reply: JudgementReply) -> Judgement:
    """A reply that does not say what is at odds with the statement never passes it."""
    if reply.ruling not in (Ruling.CONTRADICTS, OUTDATES):
        return Judgement(Ruling(reply.ruling), reply.reason)
    if claim.is_removal or not claim.neighbours:
        return Judgement(Ruling.UNSUPPORTED, reply.reason)
    number = 1 if len(claim.neighbours) == 1 else reply.other
    key = claim.neighbours[number - 1].key if 1 <= number <= len(claim.neighbours) else ""
    if reply.ruling == OUTDATES and key:
        return Judgement(Ruling.SUPPORTED, reply.reason, outdates=key)
    return Judgement(Ruling.CONTRADICTS, reply.reason, against=key)
