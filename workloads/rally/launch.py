"""launch.py MODULE ARGUMENT...: the driver's own command line, with its actor system kept in bounds."""

import importlib
import os
import socket
import sys

_bind = socket.socket.bind


def bind_to_loopback(self: socket.socket, address: tuple) -> None:
    if self.family == socket.AF_INET and address[0] in ("", "0.0.0.0"):
        address = ("127.0.0.1", address[1])
    _bind(self, address)


# Actors run whatever they are sent, with no authentication, and would listen on every address.
socket.socket.bind = bind_to_loopback
# Without setsid they stay in the run's process group, whose CPU use is watched.
del os.setsid

if __name__ == "__main__":
    importlib.import_module(sys.argv.pop(1)).main()
