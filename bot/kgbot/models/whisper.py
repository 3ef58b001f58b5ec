"""Speech to text with Whisper: the parent finds its files, and a sandbox runs it."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from kgbot.config.home import expanded
from kgbot.errors import UsageError
from kgbot.models import hub

INSTALL = "Install the speech extra (`pip install 'kgbot[speech]'`), and the next run reads it."
RATE = 16_000
SILENT = 30
"""Of 32,768. Whisper makes up words for a recording that never gets louder."""


def is_installed() -> bool:
    return all(map(find_spec, ("av", "torch", "transformers")))


def model_folder(name: str) -> Path:
    """A copy in the cache wins, so an unattended run never changes model by itself."""
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        cached = hub.cached_folder(name)
        is_whole = cached and (cached / "model.safetensors").exists()
        return cached if cached and is_whole else hub.fetch_folder(name, "./FOLDER")
    folder = expanded(name).absolute()
    if not any(folder.glob("model*.safetensors")):
        raise UsageError(f"{folder} has no model.safetensors. Correct speech_model in the config.")
    return folder


def transcribe(folder: str, sound: bytearray) -> list[tuple[float, float, str]]:
    """`sound` is one channel of 16-bit samples. Gives each segment's start, end and text."""
    # On import torch looks for somewhere to write compiled code, though none is made.
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
    import torch
    from transformers import AutoModelForSpeechSeq2Seq, WhisperProcessor

    wave = torch.frombuffer(sound or bytearray(2), dtype=torch.int16).float()
    if wave.abs().max() < SILENT:
        return []
    device = "cuda" if torch.cuda.is_available() else "cpu"
    processor = WhisperProcessor.from_pretrained(folder, local_files_only=True)
    model = AutoModelForSpeechSeq2Seq.from_pretrained(
        folder, local_files_only=True, use_safetensors=True, dtype=torch.float32
    )
    inputs = processor.feature_extractor(
        (wave / 32768).numpy(),
        sampling_rate=RATE,
        return_tensors="pt",
        truncation=False,
        padding="longest" if len(wave) > 30 * RATE else "max_length",
        return_attention_mask=True,
    )
    # The thresholds are those of Whisper's paper: silence is dropped, and a loop is tried again.
    result = model.to(device).generate(
        **inputs.to(device),
        return_timestamps=True,
        return_segments=True,
        temperature=(0.0, 0.2, 0.4),
        compression_ratio_threshold=1.35,
        logprob_threshold=-1.0,
        no_speech_threshold=0.6,
        condition_on_prev_tokens=False,
    )
    decode = processor.tokenizer.decode
    return [
        (float(part["start"]), float(part["end"]), decode(part["tokens"], skip_special_tokens=True))
        for part in result["segments"][0]
    ]
