"""Turns the published weights of a six-layer BERT or XLM-RoBERTa into an int8 CTranslate2 model.

Run as a program, with the weights file and the output folder as arguments.
"""

import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that the weights are stored in
import numpy as np
from ctranslate2 import specs
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from vmem.providers.local.cache import HEAD

_LAYERS = 6
_HEADS = 12
_LAYER_NORM_EPSILON = 1e-12
_POSITIONS = 512
_ROWS_AT_ONCE = 8192

Tensors = dict[str, NDArray[Any]]


def convert(weights: Path, output: Path) -> None:
    tensors = {name.removeprefix("bert."): tensor for name, tensor in load_file(weights).items()}
    encoder = specs.TransformerEncoderSpec(
        _LAYERS,
        _HEADS,
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    _fill_embeddings(encoder, tensors)
    for number, layer in enumerate(encoder.layer):
        _fill_layer(layer, tensors, f"encoder.layer.{number}")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = _LAYER_NORM_EPSILON
    model.register_vocabulary([""] * model.get_vocabulary_size())
    model.validate()
    # The encoder is given ids, so 250,000 token names would only slow every load.
    model.register_vocabulary(["<s>", "<pad>", "</s>", "<unk>"])
    model.save(str(output))
    if "classifier.weight" in tensors:
        head = {
            name: tensor for name, tensor in tensors.items() if name.startswith(("pooler.", "classifier."))
        }
        save_file(head, output / HEAD)


def _fill_embeddings(encoder: Any, tensors: Tensors) -> None:
    words, token_types = encoder.embeddings
    _fill_int8(words, tensors["embeddings.word_embeddings.weight"])
    _fill_int8(token_types, tensors["embeddings.token_type_embeddings.weight"])
    positions = tensors["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[-_POSITIONS:].astype(
        np.float32
    )  # RoBERTa's start at row 2.
    encoder.scale_embeddings = False
    _fill_norm(encoder.layernorm_embedding, tensors, "embeddings.LayerNorm")


def _fill_layer(layer: Any, tensors: Tensors, prefix: str) -> None:
    attention = layer.self_attention
    projections = [f"{prefix}.attention.self.{part}" for part in ("query", "key", "value")]
    _fill_linear(attention.linear[0], tensors, *projections)
    _fill_linear(attention.linear[1], tensors, f"{prefix}.attention.output.dense")
    _fill_norm(attention.layer_norm, tensors, f"{prefix}.attention.output.LayerNorm")
    _fill_linear(layer.ffn.linear_0, tensors, f"{prefix}.intermediate.dense")
    _fill_linear(layer.ffn.linear_1, tensors, f"{prefix}.output.dense")
    _fill_norm(layer.ffn.layer_norm, tensors, f"{prefix}.output.LayerNorm")


def _fill_linear(spec: Any, tensors: Tensors, *names: str) -> None:
    _fill_int8(spec, np.concatenate([tensors[f"{name}.weight"] for name in names]))
    spec.bias = np.concatenate([tensors[f"{name}.bias"] for name in names]).astype(np.float32)


def _fill_norm(spec: Any, tensors: Tensors, name: str) -> None:
    spec.gamma = tensors[f"{name}.weight"].astype(np.float32)
    spec.beta = tensors[f"{name}.bias"].astype(np.float32)


def _fill_int8(spec: Any, weight: NDArray[Any]) -> None:
    """CTranslate2's own scheme, a scale for each row, but in blocks: at once it needs over a gigabyte."""
    spec.weight = np.empty(weight.shape, np.int8)
    spec.weight_scale = np.empty(len(weight), np.float32)
    for start in range(0, len(weight), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        block = weight[rows].astype(np.float32)
        largest = np.abs(block).max(axis=1)
        scale = 127 / np.where(largest > 0, largest, 127)
        spec.weight[rows] = np.rint(block * scale[:, None])
        spec.weight_scale[rows] = scale


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
