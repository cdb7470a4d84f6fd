"""Before a target's first reboot: choose its class's loads, and see that its load host can carry them."""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from patchcost.preflight import Host
from patchcost.runner.steps import HostSteps
from patchcost.support import paths
from patchcost.workloads import Workload, sizing
from patchcost.workloads.sizing import Load, Probe
from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results import events, rig, store
from patchcost_analysis.results.folder import run_path
from patchcost_analysis.results.runs import CLIENT_WAITING_PCT, JudgedRun, judge_file

# What a run may show, and still leave room for a variant that is faster than the host's normal boot.
_ROOM_PCT = {
    "client_cpu": 75,
    "client_wait": CLIENT_WAITING_PCT - 10,
    "target_link": 70,
    "load_host_link": 70,
}


def _shares_machine(target: Host, load_host: Host) -> bool:
    return target.facts.state.boot_id == load_host.facts.state.boot_id


def _cpus(host: Host) -> int:
    return host.facts.state.cpu_count or 1


def judge(runs: Mapping[str, JudgedRun]) -> Probe:
    figures = [{metric.name: metric.value for metric in run.metrics} for run in runs.values()]
    saturated = [(case, run, f) for case, run in runs.items() for f in run.faults if rig.SATURATED in f]
    overloads = [f"{case}: {fault}" for case, _, fault in saturated]
    for case, own in zip(runs, figures, strict=True):
        if max(own.get("target_link", 0), own.get("load_host_link", 0)) >= rig.FULL_LINK_PCT:
            overloads.append(f"{case}: a network link is full")
    failed = any(run.faults for run in runs.values())
    return Probe(
        overload=next(iter(overloads), ""),
        no_figure=any(run.rate or not run.operations for _, run, _ in saturated),
        near_limit=any(own.get(name, 0) >= most for own in figures for name, most in _ROOM_PCT.items()),
        target_is_limit=all(own.get("target_busiest", 0) >= rig.TARGET_LIMIT_PCT for own in figures),
        throughput=0 if failed else sum(own.get("throughput", 0) for own in figures),
    )


class LoadSizer:
    def __init__(self, steps: HostSteps) -> None:
        self._steps, self._run, self._host = steps, steps.run, steps.host
        self._class = steps.run.host_class(steps.name)

    def size_loads(self) -> None:
        """The first target of a class sizes each load. Another tries it only from a load host of its own."""
        with self._run.sizing_locks[self._class]:
            for workload in (one for one in self._run.loaded.workloads if one.can_be_probed):
                earlier = self._run.sizings(self._host.name, workload)
                if all(one.load_host != self._driven_by(workload) for one in earlier):
                    self._size(workload, earlier[0].params if earlier else None)

    def _driven_by(self, workload: Workload) -> str:
        return " and ".join(self._host.driving(workload))

    def _size(self, workload: Workload, known: Load | None) -> None:
        load_host = self._driven_by(workload)
        load, found = self._choose(workload, known)
        if found.overload:
            problem = f"{load_host} cannot carry the load of {workload.name} ({found.overload})"
            # Once more, since a moment's other work on the load host must not end a campaign.
            if found.no_figure and not self._is_trying_out() and self._probe(workload, load).no_figure:
                raise WorkError(f"{problem}, so no variant was tried. {rig.remedy(rig.SATURATED)}")
            self._steps.note(f"Before any variant was tried, {problem.replace('cannot', 'could not', 1)}.")
        self._steps.write(
            events.LoadSized(host_class=self._class, workload=workload.name, load_host=load_host, params=load)
        )
        if load:
            sized = ", ".join(f"{name}: {value}" for name, value in load.items())
            self._steps.say(f"the load of {workload.name} is {sized}")

    def _is_trying_out(self) -> bool:
        """A smoke run, an emulated host and a client on the target's own cores are for trying things out."""
        load_host = self._run.findings.hosts[self._host.load_host]
        emulated = self._host.facts.emulated or load_host.facts.emulated
        return emulated or _shares_machine(self._host, load_host) or self._run.loaded.mode.smoke

    def _choose(self, workload: Workload, known: Load | None) -> tuple[Load, Probe]:
        probe, cached = partial(self._probe, workload), self._cache_file(workload)
        if known is None and cached:
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                known = {name: int(json.loads(cached.read_text())[name]) for name in workload.unsized}
        if known is not None:
            return known, probe(known)
        load, found = sizing.search(workload, self._limits(workload), probe)
        if cached:
            with contextlib.suppress(OSError):
                store.write_json(cached, load)
        return load, found

    def _cache_file(self, workload: Workload) -> Path | None:
        """A campaign of one variant is there to be compared with a later one, which needs the same load."""
        if len(self._run.loaded.campaign.variants) > 1 or not workload.unsized:
            return None
        classmates = self._run.reachable_classmates(self._host.name)
        targets = sorted((one.name, one.site.address, *one.driving(workload)) for one in classmates)
        key = json.dumps([targets, workload.use, workload.unsized, workload.digest], sort_keys=True)
        return paths.cache("loads") / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"

    def _limits(self, workload: Workload) -> sizing.HostLimits:
        """The class's weakest load host has to carry the same load as its strongest."""
        cpus, files = [], []
        for target in self._run.reachable_classmates(self._host.name):
            for one in map(self._run.findings.hosts.__getitem__, target.driving(workload)):
                cpus.append(_cpus(one) // (one.drives * (1 + _shares_machine(target, one))))
                files.append(one.facts.number("login_open_files"))
            files.append(target.facts.number("open_files" if target.facts.root else "login_open_files"))
        return sizing.HostLimits(_cpus(self._host), max(1, min(cpus)), min(filter(None, files), default=None))

    def _probe(self, workload: Workload, load: Load) -> Probe:
        short = workload.with_params(load).shortened
        output = self._run.results.new_sizing_path(self._host.name)
        error = self._steps.measure("size", f"trying the load of {workload.name}", short, output)
        # Any other failure will show in the trials, with the variant that it belongs to.
        if error and (lost := error.host_lost) and lost.unreachable:
            raise WorkError(str(lost))
        runs = {}
        for case in short.cases:
            file = run_path(output, short.name, case, 1)
            runs[case] = judge_file(file, short.primary(case), short.rate(case))
        return judge(runs)
