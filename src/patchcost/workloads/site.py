"""Where a workload lives on a target, and how its client gets there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Self

from patchcost.host import traffic
from patchcost.host.facts import Facts
from patchcost.host.sections import Sections
from patchcost.workloads import Workload
from patchcost.workloads.plan import meeting_seconds, plan


def _in_url(address: str) -> str:
    return f"[{address}]" if ":" in address else address


@dataclass(frozen=True)
class Site:
    state_dir: str
    bind: str
    port: int
    address: str
    dial_port: int
    # The load host's address, as the target sees it.
    source: str = ""
    quiet_ports: Sequence[int] = ()
    quiet_peers: Sequence[str] = ()
    allow_busy: bool = False
    open_firewall: bool = False
    # Each further load host, with its address likewise.
    more_load_hosts: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, facts: Facts, settings: Mapping[str, Any]) -> Self:
        """Work out a target's addresses, ports and expected traffic, from its facts and its settings."""
        bind = str(settings["bind_address"] or facts.ssh_address)

        def source_of(section: str) -> str:
            socket = facts.text(section).split()
            return str(
                settings["load_address"] or (traffic.address(socket[1].partition(":")[0]) if socket else "")
            )

        source, more = source_of("dial_source"), settings["more_load_hosts"]
        names = more.split(",") if isinstance(more, str) else more
        sources = {name: source_of(f"dial_source {name}") for name in map(str.strip, names) if name}
        ssh_port = facts.text("ssh_connection").split()[3:]
        return cls(
            state_dir=facts.text("state_dir") or str(settings["state_dir"]),
            bind=bind,
            port=int(settings["port"]),
            address=str(settings["dial_address"] or bind),
            dial_port=int(settings["dial_port"] or settings["port"]),
            source=source,
            quiet_ports=[int(port) for port in (*settings["quiet_ports"], settings["port"], *ssh_port)],
            quiet_peers=[source, *sources.values(), *facts.lines("addresses")],
            allow_busy=bool(settings["allow_busy"]) or facts.is_workstation,
            open_firewall=bool(settings["open_firewall"]),
            more_load_hosts=sources,
        )

    @property
    def sources(self) -> list[str]:
        """The addresses of all its load hosts. One that is not known is empty."""
        return list(dict.fromkeys([self.source, *self.more_load_hosts.values()]))

    def serving(self, probe: Sections) -> str | None:
        """Give the evidence that the target is serving others, unless that is allowed."""
        return None if self.allow_busy else traffic.serving(probe, self.quiet_ports, self.quiet_peers)

    def folder(self, workload: Workload) -> str:
        if workload.directory:
            return f"{workload.directory}/patchcost-{workload.name}"
        return f"{self.state_dir}/work/workload-{workload.name}"

    def plan(self, workload: Workload, secret: str, client_state_dir: str, target: str) -> dict[str, Any]:
        """Render every command and file of a workload for one target."""
        work, shared = self.folder(workload), f"{client_state_dir}/work/client-{workload.name}"
        # Each target has a folder of its own on the load host, inside the one that they all share.
        own = f"{shared}/.{sha256(target.encode()).hexdigest()[:12]}" if target else shared
        variables = {
            "work": work,
            "client_work": own if workload.needs_load_host else work,
            "bind": self.bind,
            "url_bind": _in_url(self.bind),
            "port": self.port,
            "address": self.address,
            "url_host": _in_url(self.address),
            "dial_port": self.dial_port,
            "secret": secret,
        }
        # Where tools that were pushed from the controller are.
        pushed = [f"{folder}/work/bin" for folder in dict.fromkeys((self.state_dir, client_state_dir))]
        more_clients = list(self.more_load_hosts) if workload.takes_several_load_hosts else []
        return {
            **plan(workload, variables, pushed),
            "opens": self.open_firewall and workload.serves,
            "sources": self.sources,
            "more_clients": more_clients,
            "meeting_ms": round(1000 * meeting_seconds(1 + len(more_clients))),
            "site": dict(vars(self)),
        }
