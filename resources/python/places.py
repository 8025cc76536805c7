"""Tells the estimator's own code and files from those of Python and its libraries."""

import os
import site
import sysconfig
from functools import cache
from types import FrameType, TracebackType
from typing import TypedDict

import flopscope

FLOPSCOPE = os.path.dirname(flopscope.__file__)
_PATHS = sysconfig.get_paths()
_FOLDERS = (
    *(_PATHS[name] for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    FLOPSCOPE,
    os.path.dirname(__file__),
    *("/dev", "/etc", "/proc", "/sys", "/usr/share"),
)
_PREFIXES = ("<", *(folder + os.sep for folder in _FOLDERS))

Place = tuple[str, int]


class Fault(TypedDict):
    type: str
    message: str
    place: Place | None


@cache
def is_own(path: str) -> bool:
    return not path.startswith(_PREFIXES)


def place_of(frame: FrameType | None) -> Place | None:
    """The estimator's innermost line at or around a frame."""
    while frame and not is_own(frame.f_code.co_filename):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else None


def fault_of(error: BaseException, otherwise: Place | None) -> Fault:
    place, message = otherwise, str(error)
    trace: TracebackType | None = error.__traceback__
    while trace:
        if is_own(trace.tb_frame.f_code.co_filename):
            place = (trace.tb_frame.f_code.co_filename, trace.tb_lineno)
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and error.filename and is_own(error.filename):
        place, message = (error.filename, error.lineno or 1), error.msg
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return {"type": kind, "message": message[:1000], "place": place}
