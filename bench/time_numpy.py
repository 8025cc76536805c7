"""Times numpy's forward pass for forward.bench.ts: WEIGHTS_FILE WIDTH ROWS. Prints the median seconds."""

import statistics
import sys
import timeit

import numpy as np

path, width, rows = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
weights = np.fromfile(path, dtype=np.float32).reshape(-1, width, width)
points = np.random.default_rng(0).standard_normal((rows, width), dtype=np.float32)


def forward():
    h = points
    for W in weights:
        h = h @ W
        np.maximum(h, 0, out=h)
        h.sum(axis=0)


forward()
print(statistics.median(timeit.repeat(forward, number=1, repeat=5)))
