"""Converts SmolLM2 from safetensors to an 8-bit GGUF file, for llama.cpp's server.

llama.cpp's own converter needs PyTorch. This one knows one model, and needs only gguf and numpy.

Usage: to_gguf.py MODEL_DIR OUT_FILE
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Tensor = NDArray[np.float32]


def load(folder: Path, name: str) -> Json:
    data: Json = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
    return data


def write_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def write_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    special = {token["id"] for token in tokenizer["added_tokens"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if ids[t] in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def read_tensors(file: Path) -> Iterator[tuple[str, Tensor]]:
    """A safetensors file is the length of a JSON index, the index, and then the data."""
    raw = np.memmap(file, mode="r")
    (length,) = struct.unpack("<Q", raw[:8].tobytes())
    index: Json = json.loads(raw[8 : 8 + length].tobytes())
    index.pop("__metadata__", None)
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, and only BF16 is read")
        start, end = (8 + length + offset for offset in entry["data_offsets"])
        # A bfloat16 is the upper half of a float32.
        widened = np.asarray(raw[start:end]).view("<u2").astype(np.uint32) << 16
        yield name, widened.view(np.float32).reshape(entry["shape"])


def interleave(tensor: Tensor, heads: int) -> Tensor:
    """llama.cpp rotates neighbouring rows of a head, where the checkpoint pairs its two halves."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def write_tensors(writer: gguf.GGUFWriter, config: Json, file: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    q8 = gguf.GGMLQuantizationType.Q8_0
    for source, tensor in read_tensors(file):
        name = names.get_name(source, try_suffixes=(".weight",))
        if name is None:
            sys.exit(f"{source} is not a tensor of this architecture")
        if "q_proj" in source:
            tensor = interleave(tensor, config["num_attention_heads"])
        elif "k_proj" in source:
            tensor = interleave(tensor, config["num_key_value_heads"])
        if tensor.ndim == 1:
            writer.add_tensor(name, tensor)
        else:
            writer.add_tensor(name, gguf.quants.quantize(tensor, q8), raw_dtype=q8)


def convert(folder: Path, out: Path) -> None:
    config = load(folder, "config")
    writer = gguf.GGUFWriter(out, "llama")
    write_architecture(writer, config)
    write_tokenizer(writer, config, load(folder, "tokenizer"))
    write_tensors(writer, config, folder / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
