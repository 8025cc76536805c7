"""Times a corrector's training step in JAX for training.bench.ts: WIDTH DEPTH BATCH. Prints the mean seconds.

It is the network and the loss of a corrector after a chain, with Adam, compiled as one function. The features and
weights are random, and all in memory.
"""

import sys
import time

import jax
import jax.numpy as jnp

width, depth, batch = map(int, sys.argv[1:])
FEATURES, SIZE, RESPONSES, MLPS, STEPS = 50, 32, 5, 64, 200
keys = iter(jax.random.split(jax.random.key(0), 1000))


def normal(*shape, spread=1.0):
    return spread * jax.random.normal(next(keys), shape)


def loss_of(p, mlp):
    spoken, carried, before, total = None, jnp.zeros(width), mlp["error"][0], 0.0
    for t in range(1, depth):
        W, gate = mlp["W"][t], mlp["gate"][t]
        x = jnp.tanh(mlp["features"][t] * scale[t] + shift[t])
        heard = 0.0 if spoken is None else p["mixing"][0] @ (spoken @ W)
        first = jnp.tanh(p["entry"] @ x + p["biases"][t] + heard)
        pooled = p["mixing"][2] @ first.mean(axis=1, keepdims=True)
        hidden = first + first * jnp.tanh(p["mixing"][1] @ first + pooled)
        spoken = hidden * gate
        outputs = p["linear"][t] @ x + ((t + 1) / depth * p["readout"] + p["layer_readout"][t]) @ hidden
        carried = (outputs * mlp["basis"][t]).sum(axis=0) + gate * (carried @ W)
        error = mlp["error"][t] + carried
        total += jnp.mean((error - gate * (before @ W)) ** 2)
        before = error
    return total


@jax.jit
def step(p, first, second, mlps):
    slopes = jax.grad(lambda p: sum(loss_of(p, mlp) for mlp in mlps))(p)
    first = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, first, slopes)
    second = jax.tree.map(lambda v, g: 0.99 * v + 0.01 * g * g, second, slopes)
    return jax.tree.map(lambda w, m, v: w - 1e-4 * m / (jnp.sqrt(v) + 1e-8), p, first, second), first, second


scale, shift = normal(depth, FEATURES, 1), normal(depth, FEATURES, 1)
mlps = [
    {
        "W": list(normal(depth, width, width, spread=width**-0.5)),
        "features": list(normal(depth, FEATURES, width)),
        "basis": normal(depth, RESPONSES, width),
        "gate": jax.nn.sigmoid(normal(depth, width)),
        "error": normal(depth, width),
    }
    for _ in range(MLPS)
]
shapes = {
    "entry": (SIZE, FEATURES),
    "biases": (depth, SIZE, 1),
    "mixing": (3, SIZE, SIZE),
    "linear": (depth, RESPONSES, FEATURES),
    "readout": (RESPONSES, SIZE),
    "layer_readout": (depth, RESPONSES, SIZE),
}
weights = {name: normal(*shape, spread=0.1) for name, shape in shapes.items()}
zeros = jax.tree.map(jnp.zeros_like, weights)
state = jax.block_until_ready(step(weights, zeros, zeros, mlps[:batch]))
start = time.perf_counter()
for turn in range(STEPS):
    state = step(*state, [mlps[(turn * batch + at) % MLPS] for at in range(batch)])
jax.block_until_ready(state)
print((time.perf_counter() - start) / STEPS)
