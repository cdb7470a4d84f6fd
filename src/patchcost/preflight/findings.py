"""What preflight found."""

from dataclasses import dataclass, field, replace

from patchcost.campaign import Kernel
from patchcost.host import managers
from patchcost.host.facts import Facts
from patchcost.workloads import Workload, needs
from patchcost.workloads.site import Site
from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results import HostClass


@dataclass
class Host:
    name: str
    is_target: bool
    is_loadgen: bool
    facts: Facts
    site: Site
    load_host: str = ""
    # Why the probe could not run as root, if it could not.
    probe_error: str = ""
    task_files: dict[str, str] = field(default_factory=dict)
    safety_seconds: int = 600
    groups: list[str] = field(default_factory=list)
    drives: int = 1
    hold_managers: bool = False
    install_python: bool = False
    keep_packages: bool = False
    # The `kind` of its `power_cycle`, or the `problem` with it.
    power: dict[str, str] = field(default_factory=dict)

    # What preflight makes of it.
    boot_method: str | None = None
    kernels: dict[str, Kernel] = field(default_factory=dict)
    up_to_date: bool = False
    class_kernels: tuple[str, ...] = ()
    variants: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def host_class(self) -> HostClass:
        return replace(self.facts.host_class, kernels=self.class_kernels)

    @property
    def load_hosts(self) -> list[str]:
        """All that drive it, its own first."""
        return [self.load_host, *self.site.more_load_hosts] if self.load_host else []

    def driving(self, workload: Workload) -> list[str]:
        """The load hosts that run this workload's client."""
        return (
            self.load_hosts
            if workload.takes_several_load_hosts
            else self.load_hosts[: workload.needs_load_host]
        )

    @property
    def held_units(self) -> list[str]:
        return [unit for one in managers.find(self.facts) for unit in one.units] if self.hold_managers else []

    @property
    def python(self) -> list[str]:
        """The package to install for its drain tasks, if any."""
        return (self.install_python and self.task_files.get("drain") and needs.python(self.facts)) or []

    def held_by(self, campaign_id: str) -> bool:
        return self.facts.record is not None and self.facts.record.campaign == campaign_id


@dataclass
class Findings:
    hosts: dict[str, Host] = field(default_factory=dict)
    problems: list[tuple[str, str]] = field(default_factory=list)
    unreachable: set[str] = field(default_factory=set)
    advice: list[str] = field(default_factory=list)
    # What the user must have read before agreeing.
    caution: str = ""

    @property
    def targets(self) -> list[Host]:
        return [host for host in self.hosts.values() if host.is_target]

    @property
    def load_hosts(self) -> list[Host]:
        """Those that drive some target."""
        used = {name for target in self.targets for name in target.load_hosts}
        return [host for host in self.hosts.values() if host.name in used]

    def notices(self) -> list[str]:
        lines = []
        for host in self.hosts.values():
            lines += [f"{host.name}: skipping {name}: {why}" for name, why in host.skipped.items()]
            lines += [f"{host.name}: warning: {warning}" for warning in host.warnings]
        return lines + self.advice

    def require(self) -> None:
        if count := len(self.problems):
            listed = "".join(f"\n  {host}: {problem}" for host, problem in self.problems)
            raise WorkError(
                f"preflight found {count} problem{'s' * (count > 1)}, and changed nothing:{listed}"
            )
