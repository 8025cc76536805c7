"""Runs one estimator. Each request and each reply is a line of JSON, and weights follow as raw bytes."""

import ast
import base64
import contextlib
import faulthandler
import importlib
import importlib.util
import json
import os
import sys
import threading
import time
import warnings
from collections.abc import Generator
from os import _exit as leave
from typing import Any, BinaryIO, NoReturn

import flopscope
import flopscope.numpy as fnp

from .limits import limit_memory
from .places import Fault, Place, fault_of, is_own, place_of

Message = dict[str, Any]
UNLIMITED = 10**18
TICK_SECONDS = 0.25
GRADERS_PYTHON = (3, 10)
IS_REMOTE = hasattr(flopscope, "RemoteArray")

backend: Any = importlib.import_module(".remote" if IS_REMOTE else ".local", __package__)


def import_contract() -> Any:
    """whestbench, without the second that it takes to import its datasets, until something asks for those."""
    spec: Any = importlib.util.find_spec("whestbench")
    package = sys.modules["whestbench"] = importlib.util.module_from_spec(spec)

    def import_rest(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        del package.__dict__["__getattr__"]
        spec.loader.exec_module(package)
        return getattr(package, name)

    sdk: Any = importlib.import_module("whestbench.sdk")
    importlib.import_module("whestbench.loader")
    vars(package).update(
        BaseEstimator=sdk.BaseEstimator, SetupContext=sdk.SetupContext, MLP=sdk.MLP, __getattr__=import_rest
    )
    return package


def place_of_method(estimator: object, name: str) -> Place | None:
    code = getattr(getattr(estimator, name), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code and is_own(code.co_filename) else None


reads: set[str] = set()


def note_read(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and isinstance(arguments[0], (str, bytes, os.PathLike)):
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if is_own(path) and not arguments[2] & (os.O_WRONLY | os.O_RDWR) and os.path.isfile(path):
            reads.add(
                importlib.util.source_from_cache(path)
                if path.endswith(".pyc") and "__pycache__" in path
                else path
            )


def too_new(path: str) -> Fault | None:
    """Syntax that the grader's Python would refuse, as far as this one can tell."""
    try:
        if IS_REMOTE and path.endswith(".py"):
            with open(path, "rb") as file:
                ast.parse(file.read(), path, feature_version=GRADERS_PYTHON)
    except SyntaxError as error:
        return fault_of(error, None)
    return None


class WrongShape(Exception):
    pass


class Host:
    def __init__(self) -> None:
        # The estimator may print, or read its input, without touching these.
        self.requests: BinaryIO = os.fdopen(os.dup(0), "rb")
        self.replies = os.fdopen(os.dup(1), "w", encoding="ascii")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.contract = import_contract()
        self.estimator: Any = None

    def reply(self, message: Message) -> None:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        print(json.dumps(message), file=self.replies, flush=True)

    @contextlib.contextmanager
    def patience(self, seconds: float) -> Generator[None, None, None]:
        """Ends the process if the estimator hangs. Metered arithmetic and waiting for a core do not count."""
        done = threading.Event()
        main = threading.get_ident()

        def watch() -> None:
            spent, before = 0.0, time.process_time()
            while not done.wait(TICK_SECONDS):
                worked = time.process_time() - before
                before += worked
                if not backend.is_computing():
                    spent += min(worked, TICK_SECONDS) if worked > TICK_SECONDS / 100 else TICK_SECONDS
                if spent > seconds:
                    place = place_of(sys._current_frames()[main])
                    self.reply({"fault": {"type": "Hang", "message": "", "place": place}})
                    leave(1)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def load(self, request: Message) -> Message:
        os.chdir(request["cwd"])
        limit_memory(request["memoryBytes"])
        sys.dont_write_bytecode = True
        sys.addaudithook(note_read)
        # Its bill says more, and some of them are given even where their advice has been taken.
        warnings.simplefilter("ignore", flopscope.FlopscopeWarning)
        fault: Fault | None = None
        imported_at = None
        meter = backend.Meter(UNLIMITED, None)
        try:
            with self.patience(request["seconds"]), meter:
                load = self.contract.loader.load_estimator_from_path
                self.estimator, _ = load(request["entry"], request["className"])
                imported_at = time.time()
                self.estimator.setup(self.contract.SetupContext(api_version="1.0", **request["context"]))
        except BaseException as error:
            fault = fault_of(error, None)
        return {
            "readyAt": time.time(),
            "importedAt": imported_at,
            **meter.report(),
            "fault": fault,
            "setup": self.estimator and place_of_method(self.estimator, "setup"),
            "tooNew": [fault for path in sorted(reads) if (fault := too_new(path))],
            "library": sorted(sys.stdlib_module_names),
        }

    def estimate(self, mlp: Any, budget: int) -> Any:
        """As the harness, which casts the result inside the meter."""
        means = self.estimator.predict(mlp, budget)
        shape, wanted = getattr(means, "shape", None), (mlp.depth, mlp.width)
        if shape is None or tuple(shape) != wanted:
            got = f"a {type(means).__name__}" if shape is None else f"the shape {tuple(shape)}"
            hint = ", so it looks transposed" if shape and tuple(shape) == wanted[::-1] else ""
            raise WrongShape(f"returned {got}, not an array of depth {wanted[0]} by width {wanted[1]}{hint}")
        return fnp.asarray(means, dtype=fnp.float32)

    def predict(self, request: Message) -> Message:
        width, depth = request["width"], request["depth"]
        backend.use_threads(request["threads"])
        layers = [self.requests.read(4 * width * width) for _ in range(depth)]
        with flopscope.BudgetContext(flop_budget=UNLIMITED, quiet=True):
            weights = [backend.to_weights(layers.pop(0), width) for _ in range(depth)]
        mlp = self.contract.MLP(width=width, depth=depth, weights=weights, seed=int(request["seed"]))
        entry = place_of_method(self.estimator, "predict")
        fault: Fault | None = None
        means = None
        worked = time.process_time()
        with self.patience(request["seconds"]):
            meter = backend.Meter(request["limit"], entry, request["byLine"])
            try:
                with meter:
                    means = self.estimate(mlp, request["budget"])
            except BaseException as error:
                fault = fault_of(error, entry)
        reply = {
            "fault": fault,
            "entry": entry,
            "flops": meter.flops_used,
            "seconds": {
                "processor": time.process_time() - worked,
                "wall": meter.wall_time_s or 0,
                "metered": meter.flopscope_backend_time_s,
                "unmetered": meter.residual_wall_time_s or 0,
            },
            **meter.report(),
            "reads": sorted(reads),
            "meterFile": flopscope.__file__,
        }
        with flopscope.BudgetContext(flop_budget=UNLIMITED, quiet=True):
            reply["means"] = None if fault else base64.b64encode(backend.to_bytes(means)).decode()
        return reply


def leave_a_trace(status: int) -> NoReturn:
    """In place of os._exit, which raises nothing and so would leave no line."""
    faulthandler.dump_traceback(all_threads=False)
    leave(status)


def main() -> None:
    host = Host()
    faulthandler.enable()
    os._exit = leave_a_trace
    for line in host.requests:
        request = json.loads(line)
        host.reply({"load": host.load, "predict": host.predict}[request["do"]](request))
    leave(0)
