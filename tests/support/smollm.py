"""A real chat model that is small enough for tests: SmolLM2-135M-Instruct, converted to GGUF."""

import json
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Found on import, before any test points HOME or XDG_CACHE_HOME at a temporary folder.
_CACHE = user_cache_path("kgbot-tests")


def gguf_path() -> Path:
    """Downloads and converts the model once; parallel test workers wait for the first."""
    target = _CACHE / "smollm2-135m-instruct-q8_0.gguf"
    _CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            partial = target.with_suffix(".partial")
            convert(partial)
            partial.replace(target)
    return target


def convert(target: Path, quantization: str = "Q8_0") -> None:
    import gguf

    config = json.loads(_download("config.json").read_bytes())
    kind = gguf.GGMLQuantizationType[quantization]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(REPO.partition("/")[2])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantization}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _add_shape(writer, config)
    _add_tokenizer(writer, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(config):
        stored_as = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(stored_as, weights)
        else:
            writer.add_tensor(stored_as, gguf.quants.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(REPO, name))


def _add_shape(writer, config) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer, config) -> None:
    from gguf import TokenType

    tokenizer = json.loads(_download("tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [TokenType.CONTROL if token in control else TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    settings = json.loads(_download("tokenizer_config.json").read_bytes())
    writer.add_chat_template(settings["chat_template"])


def _tensors(config):
    import numpy as np
    from safetensors import deserialize

    heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    for name, tensor in sorted(deserialize(_download("model.safetensors").read_bytes())):
        assert tensor["dtype"] == "BF16", f"{name} is {tensor['dtype']}"
        # numpy has no bfloat16, which is the upper half of a float32.
        halves = np.frombuffer(tensor["data"], dtype="<u2").astype(np.uint32)
        weights = (halves << 16).view(np.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # Transformers rotates the two halves of a head; llama.cpp rotates adjacent pairs.
            split = weights.reshape(count, 2, -1, weights.shape[1])
            weights = split.swapaxes(1, 2).reshape(weights.shape)
        yield name, weights
