"""flopscope's client, as the grader has it, with what each line asks of the server."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import Any

import flopscope

from .places import FLOPSCOPE, Fault, Place, fault_of, is_own, place_of

# The type checker sees the local flopscope, which has the same name.
client: Any = flopscope
_connection = client.get_connection()
_connection.timeout_ms = -1  # The host keeps the time.
_is_waiting = False
_lines: dict[Place | None, dict[str, int]] = defaultdict(
    lambda: {"flops": 0, "calls": 0, "conversions": 0, "largestBytes": 0}
)
_raised: dict[Place | None, dict[str, Any]] = {}


def use_threads(_count: int) -> None:
    """The server does the arithmetic."""


def to_weights(data: bytes, width: int) -> Any:
    return client._io._ingest("float64", (width, width), array("d", array("f", data)).tobytes())


def to_bytes(means: Any) -> bytes:
    return means._fetch_data()[0]


def is_computing() -> bool:
    return _is_waiting


def _send(request: bytes, send: Callable[[bytes], Any] = _connection.send_recv) -> Any:
    global _is_waiting
    meter = client._budget._active_context
    before = meter.flops_used if meter else 0
    line = _lines[place_of(sys._getframe())]
    _is_waiting = True
    try:
        response = send(request)
    finally:
        _is_waiting = False
        line["calls"] += 1
        line["flops"] += meter.flops_used - before if meter else 0
    return response


def _watch(kind: Any, name: str, then: Callable[[Any, dict[str, int]], None]) -> None:
    method = getattr(kind, name)

    def watched(self: Any, *arguments: Any, **options: Any) -> Any:
        result = method(self, *arguments, **options)
        if name == "__init__" or is_own(sys._getframe(1).f_code.co_filename):
            then(self, _lines[place_of(sys._getframe())])
        return result

    setattr(kind, name, watched)


def _note_size(made: Any, line: dict[str, int]) -> None:
    line["largestBytes"] = max(line["largestBytes"], made.nbytes)


def _note_conversion(_value: Any, line: dict[str, int]) -> None:
    line["conversions"] += 1


def _trace(frame: FrameType, event: str, argument: Any) -> Any:
    """Sees each exception as it reaches the estimator's code, which may go on to catch it."""
    if event == "call":
        if not is_own(frame.f_code.co_filename):
            return None
        frame.f_trace_lines = False
    elif event == "exception":
        error: BaseException = argument[1]
        last: TracebackType | None = argument[2]
        while last and last.tb_next:
            last = last.tb_next
        is_clients = bool(last and last.tb_frame.f_code.co_filename.startswith(FLOPSCOPE))
        fault: Fault = fault_of(error.with_traceback(argument[2]), None)
        _raised.setdefault(fault["place"], {**fault, "isClients": is_clients or "'Remote" in str(error)})
    return _trace


class Meter(client.BudgetContext):
    def __init__(self, budget: int, entry: Place | None, by_line: bool = True) -> None:
        super().__init__(flop_budget=budget, quiet=True)
        self.entry = entry
        _lines.clear()
        _raised.clear()
        sys.settrace(_trace if by_line else None)

    def report(self) -> dict[str, Any]:
        sys.settrace(None)
        lines = [{"place": place, **line} for place, line in _lines.items() if place]
        return {
            "calls": sum(line["calls"] for place, line in _lines.items() if place),
            "lines": lines,
            "raised": list(_raised.values()),
        }


_connection.send_recv = _send
_watch(client.RemoteArray, "__init__", _note_size)
for _kind in (client.RemoteArray, client.RemoteScalar):
    for _name in ("__float__", "__int__", "__bool__", "tolist"):
        _watch(_kind, _name, _note_conversion)
