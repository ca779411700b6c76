"""Download SmolLM2-Instruct, in the size LOCAL_MODEL_SIZE, and write it as a Q8_0 GGUF file.

Usage: convert.py OUTPUT.gguf

This handles that one model: a Llama with bf16 weights and tied embeddings.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

SIZE = os.environ.get("LOCAL_MODEL_SIZE", "135M")
REPO = f"HuggingFaceTB/SmolLM2-{SIZE}-Instruct"
Q8_0 = gguf.GGMLQuantizationType.Q8_0


def download(name: str) -> Path:
    return Path(hf_hub_download(REPO, name))


def download_json(name: str) -> Any:
    return json.loads(download(name).read_bytes())


def read_tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Yield (name, float32 array) from a safetensors file.

    numpy has no bf16, so the safetensors package cannot load these without
    torch. A bf16 is the upper half of a float32.
    """
    raw = np.memmap(path, dtype=np.uint8, mode="r")
    header_end = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    header = json.loads(raw[8:header_end].tobytes())
    header.pop("__metadata__", None)
    for name, entry in sorted(header.items()):
        if entry["dtype"] != "BF16":
            sys.exit(f"convert.py: {name} is {entry['dtype']}, expected BF16")
        start, end = entry["data_offsets"]
        halves = np.asarray(raw[header_end + start : header_end + end]).view("<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave_heads(weight: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """Reorder the rows of a query or key projection.

    The checkpoint's rotary embedding pairs row i of a head with row
    i + head_size/2. llama.cpp pairs neighbouring rows.
    """
    rows = np.arange(len(weight))
    within = rows % head_size
    return weight[rows - within + within // 2 + (within % 2) * (head_size // 2)]


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any], head_size: int) -> None:
    writer.add_name(REPO.split("/")[1])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(head_size)


def add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    tokenizer = download_json("tokenizer.json")
    vocab = tokenizer["model"]["vocab"]
    tokens = sorted(vocab, key=vocab.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(
        [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    # The chat template writes the opening token itself.
    writer.add_add_bos_token(False)
    writer.add_chat_template(download_json("tokenizer_config.json")["chat_template"])


def add_weights(writer: gguf.GGUFWriter, config: dict[str, Any], head_size: int) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in read_tensors(download("model.safetensors")):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weight = interleave_heads(weight, head_size)
        target = names.get_name(name.removesuffix(".weight"))
        if target is None:
            sys.exit(f"convert.py: unknown tensor {name}")
        if weight.ndim == 1:
            writer.add_tensor(f"{target}.weight", weight)
        else:
            writer.add_tensor(f"{target}.weight", gguf.quantize(weight, Q8_0), raw_dtype=Q8_0)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: convert.py OUTPUT.gguf")
    config = download_json("config.json")
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(sys.argv[1], "llama")
    add_shape(writer, config, head_size)
    add_tokenizer(writer, config)
    add_weights(writer, config, head_size)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
