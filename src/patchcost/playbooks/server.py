"""`ansible-playbook` without its start-up: this imports Ansible once, and forks for each playbook.

ansible-runner starts client.py, which hands over its arguments, environment and terminal.
This ends when its standard input closes, and a playbook when its client does, however they end.
"""

import contextlib
import json
import os
import select
import signal
import socket
import sys
import sysconfig
import threading
import traceback
from pathlib import Path

from patchcost.playbooks.preload import preload


def _die_with(client: socket.socket) -> None:
    client.recv(1)
    os.killpg(0, signal.SIGKILL)


def _play(client: socket.socket) -> int:
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, terminal, _, _ = socket.recv_fds(client, 1, 3)
    for number, descriptor in enumerate(terminal):
        os.dup2(descriptor, number)
        os.close(descriptor)
    with client.makefile() as lines:
        request = json.loads(lines.readline())
    os.environ.clear()
    os.environ.update(request["environment"])
    threading.Thread(target=_die_with, args=(client,), daemon=True).start()
    try:
        sys.modules["ansible.cli.playbook"].main(["ansible-playbook", *request["arguments"]])
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 1
    return 0


def _reap(*_: object) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, _reap)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        client, _ = listener.accept()
        if os.fork() == 0:
            status = 250
            try:
                listener.close()
                status = _play(client)
            except BaseException:
                traceback.print_exc()
            finally:
                try:
                    sys.stdout.flush()
                    client.send(bytes([status]))
                finally:
                    # Not through Python's exit, which would remove the temporary folder that playbooks share.
                    os._exit(0)
        client.close()


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    # SSH gets its password from the `ansible` beside argv[0], or else from PATH, which may have none.
    sys.argv[0] = str(Path(sysconfig.get_path("scripts"), "ansible-playbook"))
    preload()
    _serve(socket.socket(fileno=int(sys.argv[1])))
