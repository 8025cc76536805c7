"""Runs many `whest` commands in one process, since its imports cost more than a small run.

Reads a JSON list of argument lists on standard input, and prints a JSON list of {status, stdout}.
"""

import contextlib
import io
import json
import sys

from whestbench.cli import main


def run(arguments):
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        status = main(arguments)
    return {"status": status, "stdout": stdout.getvalue()}


print(json.dumps([run(arguments) for arguments in json.load(sys.stdin)]))
