"""A workload with its parameters chosen: what it needs, and what it measures."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from patchcost.support import paths
from patchcost.workloads import catalogue, templates
from patchcost.workloads.artifacts import Source
from patchcost.workloads.model import Definition, Side, Tool

_PROBE_SECONDS, _SHORTEST_SECONDS = 4, 10


@dataclass(frozen=True)
class Workload:
    name: str
    folder: Path
    definition: Definition
    params: dict[str, Any]
    # The parameters that nobody gave, and that are to be sized from the hosts.
    unsized: tuple[str, ...] = ()
    is_length_given: bool = False

    def with_params(self, params: Mapping[str, Any]) -> "Workload":
        return replace(self, params={**self.params, **params})

    def render(self, template: str | int, **more: object) -> str:
        return templates.render(template, {**self.params, **more})

    def for_case(self, case: str, template: str | int, **more: object) -> str:
        return self.render(template, **{**self.definition.case(case).vars, "case": case, **more})

    @property
    def own(self) -> bool:
        """Whether it is the user's."""
        return self.folder.parent != paths.WORKLOADS

    @property
    def use(self) -> dict[str, Any]:
        """As a playbook's variable would name it."""
        where = {"beside": str(self.folder.parent)} if self.own else {}
        return {"use": self.folder.name, "name": self.name, "params": self.params, **where}

    @property
    def digest(self) -> str:
        definition, digest = self.definition, hashlib.sha256()
        for name in (catalogue.FILE, *definition.files, *definition.client_files):
            digest.update(catalogue.source_of(self.folder, name).read_bytes())
        return digest.hexdigest()

    @property
    def needs_load_host(self) -> bool:
        return self.render(self.definition.client) == "loadgen"

    @property
    def takes_several_load_hosts(self) -> bool:
        """Only flat out and for a set time, so that all the clients start and end together."""
        is_timed = self.has_set_length and not self.definition.pilot_operations
        return (
            self.definition.parallel_clients
            and self.needs_load_host
            and is_timed
            and not any(map(self.rate, self.cases))
        )

    @property
    def serves(self) -> bool:
        """Whether it starts a server for the load host to reach."""
        nowhere = dict.fromkeys(catalogue.SITE_VARIABLES, "")
        started = self.render(self.definition.server or self.definition.start, **nowhere)
        return self.needs_load_host and bool(started.strip())

    def runs_on(self, is_windows: bool) -> bool:
        """One that puts nothing on the target runs against either system."""
        definition = self.definition
        on_target = (
            *(definition.files, definition.setup, definition.server, definition.start, definition.service),
            *(case.background for case in definition.cases.values()),
            *(self.tools("target"), self.artifacts("target"), not self.needs_load_host),
        )
        return not any(on_target) or is_windows == (definition.shell == "powershell")

    @property
    def cases(self) -> list[str]:
        return str(self.params["cases"]).split(",")

    @property
    def directory(self) -> str:
        return self.render(self.definition.directory).rstrip("/")

    @property
    def space_mib(self) -> int:
        return int(self.render(self.definition.space_mib))

    @property
    def open_files(self) -> int:
        return int(self.render(self.definition.open_files))

    @property
    def broken_rules(self) -> list[str]:
        return [r.message for r in self.definition.rules if not templates.holds(r.holds, self.params)]

    @property
    def starts_its_processes(self) -> bool:
        """Whether all that does its work on the target is started for a trial, and ends with it."""
        return self.definition.self_contained and (self.serves or not self.needs_load_host)

    @property
    def idle_seconds(self) -> int:
        """How long the idle target is measured before a run, where the workload's processes are unknown."""
        return 0 if self.starts_its_processes else max(1, int(self.params["seconds"]) // 15)

    def extract(self, case: str) -> dict[str, Any] | None:
        return self.definition.case(case).extract or self.definition.extract

    def primary(self, case: str) -> str:
        metrics = (self.extract(case) or {}).get("metrics", ["throughput"])
        usual = "throughput" if "throughput" in metrics else next(iter(metrics))
        return self.for_case(case, self.definition.case(case).primary) or usual

    def rate(self, case: str) -> int:
        """Operations a second offered; 0 for as many as the target will take."""
        return int(self.for_case(case, self.definition.case(case).rate))

    @property
    def has_set_length(self) -> bool:
        return self._timed_cases == self.cases

    @property
    def _timed_cases(self) -> list[str]:
        open_ended = self.definition.limit_seconds
        return [name for name in self.cases if not (open_ended or self.definition.case(name).limit_seconds)]

    @property
    def can_be_probed(self) -> bool:
        """Whether a short run can show if the load host carries it."""
        return self.needs_load_host and bool(self._timed_cases)

    @property
    def shortened(self) -> "Workload":
        """For that run. The warm-up stays, since a cold server asks less of its client."""
        seconds = min(self.params["seconds"], _PROBE_SECONDS)
        return self.with_params({"seconds": seconds, "cases": ",".join(self._timed_cases)})

    def at_length(self, share: float) -> "Workload":
        """With shorter runs, unless the campaign set their length, or their figures need all of it."""
        seconds = max(_SHORTEST_SECONDS, round(self.params["seconds"] * share))
        if seconds >= self.params["seconds"] or self.is_length_given or not self.has_set_length:
            return self
        # A light load takes long to give enough CPU time and enough requests for a percentile.
        shorter = self.with_params({"seconds": seconds})
        return self if shorter.broken_rules or any(map(self.rate, self.cases)) else shorter

    def seconds(self, runs: int) -> float:
        """The time under load in one trial."""
        each_run = self.params["seconds"] + self.idle_seconds
        return float(len(self.cases) * (self.params["warmup_seconds"] + runs * each_run))

    def _is_for(self, side: Side, host: str, when: str) -> bool:
        hosts = ("target", "client") if host == "both" else (host,)
        there = side in hosts if self.needs_load_host else side == "target"
        return there and templates.holds(when, self.params)

    def tools(self, side: Side) -> dict[str, Tool]:
        """What the target needs, or the load host."""
        tools = self.definition.tools
        return {name: tool for name, tool in tools.items() if self._is_for(side, tool.host, tool.when)}

    def artifacts(self, side: Side) -> dict[str, Source]:
        def rendered(value: object) -> object:
            if isinstance(value, dict):
                return {rendered(key): rendered(item) for key, item in value.items()}
            return self.render(value) if isinstance(value, str) else value

        return {
            name: Source.model_validate(
                rendered(one.model_dump(exclude={"host", "when"}, exclude_unset=True))
            )
            for name, one in self.definition.artifacts.items()
            if self._is_for(side, one.host, one.when)
        }
