"""Run Rally or opensearch-benchmark offline, in a home of its own, and leave none of its processes behind."""

import contextlib
import ctypes
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

SETTINGS = json.loads(Path("settings.json").read_text())
# opensearch-benchmark is Rally with other words.
if SETTINGS["engine"] == "elasticsearch":
    NAME, MODULE, STORE = "Rally", "esrally.rally", ".rally"
    RACE, TRACK, CHALLENGE, RESULT = "race", "track", "challenge", "race.json"
else:
    NAME, MODULE, STORE = "opensearch-benchmark", "osbenchmark.benchmark", ".benchmark"
    RACE, TRACK, CHALLENGE, RESULT = "run", "workload", "test-procedure", "test_run.json"
TRACK_FOLDER = Path("tracks", SETTINGS["track"] or "generated").resolve()
HOME = Path(".home").resolve()
ACTOR_PORT = 1900
PR_SET_CHILD_SUBREAPER = 36


class Failure(Exception):
    """One line for the user."""


def _wait_for_other_drivers() -> None:
    """The driver would join any actor system that it finds on its port."""
    deadline = time.monotonic() + 60
    while True:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            with contextlib.suppress(OSError):
                return probe.bind(("127.0.0.1", ACTOR_PORT))
        if time.monotonic() > deadline:
            raise Failure(f"the load host's port {ACTOR_PORT} is in use: only one Rally can run on a host")
        time.sleep(1)


def _new_home() -> None:
    shutil.rmtree(HOME, ignore_errors=True)
    data = HOME / STORE / "benchmarks" / "data"
    data.parent.mkdir(parents=True)
    if Path("corpora").exists():
        data.symlink_to(Path("corpora").resolve())


def _end_descendants() -> None:
    import psutil  # it comes with the driver

    while left := psutil.Process().children(recursive=True):
        for process in left:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(left, timeout=1)


def _complaint(output: str) -> str:
    found = re.search(r"\[ERROR\](.*?)(?:Getting further help|\Z)", output, re.DOTALL)
    lines = [line.strip() for line in (found[1] if found else output).splitlines() if line.strip()]
    # After a traceback, the cause comes last.
    return " ".join(lines if found and "Traceback" not in found[1] else lines[-1:])[:600]


def run(*words: str) -> str:
    """Run a subcommand on the track, and return what it printed."""
    options = {f"{TRACK}-path": TRACK_FOLDER, CHALLENGE: SETTINGS["challenge"]}
    options[f"{TRACK}-params"] = SETTINGS["track_params"]
    given = [f"--{name}={value}" for name, value in options.items() if value]
    _new_home()
    # No proxy, and nobody's own Rally settings, which may name a cluster to store metrics in.
    env = {"PATH": os.environ["PATH"], "HOME": str(HOME), "TMPDIR": str(HOME), "LC_ALL": "C.UTF-8"}
    env |= {"THESPIAN_BASE_IPADDR": "127.0.0.1", "TERM": "dumb", "PIP_NO_INDEX": "1"}
    # The actor system forks twice to leave its parent; this makes it our child again.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda *_: sys.exit(f"{NAME} was stopped: see the parameter limit_minutes"))
    log = HOME / "console"
    try:
        with log.open("w") as output:
            command = [sys.executable, Path("launch.py").absolute(), MODULE, *words, "--offline", *given]
            status = subprocess.call(command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    finally:
        _end_descendants()
    printed = log.read_text(errors="replace")
    if status:
        print(printed[-4000:], file=sys.stderr)
        raise Failure(_complaint(printed))
    return printed


def race(*words: str) -> str:
    """The race's own JSON."""
    _wait_for_other_drivers()
    target = ["--pipeline=benchmark-only", f"--target-hosts={SETTINGS['host']}"]
    run(RACE, *target, "--on-error=abort", "--client-options=timeout:300", *words)
    (result,) = (HOME / STORE / "benchmarks").glob(f"*/*/{RESULT}")
    return result.read_text()
