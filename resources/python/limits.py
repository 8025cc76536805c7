"""The cap on a process's memory."""

import contextlib


def limit_memory(size: int) -> None:
    """On its address space, as the harness's. Only Linux holds a process to it."""
    with contextlib.suppress(ImportError, OSError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (size, size))
