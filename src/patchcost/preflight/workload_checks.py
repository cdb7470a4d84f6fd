"""Can the workloads run here: tools, space, ports, file limits, and the path from the load host."""

import re
from collections.abc import Iterator, Sequence

from patchcost import boot
from patchcost.host.facts import Facts
from patchcost.preflight.findings import Host
from patchcost.workloads import Workload, artifacts, needs
from patchcost.workloads.model import Side

_PACKAGES_MIB = 300
# File system or device → what it is instead of a disk.
_NOT_DISKS = {
    r"tmpfs|ramfs|devtmpfs|/dev/z?ram\d+": "memory",
    r"nfs4?|cifs|smb3|ceph|9p|virtiofs|lustre": "another machine's file system",
    r"overlay|fuse.*|ecryptfs|/dev/loop\d+": "a layer over other files",
    r"zfs": "cached even under direct I/O, before OpenZFS 2.3",
}


def tool_problems(facts: Facts, workloads: Sequence[Workload], side: Side, method: str) -> Iterator[str]:
    for command, package in needs.missing(facts, workloads, side, boot.tools(method, facts)).items():
        if facts.is_windows:
            yield f"it lacks `{command}`; put that on its PATH"
        elif package is None and command not in needs.borrowed(facts, workloads, side):
            yield (
                f"it lacks `{command}`, and patchcost knows no package for it there. Install it there, "
                "or on a controller of the same architecture, from where it is pushed"
            )
        elif package in facts.lines("unoffered"):
            names = needs.choices(facts, workloads, side, boot.tools(method, facts))[command]
            yield (
                f"it lacks `{command}`, and its repositories offer no {' or '.join(names)}. Install it "
                "there, or enable a repository that has it and update the package lists"
            )
        elif package and not facts.root:
            yield f"it lacks `{command}`, and installing {package} takes root"
    for workload in workloads:
        for name, source in workload.artifacts(side).items():
            if problem := artifacts.problem(source):
                yield f"`{name}`, which {workload.name} needs there, cannot be fetched: {problem}"


def _space_problems(host: Host, workloads: Sequence[Workload]) -> Iterator[str]:
    facts, state_dir = host.facts, host.site.state_dir
    wanted = {state_dir: _PACKAGES_MIB if needs.missing(facts, workloads, "target") else 1}
    for workload in (workload for workload in workloads if workload.space_mib):
        path = workload.directory or state_dir
        wanted[path] = wanted.get(path, 0) + workload.space_mib
        space = facts.space(path)
        if space and workload.directory and not space.is_directory:
            yield f"{path}, the directory of {workload.name}, is not a folder there"
    for path, mib in wanted.items():
        space = facts.space(path)
        if space and space.free_kib < mib * 1024:
            yield f"{path} has {space.free_kib // 1024} MiB free, and the workloads need {mib} MiB"


def warnings(host: Host, workloads: Sequence[Workload]) -> Iterator[str]:
    # One that rejects, or one behind NAT, looks open until the workload is first tried.
    if (firewalls := " and ".join(host.facts.lines("firewalls"))) and not host.site.open_firewall:
        yield f"It runs {firewalls}. If that blocks port {host.site.port}, --open-firewall opens it."
    if alone := [one.name for one in workloads if one.needs_load_host and not one.takes_several_load_hosts]:
        yield from [f"Only {host.load_host} drives {' and '.join(alone)}."] * (len(host.load_hosts) > 1)
    for workload in (workload for workload in workloads if workload.definition.measures_disk):
        path = workload.directory or host.site.state_dir
        space = host.facts.space(path)
        for name in (space.filesystem, space.device) if space else ():
            if what := next((what for kind, what in _NOT_DISKS.items() if re.fullmatch(kind, name)), None):
                yield f"{path} is on {name}, which is {what}, so {workload.name} does not measure a real disk"
                break


def _file_limit_problems(limit: int | None, workloads: Sequence[Workload]) -> Iterator[str]:
    for workload in workloads:
        if limit is not None and limit < workload.open_files:
            yield (
                f"its limit is {limit} open files, and {workload.name} needs {workload.open_files}; raise "
                "`nofile`"
            )


def _network_problems(host: Host, load_hosts: Sequence[Host]) -> Iterator[str]:
    facts, site = host.facts, host.site
    if site.port in facts.listening:
        yield f"port {site.port} is in use; set `patchcost_port`"
    own = facts.lines("addresses")
    if own and re.fullmatch(r"[\d.]+", site.bind) and site.bind not in own:
        yield (
            f"{site.bind} is not one of its addresses; set `patchcost_bind_address` to one of "
            f"{', '.join(sorted(set(own)))}"
        )
    firewalls = " and ".join(facts.lines("firewalls"))
    if site.open_firewall and not (all(site.sources) and facts.root):
        yield "opening its firewall takes root, and the load host's address; set `patchcost_load_address`"
    remedy = (
        f"--open-firewall opens it in {firewalls}"
        if firewalls
        else "Open the port, or set `patchcost_dial_address`"
    )
    for name in () if firewalls and site.open_firewall else (one.name for one in load_hosts):
        answer = facts.text("dial" if name == host.load_host else f"dial {name}")
        if answer and not re.search("connected|refused", answer):
            cause = answer.splitlines()[0].rpartition(": ")[2]
            yield f"{name} cannot reach it at {site.address} port {site.dial_port} ({cause}). {remedy}"


def target_problems(
    host: Host, load_hosts: Sequence[Host], workloads: Sequence[Workload], method: str
) -> Iterator[str]:
    is_windows = host.facts.is_windows
    for workload in (one for one in workloads if not one.runs_on(is_windows)):
        system = "Linux" if is_windows else "Windows"
        yield f"{workload.name} is for {system} alone. Leave this host out with --limit"
    workloads = [one for one in workloads if one.runs_on(is_windows)]
    yield from tool_problems(host.facts, workloads, "target", method)
    yield from _space_problems(host, workloads)
    # Root can raise its own limit up to the kernel's.
    yield from _file_limit_problems(
        host.facts.number("open_files" if host.facts.root else "login_open_files"), workloads
    )
    if any(workload.serves for workload in workloads):
        yield from _network_problems(host, load_hosts)
    if len(load_hosts) > 1 and is_windows:
        yield "`patchcost_more_loadgens` is for Linux targets alone"
    if len({one.site.state_dir for one in load_hosts}) > 1:
        yield "its load hosts need the same `patchcost_state_dir`"


def load_host_problems(host: Host, workloads: Sequence[Workload]) -> Iterator[str]:
    yield from tool_problems(host.facts, workloads, "client", "none")
    yield from _file_limit_problems(host.facts.number("login_open_files"), workloads)
