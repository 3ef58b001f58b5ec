"""Scans, pictures and recordings. `tank.opus` is eSpeak's voice."""

import base64
import io
from pathlib import Path

import pytest
from PIL import Image

from kgbot.errors import UnreadableSource
from kgbot.models import whisper
from kgbot.sources import recording, tesseract
from tests.support.documents import NOTICE, picture, require_tesseract
from tests.support.genome import TANK, Genome, git, kgbot
from tests.support.private import CONTEXT, require_git_crypt, stored, without_git_crypt
from tests.support.safety import GITHUB_TOKEN
from tests.support.writers import quoting

SPEECH = (Path(__file__).parents[1] / "data/tank.opus").read_bytes()
DIAGRAM = picture(["Tank  ->  Pump"], "JPEG", comment="Taken at home")
DESCRIPTION = {"title": "Water line", "sentences": ["An arrow leads from the tank to the pump."]}


@pytest.fixture(autouse=True)
def _tesseract():
    require_tesseract()


@pytest.fixture
def seeing(home, server):
    server.writer, server.describer = quoting, DESCRIPTION
    (home / "config.toml").write_text(f'[models.eyes]\nspec = "{server.spec}"\nvision = true\n')
    return "--writer", "eyes"


def state(genome):
    names = genome.git("ls-tree", "-r", "--name-only", "refs/kgbot/state").split()
    return {name: stored(genome, f"refs/kgbot/state:{name}") for name in names}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("scan.pdf", picture(format="PDF")),
        ("phone.jpg", picture(format="JPEG", turned=True, quality=95)),
        ("clear.png", picture(paper=(0, 0, 0, 0))),
    ],
    ids=["pdf", "turned", "transparent"],
)
def test_print_is_read_however_it_was_saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    found = kgbot("extract", tmp_path / name, "--json").json
    assert (found["status"], [s["text"] for s in found["sentences"]]) == ("read by OCR", [*NOTICE])


def test_a_scan_waits_for_tesseract_and_is_then_checked_without_it(genome, tmp_path, monkeypatch):
    genome.commit({"raw/scan.pdf": picture(format="PDF")})
    base = genome.git("rev-parse", "main")
    with monkeypatch.context() as patch:
        without_git_crypt(patch, tmp_path / "few")
        assert "apt install tesseract-ocr" in genome.run().source["reason"]
        assert genome.run().json["status"] == "idle"
    refs = genome.refs()
    assert genome.run("--dry-run").json["sources"] and genome.refs() == refs
    assert genome.run().outcomes == ["merged"]
    assert "(read by OCR)" in genome.wiki() and f'p. 1: "{NOTICE[0]}"' in genome.wiki()

    without_git_crypt(monkeypatch, tmp_path / "fewer")
    assert genome.kgbot("gate", "--base", base, "--head", "main").json["decision"] == "merge"
    git(tmp_path, "clone", "-q", genome.path, "without-state")
    clone = Genome(tmp_path / "without-state")
    assert clone.kgbot("gate", "--base", base, "--head", "main").json["decision"] == "hold"


def test_a_private_scans_text_and_hash_stay_encrypted(tmp_path):
    require_git_crypt()
    vault = Genome.create(tmp_path / "vault", "--encrypt")
    vault.commit({"raw/private/scan.png": picture()})
    assert vault.run(CONTEXT).outcomes == ["merged"]
    assert NOTICE[0] in vault.wiki()
    kept, plain = state(vault), vault.git("hash-object", "--no-filters", "raw/private/scan.png")
    assert sum(name.startswith("private/transcripts/") for name in kept) == 2
    assert "litres" not in str(kept) and plain[:12] not in str(kept)


def test_a_diagram_waits_for_a_writer_with_vision_and_is_marked_as_its_words(
    genome, server, seeing
):
    genome.commit({"raw/line.jpg": DIAGRAM})
    assert "vision = true" in genome.run("--writer", server.spec).source["reason"]
    assert server.requests == []
    assert genome.run(*seeing).outcomes == ["merged"]
    assert "(a picture described, written by a model)" in genome.wiki()
    assert 'picture: "An arrow leads' in genome.wiki()
    ((sent, _),) = server.prompts("describer")
    jpeg = base64.b64decode(sent["image_url"]["url"].removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(jpeg)).size == (900, 260) and b"at home" not in jpeg


def test_a_credential_in_a_picture_is_never_pushed_as_text(genome, server, seeing):
    server.describer = {"title": "Screen", "sentences": [f"The screen shows {GITHUB_TOKEN} now."]}
    genome.commit({"raw/screen.jpg": DIAGRAM})
    genome.run(*seeing)
    assert "The screen shows" in str(state(genome)) and GITHUB_TOKEN not in str(state(genome))


def test_a_language_that_tesseract_lacks_is_named():
    with pytest.raises(UnreadableSource, match="no data for xyz"):
        tesseract.find(["eng", "xyz"])


def test_without_the_speech_extra_a_recording_is_skipped_with_the_remedy(genome, monkeypatch):
    monkeypatch.setattr(whisper, "is_installed", lambda: False)
    genome.commit({"raw/memo.opus": SPEECH, "raw/tank.md": TANK})
    result = genome.run()
    assert result.outcomes == ["skipped", "merged"] and "kgbot[speech]" in result.out


def test_a_recording_that_is_damaged_or_too_long_is_refused(monkeypatch):
    for data in (SPEECH[:40], b"#EXTM3U\n#EXTINF:1,\nmemo.opus\n", picture()):
        with pytest.raises(UnreadableSource, match="damaged or no recording"):
            recording.samples(data)
    monkeypatch.setattr(recording, "MAX_HOURS", 0.001)
    with pytest.raises(UnreadableSource, match="hours long"):
        recording.samples(SPEECH)


@pytest.mark.slow
@pytest.mark.usefixtures("one_core")
def test_whisper_in_the_sandbox_gives_a_page_with_times(genome, home):
    (home / "config.toml").write_text('[transcription]\nspeech_model = "openai/whisper-tiny"\n')
    genome.commit({"raw/memo.opus": SPEECH})
    assert genome.run().outcomes == ["merged"]
    page = genome.read("wiki/sources/memo.md")
    assert "(transcribed by a machine)" in page and "every spring" in page and "]] 00:00:0" in page
