"""Start a campaign, and see every host through to being restored."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from patchcost.campaign import Loaded
from patchcost.preflight import Findings
from patchcost.runner import dispatch, plan, records, signals
from patchcost.runner.bisecting import Bisecting
from patchcost.runner.campaign_run import CampaignRun
from patchcost.runner.confirming import Confirming
from patchcost.runner.deadline import Deadline
from patchcost.runner.dispatch import Dispatcher, Planner
from patchcost.runner.fleet import Fleet
from patchcost.runner.hosts import Hosts
from patchcost.runner.plan import Plan
from patchcost.runner.progress import Progress
from patchcost.runner.stopping import EarlyStopping
from patchcost_analysis.results import events
from patchcost_analysis.results.folder import ResultsFolder
from patchcost_analysis.results.journal import Journal


@dataclass(frozen=True)
class RunOptions:
    # Shown the plan in sentences; raises if the user does not agree.
    consent: Callable[[str], None]
    deadline: Deadline = field(default_factory=Deadline)
    planners: Sequence[Planner] = ()
    # The inventory lasts only as long as the campaign, so it is not recorded.
    temporary_inventory: bool = False

    def ask_consent(self, planned: Plan) -> None:
        self.consent(f"{planned.describe()} {self.deadline.judge(planned)}".strip())


def _dispatcher(run: CampaignRun) -> Dispatcher:
    results, campaign, order = run.results, run.loaded.campaign, run.results.schedule.hosts
    kinds = {name: (results.hosts[name].host_class, results.hosts[name].skipped) for name in order}
    pools = dispatch.pools(kinds, campaign.each_host)
    return Dispatcher(order, pools, campaign.most_blocks, run.journal, results.save_schedule)


def _finish(run: CampaignRun, undone: int, problems: list[str], restore: str, resume: str) -> list[str]:
    run.journal.write_if_possible(events.CampaignInterrupted() if undone else events.CampaignFinished())
    for host in run.findings.targets:
        if run.journal.host(host.name).seconds("boot"):
            run.estimate(host.name).remember()
    if problems:
        problems.append(f"Ansible's output is in {run.results.log}")
    if restore and any(history.needs_restore for history in run.journal.hosts.values()):
        problems.append(restore)
    if undone and not problems and not run.stop.is_set():
        text = f"The deadline left {undone} trials undone."
        run.journal.write_if_possible(events.Note(text=text))
        run.progress.say(f"{text} {resume}")
    elif undone:
        problems.append(f"The campaign stopped before its end. {resume}")
    return problems


def run_campaign(
    results: ResultsFolder,
    journal: Journal,
    loaded: Loaded,
    findings: Findings,
    hosts: Hosts,
    options: RunOptions,
) -> list[str]:
    """Return what went wrong, in sentences that say what to do."""
    command = hosts.restore_command([*results.schedule.hosts, *(one.name for one in findings.load_hosts)])
    restore = f"To restore the hosts: {command}" if results.manifest.inventory else ""
    resume = f"To go on: {shlex.join(['patchcost', 'resume', str(results.path)])}"
    absent = [name for name in results.schedule.hosts if name not in findings.hosts]
    with signals.stopping(f"{restore}\n{resume}") as stop, Progress() as progress:
        run = CampaignRun(loaded, findings, results, journal, progress, stop, options.deadline)
        dispatcher = _dispatcher(run)
        for name in absent:
            dispatcher.retire(name)
        problems = Fleet(
            run, hosts, dispatcher, [EarlyStopping(run), Bisecting(run), Confirming(run), *options.planners]
        ).run()
    problems = [f"{name}: it could not be reached" for name in absent] + problems
    return _finish(run, sum(dispatcher.left().values()), problems, restore, resume)


def start(loaded: Loaded, path: Path, hosts: Hosts, options: RunOptions) -> list[str]:
    say = Progress().say
    say("Checking the hosts")
    findings = hosts.inspect(loaded)
    findings.require()
    for notice in findings.notices():
        say(notice)
    schedule = plan.make_schedule(loaded, findings)
    options.ask_consent(Plan.of(loaded, findings, schedule.hosts))
    inventory = [] if options.temporary_inventory else hosts.inventory
    results = records.create(path, loaded, findings, schedule, inventory, hosts.access_options)
    hosts.log_to(results.log)
    say(f"Results go to {path}")
    with Journal(path) as journal:
        journal.write(events.CampaignStarted())
        return run_campaign(results, journal, loaded, findings, hosts, options)
