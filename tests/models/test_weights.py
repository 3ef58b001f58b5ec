import huggingface_hub
import pytest

from kgbot.errors import ModelUnavailable, UsageError
from kgbot.models import llama, weights

SHARDS = ["m-00001-of-00002.gguf", "m-00002-of-00002.gguf"]


@pytest.fixture
def installed(monkeypatch):
    monkeypatch.setattr(llama, "find_spec", lambda name: True)


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("absent.gguf", "absent.gguf, which is not a file"),
        ("", "is not a file"),
        ("page.gguf", "not a GGUF file"),
        (SHARDS[0], f"{SHARDS[1]}, which is not a file"),
    ],
)
def test_a_missing_or_wrong_file_is_named_on_opening(
    installed, pool, choose, tmp_path, name, problem
):
    (tmp_path / "page.gguf").write_text("<html>")
    (tmp_path / SHARDS[0]).write_text("GGUF")
    with pytest.raises(UsageError, match=problem):
        pool.open(choose(f"llama:{tmp_path / name}"))


def test_without_the_local_extra_opening_says_what_to_install(pool, choose, monkeypatch):
    monkeypatch.setattr(llama, "find_spec", lambda name: None)
    with pytest.raises(UsageError, match=r"\[local\]"):
        pool.open(choose("llama:m.gguf"))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A Hub with one split model. Returns what was downloaded."""
    fetched = []

    def download(repo, name):
        if (repo, name) not in [("owner/repo", shard) for shard in SHARDS]:
            raise FileNotFoundError
        fetched.append(name)
        (tmp_path / name).write_text("GGUF")
        return str(tmp_path / name)

    def cached(repo, name):
        return str(tmp_path / name) if name in fetched else None

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", cached)
    return fetched


def test_every_shard_is_downloaded_once_and_not_on_opening(installed, pool, choose, hub):
    choice = choose(f"llama:hf:owner/repo/{SHARDS[0]}")
    pool.open(choice)
    assert hub == []
    assert weights.files_from_hub(choice) == weights.files_from_hub(choice)
    assert hub == SHARDS


def test_a_failed_download_names_the_file_and_the_repository(choose, hub):
    with pytest.raises(ModelUnavailable, match=r"other\.gguf .* owner/repo"):
        weights.files_from_hub(choose("llama:hf:owner/repo/other.gguf"))
