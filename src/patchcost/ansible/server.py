"""`ansible-playbook` without its start-up: this imports Ansible once, and forks for each playbook.

ansible-runner starts client.py, which hands over its arguments, environment and terminal.
Nothing outlives what started it, however that ends: this server ends when its standard input closes,
a playbook when that or its client does, and a worker, with its programs, when its playbook does.
"""

import contextlib
import gc
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
import traceback
from pathlib import Path

from patchcost.ansible.preload import preload


def _end_with(descriptors: list[int], how: signal.Signals) -> None:
    """Signal this process and its group as soon as the other end of any of the descriptors closes."""

    def watch() -> None:
        select.select(descriptors, [], [])
        with contextlib.suppress(ProcessLookupError):  # a worker that has no group of its own yet
            os.killpg(os.getpid(), how)
        os.kill(os.getpid(), how)

    threading.Thread(target=watch, daemon=True).start()


def _tie_workers() -> None:
    """Each worker takes a session of its own, out of reach of a signal to the playbook's group."""
    reading, writing = os.pipe()
    playbook = os.getpid()

    def in_child() -> None:
        if os.getppid() == playbook:
            os.close(writing)
            # It runs one task, and a collection would copy the memory that it shares with its playbook.
            gc.freeze()
            # As when SSH drops: a package installation on a local host ignores this, and finishes.
            _end_with([reading], signal.SIGHUP)

    os.register_at_fork(after_in_child=in_child)


def _play(client: socket.socket) -> int:
    os.setsid()
    controller = os.dup(0)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup leaves it ignored
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, terminal, _, _ = socket.recv_fds(client, 1, 3)
    for number, descriptor in enumerate(terminal):
        os.dup2(descriptor, number)
        os.close(descriptor)
    with client.makefile() as lines:
        request = json.loads(lines.readline())
    os.environ.clear()
    os.environ.update(request["environment"])
    _end_with([client.fileno(), controller], signal.SIGKILL)
    _tie_workers()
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


def _clean_up(scratch: Path) -> None:
    """Here, and not in the controller, so that it also happens when that is killed."""
    for master in filter(Path.is_socket, scratch.iterdir()):
        subprocess.run(["ssh", "-F", "/dev/null", "-S", master, "-O", "exit", "-"], capture_output=True)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    # SSH gets its password from the `ansible` beside argv[0], or else from PATH, which may have none.
    sys.argv[0] = str(Path(sysconfig.get_path("scripts"), "ansible-playbook"))
    preload()
    _serve(socket.socket(fileno=int(sys.argv[1])))
    _clean_up(Path(sys.argv[2]))
