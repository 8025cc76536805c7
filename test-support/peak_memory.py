"""Prints the most bytes that an export holds on one MLP, with its weights. Reads {folder, width, depth} as JSON."""

import json
import runpy
import sys
import tracemalloc
import types

import flopscope as flops
import flopscope.numpy as fnp
import numpy as np

sys.modules["whestbench"] = types.SimpleNamespace(BaseEstimator=object)
case = json.load(sys.stdin)
width, depth = case["width"], case["depth"]
estimator = runpy.run_path(case["folder"] + "/estimator.py")["Estimator"]()
drawn = (np.random.default_rng(1).standard_normal((depth, width, width)) * (2 / width) ** 0.5).astype("float32")
with flops.BudgetContext(flop_budget=10**15, quiet=True):
    estimator.setup(types.SimpleNamespace(submission_dir=None))
    mlp = types.SimpleNamespace(width=width, depth=depth, weights=[fnp.asarray(W) for W in drawn], seed=5)
    tracemalloc.start()
    estimator.predict(mlp, 10**15)
print(tracemalloc.get_traced_memory()[1] + drawn.nbytes)
