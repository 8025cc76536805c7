"""Times numpy's side of backends.bench.ts: reads one JSON job on standard input and prints its seconds."""

import json
import runpy
import statistics
import sys
import time
import types
import warnings

import flopscope as flops
import flopscope.numpy as fnp
import numpy as np

sys.modules["whestbench"] = types.SimpleNamespace(BaseEstimator=object)
warnings.simplefilter("ignore")

job = json.load(sys.stdin)
folder, width = job["folder"], job["width"]
weights = np.fromfile(f"{folder}/weights", dtype=np.float32).reshape(-1, width, width)


def forward():
    points = np.random.default_rng(0).standard_normal((job["rows"], width), dtype=np.float32)

    def run():
        h = points
        for W in weights:
            h = h @ W
            np.maximum(h, 0, out=h)
            h.sum(axis=0)

    return run


def estimator():
    tables = {table["name"]: np.array(table["values"], table["dtype"]).reshape(table["shape"]) for table in job["data"]}
    np.savez(f"{folder}/{job['dataFile']}", **tables)
    exported = runpy.run_path(f"{folder}/estimator.py")["Estimator"]()
    with flops.BudgetContext(flop_budget=10**15, quiet=True):
        layers = [fnp.array(W) for W in weights]
        if hasattr(exported, "setup"):
            exported.setup(types.SimpleNamespace(submission_dir=folder))
    mlp = types.SimpleNamespace(width=width, depth=len(layers), weights=layers, seed=int(job["seed"]))

    def run():
        with flops.BudgetContext(flop_budget=10**15, quiet=True):
            exported.predict(mlp, 10**15)

    return run


def timed(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


run = forward() if "rows" in job else estimator()
first = timed(run)
print(first if first > job["longSeconds"] else statistics.median(timed(run) for _ in range(3)))
