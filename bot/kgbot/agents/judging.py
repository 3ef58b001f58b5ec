"""The reviewer with a language model: one fresh context for each batch of claims."""

from kgbot.agents.calls import Findings, Hearing
from kgbot.agents.replies import Ask, Junk, ReviewReply, read_reply, schema_of
from kgbot.agents.windows import reply_tokens
from kgbot.gate.verdict import Judgement
from kgbot.models.protocol import Message, Prompt


def judge(hearing: Hearing, ask: Ask) -> Findings:
    briefing, count = hearing.briefing, len(hearing.claims)
    bounds = {
        "judgements": {"minItems": count, "maxItems": count},
        "number": {"minimum": 1, "maximum": count},
    }
    prompt = Prompt(
        briefing.system.render(language=briefing.language),
        (Message("user", briefing.task.render(claims=hearing.claims)),),
        schema_of(ReviewReply, bounds),
        reply_tokens(briefing.context_tokens),
    )
    try:
        judgements = sorted(read_reply(ask(prompt), ReviewReply).judgements, key=lambda j: j.number)
    except Junk as junk:
        return Findings(problem=str(junk))
    if [judgement.number for judgement in judgements] != list(range(1, count + 1)):
        return Findings(problem="the reply does not judge each statement exactly once")
    return Findings(tuple(Judgement(j.ruling, j.reason) for j in judgements))
