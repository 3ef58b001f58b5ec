"""An entailment model's files, and the default model itself in the sandbox."""

import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest

from kgbot.errors import ModelUnavailable, UsageError
from kgbot.evidence.entailment import entailed
from kgbot.models import entailment
from kgbot.models.entailment import UNREAD
from kgbot.models.entailment_files import fetch_files
from kgbot.models.pool import ModelPool
from kgbot.models.spec import DEFAULT_ENTAILER
from kgbot.sandbox.mechanism import choose_mechanism
from tests.support.entailer import claim, quotation

NO_TENSORS = (2).to_bytes(8, "little") + b"{}"


def config(*classes):
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1, "vocab_size": 8}
    return json.dumps({"model_type": "bert", **sizes, "id2label": dict(enumerate(classes))})


@pytest.fixture
def folder(tmp_path):
    """All of a model but its weights."""
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "config.json").write_text(config("CONTRADICTION", "neutral", "Entailment"))
    (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")
    (folder / "model.safetensors").write_bytes(NO_TENSORS)
    return folder


def test_classes_are_found_by_name_and_code_is_never_read(folder, choose):
    (folder / "modeling.py").touch()
    files = fetch_files(choose(f"entailment:{folder}"))
    assert (files.entailment, files.contradiction, files.languages) == (2, 0, {"en"})
    assert {file.name for file in files.files} == {"config.json", "vocab.txt", "model.safetensors"}


@pytest.mark.parametrize(
    ("card", "languages"),
    [
        ("---\nlanguage: [multilingual, de, no, pt-BR]\n---", {"de", "no", "pt"}),
        ("---\r\nlanguage: fr\r\n---", {"fr"}),
        ("---\nlanguage: [\n---", {"en"}),
    ],
)
def test_languages_come_from_the_model_card(folder, choose, card, languages):
    (folder / "README.md").write_text(card)
    assert fetch_files(choose(f"entailment:{folder}")).languages == languages


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("config.json", "x", "has no config.json"),
        ("vocab.txt", "x", "has no tokenizer"),
        ("model.safetensors", "pytorch_model.bin", "other formats can run code"),
        ("model.safetensors", "model-00001-of-00002.safetensors", "no complete set of weights"),
    ],
)
def test_a_missing_file_is_named_on_opening(folder, pool, choose, old, new, problem):
    (folder / old).rename(folder / new)
    with pytest.raises(UsageError, match=problem):
        pool.open_entailer(choose(f"entailment:{folder}"))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("<html>", "is not a model's config"),
        ("[]", "is not a model's config"),
        ('{"id2label": {"0": 1}}', "is not a model's config"),
        (config("LABEL_0", "LABEL_1"), "which of its classes is entailment"),
        (config("entailment"), "which of its classes is entailment"),
    ],
)
def test_a_config_must_say_which_class_is_entailment(folder, pool, choose, text, problem):
    (folder / "config.json").write_text(text)
    with pytest.raises(UsageError, match=problem):
        pool.open_entailer(choose(f"entailment:{folder}"))


def test_a_path_that_is_no_folder_is_refused(folder, pool, choose):
    with pytest.raises(UsageError, match="is not a folder"):
        pool.open_entailer(choose(f"entailment:{folder}/config.json"))


def test_without_the_extra_opening_says_what_to_install(pool, choose, monkeypatch):
    monkeypatch.setattr(entailment, "find_spec", lambda name: None)
    with pytest.raises(UsageError, match=r"\[entail\]"):
        pool.open_entailer(choose("entailment"))


@pytest.fixture
def hub(folder, monkeypatch):
    """Serves the folder as owner/name. Each download goes to the cache's folder for `commit`."""
    hub = SimpleNamespace(cache=folder.with_name("cache"), commit=lambda name: "a", fetched=[])

    def info(repo):
        if repo != "owner/name":
            raise FileNotFoundError
        names = sorted(str(f.relative_to(folder)) for f in folder.rglob("*") if f.is_file())
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=name) for name in names])

    def download(repo, name):
        hub.fetched.append(name)
        (snapshot := hub.cache / hub.commit(name)).mkdir(parents=True, exist_ok=True)
        return shutil.copy(folder / name, snapshot)

    def cached(repo, name):
        return str(file) if (file := hub.cache / "a" / name).exists() else None

    monkeypatch.setattr(huggingface_hub, "model_info", info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", cached)
    return hub


def test_a_model_that_changes_during_its_download_is_not_mixed(hub, choose):
    hub.commit = lambda name: "b" if name == "model.safetensors" else "a"
    with pytest.raises(UsageError, match="changed while it was being fetched"):
        fetch_files(choose("entailment:owner/name"))


def test_a_sentencepiece_file_is_fetched_only_where_it_is_the_tokenizer(folder, hub, choose):
    for name, is_fetched in (("spm.model", True), ("tokenizer.json", False)):
        (folder / name).touch()
        files = fetch_files(choose("entailment:owner/name")).files
        assert ("spm.model" in {file.name for file in files}) is is_fetched
        shutil.rmtree(hub.cache)


def test_a_repository_without_a_model_is_named(folder, hub, choose):
    shutil.rmtree(folder)
    with pytest.raises(UsageError, match="has none of a model's files"):
        fetch_files(choose("entailment:owner/name"))


def test_a_hub_model_is_downloaded_once_and_never_by_a_check(folder, hub, pool, choose):
    (folder / "onnx").mkdir()
    for unwanted in ("modeling.py", "pytorch_model.bin", "onnx/config.json"):
        (folder / unwanted).touch()
    with pytest.raises(UsageError, match="owner/other could not be fetched"):
        pool.open_entailer(choose("entailment:owner/other"))
    choice = choose("entailment:owner/name")
    assert "to download at its first use" in pool.check(choice)
    assert fetch_files(choice).folder == fetch_files(choice).folder == hub.cache / "a"
    assert hub.fetched == ["config.json", "vocab.txt", "model.safetensors"]
    assert "for text in en" in pool.check(choice)


@pytest.mark.slow
def test_a_model_that_lacks_weights_does_not_load(folder, choose):
    with ModelPool(choose_mechanism()) as pool:
        entailer = pool.open_entailer(choose(f"entailment:{folder}"))
        with pytest.raises(ModelUnavailable, match="lack some of its weights"):
            entailer.score([("a", "b")])


PUMP = "The pump lifts water to the upper beds."
ROW = quotation("pump | 12", columns=("Part", "Price"))
TRUE = [
    claim("Water is raised to the upper beds by the pump.", PUMP),
    claim("Backups run nightly.", "Backups are made every night."),
    claim("The price of the pump is 12.", ROW),
]
FALSE = [
    claim("The pump drains the upper beds.", PUMP),
    claim("The solar pump lifts water to the upper beds.", PUMP),
    claim("pump | 12", ROW, columns=("Part", "Weight")),
]
FOREIGN = [
    "Kopie zapasowe to ważna część pracy.",
    "Det er vigtigt for at have en sikkerhedskopi.",
    "Cadangan data dibuat setiap malam oleh tim kami.",
    "Nakala huhifadhiwa kila usiku.",
    "Backups laufen nachts.",
]


@pytest.mark.slow
def test_the_default_model_judges_in_the_sandbox(choose):
    folder = fetch_files(choose(f"entailment:{DEFAULT_ENTAILER}")).folder
    with ModelPool(choose_mechanism()) as pool:
        entailer = pool.open_entailer(choose(f"entailment:{folder}"))
        answers = entailed([*TRUE, *FALSE], entailer)
        assert [answer.holds for answer in answers] == [True] * len(TRUE) + [False] * len(FALSE)
        foreign = entailed([claim(text, text) for text in FOREIGN], entailer)
        assert all("language" in answer.reason for answer in foreign)
        long, odd = entailer.score([(PUMP * 100, PUMP), (f"[SEP] {PUMP}", "There is no pump.")])
        assert long == UNREAD
        assert odd.contradiction > 0.5
