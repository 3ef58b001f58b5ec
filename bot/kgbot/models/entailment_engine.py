"""Runs an entailment model with transformers. Only its sandbox imports this."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from kgbot.errors import ModelUnavailable
from kgbot.models.entailment_child import UNREAD, Load, Scores

_MOST_TOKENS = 2048
_BATCH_TOKENS = {"cpu": 1024, "cuda": 16_384}


class Engine:
    def __init__(self, load: Load) -> None:
        if load.threads:
            torch.set_num_threads(load.threads)
        self._load = load
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        # A special token in a source must reach the model as ordinary characters.
        self._tokenizer = AutoTokenizer.from_pretrained(
            load.folder, local_files_only=True, trust_remote_code=False, split_special_tokens=True
        )
        model, report = AutoModelForSequenceClassification.from_pretrained(
            load.folder,
            local_files_only=True,
            trust_remote_code=False,
            use_safetensors=True,
            dtype=_precision(self.device),
            output_loading_info=True,
        )
        if report["missing_keys"]:
            raise ModelUnavailable(
                "its files lack some of its weights, which would be filled in at random. "
                "Choose a model that was trained for entailment."
            )
        self._model = model.to(self.device).eval()
        positions = getattr(model.config, "max_position_embeddings", _MOST_TOKENS)
        # RoBERTa and its kin keep two positions for padding.
        self._longest = min(self._tokenizer.model_max_length, positions - 2, _MOST_TOKENS)

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[Scores]:
        encoded = [self._tokenizer(*map(_encodable, pair), truncation=False) for pair in pairs]
        lengths = {index: len(tokens["input_ids"]) for index, tokens in enumerate(encoded)}
        fitting = {index: length for index, length in lengths.items() if length <= self._longest}
        scores = [UNREAD] * len(pairs)
        for batch in _batches(fitting, _BATCH_TOKENS[self.device]):
            inputs = self._tokenizer.pad([encoded[index] for index in batch], return_tensors="pt")
            with torch.inference_mode():
                logits = self._model(**inputs.to(self.device)).logits
            for index, row in zip(batch, logits.double().softmax(-1).tolist(), strict=True):
                scores[index] = self._scores(row)
        return scores

    def knows(self, word: str) -> bool:
        """Some tokenizers mark the start of a word by the space before it."""
        pieces = self._tokenizer.tokenize(f" {_encodable(word)}")
        return len(pieces) == 1 and pieces != [self._tokenizer.unk_token]

    def _scores(self, row: list[float]) -> Scores:
        entailment = row[self._load.entailment]
        contradiction = 0.0 if self._load.contradiction is None else row[self._load.contradiction]
        return Scores(entailment, max(1 - entailment - contradiction, 0.0), contradiction)


def _precision(device: str) -> torch.dtype:
    """bfloat16 is about twice as fast on a processor that has it, and far slower on any other."""
    if device == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def _encodable(text: str) -> str:
    """The tokenizer refuses a lone surrogate."""
    return text.encode(errors="replace").decode()


def _batches(lengths: Mapping[int, int], budget: int) -> Iterator[list[int]]:
    """Pairs of like length go together, so that little of a batch is padding."""
    batch: list[int] = []
    for index in sorted(lengths, key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
