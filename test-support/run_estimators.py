"""Runs a batch of printed estimators under flopscope's meter, in one process.

Reads a JSON list of {folder, weights, seed} on standard input, and prints a JSON list
of {flops, means, calls, setupCalls} or {error}. Calls are counted only through the client.
Only the contract's base class is needed, so the harness is not imported.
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

requests = []
if hasattr(flops, "RemoteArray"):
    from flopscope._connection import Connection

    send = Connection.send_recv
    Connection.send_recv = lambda self, request: (requests.append(None), send(self, request))[1]


def counting(work):
    before = len(requests)
    result = work()
    return result, len(requests) - before


def run(case):
    estimator = runpy.run_path(case["folder"] + "/estimator.py")["Estimator"]()
    with flops.BudgetContext(flop_budget=10**15) as meter:
        weights = [fnp.array(W, dtype=fnp.float32) for W in case["weights"]]
        mlp = types.SimpleNamespace(width=len(case["weights"][0]), depth=len(weights), weights=weights, seed=case["seed"])
        setup = getattr(estimator, "setup", lambda _: None)
        _, setup_calls = counting(lambda: setup(types.SimpleNamespace(submission_dir=case["folder"])))
        before = meter.flops_used
        means, calls = counting(lambda: estimator.predict(mlp, 10**15))
        spent = meter.flops_used - before
        values = [repr(value) for value in fnp.ravel(means).tolist()]
        return {"flops": spent, "means": values, "calls": calls, "setupCalls": setup_calls}


def attempt(case):
    try:
        return run(case)
    except Exception:
        return {"error": traceback.format_exc()}


print(json.dumps([attempt(case) for case in json.load(sys.stdin)]))
