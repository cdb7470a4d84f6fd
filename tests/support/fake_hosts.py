"""Hosts in memory, behind the runner's interface. They refuse what would be unsafe on real ones."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from patchcost.campaign import Kernel, load
from patchcost.host.outcomes import Failure, HostError, Interrupted, Proof, Restored, TrialMicrocode
from patchcost.preflight import Findings, Host, judge
from patchcost.runner import resumption, running
from patchcost.workloads.site import Site
from patchcost_analysis.results import folder
from patchcost_analysis.results.models import Run
from patchcost_analysis.results.settings import SYSCTL
from support.cli import write_campaign
from support.probes import CMDLINE, RELEASE, cpuinfo, facts
from support.results import Campaign

SITE = Site("/var/lib/patchcost", "192.0.2.10", 18080, "192.0.2.10", 18080)
WITHOUT_PTI = {"cpuinfo": cpuinfo("pcid invpcid"), "vulnerabilities": "meltdown:Vulnerable"}
AT_BOOT = "default"  # what every setting holds after a boot
AGREED = running.RunOptions(consent=lambda plan: None)
# Every operation holds this, so that whoever else holds it sees none half done.
ATOMIC = threading.RLock()


@dataclass
class Machine:
    name: str
    load_host: str = ""  # only a target has one
    cpus: int = 8
    boots: int = 0
    trial: tuple | None = None  # the release and the arguments of the trial that it is running
    campaign: str = ""  # whose changes it holds
    rehearsed: bool = False
    kernels: set = field(default_factory=set)
    down: bool = False
    tunable: tuple = ()  # the files that it has
    sys_files: dict = field(default_factory=dict)  # what the trial has set

    @property
    def is_as_found(self):
        return not (self.trial or self.campaign or self.kernels or self.down)

    @property
    def facts(self):
        release, arguments = self.trial or (RELEASE, [])
        record = f"format\t2\ncampaign\t{self.campaign}\nowner\ta test\nboot\t{RELEASE}\t{CMDLINE}"
        files = {**dict.fromkeys(self.tunable, AT_BOOT), **self.sys_files}
        return facts(
            boot_id=f"{self.name}-{self.boots}",
            kernel=release,
            cmdline=" ".join([CMDLINE, *arguments]),
            cpu_count=str(self.cpus),
            **(WITHOUT_PTI if "nopti" in arguments else {}),
            sysfs="\n".join(f"{path}:{value}" for path, value in files.items()),
            **{f"sysctl {path[10:].replace('/', '.')}": files[path] for path in files if path[:10] == SYSCTL},
            undo=record if self.campaign else "",
        )

    def reboot(self, trial):
        assert self.load_host, "a load host was rebooted"
        self.boots, self.trial, self.sys_files = self.boots + 1, trial, {}


def rack(targets=3, **keys):
    return [*(Machine(f"web{number}", "load", **keys) for number in range(1, targets + 1)), Machine("load")]


def usual_run(machine, workload):
    """Page-table isolation costs a fifth."""
    return Campaign.run((1 if machine.trial and "nopti" in machine.trial[1] else 0.8) + machine.boots / 1e4)


class FakeHosts:
    inventory, access_options = ("hosts.ini",), ()
    panicking = ()  # releases
    stuck = ()  # files that do not take their old value again

    def __init__(
        self, machines, run=usual_run, before=lambda operation, machine, detail: None, settings=None
    ):
        """`run` gives a run's keys, and `settings` a boot's sections. `before` starts each operation."""
        self.settings = settings or (lambda machine: {})
        self.machines, self.run, self.before = {one.name: one for one in machines}, run, before
        self.most_held, self.is_ignored = 0, lambda machine: False

    def start(self, parent, variants, workloads=("http",), options=AGREED, **keys):
        parent.mkdir(exist_ok=True)
        loaded = load(write_campaign(parent, variants, workloads, **keys))
        return running.start(loaded, parent / "out", self, options)

    def resume(self, out):
        return resumption.resume(out, self, AGREED)

    def restore_command(self, names=()):
        return "patchcost restore -i hosts.ini"

    def log_to(self, path):
        path.touch()

    def wait_for_reboots(self, names):
        assert all(self.machines[name].load_host for name in names)

    def inspect(self, loaded, campaign_id="", pinned=None):
        findings = Findings()
        for name, one in self.machines.items():
            if one.down:
                findings.problems.append((name, "cannot be reached"))
                findings.unreachable.add(name)
            else:
                is_target = bool(one.load_host)
                findings.hosts[name] = Host(name, is_target, not is_target, one.facts, SITE, one.load_host)
        judge(loaded, findings, campaign_id, pinned)
        return findings

    def control(self, host, loaded, findings, results, on_task, cancelled):
        reboots = loaded.campaign.boot != "none"
        return FakeControl(self, self.machines[host.name], results.manifest.id, reboots, cancelled)


def failure(machine, cause, **keys):
    return HostError([Failure(machine.name, "a task", cause, **keys)])


def operation(method):
    def run(self, *args, **keys):
        name = method.__name__
        with ATOMIC:
            if name != "restore" and self.cancelled():
                raise Interrupted
            self.hosts.before(name, self.machine, args[0] if args else None)
            if self.machine.down:
                raise failure(self.machine, "no answer", unreachable=True, waited=name != "measure")
            assert name in ("prepare", "restore") or self.machine.campaign == self.campaign, "not locked"
            return method(self, *args, **keys)

    return run


@dataclass
class FakeControl:
    hosts: FakeHosts
    machine: Machine
    campaign: str
    reboots: bool
    cancelled: Callable[[], bool]

    def fetch_artifacts(self, workload, side):
        pass

    def build_kernel(self, kernel, say):
        self.hosts.before("build_kernel", self.machine, kernel)
        return Kernel(package=f"linux-image-6.2.0-{kernel.commit}") if kernel.commit else kernel

    def _proof(self, before=""):
        settings = self.hosts.settings(self.machine)
        return Proof(state=self.machine.facts.state, settings=settings, settings_before=before)

    @operation
    def prepare(self, kernels, hold_seconds):
        assert self.machine.campaign in ("", self.campaign)
        self.machine.campaign = self.campaign
        held = sum(bool(one.campaign and one.load_host) for one in self.hosts.machines.values())
        self.hosts.most_held = max(self.hosts.most_held, held)

    @operation
    def rehearse(self, token):
        self.machine.reboot((RELEASE, []))
        self.machine.rehearsed = True
        return self._proof()

    @operation
    def install_kernel(self, kernel):
        assert self.machine.rehearsed
        self.machine.kernels.add(release := kernel.package.removeprefix("linux-image-"))
        return release

    @operation
    def remove_kernels(self, keep):
        self.machine.kernels &= {*keep, self.machine.facts.state.kernel}

    @operation
    def stage_microcode(self, microcode):
        return TrialMicrocode("early.img", ["0x43"])

    @operation
    def boot(self, variant, release, microcode, token, is_shared):
        machine, trial = self.machine, (release or RELEASE, variant.boot_args)
        if not self.reboots:
            return self._proof()
        assert machine.rehearsed
        assert release in (None, RELEASE, *machine.kernels)
        if not is_shared:
            machine.reboot(None if release in self.hosts.panicking else trial)
        if not machine.trial:
            return Proof(state=machine.facts.state, kind="boot", reason="it panicked")
        assert machine.trial == trial
        if self.hosts.is_ignored(machine):
            return Proof(state=machine.facts.state, kind="state", reason="a switch did not act")
        assert not machine.sys_files, "another variant's settings are left"
        machine.sys_files = variant.files
        return self._proof("\n".join(f"{path}:{AT_BOOT}" for path in variant.files))

    @operation
    def put_back(self, boot_id, values):
        if boot_id != self.machine.facts.state.boot_id:
            raise failure(self.machine, "it has rebooted", rebooted=True)
        self.machine.sys_files |= {
            path: value for path, value in values.items() if path not in self.hosts.stuck
        }
        printed = self.machine.facts.text("sysfs")
        self.machine.sys_files = {path: one for path, one in self.machine.sys_files.items() if one != AT_BOOT}
        return printed

    @operation
    def measure(self, workload, runs, output, boot, profile):
        assert self.hosts.machines[self.machine.load_host].campaign == self.campaign
        assert not boot or boot[1] == self.machine.facts.state.boot_id, "not the boot that was proven"
        for case in workload.cases:
            for number in range(1, runs + 1):
                path = folder.run_path(output, workload.name, case, folder.PROFILE if profile else number)
                assert not path.exists(), "a run was overwritten"
                folder.save(path, Run(**self.hosts.run(self.machine, workload)))

    @operation
    def wait(self, may_be_rebooting):
        assert may_be_rebooting or not self.machine.trial

    @operation
    def restore(self, may_be_rebooting):
        machine, held = self.machine, self.machine.campaign == self.campaign
        if machine.trial:
            machine.reboot(None)
        machine.campaign, machine.rehearsed, machine.kernels = "", False, set()
        return Restored(held, "a test")
