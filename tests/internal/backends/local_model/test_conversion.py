"""Each model's conversion, on tiny made-up weights under the published names."""

import json

import gguf
import numpy as np
import pytest

from course_lib._internal.backends.local.conversion import convert
from course_lib._internal.backends.local.model import GRANITE, SMOLLM3

WIDTH = 384  # more rows than are converted at once
HEAD = 64
INNER = 32
CONFIG = {
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_attention_heads": WIDTH // HEAD,
    "num_key_value_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 512,
    "rms_norm_eps": 1e-6,
    "rope_theta": 5e6,
    "vocab_size": 5,
    "bos_token_id": 3,
    "eos_token_id": 3,
    "pad_token_id": 3,
}
SCALES = {"attention_multiplier": 0.25, "embedding_multiplier": 12, "residual_multiplier": 0.5, "logits_scaling": 4}
TOKENIZER = {
    "model": {"vocab": {"ab": 2, "a": 0, "b": 1}, "merges": [["a", "b"]]},
    "added_tokens": [{"id": 3, "content": "<|end|>", "special": True}, {"id": 4, "content": "<a>", "special": False}],
}
LAYER = {  # GGUF's name: (the published name, the shape)
    "attn_norm": ("input_layernorm", [WIDTH]),
    "attn_q": ("self_attn.q_proj", [WIDTH, WIDTH]),
    "attn_k": ("self_attn.k_proj", [2 * HEAD, WIDTH]),
    "attn_v": ("self_attn.v_proj", [2 * HEAD, WIDTH]),
    "attn_output": ("self_attn.o_proj", [WIDTH, WIDTH]),
    "ffn_norm": ("post_attention_layernorm", [WIDTH]),
    "ffn_gate": ("mlp.gate_proj", [INNER, WIDTH]),
    "ffn_up": ("mlp.up_proj", [INNER, WIDTH]),
    "ffn_down": ("mlp.down_proj", [WIDTH, INNER]),
}
TENSORS = {"token_embd": ("embed_tokens", [5, WIDTH]), "output_norm": ("norm", [WIDTH])} | {
    f"blk.{number}.{name}": (f"layers.{number}.{published}", shape)
    for number in range(2)
    for name, (published, shape) in LAYER.items()
}


def write_safetensors(path, tensors):
    index = {"__metadata__": {"format": "pt"}}
    data = b""
    for name, values in tensors:
        raw = (values.view(np.uint32) >> 16).astype("<u2").tobytes()
        index[f"model.{name}.weight"] = {"shape": values.shape, "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    header = json.dumps(index).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + data)


def converted(model, folder):
    """The made-up weights by their published names, and the file that they became."""
    random = np.random.default_rng(0)
    weights = {name: random.integers(-127, 128, shape).astype(np.float32) for name, shape in TENSORS.values()}
    published = dict(weights)
    if model is GRANITE:
        for layer in ("layers.0", "layers.1"):
            gate, up, down = (published.pop(f"{layer}.mlp.{name}_proj") for name in ("gate", "up", "down"))
            published[f"{layer}.shared_mlp.input_linear"] = np.vstack([gate, up])
            published[f"{layer}.shared_mlp.output_linear"] = down
    for number, shard in enumerate(model.shards):
        write_safetensors(folder / shard.name, list(published.items())[number :: len(model.shards)])
    (folder / "config.json").write_text(json.dumps(CONFIG | (SCALES if model is GRANITE else {})))
    (folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    convert(model, folder, folder / "model.gguf")
    return weights, gguf.GGUFReader(folder / "model.gguf")


@pytest.mark.parametrize("model", [GRANITE, SMOLLM3], ids=lambda model: model.id)
def test_every_weight_arrives_in_its_place(model, tmp_path):
    weights, file = converted(model, tmp_path)
    assert {tensor.name for tensor in file.tensors} == {f"{name}.weight" for name in TENSORS}
    for tensor in file.tensors:
        expected = weights[TENSORS[tensor.name.removesuffix(".weight")][0]]
        if tensor.name.endswith(("attn_q.weight", "attn_k.weight")):  # in each head: rows 0, 32, 1, 33 and so on
            order = [row // HEAD * HEAD + row % HEAD // 2 + row % 2 * HEAD // 2 for row in range(len(expected))]
            expected = expected[order]
        np.testing.assert_allclose(gguf.dequantize(tensor.data, tensor.tensor_type), expected, atol=0.6)


@pytest.mark.parametrize(
    ("model", "architecture", "pre_tokenizer", "scales"),
    [(GRANITE, "granite", "dbrx", [0.25, 12, 0.5, 4]), (SMOLLM3, "smollm3", "smaug-bpe", [None] * 4)],
)
def test_the_file_describes_its_network_and_tokenizer(model, architecture, pre_tokenizer, scales, tmp_path):
    said = {name: field.contents() for name, field in converted(model, tmp_path)[1].fields.items()}
    assert said["general.architecture"] == architecture
    assert said[f"{architecture}.rope.dimension_count"] == HEAD
    assert said[f"{architecture}.feed_forward_length"] == INNER
    names = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
    assert [said.get(f"{architecture}.{name}") for name in names] == scales
    assert said["tokenizer.ggml.pre"] == pre_tokenizer
    assert said["tokenizer.ggml.tokens"] == ["a", "b", "ab", "<|end|>", "<a>"]
    assert said["tokenizer.ggml.token_type"][3:] == [gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED]
