"""flopscope's server, which holds the arrays and does the arithmetic on the grader."""

import sys

from flopscope_server._server import FlopscopeServer

from .limits import limit_memory


def main() -> None:
    address, memory = sys.argv[1:]
    limit_memory(int(memory))
    server = FlopscopeServer(url=address, session_timeout_s=float("inf"))
    print(flush=True)  # The imports are done, so the client's clock may start.
    server.run()
