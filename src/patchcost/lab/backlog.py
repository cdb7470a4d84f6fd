"""Give QEMU's forwarded ports a real accept queue.

Its user-mode network listens with a backlog of one. A client that opens many connections at once then has
some of them stall for seconds, and the benchmark measures that. listen() may be called again on a socket, so
the supervisor borrows its child's sockets and does so.
"""

import ctypes
import os
import socket
from pathlib import Path

_SYS_PIDFD_GETFD = 438


def _borrow(process: int, descriptor: int) -> socket.socket:
    borrowed = ctypes.CDLL(None, use_errno=True).syscall(_SYS_PIDFD_GETFD, process, descriptor, 0)
    if borrowed < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return socket.socket(fileno=borrowed)


def widen(pid: int) -> int:
    """Return how many listening sockets the process has so far."""
    count, process = 0, os.pidfd_open(pid)
    try:
        for link in Path(f"/proc/{pid}/fd").iterdir():
            try:
                if not str(link.readlink()).startswith("socket:"):
                    continue
                borrowed = _borrow(process, int(link.name))
            except PermissionError:
                raise
            except OSError:
                continue  # closed in the meantime
            with borrowed:
                if borrowed.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                    borrowed.listen(socket.SOMAXCONN)
                    count += 1
    finally:
        os.close(process)
    return count
