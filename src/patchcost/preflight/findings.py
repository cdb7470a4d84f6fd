"""What preflight found."""

from dataclasses import dataclass, field

from patchcost.errors import WorkError
from patchcost.host.facts import Facts
from patchcost.host.site import Site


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
    boot_method: str | None = None
    skipped: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def held_by(self, campaign_id: str) -> bool:
        return self.facts.record is not None and self.facts.record.campaign == campaign_id


@dataclass
class Findings:
    hosts: dict[str, Host] = field(default_factory=dict)
    problems: list[tuple[str, str]] = field(default_factory=list)

    @property
    def targets(self) -> list[Host]:
        return [host for host in self.hosts.values() if host.is_target]

    @property
    def load_hosts(self) -> list[Host]:
        """Those that drive some target."""
        used = {target.load_host for target in self.targets}
        return [host for host in self.hosts.values() if host.name in used]

    def notices(self) -> list[str]:
        lines = []
        for host in self.hosts.values():
            lines += [f"{host.name}: skipping {name}: {why}" for name, why in host.skipped.items()]
            lines += [f"{host.name}: warning: {warning}" for warning in host.warnings]
        return lines

    def require(self) -> None:
        if count := len(self.problems):
            listed = "".join(f"\n  {host}: {problem}" for host, problem in self.problems)
            raise WorkError(
                f"preflight found {count} problem{'s' * (count > 1)}, and changed nothing:{listed}"
            )
