"""Prints numpy's best rate for a float32 product, in FLOPs a second, for harness.bench.ts."""

import timeit

import numpy as np


def rate(size):
    a, b = np.random.default_rng(0).standard_normal((2, size, size), dtype=np.float32)
    out = a @ b
    return 2 * size**3 / min(timeit.repeat(lambda: np.matmul(a, b, out=out), number=1, repeat=5))


print(max(rate(size) for size in (1024, 2048, 4096)))
