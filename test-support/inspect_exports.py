"""Looks at exports as the grader might: their syntax, and their behaviour on other weights, shapes and budgets.

Reads a JSON list of {folder, width, depth, bill} on standard input, and prints a JSON list of findings.
"""

import ast
import contextlib
import io
import json
import runpy
import sys
import types
import warnings

import flopscope as flops
import flopscope.numpy as fnp
import numpy as np

sys.modules["whestbench"] = types.SimpleNamespace(BaseEstimator=object)
warnings.simplefilter("ignore")

SCALAR_CALLS = {"float", "bool", "int", "item", "tolist", "eval", "exec", "__import__"}
# These branch on shapes, never on values.
SHAPE_ROUTINES = ("ranges", "corner", "leaves_in", "layout", "add_strips", "enter", "strassen")


def forbidden(tree):
    for node in ast.walk(tree):
        is_written = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, ast.AugAssign) or (is_written and isinstance(node, ast.Subscript)):
            yield ast.unparse(node)
        if is_written and isinstance(node, ast.Attribute) and ast.unparse(node.value) != "tables":
            yield ast.unparse(node)
        if isinstance(node, ast.Call):
            name = ast.unparse(node.func).split(".")[-1]
            if name in SCALAR_CALLS or (name == "einsum" and any(word.arg != "optimize" for word in node.keywords)):
                yield ast.unparse(node)
        if isinstance(node, ast.FunctionDef) and node.name not in ("predict", *SHAPE_ROUTINES):
            yield from (ast.unparse(n) for n in ast.walk(node) if isinstance(n, (ast.If, ast.IfExp, ast.While, ast.Assert)))
        if isinstance(node, ast.FunctionDef) and node.name not in ("strassen", "enter", "by_halves"):
            yield from (ast.unparse(n) for n in ast.walk(node) if isinstance(n, ast.keyword) and n.arg in ("out", "where"))


def imports(tree):
    names = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    return sorted({name.split(".")[0] for name in names} - set(sys.stdlib_module_names))


def predict(estimator, width, depth, dtype, budget, gain=1):
    drawn = np.random.default_rng(1).standard_normal((depth, width, width)) * (2 / width) ** 0.5
    drawn[0] *= gain
    with flops.BudgetContext(flop_budget=10**15, quiet=True):
        weights = [fnp.asarray(W.astype("float32").astype(dtype)) for W in drawn]
    for W in weights:
        W.flags.writeable = False
    mlp = types.SimpleNamespace(width=width, depth=depth, weights=weights, seed=5)
    with flops.BudgetContext(flop_budget=10**15, quiet=True) as meter, contextlib.redirect_stderr(io.StringIO()) as said:
        means = np.asarray(estimator.predict(mlp, budget))
    is_sound = means.shape == (depth, width) and means.dtype == "float32" and bool(np.isfinite(means).all())
    return {"flops": meter.flops_used, "sound": is_sound, "fellBack": "mean propagation" in said.getvalue()}, means


def inspect(case):
    path = case["folder"] + "/estimator.py"
    with open(path, encoding="utf-8") as file:
        tree = ast.parse(file.read(), feature_version=(3, 10))
    estimator = runpy.run_path(path)["Estimator"]()
    if hasattr(estimator, "setup"):
        with flops.BudgetContext(flop_budget=10**15, quiet=True):
            estimator.setup(types.SimpleNamespace(submission_dir=None))
    width, depth, bill = case["width"], case["depth"], case["bill"]
    narrow, first = predict(estimator, width, depth, "float32", bill)
    wide, second = predict(estimator, width, depth, "float64", 10**15)
    return {
        "docstring": ast.get_docstring(tree),
        "forbidden": list(forbidden(tree)),
        "imports": imports(tree),
        "float32": narrow,
        "float64": wide,
        "sameValues": bool((first == second).all()),
        # Some MLPs have large activations, whose rounding can trip flopscope's checks of symmetry.
        "large": predict(estimator, width, depth, "float32", bill, gain=50)[0],
        "others": [
            predict(estimator, width, depth, "float32", bill - 1)[0],
            predict(estimator, width, depth + 29, "float64", 10**15)[0],
            predict(estimator, width + 1, 1, "float32", 10**15)[0],
        ],
    }


print(json.dumps([inspect(case) for case in json.load(sys.stdin)]))
