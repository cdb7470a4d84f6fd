"""Where a workload lives on a target, and how its client gets there."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

from patchcost.host.facts import Facts
from patchcost.workloads import Workload
from patchcost.workloads.plan import plan


def _in_url(address: str) -> str:
    return f"[{address}]" if ":" in address else address


@dataclass(frozen=True)
class Site:
    state_dir: str
    bind: str
    port: int
    address: str
    dial_port: int

    @classmethod
    def of(cls, facts: Facts, settings: Mapping[str, Any]) -> Self:
        bind = str(settings["bind_address"] or facts.ssh_address)
        return cls(
            state_dir=str(settings["state_dir"]),
            bind=bind,
            port=int(settings["port"]),
            address=str(settings["dial_address"] or bind),
            dial_port=int(settings["dial_port"] or settings["port"]),
        )

    def plan(self, workload: Workload, secret: str, client_state_dir: str, target: str) -> dict[str, Any]:
        """Each target has a folder of its own on the load host; without one, it is what they all share."""
        parent = (
            f"{workload.directory}/patchcost-" if workload.directory else f"{self.state_dir}/work/workload-"
        )
        work, shared = f"{parent}{workload.name}", f"{client_state_dir}/work/client-{workload.name}"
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
        return plan(workload, variables)
