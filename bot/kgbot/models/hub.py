"""Fetches a transformers model from the Hugging Face Hub."""

from fnmatch import fnmatchcase
from pathlib import Path

from kgbot.errors import UsageError

WANTED = ("*.json", "model*.safetensors", "*.model", "vocab.txt", "merges.txt", "README.md")
"""No pickle and no Python: either would run whatever its author liked."""


def cached_folder(repo: str) -> Path | None:
    """It may hold only part of the model."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(repo, "config.json")
    except ValueError:
        raise UsageError(f"{repo} is not a repository's name. Check the spec.") from None
    return Path(config).parent if isinstance(config, str) else None


def fetch_folder(repo: str, on_disk: str) -> Path:
    """`on_disk` is how the operator would name a folder instead."""
    try:
        folders = {file.parent for file in _download(repo)}
    except Exception as error:  # The client raises its own, the system's and its downloader's.
        raise UsageError(
            f"{repo} could not be fetched from Hugging Face ({type(error).__name__}). "
            "Check the name, the network and the free disk space; a gated repository also needs "
            f"HF_TOKEN. For a model on disk, write {on_disk}."
        ) from None
    if not folders:
        raise UsageError(f"{repo} has none of a model's files. Check the name.")
    if len(folders) > 1:
        raise UsageError(f"{repo} changed while it was being fetched. Try again.")
    return folders.pop()


def files_in(folder: Path) -> set[Path]:
    return {file for pattern in WANTED for file in folder.glob(pattern) if file.is_file()}


def _download(repo: str) -> list[Path]:
    """File by file, since `snapshot_download` needs a listing that not every mirror serves.

    The weights come last, so that a download that was cut short never passes for a whole model.
    """
    from huggingface_hub import hf_hub_download, model_info

    names = [file.rfilename for file in model_info(repo).siblings or ()]
    wanted = [n for n in names if "/" not in n and any(fnmatchcase(n, p) for p in WANTED)]
    if "tokenizer.json" in wanted:  # It holds all that a SentencePiece file does.
        wanted = [name for name in wanted if not name.endswith(".model")]
    wanted.sort(key=lambda name: name.endswith(".safetensors"))
    return [Path(hf_hub_download(repo, name)) for name in wanted]
