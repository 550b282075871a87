"""Rewrite the published weights as a GGUF file with 8 bits a weight, a few megabytes at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import numpy as np
from numpy.typing import NDArray

from ...json_data import Json
from .model import Model
from .progress import Progress

_ROWS_AT_ONCE = 256  # a whole number of attention heads
_BYTES_A_WEIGHT = 2  # bfloat16
_SCALES = {  # in the config of a model that has them: GGUF's name
    "attention_multiplier": "attention.scale",
    "embedding_multiplier": "embedding_scale",
    "residual_multiplier": "residual_scale",
    "logits_scaling": "logit_scale",
}


class _Tensor(NamedTuple):
    path: Path
    offset: int
    shape: tuple[int, ...]
    rotary_head_size: int = 0

    @property
    def kind(self) -> gguf.GGMLQuantizationType:
        return gguf.GGMLQuantizationType.Q8_0 if len(self.shape) == 2 else gguf.GGMLQuantizationType.F32


def convert(model: Model, source: Path, target: Path) -> None:
    config = json.loads((source / model.config.name).read_bytes())
    tensors = _renamed(_published_tensors(model, source), model, config)
    writer = gguf.GGUFWriter(target, model.architecture)
    try:
        _describe_network(writer, model, config)
        _describe_tokenizer(writer, model, json.loads((source / model.tokenizer.name).read_bytes()), config)
        for name, tensor in tensors.items():
            size = int(np.prod(gguf.quant_shape_to_byte_shape(tensor.shape, tensor.kind)))
            writer.add_tensor_info(f"{name}.weight", tensor.shape, np.dtype(np.float32), size, tensor.kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
    finally:
        writer.close()
    progress = Progress("Converting the weights", model.converted_size)
    with target.open("ab") as file:
        for tensor in tensors.values():
            file.write(bytes(-file.tell() % writer.data_alignment))
            for rows in _rows(tensor):
                file.write(gguf.quantize(rows, tensor.kind).tobytes())
            progress.reach(file.tell())
    progress.reach(model.converted_size)


def _published_tensors(model: Model, source: Path) -> dict[str, _Tensor]:
    """A safetensors file starts with the length of its index, and then the index."""
    tensors = {}
    for shard in model.shards:
        path = source / shard.name
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            index = json.loads(file.read(length))
            start = file.tell()
        index.pop("__metadata__", None)
        for name, entry in index.items():
            short_name = name.removeprefix("model.").removesuffix(".weight")
            tensors[short_name] = _Tensor(path, start + entry["data_offsets"][0], tuple(entry["shape"]))
    return tensors


def _renamed(published: dict[str, _Tensor], model: Model, config: Json) -> dict[str, _Tensor]:
    # The output layer shares the embeddings.
    tensors = {"token_embd": published["embed_tokens"], "output_norm": published["norm"]}
    head_size = _head_size(config)
    for number in range(config["num_hidden_layers"]):
        layer = f"layers.{number}"
        gate, up, down = (published[f"{layer}.{name}"] for name in model.feed_forward)
        # Granite keeps two in one tensor: first the gate's rows, and then the rows of "up".
        width, height = down.shape
        start_of_up = up.offset + (up.shape[0] - height) * width * _BYTES_A_WEIGHT
        block = {
            "attn_norm": published[f"{layer}.input_layernorm"],
            "attn_q": published[f"{layer}.self_attn.q_proj"]._replace(rotary_head_size=head_size),
            "attn_k": published[f"{layer}.self_attn.k_proj"]._replace(rotary_head_size=head_size),
            "attn_v": published[f"{layer}.self_attn.v_proj"],
            "attn_output": published[f"{layer}.self_attn.o_proj"],
            "ffn_norm": published[f"{layer}.post_attention_layernorm"],
            "ffn_down": down,
            "ffn_gate": gate._replace(shape=(height, width)),
            "ffn_up": up._replace(offset=start_of_up, shape=(height, width)),
        }
        tensors |= {f"blk.{number}.{name}": tensor for name, tensor in block.items()}
    return tensors


def _rows(tensor: _Tensor) -> Iterator[NDArray[Any]]:
    height, width = tensor.shape if len(tensor.shape) == 2 else (1, *tensor.shape)
    for first in range(0, height, _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, height - first) * width
        halves = np.fromfile(tensor.path, "<u2", count, offset=tensor.offset + first * width * _BYTES_A_WEIGHT)
        rows = (halves.astype(np.uint32) << 16).view(np.float32)  # a bfloat16 is the top half of a float32
        if tensor.rotary_head_size:  # GGUF keeps the two rows of a rotary pair together, and not half a head apart
            rows = rows.reshape(-1, 2, tensor.rotary_head_size // 2, width).swapaxes(1, 2)
        yield rows.reshape(-1, width)


def _head_size(config: Json) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def _describe_network(writer: gguf.GGUFWriter, model: Model, config: Json) -> None:
    writer.add_name(model.title)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(_head_size(config))
    for published, name in _SCALES.items():
        if published in config:
            writer.add_float32(f"{model.architecture}.{name}", config[published])


def _describe_tokenizer(writer: gguf.GGUFWriter, model: Model, tokenizer: Json, config: Json) -> None:
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[number] for number in range(config["vocab_size"])), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(model.pre_tokenizer)
    writer.add_token_list(texts)
    writer.add_token_types([int(kind) for kind in kinds])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    writer.add_add_bos_token(False)
