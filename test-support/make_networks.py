"""Writes one network in each way that users save one, and with each fault, into the folder named on standard input."""

import json
import sys
from pathlib import Path

import numpy as np

root = Path(json.load(sys.stdin))
# Sixteenths are exact in every float type. With twelve layers, the order of the names as text is the wrong one.
weights = np.float32(np.round(np.random.default_rng(4).normal(0.08, 0.4, (12, 6, 6)) * 16) / 16)
others = np.stack([weights, weights[::-1], weights.transpose(0, 2, 1)])
state = {f"net.{2 * index}.weight": layer.T for index, layer in enumerate(weights)}


def npz(name, save=np.savez, **arrays):
    save(root / f"{name}.npz", **arrays)


def safetensors(name, tensors, dtype="F32"):
    encode = {"F16": np.float16, "F32": np.float32, "F64": np.float64, "BF16": lambda t: np.uint16(t.view(np.uint32) >> 16)}
    header, body = {"__metadata__": {"format": "pt"}}, b""
    for key in sorted(tensors):
        data = encode[dtype](tensors[key]).tobytes()
        header[key] = {"dtype": dtype, "shape": tensors[key].shape, "data_offsets": [len(body), len(body) + len(data)]}
        body += data
    text = json.dumps(header).encode()
    (root / f"{name}.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + body)


npz("contest", weights=weights, epoch=3)
npz("doubles", np.savez_compressed, weights=np.asfortranarray(weights, "float64"))
npz("torch", **state)
npz("unnamed", **{f"W{index + 1}": layer for index, layer in enumerate(weights)})
npz("dump", weights=others, prediction=np.zeros((3, 12, 6)), **{"chain.bias": np.zeros((3, 12, 6))})
npz("stack", np.savez_compressed, weights=others)
safetensors("stack", {"weights": others})
for dtype in ("F16", "BF16", "F32", "F64"):
    safetensors(dtype, state, dtype)

safetensors("biases", {**state, "net.0.bias": np.zeros(6, "float32")})
npz("biases", weights=weights, biases=np.zeros((12, 6)))
npz("gains", weights=weights, gains=np.ones((12, 6)))
npz("oblong", **{**state, "net.24.weight": np.ones((2, 6))})
npz("unordered", **{"input.weight": weights[0], "hidden.weight": weights[1]})
npz("infinite", weights=np.concatenate([weights[:2], np.full((1, 6, 6), 1e39)]))
npz("whole", weights=np.int64(weights))
npz("deep", weights=np.ones((257, 1, 1)))
npz("shallow", weights=weights[:2])

samples = np.random.default_rng(1).standard_normal((400_000, 6))
for layer in weights:
    samples = np.maximum(samples @ layer, 0)
errors = samples.std(0) / np.sqrt(len(samples))
print(json.dumps({"weights": weights.reshape(12, -1).tolist(), "means": samples.mean(0).tolist(), "errors": errors.tolist()}))
