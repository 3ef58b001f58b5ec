import pytest

from kgbot.config.schema import ModelConfig
from kgbot.errors import UsageError
from kgbot.models.cost import cost
from kgbot.models.protocol import Usage
from kgbot.models.spec import OLLAMA_URL, Backend, choose_model


@pytest.mark.parametrize(
    ("spec", "backend", "model", "url"),
    [
        ("anthropic:claude-x", Backend.ANTHROPIC, "claude-x", ""),
        ("openai:ft:gpt:me:1", Backend.OPENAI, "ft:gpt:me:1", ""),
        ("openai:Q/q:4@http://[::1]:80/v1/", Backend.OPENAI, "Q/q:4", "http://[::1]:80/v1"),
        ("ollama:hf.co/a/b:Q4", Backend.OLLAMA, "hf.co/a/b:Q4", OLLAMA_URL),
        ("ollama:q@http://box.test:1", Backend.OLLAMA, "q", "http://box.test:1/v1"),
        ("llama:my models/a@b.gguf", Backend.LLAMA, "my models/a@b.gguf", ""),
    ],
)
def test_a_spec_names_a_back_end_a_model_and_an_address(spec, backend, model, url):
    choice = choose_model(spec, {})
    assert (choice.name, choice.backend, choice.model) == (spec, backend, model)
    assert choice.base_url == url
    assert choice.is_language_model


def test_a_hub_spec_names_a_repository_and_a_file_in_it():
    choice = choose_model("llama:hf:Owner/Repo-GGUF/q4/model.gguf", {})
    assert (choice.hub_repo, choice.model) == ("Owner/Repo-GGUF", "q4/model.gguf")


@pytest.mark.parametrize("spec", ["extractive", "rules", "entailment"])
def test_the_built_in_choices_are_local_and_have_no_model_to_open(spec, pool):
    choice = choose_model(spec, {})
    assert choice.local and not choice.is_language_model
    assert "no language model" in pool.check(choice)
    with pytest.raises(UsageError, match="not a language model"):
        pool.open(choice)


def test_an_unknown_name_is_answered_with_the_known_ones():
    with pytest.raises(UsageError, match=r"'gpx'.*\(gpu\).*anthropic:MODEL"):
        choose_model("gpx", {"gpu": ModelConfig(spec="rules")})


def test_a_bad_spec_in_the_config_is_named_by_its_key(choose):
    with pytest.raises(UsageError, match=r"models\.m\.spec"):
        choose("gemini:pro")


@pytest.mark.parametrize(
    "spec",
    [
        "",
        "openai:",
        "openai:m@",
        "openai:m@ftp://host.test",
        "openai:m@http://host.test:port",
        "openai:m@http://[::1",
        "openai:m@http://me:SECRET@host.test/v1",
        "openai:m@http://host.test/v1?key=SECRET",
        "openai:http://me:SECRET@host.test/v1",
        "http://me:SECRET@host.test/v1",
        "anthropic:m@http://host.test",
        "ollama:two words",
        "ollama:m\n",
        "llama:",
        "llama:https://me:SECRET@host.test/m.gguf",
        "llama:hf:owner/repo",
        "llama:hf:owner/repo/../../m.gguf",
    ],
)
def test_a_bad_spec_is_refused_without_repeating_a_credential(spec):
    with pytest.raises(UsageError) as refusal:
        choose_model(spec, {})
    assert "SECRET" not in str(refusal.value)


def test_cost_follows_the_configured_prices(choose):
    usage = Usage(3, 2_000_000, 100_000)
    assert cost(choose("openai:m", input_price=3.0, output_price=15.0), usage) == 7.5
    assert cost(choose("openai:m", input_price=3.0), usage) is None
    assert cost(choose("llama:m.gguf"), usage) == 0.0
    priced = choose("anthropic:m", input_price=4.0, output_price=0.0, cached_price=1.0)
    assert cost(priced, Usage(1, 3_000_000, 0, 1_000_000, 1_000_000)) == 4 + 1 + 5


def test_a_published_price_counts_only_at_its_provider_and_gives_way_to_the_operators(choose):
    usage = Usage(1, 1000, 1000)
    assert cost(choose("openai:gpt-4o-mini"), usage) == pytest.approx(0.00075)
    assert cost(choose("anthropic:claude-sonnet-4-5"), usage) == pytest.approx(0.018)
    assert cost(choose("openai:gpt-4o-mini", input_price=0.0, output_price=1.0), usage) == 0.001
    assert cost(choose("openai:gpt-4o-mini@https://gateway.invalid/v1"), usage) is None
    assert cost(choose("openai:never-heard-of"), usage) is None
