"""Finds an entailment model's files, in a folder or on the Hugging Face Hub, and reads its card."""

import json
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

from kgbot.config.home import expanded
from kgbot.errors import UsageError
from kgbot.models.spec import ModelChoice

_WANTED = ("*.json", "model*.safetensors", "*.model", "vocab.txt", "merges.txt", "README.md")
"""No pickle and no Python: either would run whatever its author liked."""
_ENTAILMENT = ("entailment", "entailed", "entails", "supported", "supports", "consistent")
_CONTRADICTION = ("contradiction", "contradicts", "refutes")
_CARD = re.compile(r"---\n(.*?)\n---", re.DOTALL)


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    files: tuple[Path, ...]
    entailment: int
    contradiction: int | None
    languages: frozenset[str]


def files_at_hand(choice: ModelChoice) -> ModelFiles | None:
    """None for a model on the Hub that has not been downloaded in full."""
    if not choice.hub_repo:
        return _read(choice, expanded(choice.model).absolute())
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(choice.hub_repo, "config.json")
    except ValueError:
        raise UsageError(f"{choice.hub_repo} is not a repository's name. Check the spec.") from None
    if not isinstance(config, str):
        return None
    try:
        return _read(choice, Path(config).parent)
    except UsageError:
        return None


def fetch_files(choice: ModelChoice) -> ModelFiles:
    """A copy in the cache wins, so an unattended run never changes model by itself."""
    if found := files_at_hand(choice):
        return found
    try:
        folders = {file.parent for file in _download(choice.hub_repo)}
    except Exception as error:  # The client raises its own, the system's and its downloader's.
        raise UsageError(
            f"{choice.hub_repo} could not be fetched from Hugging Face ({type(error).__name__}). "
            "Check the name, the network and the free disk space; a gated repository also needs "
            "HF_TOKEN. For a model on disk, write entailment:./FOLDER."
        ) from None
    if not folders:
        raise UsageError(f"{choice.hub_repo} has none of a model's files. Check the name.")
    if len(folders) > 1:
        raise UsageError(f"{choice.hub_repo} changed while it was being fetched. Try again.")
    return _read(choice, folders.pop())


def _download(repo: str) -> list[Path]:
    """File by file, since `snapshot_download` needs a listing that not every mirror serves.

    The weights come last, so that a download that was cut short never passes for a whole model.
    """
    from huggingface_hub import hf_hub_download, model_info

    names = [file.rfilename for file in model_info(repo).siblings or ()]
    wanted = [n for n in names if "/" not in n and any(fnmatchcase(n, p) for p in _WANTED)]
    if "tokenizer.json" in wanted:  # It holds all that a SentencePiece file does.
        wanted = [name for name in wanted if not name.endswith(".model")]
    wanted.sort(key=lambda name: name.endswith(".safetensors"))
    return [Path(hf_hub_download(repo, name)) for name in wanted]


def _read(choice: ModelChoice, folder: Path) -> ModelFiles:
    subject = f"The model '{choice.name}' is to be in {folder}, which"
    try:
        if not folder.is_dir():
            raise UsageError(f"{subject} is not a folder. Correct the path.")
        found = {file for pattern in _WANTED for file in folder.glob(pattern) if file.is_file()}
        if lacking := _lacking(found):
            raise UsageError(f"{subject} has no {lacking}. Save or download the model in full.")
        classes = _classes(folder / "config.json")
        languages = _languages(folder / "README.md")
    except OSError as error:
        raise UsageError(f"{subject} cannot be read: {error.strerror}.") from None
    entailment = next((classes[name] for name in _ENTAILMENT if name in classes), None)
    if entailment is None or len(classes) < 2:
        raise UsageError(
            f"{subject} does not say which of its classes is entailment. Choose an entailment "
            'model, or name the classes in config.json: "id2label": {"0": "entailment", ...}.'
        )
    contradiction = next((classes[name] for name in _CONTRADICTION if name in classes), None)
    return ModelFiles(folder, tuple(sorted(found)), entailment, contradiction, languages)


def _lacking(files: set[Path]) -> str:
    names = {file.name for file in files}
    if "config.json" not in names:
        return "config.json"
    if not any(
        name.endswith((".model", "tokenizer.json", "vocab.txt", "merges.txt")) for name in names
    ):
        return "tokenizer"
    shards = [name for name in names if name.endswith(".safetensors")]
    if not shards:
        return "model.safetensors (weights in other formats can run code, and are not read)"
    count = re.search(r"-of-(\d+)\.safetensors$", min(shards))
    return "complete set of weights" if count and len(shards) < int(count[1]) else ""


def _classes(config: Path) -> dict[str, int]:
    try:
        labels = json.loads(config.read_bytes()).get("id2label", {})
        classes = {name.casefold(): int(index) for index, name in labels.items()}
    except (ValueError, AttributeError, RecursionError):
        raise UsageError(f"{config} is not a model's config. Download it again.") from None
    return classes if sorted(classes.values()) == list(range(len(classes))) else {}


def _languages(card: Path) -> frozenset[str]:
    """What the card's `language` lists. A model that does not say is taken to know English."""
    text = card.read_text("utf-8-sig", "replace") if card.is_file() else ""
    header = _CARD.match(text)
    try:
        # The base loader reads every value as text, and so `no` as Norwegian.
        keys = yaml.load(header[1], yaml.BaseLoader) if header else None
    except (yaml.YAMLError, RecursionError):
        keys = None
    listed = keys.get("language") if isinstance(keys, dict) else None
    codes = [code for code in (listed if isinstance(listed, list) else [listed]) if code]
    known = {str(code).casefold().partition("-")[0] for code in codes} - {"multilingual"}
    return frozenset(known or {"en"})
