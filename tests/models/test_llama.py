"""SmolLM2, really run, in a real sandbox."""

import shutil

import pytest

from kgbot.errors import ModelUnavailable
from kgbot.models import llama
from kgbot.models.llama_child import LOAD
from kgbot.models.pool import ModelPool
from kgbot.models.protocol import Stop
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import choose_mechanism
from kgbot.wiki.sensitivity import Sensitivity
from tests.support.model_requests import Answer, ask
from tests.support.smollm import gguf_path

pytest.importorskip("llama_cpp", reason="needs the `local` extra")

BRIEF = ask(max_tokens=1)


@pytest.fixture
def pool():
    with ModelPool(choose_mechanism()) as pool:
        yield pool


@pytest.fixture
def loads(monkeypatch):
    """The name of each file, whenever a sandbox really reads it into memory."""
    names = []

    class Watched(Child):
        def call(self, call, argument, **limits):
            result = super().call(call, argument, **limits)
            if call is LOAD and result:
                names.append(self.profile.read[0].name)
            return result

    monkeypatch.setattr(llama, "Child", Watched)
    return names


def test_a_confined_model_answers_private_text_within_the_schema(pool, choose, loads):
    choice = choose(f"llama:{gguf_path()}")
    model = pool.open(choice)
    assert "context 8,192 tokens; local" in pool.check(choice)
    assert loads == []
    reply = model.complete(ask(sensitivity=Sensitivity.PRIVATE))
    assert reply.stop is Stop.DONE
    assert Answer.model_validate_json(reply.text).lines
    assert reply.usage.input_tokens > 15 and reply.usage.output_tokens > 10


def test_choices_of_one_file_share_a_copy_but_keep_their_own_context(pool, choose, loads, tmp_path):
    (tmp_path / "link.gguf").symlink_to(gguf_path())
    writer = pool.open(choose(f"llama:{tmp_path}/link.gguf", context_tokens=2048, exclusive=True))
    reviewer = pool.open(choose(f"llama:{gguf_path()}", context_tokens=4096))
    assert writer.complete(ask("word " * 2100)).stop is Stop.OVERFLOW
    assert reviewer.complete(BRIEF).stop is Stop.CUT_OFF
    assert loads == ["link.gguf"]
    assert (writer.context_tokens(), reviewer.context_tokens()) == (2048, 4096)


@pytest.mark.parametrize(("exclusive", "count"), [(False, 2), (True, 3)])
def test_an_exclusive_model_takes_turns(pool, choose, loads, tmp_path, exclusive, count):
    other = shutil.copy(gguf_path(), tmp_path / "other.gguf")
    first = pool.open(choose(f"llama:{gguf_path()}", context_tokens=2048))
    second = pool.open(choose(f"llama:{other}", context_tokens=2048, exclusive=exclusive))
    for model in (first, second, second, first):
        model.complete(BRIEF)
    other.unlink()
    assert len(loads) == count


@pytest.mark.parametrize("size", [100, 5_000_000], ids=["in the header", "in the weights"])
def test_a_cut_off_download_stops_the_run_with_advice(pool, choose, tmp_path, size):
    with gguf_path().open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(size))
    model = pool.open(choose(f"llama:{tmp_path}/cut.gguf"))
    with pytest.raises(ModelUnavailable, match=r"did not load.*ownload it again"):
        model.complete(BRIEF)
