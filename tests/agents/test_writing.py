import json
import re

import pytest

from kgbot.agents.replies import Junk, ReviewReply, WriterReply, read_reply, schema_of
from kgbot.agents.windows import tokens
from kgbot.config.assets import shipped
from kgbot.models.protocol import Reply, Stop, Usage
from tests.support.scripted import Raw, block, page, pages

EMPTY = '{"pages": []}'
LONG = "".join(
    f"Filler sentence number {n} says rather little about anything.\n\n" for n in range(600)
)


def window_of(prompt):
    return range(
        *(
            int(n) + i
            for i, n in enumerate(re.search(r"sentences (\d+) to (\d+) of", prompt).groups())
        )
    )


def quoting_the_last(prompt):
    return pages(page("", block("quote", ("", window_of(prompt)[-1])), type="source"))


@pytest.fixture
def small(home, server):
    (home / "config.toml").write_text(
        f'[models.small]\nspec = "{server.spec}"\ncontext_tokens = 8192'
    )
    return "--writer", "small"


def test_a_long_source_is_read_whole_in_windows_that_fit(genome, server, small):
    genome.commit({"raw/long.md": f"{LONG}The key is under the third pot.\n"})
    server.writer = quoting_the_last
    assert genome.run(*small).outcomes == ["merged"]
    assert [n for prompt in server.prompts("writer") for n in window_of(prompt)] == list(
        range(1, 602)
    )
    for _, body in server.requests:
        assert sum(tokens(m["content"]) for m in body["messages"]) + body["max_tokens"] <= 8192
    assert "under the third pot" in genome.wiki()


def test_a_window_whose_reply_is_cut_off_is_read_in_halves(genome, server, small):
    genome.commit({"raw/long.md": "\n\n".join(LONG.split("\n\n")[:8])})
    server.writer = lambda p: Raw("{", "length") if len(window_of(p)) > 4 else quoting_the_last(p)
    assert genome.run(*small).outcomes == ["merged"]
    assert list(map(window_of, server.prompts("writer"))) == [range(1, 9), range(1, 5), range(5, 9)]


def test_the_operators_prompt_and_the_genomes_guidance_reach_the_model(genome, server, small, home):
    (home / "prompts").mkdir()
    (home / "prompts/writer.md").write_text("Mine, in {{ language }}. {{ house_rules }}")
    genome.commit({"raw/a.md": "A source with {{ braces }} in it.", "AGENTS.md": "Be {{ terse }}."})
    server.writer = quoting_the_last
    genome.run(*small)
    system, task = (message["content"] for message in server.requests[0][1]["messages"])
    assert system == "Mine, in English. Be {{ terse }}." and "{{ braces }}" in task


@pytest.mark.parametrize(
    "text",
    [
        EMPTY,
        f"```json\n{EMPTY}\n```",
        f"<think>{{maybe}}</think>\n{EMPTY}",
        f"hm {{}}</think>{EMPTY}",
        f"Sure: {EMPTY} Done.",
    ],
)
def test_a_whole_reply_is_unwrapped(text):
    assert read_reply(Reply(text, Stop.DONE, Usage()), WriterReply).pages == ()


@pytest.mark.parametrize(
    "text", [f"<think>{EMPTY}", EMPTY[:-1], EMPTY + EMPTY, "[" * 5000, '{"a":' * 5000]
)
def test_anything_less_is_junk(text):
    with pytest.raises(Junk):
        read_reply(Reply(text, Stop.DONE, Usage()), WriterReply)


def test_a_ruling_is_read_in_any_case_but_never_guessed():
    def ruled(ruling):
        text = json.dumps({"judgements": [{"number": 1, "ruling": ruling}]})
        return read_reply(Reply(text, Stop.DONE, Usage()), ReviewReply).judgements[0].ruling

    assert ruled("Supported") == "supported"
    with pytest.raises(Junk):
        ruled("mostly supported")


def test_the_prompts_example_has_every_key_of_the_schema():
    (example,) = re.findall(r'(?m)^\{"lookups".*', shipped("prompts/writer.md").read_text())
    schema = schema_of(WriterReply, {})
    assert list(json.loads(example)) == schema["required"]
    assert list(json.loads(example)["pages"][0]) == schema["$defs"]["PageReply"]["required"]
    assert WriterReply.model_validate_json(example).pages[0].title == "Tide table"


def test_a_model_that_runs_on_is_held_to_short_replies_from_then_on(genome, server, small):
    genome.commit({"raw/long.md": LONG})
    loop = Raw('{"text": "The same sentence once more."}, ' * 50, "length")
    server.writer = lambda prompt: quoting_the_last(prompt) if "too long" in prompt else loop
    assert genome.run(*small).outcomes == ["merged"]
    _, *brief = server.prompts("writer")
    assert [n for prompt in brief for n in window_of(prompt)] == list(range(1, 601))


def test_after_an_empty_reply_the_schema_asks_for_a_page(genome, server, small):
    genome.commit({"raw/a.md": "The key is under the third pot."})
    server.writer = lambda prompt: quoting_the_last(prompt) if "last reply" in prompt else EMPTY
    assert genome.run(*small).outcomes == ["merged"]
    schemas = [body["response_format"]["json_schema"]["schema"] for _, body in server.requests]
    assert [schema["properties"]["pages"].get("minItems") for schema in schemas] == [None, 1]
