"""Where a workload lives on a target, and how its client gets there."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from patchcost.host.facts import Facts
from patchcost.workloads import Workload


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

    def plan(self, workload: Workload, secret: str) -> dict[str, Any]:
        parent = (
            f"{workload.directory}/patchcost-" if workload.directory else f"{self.state_dir}/work/workload-"
        )
        return workload.plan(
            work=f"{parent}{workload.name}",
            bind=self.bind,
            url_bind=_in_url(self.bind),
            port=self.port,
            address=self.address,
            url_host=_in_url(self.address),
            dial_port=self.dial_port,
            secret=secret,
        )
