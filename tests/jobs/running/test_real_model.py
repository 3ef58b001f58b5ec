"""A real, very small model as the writer. Its prose is poor; nothing unsupported may merge."""

import pytest

from kgbot.wiki.parse import parse_page
from tests.support.genome import TANK
from tests.support.smollm import gguf_path


@pytest.mark.slow
@pytest.mark.usefixtures("one_core")
def test_a_model_in_process_writes_a_source_and_only_what_is_supported_merges(genome):
    genome.commit({"raw/tank.md": TANK})
    source = genome.run("--writer", f"llama:{gguf_path()}").source
    assert source["outcome"] in ("merged", "held"), source["reason"]
    assert source["usage"]["output_tokens"] > 0
    assert bool(genome.checked_quotations()) == (source["outcome"] == "merged")
    for page in genome.path.glob("wiki/*/*.md"):
        for statement in parse_page(page.read_text()).statements:
            assert statement.words in TANK or statement.words.startswith("Selected from ")
