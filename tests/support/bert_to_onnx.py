"""Write a BERT model from the hub as an ONNX folder, for models published as safetensors only.

    python tests/support/bert_to_onnx.py cross-encoder/ms-marco-MiniLM-L6-v2 FOLDER

The graph is spelt out here because the usual exporter needs PyTorch, which is gigabytes.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper, save
from safetensors.numpy import load_file

_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


class _Graph:
    def __init__(self, weights, config):
        self.weights = {name.removeprefix("bert."): value for name, value in weights.items()}
        self.config, self.nodes, self.constants = config, [], []

    def op(self, kind, *inputs, **attributes):
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, value):
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def dense(self, x, name):
        product = self.op("MatMul", x, self.weights[f"{name}.weight"].T)
        return self.op("Add", product, self.weights[f"{name}.bias"])

    def normed_sum(self, x, y, name):
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self.config["layer_norm_eps"]
        return self.op("LayerNormalization", self.op("Add", x, y), scale, bias, epsilon=epsilon)

    def embeddings(self):
        length = self.op("Gather", self.op("Shape", "input_ids"), 1)
        keys = {
            "word": "input_ids",
            "token_type": "token_type_ids",
            "position": self.op("Range", 0, length, 1),
        }
        word, kind, position = (
            self.op("Gather", self.weights[f"embeddings.{name}_embeddings.weight"], key)
            for name, key in keys.items()
        )
        return self.normed_sum(self.op("Add", word, kind), position, "embeddings")

    def layer(self, x, mask, name):
        heads = self.config["num_attention_heads"]

        def split(part, order):
            projected = self.dense(x, f"{name}.attention.self.{part}")
            return self.op(
                "Transpose", self.op("Reshape", projected, [0, 0, heads, -1]), perm=order
            )

        scores = self.op("MatMul", split("query", [0, 2, 1, 3]), split("key", [0, 2, 3, 1]))
        scores = self.op("Mul", scores, np.float32((self.config["hidden_size"] / heads) ** -0.5))
        shares = self.op("Softmax", self.op("Add", scores, mask))
        mixed = self.op("MatMul", shares, split("value", [0, 2, 1, 3]))
        mixed = self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])
        x = self.normed_sum(
            self.dense(mixed, f"{name}.attention.output.dense"), x, f"{name}.attention.output"
        )
        wide = self.op("Gelu", self.dense(x, f"{name}.intermediate.dense"))
        return self.normed_sum(self.dense(wide, f"{name}.output.dense"), x, f"{name}.output")

    def output(self):
        """A logit for a cross-encoder, and otherwise a vector for each token."""
        seen = self.op("Cast", self.op("Unsqueeze", "attention_mask", [1, 2]), to=TensorProto.FLOAT)
        mask = self.op("Mul", self.op("Sub", seen, np.float32(1)), np.float32(1e4))
        x = self.embeddings()
        for number in range(self.config["num_hidden_layers"]):
            x = self.layer(x, mask, f"encoder.layer.{number}")
        if "classifier.weight" not in self.weights:
            return x
        first = self.op("Tanh", self.dense(self.op("Gather", x, 0, axis=1), "pooler.dense"))
        return self.dense(first, "classifier")


def export(name, folder):
    folder = Path(folder)
    for file in _FILES:
        shutil.copy(hf_hub_download(name, file, cache_dir=folder / "hub"), folder)
    weights = load_file(hf_hub_download(name, "model.safetensors", cache_dir=folder / "hub"))
    graph = _Graph(weights, json.loads((folder / "config.json").read_bytes()))
    output = helper.make_tensor_value_info(graph.output(), TensorProto.FLOAT, None)
    inputs = [
        helper.make_tensor_value_info(each, TensorProto.INT64, ["n", "t"]) for each in _INPUTS
    ]
    whole = helper.make_graph(graph.nodes, name, inputs, [output], graph.constants)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    save(model, folder / "model.onnx")
    shutil.rmtree(folder / "hub")


if __name__ == "__main__":
    export(*sys.argv[1:])
