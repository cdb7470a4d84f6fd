"""Make QEMU's forwarded ports behave like a machine's own, through copies of its listening sockets.

They have a backlog of one, so a client that opens many connections at once has some stall for seconds.
And they accept while the guest boots, then deliver each abandoned try seconds later, which starts an sshd
in the middle of a measurement.
"""

import contextlib
import ctypes
import os
import socket
import struct
from collections.abc import Iterator
from pathlib import Path

_SYS_PIDFD_GETFD = 438
_SO_ATTACH_FILTER, _SO_DETACH_FILTER = 26, 27
# A socket filter of one instruction, `ret 0`, which drops every packet.
_DROP_ALL = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))


def _borrow(process: int, descriptor: int) -> socket.socket:
    borrowed = ctypes.CDLL(None, use_errno=True).syscall(_SYS_PIDFD_GETFD, process, descriptor, 0)
    if borrowed < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return socket.socket(fileno=borrowed)


@contextlib.contextmanager
def silenced(pid: int) -> Iterator[None]:
    """The process's ports answer nothing during the block, and have a full backlog after it."""
    with contextlib.ExitStack() as stack:
        process = os.pidfd_open(pid)
        stack.callback(os.close, process)
        for link in Path(f"/proc/{pid}/fd").iterdir():
            try:
                if not str(link.readlink()).startswith("socket:"):
                    continue
                port = stack.enter_context(_borrow(process, int(link.name)))
            except PermissionError:
                raise
            except OSError:
                continue  # closed in the meantime
            if port.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                port.listen(socket.SOMAXCONN)
                program = struct.pack("HP", 1, ctypes.addressof(_DROP_ALL))
                port.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, program)
                stack.callback(port.setsockopt, socket.SOL_SOCKET, _SO_DETACH_FILTER, 0)
        yield
