"""Finds a GGUF model's files, on disk or on the Hugging Face Hub."""

import re
from pathlib import Path

from kgbot.config.home import expanded
from kgbot.errors import ModelUnavailable, UsageError
from kgbot.models.spec import ModelChoice

_SHARD = re.compile(r"-\d{5}-of-(\d{5})\.gguf$")


def files_on_disk(choice: ModelChoice) -> tuple[Path, ...]:
    """The shards in order. A link keeps its name, since llama.cpp finds later shards by name."""
    try:
        path = expanded(choice.model)
        folder = path.parent.resolve()
    except (OSError, RuntimeError):
        raise UsageError(
            f"The path of the model '{choice.name}' leads nowhere. Check it."
        ) from None
    return tuple(_checked(choice, folder / name) for name in _shards(path.name))


def files_in_cache(choice: ModelChoice) -> tuple[Path, ...] | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(choice.hub_repo, name) for name in _shards(choice.model)]
    except ValueError:
        raise UsageError(f"{choice.hub_repo} is not a repository's name. Check the spec.") from None
    paths = [Path(path) for path in found if isinstance(path, str)]
    return tuple(_checked(choice, path) for path in paths) if len(paths) == len(found) else None


def files_from_hub(choice: ModelChoice) -> tuple[Path, ...]:
    """A copy in the cache wins, so an unattended run never changes model by itself."""
    from huggingface_hub import hf_hub_download

    if cached := files_in_cache(choice):
        return cached
    try:
        paths = [hf_hub_download(choice.hub_repo, name) for name in _shards(choice.model)]
    except Exception as error:
        raise _hub_failure(choice, error) from None
    return tuple(_checked(choice, Path(path)) for path in paths)


def size_on_hub(choice: ModelChoice) -> int:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        urls = [hf_hub_url(choice.hub_repo, name) for name in _shards(choice.model)]
        return sum(get_hf_file_metadata(url).size or 0 for url in urls)
    except Exception as error:
        raise _hub_failure(choice, error) from None


def _hub_failure(choice: ModelChoice, error: Exception) -> ModelUnavailable:
    """The Hub's client raises its own errors, the system's, httpx's and its Rust downloader's."""
    return ModelUnavailable(
        f"{choice.model} could not be fetched from {choice.hub_repo} on Hugging Face "
        f"({type(error).__name__}). Check both names, the network and the free disk space; "
        "a gated repository also needs HF_TOKEN."
    )


def _shards(name: str) -> list[str]:
    split = _SHARD.search(name)
    if split is None or int(split[1]) == 0:
        return [name]
    stem, count = name[: split.start()], split[1]
    return [f"{stem}-{number:05}-of-{count}.gguf" for number in range(1, int(count) + 1)]


def _checked(choice: ModelChoice, path: Path) -> Path:
    subject = f"The model '{choice.name}' needs {path}, which"
    try:
        if not path.is_file():
            raise UsageError(f"{subject} is not a file. Correct the path or download it.")
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise UsageError(f"{subject} cannot be read: {error.strerror}.") from None
    if magic != b"GGUF":
        raise UsageError(f"{subject} is not a GGUF file. Download the model in that format.")
    return path
