"""Start or resume a campaign, and see every host through to being restored."""

import contextlib
import secrets
import shlex
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from patchcost import preflight
from patchcost.campaign import Kernel, Loaded
from patchcost.errors import WorkError
from patchcost.kernels import build
from patchcost.playbooks import Interrupted, Playbooks
from patchcost.preflight import Findings, Host
from patchcost.runner import estimate, folder, preparation, schedule, signals
from patchcost.runner.context import Context
from patchcost.runner.history import History
from patchcost.runner.journal import Journal
from patchcost.runner.progress import Progress, duration
from patchcost.runner.target import Target
from patchcost_analysis.results import read_manifest

# Shown the plan in sentences; raises if the user does not agree.
Consent = Callable[[str], None]
_COMPARED = ("kernel", "args", "cpu_model", "cpu_count", "microcode", "hypervisor", "os", "governor")


def describe(loaded: Loaded, trials: dict[str, int]) -> str:
    longest = max(trials.values())
    time = f"about {duration(estimate.host_seconds(loaded, longest))}"
    if loaded.campaign.boot == "none":
        return f"This measures {', '.join(trials)} without a reboot, in {time}."
    hosts = ", ".join(f"{host} ({estimate.reboots(loaded, count)} times)" for host, count in trials.items())
    return f"This REBOOTS {hosts}. It takes {time}, if a reboot takes {estimate.REBOOT_SECONDS} s."


def restore_command(inventory: Sequence[str]) -> str:
    return shlex.join(["patchcost", "restore", *(word for source in inventory for word in ("-i", source))])


def trials_left(order: schedule.Schedule, events: list[dict[str, object]]) -> dict[str, int]:
    histories = {host: History(events, host) for host in order}
    return {host: sum(not histories[host].is_over(t) for t in schedule.trials(order, host)) for host in order}


def _kernels(context: Context, host: Host) -> dict[str, Kernel]:
    """Variant → its kernel, with any source built, which is done before a host is taken out of service."""
    if context.history(host.name).since_restored("host-prepared"):
        return {}
    return {
        name: build.package(kernel, host.facts, context.playbooks, context.progress.say, context.stop.is_set)
        for name, kernel in context.loaded.campaign.kernels.items()
        if name in context.schedule[host.name][0]
    }


def _run_hosts(context: Context, left: dict[str, int]) -> list[str]:
    hosts = context.findings.hosts
    load_hosts = [host for host in context.findings.load_hosts if host.name not in context.schedule]
    problems: list[str] = []
    targets: list[Target] = []
    try:
        kernels = {name: _kernels(context, hosts[name]) if left[name] else {} for name in left}
        for host in (*load_hosts, *(hosts[name] for name in left)) if any(left.values()) else ():
            preparation.fetch_artifacts(context, host)
        for host in load_hosts if any(left.values()) else ():
            preparation.prepare(context, host, {})
        targets = [Target(context, hosts[name], kernels[name]) for name in left]
        with ThreadPoolExecutor(len(targets)) as pool:
            for running in [pool.submit(target.run) for target in targets]:
                running.result()
    except Interrupted:
        pass
    except WorkError as error:
        problems.append(str(error))
    finally:
        # Targets restore themselves, but a resumed one may be changed before its machine has started.
        for host in ([] if targets else [hosts[name] for name in left]) + load_hosts:
            problems += filter(None, [preparation.restore(context, host)])
    return problems + [
        problem if problem.startswith(t.name) else f"{t.name}: {problem}"
        for t in targets
        for problem in t.problems
    ]


def _conduct(
    path: Path, loaded: Loaded, findings: Findings, playbooks: Playbooks, journal: Journal
) -> list[str]:
    """Return what went wrong, in sentences that say what to do."""
    manifest, order = read_manifest(path), folder.read_schedule(path)
    restore = f"To restore the hosts: {restore_command(playbooks.inventory)}" if manifest["inventory"] else ""
    again = f"To go on: {shlex.join(['patchcost', 'resume', str(path)])}"
    left = trials_left(order, journal.events)
    with signals.stopping(f"{restore}\n{again}") as stop, Progress() as progress:
        context = Context(manifest["id"], path, loaded, findings, order, journal, playbooks, progress, stop)
        progress.plan(
            sum(map(len, (b for blocks in order.values() for b in blocks))),
            left,
            estimate.trial_seconds(loaded),
        )
        problems = _run_hosts(context, left)
    unfinished = any(trials_left(order, journal.events).values())
    context.try_to_record("campaign-interrupted" if unfinished else "campaign-finished")
    if problems:
        problems.append(f"Ansible's output is in {playbooks.log}")
    if restore and any(context.history(host).touched for host in findings.hosts):
        problems.append(restore)
    return problems + [f"The campaign stopped before its end. {again}"] * unfinished


def start(
    loaded: Loaded, inventory: Sequence[str], path: Path, consent: Consent, *, lab: bool = False
) -> list[str]:
    say = Progress().say
    with Playbooks(inventory) as playbooks:
        say("Checking the hosts")
        findings = preflight.inspect(loaded, playbooks)
        findings.require()
        for notice in findings.notices():
            say(notice)
        seed = secrets.randbelow(1_000_000) if loaded.campaign.seed is None else loaded.campaign.seed
        order = folder.plan(loaded, findings, seed)
        consent(describe(loaded, trials_left(order, [])))
        folder.create(path, loaded, findings, order, seed, [] if lab else playbooks.inventory)
        playbooks.move_log(path / "ansible.log")
        say(f"Results go to {path}")
        with contextlib.closing(Journal(path)) as journal:
            journal.write("campaign-started")
            return _conduct(path, loaded, findings, playbooks, journal)


def _note_changes(path: Path, journal: Journal, host: Host) -> None:
    before, now = folder.first_state(path, host.name), asdict(host.facts.state)
    changes = [f"{key} was {before[key]} and is {now[key]}" for key in _COMPARED if before[key] != now[key]]
    if changes:
        text = (
            f"The host changed while the campaign was stopped ({'; '.join(changes)}). Trials on both "
            "sides of that are used."
        )
        journal.write("note", host=host.name, text=text)
        Progress().say(f"{host.name}: {text}")


def _find_again(path: Path, loaded: Loaded, playbooks: Playbooks, journal: Journal) -> Findings:
    campaign_id, order = read_manifest(path)["id"], folder.read_schedule(path)
    if in_flight := [host for host in order if History(journal.events, host).in_flight]:
        playbooks.run("wait", {"boot_in_flight": True}, in_flight)
    findings = preflight.inspect(loaded, playbooks, campaign_id)
    # Hosts that joined the inventory since are no part of this campaign.
    findings.hosts = {name: host for name, host in findings.hosts.items() if name in order or host.is_loadgen}
    known = {
        *order,
        *(host.name for host in findings.load_hosts),
        *(host.load_host for host in findings.targets),
        "inventory",
    }
    findings.problems = [(name, problem) for name, problem in findings.problems if name in known]
    listed = {*findings.hosts, *(name for name, _ in findings.problems)}
    findings.problems += [(name, "it is no longer in the inventory") for name in order if name not in listed]
    findings.require()
    for host in (host for host in findings.hosts.values() if not host.held_by(campaign_id)):
        if History(journal.events, host.name).touched:
            journal.write("host-restored", host=host.name, left=[])
        if host.name in order:
            _note_changes(path, journal, host)
    return findings


def resume(path: Path, inventory: Sequence[str], consent: Consent) -> list[str]:
    manifest = read_manifest(path)
    loaded = folder.reload(path)
    with (
        contextlib.closing(Journal(path)) as journal,
        Playbooks(inventory, path / "ansible.log") as playbooks,
    ):
        Progress().say("Checking the hosts")
        findings = _find_again(path, loaded, playbooks, journal)
        left = {
            host: count
            for host, count in trials_left(folder.read_schedule(path), journal.events).items()
            if count
        }
        # Hosts that were handed back may be in service again.
        if any(not findings.hosts[host].held_by(manifest["id"]) for host in left):
            consent(describe(loaded, left))
        journal.write("campaign-resumed")
        return _conduct(path, loaded, findings, playbooks, journal)
