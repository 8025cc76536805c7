"""Runs a batch of printed estimators under flopscope's meter, in one process.

Reads a JSON list of {folder, weights, seed} on standard input, and prints a JSON list
of {flops, means} or {error}. Only the contract's base class is needed, so the harness is not imported.
"""

import json
import runpy
import sys
import traceback
import types
import warnings

import flopscope as flops
import flopscope.numpy as fnp

sys.modules["whestbench"] = types.SimpleNamespace(BaseEstimator=object)
warnings.simplefilter("ignore")


def run(case):
    estimator = runpy.run_path(case["folder"] + "/estimator.py")["Estimator"]()
    with flops.BudgetContext(flop_budget=10**15) as meter:
        weights = [fnp.array(W, dtype=fnp.float32) for W in case["weights"]]
        mlp = types.SimpleNamespace(width=len(case["weights"][0]), depth=len(weights), weights=weights, seed=case["seed"])
        if hasattr(estimator, "setup"):
            estimator.setup(types.SimpleNamespace(submission_dir=case["folder"]))
        before = meter.flops_used
        means = estimator.predict(mlp, 10**15)
        spent = meter.flops_used - before
        return {"flops": spent, "means": [repr(value) for value in fnp.ravel(means).tolist()]}


def attempt(case):
    try:
        return run(case)
    except Exception:
        return {"error": traceback.format_exc()}


print(json.dumps([attempt(case) for case in json.load(sys.stdin)]))
