"""Finds an entailment model's files, in a folder or on the Hugging Face Hub, and reads its card."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from kgbot.config.home import expanded
from kgbot.errors import UsageError
from kgbot.models import hub
from kgbot.models.spec import ModelChoice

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
    folder = hub.cached_folder(choice.hub_repo)
    try:
        return _read(choice, folder) if folder else None
    except UsageError:
        return None


def fetch_files(choice: ModelChoice) -> ModelFiles:
    """A copy in the cache wins, so an unattended run never changes model by itself."""
    found = files_at_hand(choice)
    return found or _read(choice, hub.fetch_folder(choice.hub_repo, "entailment:./FOLDER"))


def _read(choice: ModelChoice, folder: Path) -> ModelFiles:
    subject = f"The model '{choice.name}' is to be in {folder}, which"
    try:
        if not folder.is_dir():
            raise UsageError(f"{subject} is not a folder. Correct the path.")
        found = hub.files_in(folder)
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
