"""Take up a campaign that stopped: find its hosts again, and say what has changed on them."""

from pathlib import Path

from patchcost.campaign import Kernel, Loaded
from patchcost.preflight import Findings, Host
from patchcost.runner import records
from patchcost.runner.hosts import Hosts
from patchcost.runner.plan import Plan
from patchcost.runner.progress import Progress
from patchcost.runner.running import RunOptions, run_campaign
from patchcost_analysis.results import events
from patchcost_analysis.results.folder import ResultsFolder
from patchcost_analysis.results.journal import Journal
from patchcost_analysis.results.redaction import without_secrets

_COMPARED = ("kernel", "args", "cpu_model", "cpu_count", "microcode", "hypervisor", "os", "governor")


def _note_changes(results: ResultsFolder, journal: Journal, host: Host) -> None:
    states = results.hosts[host.name].state, host.facts.state
    before, now = (without_secrets(state).model_dump(mode="json") for state in states)
    changes = [f"{key} was {before[key]} and is {now[key]}" for key in _COMPARED if before[key] != now[key]]
    if changes:
        text = (
            f"The host changed while the campaign was stopped ({'; '.join(changes)}). Trials on both "
            "sides of that are used."
        )
        journal.write(events.Note(host=host.name, text=text))
        Progress().say(f"{host.name}: {text}")


def _narrow(findings: Findings, targets: list[str]) -> None:
    """Hosts that joined the inventory since are no part of it, and a dead target holds up no other."""
    findings.hosts = {
        name: host for name, host in findings.hosts.items() if name in targets or host.is_loadgen
    }
    dead = findings.unreachable.intersection(targets) if findings.hosts.keys() & set(targets) else set()
    known = {*targets, *(name for host in findings.targets for name in host.load_hosts), "inventory"} - dead
    listed = {*findings.hosts, *(name for name, _ in findings.problems)}
    findings.problems = [(name, problem) for name, problem in findings.problems if name in known]
    findings.problems += [
        (name, "it is no longer in the inventory") for name in targets if name not in listed
    ]


def _find_again(results: ResultsFolder, journal: Journal, loaded: Loaded, hosts: Hosts) -> Findings:
    campaign_id, targets = results.manifest.id, list(results.schedule.hosts)
    if rebooting := [name for name in targets if journal.host(name).may_be_rebooting]:
        hosts.wait_for_reboots(rebooting)
    pinned = {
        name: {variant: Kernel.model_validate(keys) for variant, keys in results.hosts[name].kernels.items()}
        for name in targets
    }
    findings = hosts.inspect(loaded, campaign_id, pinned)
    _narrow(findings, targets)
    findings.require()
    for host in (host for host in findings.hosts.values() if not host.held_by(campaign_id)):
        if journal.host(host.name).needs_restore:
            journal.write(events.HostRestored(host=host.name, left=[]))
        if host.name in targets:
            _note_changes(results, journal, host)
    for host in (findings.hosts[name] for name in targets if name in findings.hosts):
        # In a trial's boot it may look otherwise.
        skipped = results.hosts[host.name].skipped
        host.variants = [name for name in loaded.campaign.variants if name not in skipped]
    return findings


def resume(path: Path, hosts: Hosts, options: RunOptions) -> list[str]:
    results = ResultsFolder(path)
    loaded = records.reload(results)
    with Journal(path) as journal:
        hosts.log_to(results.log)
        Progress().say("Checking the hosts")
        findings, order = _find_again(results, journal, loaded, hosts), results.schedule.hosts
        left = Plan.of(loaded, findings, order, journal)
        # Hosts that were handed back may be in service again.
        if any(
            n and not findings.hosts[name].held_by(results.manifest.id) for name, n in left.trials.items()
        ):
            options.ask_consent(left)
        journal.write(events.CampaignResumed())
        return run_campaign(results, journal, loaded, findings, hosts, options)
