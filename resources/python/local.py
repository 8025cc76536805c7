"""flopscope in this process, as `whest run` has it, with each call put down to its line."""

import sys
import zlib
from collections.abc import Callable
from types import FrameType
from typing import Any, cast

import flopscope as flops
import flopscope.numpy as fnp
import numpy as np
from flopscope import _budget
from threadpoolctl import ThreadpoolController

from .places import Place, is_own

_SAMPLED = 24
_threads = ThreadpoolController()


def use_threads(count: int) -> None:
    _threads.limit(limits=count)


def to_weights(data: bytes, width: int) -> Any:
    return fnp.array(np.frombuffer(data, np.float32).reshape(width, width))


def to_bytes(means: Any) -> bytes:
    return np.asarray(means).tobytes()


def is_computing() -> bool:
    return bool(Meter.active and Meter.active._live_backend_calls)


def _symmetry(array: Any, plain: Any) -> str:
    if getattr(array, "symmetry", None):
        return "tagged"
    if plain.ndim != 2 or plain.shape[0] != plain.shape[1] or plain.shape[0] < 4:
        return "none"
    step = max(1, plain.shape[0] // 6)
    rows: list[list[float]] = plain[::step, ::step].tolist()
    gaps = [abs(row[j] - rows[j][i]) for i, row in enumerate(rows) for j in range(i)]
    size = min(abs(row[i]) for i, row in enumerate(rows)) or sum(map(abs, rows[0][1:]))
    return "untagged" if max(gaps) < 1e-5 * size else "none"


def _describe(arguments: tuple[Any, ...]) -> tuple[tuple[Any, ...], bytes]:
    """Each array's shape, dtype and symmetry, and a sample of all the values."""
    operands: list[Any] = []
    sample: list[bytes] = []
    earlier: Any = None
    for argument in arguments:
        for item in cast("Any", argument[:4] if type(argument) in (list, tuple) else (argument,)):
            if not isinstance(item, np.ndarray):
                if isinstance(item, (int, float, np.generic)):
                    sample.append(repr(cast("object", item)).encode())
                continue
            plain: Any = np.ndarray.view(cast("Any", item), np.ndarray)
            # An odd stride, so as not to follow one column.
            sample.append(plain.flat[:: plain.size // _SAMPLED | 1].tobytes())
            is_mirror = (
                earlier is not None
                and plain.ndim == 2
                and plain.strides == earlier.strides[::-1] != earlier.strides
                and plain.shape == earlier.shape[::-1]
                and plain.ctypes.data == earlier.ctypes.data
            )
            kind = "mirror" if is_mirror else _symmetry(item, plain)
            operands.append((plain.shape, plain.dtype, kind))
            earlier = plain
    return tuple(operands), b"".join(sample)


class Meter(flops.BudgetContext):
    """Alike calls from one line are summed, in the order of their first."""

    active: "Meter | None" = None

    def __init__(self, budget: int, entry: Place | None, by_line: bool = True) -> None:
        super().__init__(flop_budget=budget, quiet=True)
        self.entry, self.by_line = entry, by_line
        self.calls = 0
        self.groups: dict[tuple[Any, ...], list[int]] = {}
        Meter.active = self

    def note(self, operation: str, cost: int, dtype: str | None) -> None:
        self.calls += 1
        if not self.by_line:
            return
        frame: FrameType | None = sys._getframe(2)
        arguments: tuple[Any, ...] | None = None
        stack: list[tuple[str, int, str]] = []
        while frame:
            code = frame.f_code
            if code is _budget._WRAPPED_CO and arguments is None:
                arguments = frame.f_locals["args"]
            elif is_own(code.co_filename):
                # A recursion counts at its innermost line and its outermost, or its paths would multiply.
                place = (code.co_filename, frame.f_lineno, code.co_name)
                if len(stack) > 1 and stack[-1][::2] == place[::2]:
                    stack.pop()
                stack.append(place)
            frame = frame.f_back
        operands, sample = _describe(arguments or ()) if cost else ((), b"")
        key = (tuple(stack), self.namespace, operation, dtype, operands)
        group = self.groups.setdefault(key, [0, 0, 0])
        group[0] += cost
        group[1] += 1
        group[2] = zlib.crc32(sample, group[2])

    def _append_op_record(self, record: _budget.OpRecord) -> int:
        self.note(record.op_name, record.flop_cost, record.resolved_dtype)
        return super()._append_op_record(record)

    def report(self) -> dict[str, Any]:
        draws = {record.op_name for record in self.op_log if record.op_name.startswith("random.")}
        groups = [
            {
                "stack": stack or ([(*self.entry, "predict")] if self.entry else []),
                "namespace": namespace,
                "operation": operation,
                "dtype": dtype,
                "operands": [{"shape": s, "dtype": str(d), "symmetry": kind} for s, d, kind in operands],
                "flops": spent,
                "calls": calls,
                "checksum": checksum,
            }
            for (stack, namespace, operation, dtype, operands), (
                spent,
                calls,
                checksum,
            ) in self.groups.items()
        ]
        Meter.active = None
        flops.budget_reset()  # It would otherwise keep every call of every MLP.
        return {"calls": self.calls, "draws": bool(draws - {"random.default_rng"}), "groups": groups}


def _counted(name: str, view: Callable[..., Any]) -> Callable[..., Any]:
    """A view costs nothing and is not logged here, but on the grader it is a call like any other."""

    def counted(*arguments: Any) -> Any:
        meter = Meter.active
        if meter is None or not is_own(sys._getframe(1).f_code.co_filename):
            return view(*arguments)
        before = meter.calls
        result = view(*arguments)
        if meter.calls == before:
            meter.note(name, 0, None)
        return result

    return counted


def _count_views(kind: Any) -> None:
    kind.__getitem__ = _counted("getitem", kind.__getitem__)
    kind.T = property(_counted("transpose", kind.T.__get__))


_count_views(flops.SymmetricTensor)
_count_views(fnp.ndarray)
