"""A real, very small model as the writer. Its prose is poor; nothing unsupported may merge."""

import pytest

from kgbot.wiki.parse import parse_page
from tests.support.genome import TANK
from tests.support.llama_server import serve
from tests.support.smollm import gguf_path

pytestmark = pytest.mark.slow


def run_and_check(genome, *flags):
    genome.commit({"raw/tank.md": TANK})
    source = genome.run(*flags).source
    assert source["usage"]["output_tokens"] > 0, source["reason"]
    assert source["outcome"] in ("merged", "held"), source["reason"]
    genome.checked_quotations()
    for page in genome.path.glob("wiki/*/*.md"):
        for statement in parse_page(page.read_text()).statements:
            assert statement.words in TANK or statement.words.startswith("Selected from ")
    return source


def test_in_process(genome):
    assert run_and_check(genome, "--writer", f"llama:{gguf_path()}")["outcome"] == "merged"


def test_through_llama_server(genome):
    with serve(gguf_path()) as url:
        run_and_check(genome, "--writer", f"openai:smollm@{url}")
