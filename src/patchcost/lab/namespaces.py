"""Test hosts: many unemulated hosts on this machine, each a real sshd in namespaces of its own.

    with namespaces.start(folder, targets=3, loadgens=1) as fleet:
        run(["patchcost", "survey", "-i", fleet.inventory])
        fleet.hosts["target-1"].run("mount -o remount,noexec /tmp")

A host sees this machine's files through an overlay, and what it writes stays in its own memory. /tmp, /run,
/root and /dev are its own; /proc/sys, /sys and /boot are read-only. The hosts share a bridge with the
controller and have no route beyond it. They share the controller's kernel, so they have its boot id, its
/proc/stat and its cores, and are never rebooted. They keep accidents in; they are no defence against malice.

Each host's first process waits on a pipe from us. However we end, the pipe closes, and the kernel takes down
that host's processes, mounts and links. It takes root.
"""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network
from pathlib import Path

import yaml

from patchcost.lab.host import PATH
from patchcost.lab.inventory import ssh_options
from patchcost_analysis.inputs.errors import WorkError

USER = "tester"  # an account without privileges on every host; it takes the same key as root
_SCRIPT = Path(__file__).with_name("namespace-host.sh")
# RFC 2544 sets this range aside for benchmarks.
_NETWORKS = list(IPv4Network("198.18.0.0/15").subnets(new_prefix=23))
_MOST = 500  # in one such network
_NEEDS = {"sshd": "openssh-server", "ssh-keygen": "openssh-client", "ip": "iproute2", "unshare": "util-linux"}


def _run(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, env={"PATH": PATH})
    if done.returncode:
        raise WorkError(f"`{shlex.join(words)}` exited with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


class _Holder:
    """New namespaces, which last while our pipe to them is open. `command` prints `ready`, then reads it."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str]) -> None:
        self._process = subprocess.Popen(
            ["unshare", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env={"PATH": PATH, **variables},
            start_new_session=True,
        )
        self.pid = self._process.pid

    def wait_until_ready(self, name: str) -> None:
        said = []
        for line in self._process.stdout or ():
            if line == "ready\n":
                return
            said.append(line)
        raise WorkError(f"the test host {name} did not start: {''.join(said).strip()}")

    def release(self) -> None:
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            pipe.close()

    def stop(self) -> None:
        self.release()
        self._process.wait()


@dataclass(frozen=True)
class NamespaceHost:
    name: str
    group: str
    address: str
    _holder: _Holder

    def command(self, *words: str) -> list[str]:
        """A command line that runs `words` in the host as its root, without SSH, and may mount."""
        pid = self._holder.pid
        spaces = ("--net", "--mount", "--uts", "--ipc", f"--pid=/proc/{pid}/ns/pid_for_children")
        return ["nsenter", "--target", str(pid), *spaces, *words]

    def run(self, script: str) -> str:
        """What the sh script printed. One that fails is a WorkError."""
        return _run(*self.command("sh", "-ec", script))

    def path(self, path: str) -> Path:
        """One of the host's files, as the controller can open it."""
        return Path(f"/proc/{self._holder.pid}/root", path.lstrip("/"))

    def stop(self) -> None:
        """Pull the plug: the host stays in the inventory, and is unreachable."""
        self._holder.stop()


@dataclass(frozen=True)
class NamespaceFleet:
    folder: Path
    hosts: dict[str, NamespaceHost]
    controller_address: str  # on the hosts' network

    @property
    def inventory(self) -> Path:
        return self.folder / "inventory.yml"

    def describe(self, user: str = "root") -> dict[str, object]:
        """The inventory's content, to write one with more groups or another user."""
        access = {
            "ansible_user": user,
            "ansible_ssh_private_key_file": str(self.folder / "key"),
            "ansible_ssh_common_args": shlex.join(ssh_options(self.folder)),
        }
        groups: dict[str, dict[str, object]] = {"targets": {}, "loadgens": {}}
        for host in self.hosts.values():
            groups[host.group][host.name] = {"ansible_host": host.address, **access}
        return {group: {"hosts": hosts} for group, hosts in groups.items()}


def _require(count: int) -> None:
    if not 0 < count <= _MOST:
        raise WorkError(f"there can be 1 to {_MOST} test hosts, not {count}")
    if os.geteuid():
        raise WorkError("test hosts are made of network and mount namespaces, which takes root")
    if missing := [package for name, package in _NEEDS.items() if not shutil.which(name, path=PATH)]:
        raise WorkError(
            f"test hosts need these packages: {' '.join(missing)}. `make setup-dev` installs them"
        )


def _connect(switch: _Holder) -> tuple[str, IPv4Network]:
    """Link the controller to the switch, on a free network. The link's name is that network's lock."""
    routes = json.loads(_run("ip", "-json", "-4", "route", "show", "table", "all"))
    taken = [IPv4Network(route["dst"], strict=False) for route in routes if route["dst"] != "default"]
    for number, network in enumerate(_NETWORKS):
        link = f"patchcost{number}"
        if any(network.overlaps(other) for other in taken):
            continue
        try:
            _run("ip", "link", "add", link, "type", "veth", "peer", "name", "uplink", "netns", switch.pid)
        except WorkError as error:
            if "File exists" in str(error):
                continue
            raise
        inside = ("nsenter", "--target", switch.pid, "--net", "ip", "link")
        _run(*inside, "add", "switch", "up", "type", "bridge")
        _run(*inside, "set", "uplink", "master", "switch", "up")
        _run("ip", "address", "add", f"{network[1]}/{network.prefixlen}", "dev", link)
        _run("ip", "link", "set", link, "up")
        return link, network
    raise WorkError("this machine has routes to all of 198.18.0.0/15, which the test hosts would use")


def _key(path: Path) -> str:
    path.unlink(missing_ok=True)
    _run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path)
    return path.with_suffix(".pub").read_text().strip()


@contextlib.contextmanager
def start(folder: Path, targets: int, loadgens: int = 0) -> Iterator[NamespaceFleet]:
    """Start target-1... and loadgen-1..., and write their keys and inventory.yml into `folder`."""
    _require(targets + loadgens)
    folder = folder.resolve()
    (folder / "root").mkdir(parents=True, exist_ok=True)
    _key(folder / "key")
    host_key = _key(folder / "host_key")
    names = [
        (f"{kind}-{number + 1}", f"{kind}s")
        for kind, count in (("target", targets), ("loadgen", loadgens))
        for number in range(count)
    ]
    holders = [switch := _Holder(["--net", "sh", "-c", "echo ready; exec cat"], {})]
    try:
        switch.wait_until_ready("switch")
        link, network = _connect(switch)
        fleet = NamespaceFleet(folder, {}, str(network[1]))
        spaces = ("--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child")
        for number, (name, group) in enumerate(names, start=2):
            # All namespaces share one table of 1,024 neighbours, in which fixed ones do not count.
            mac = f"02:00:00:00:{number // 256:02x}:{number % 256:02x}"
            _run("ip", "neighbour", "replace", network[number], "lladdr", mac, "dev", link)
            variables = {
                "MAC": mac,
                "NAME": name,
                "ADDRESS": f"{network[number]}/{network.prefixlen}",
                "SWITCH": f"/proc/{switch.pid}/ns/net",
                "PORT": f"port{number}",
                "FOLDER": str(folder),
                "ACCOUNT": USER,
            }
            holders.append(_Holder([*spaces, "sh", str(_SCRIPT)], variables))
            holders[-1].wait_until_ready(name)
            fleet.hosts[name] = NamespaceHost(name, group, str(network[number]), holders[-1])
        (folder / "known_hosts").write_text(
            "".join(f"{h.address} {host_key}\n" for h in fleet.hosts.values())
        )
        fleet.inventory.write_text(yaml.safe_dump(fleet.describe(), sort_keys=False))
        yield fleet
    finally:
        for holder in holders:
            holder.release()
        for holder in holders:
            holder.stop()
