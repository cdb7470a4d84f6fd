"""Run the targets' state machines side by side, no more of them out of service than is allowed."""

import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import product

from patchcost.host.outcomes import Interrupted
from patchcost.runner.campaign_run import CampaignRun
from patchcost.runner.dispatch import Dispatcher, Planner
from patchcost.runner.hosts import Hosts
from patchcost.runner.preparation import Preparation
from patchcost.runner.steps import HostSteps
from patchcost.runner.target import Target
from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results import events


class Fleet:
    def __init__(
        self, run: CampaignRun, hosts: Hosts, dispatcher: Dispatcher, planners: Sequence[Planner]
    ) -> None:
        self._run, self._dispatcher, self._planners = run, dispatcher, planners
        found, load_hosts = run.findings.hosts, run.findings.load_hosts
        self._targets = [name for name in dispatcher.order if name in found]
        self._load_hosts = [host.name for host in load_hosts if host.name not in dispatcher.order]
        leases = {host.name: threading.Semaphore(host.drives) for host in load_hosts}
        self._steps = {
            name: HostSteps(run, hosts, found[name], leases) for name in (*self._targets, *self._load_hosts)
        }
        self._preparations = {name: Preparation(steps) for name, steps in self._steps.items()}

    def _is_out_of_service(self, name: str) -> bool:
        return self._steps[name].history.needs_restore

    def _should_start(self, name: str) -> bool:
        run, history = self._run, self._steps[name].history
        if run.stop.is_set() or name in self._dispatcher.retired:
            return False
        if run.loaded.mode.rehearse:
            return not history.of(events.HostRehearsed)
        has_work = self._dispatcher.has_work(name)
        return has_work and run.deadline.fits_block(run.estimate(name), history.is_prepared)

    def _run_target(self, name: str) -> list[str]:
        return Target(self._preparations[name], self._dispatcher, self._planners).run()

    def _run_targets(self, problems: list[str]) -> None:
        # A host that could not be restored is still out of service, and keeps its place in the count.
        starting = list(filter(self._is_out_of_service, self._targets))
        out, most = set(starting), self._run.loaded.campaign.max_parallel or len(self._targets)
        running: dict[Future[list[str]], str] = {}
        with ThreadPoolExecutor(len(self._targets)) as pool:
            while True:
                idle = [name for name in self._targets if name not in out and self._should_start(name)]
                starting += idle[: max(0, most - len(out))]
                out.update(starting)
                self._dispatcher.running.update(starting)
                running |= {pool.submit(self._run_target, name): name for name in starting}
                starting = []
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    name = running.pop(future)
                    if future.exception():
                        self._run.stop.set()
                    problems += future.result()
                    self._dispatcher.running.discard(name)
                    if not self._is_out_of_service(name):
                        out.discard(name)

    def run(self) -> list[str]:
        """Return what went wrong."""
        problems: list[str] = []
        # Targets restore themselves, but a resumed one may hold our changes before it has been started.
        to_restore = [*self._targets, *self._load_hosts]
        try:
            # A campaign that was stopped may not have planned its next trial yet.
            for planner, name in product(self._planners, self._targets):
                if self._steps[name].history.last_block:
                    planner(self._dispatcher, name)
            with_work = [
                name
                for name in self._targets
                if (self._dispatcher.has_work(name) and self._is_out_of_service(name))
                or self._should_start(name)
            ]
            load_hosts = self._load_hosts if with_work else []
            # The slow things that need no host come before any is taken out of service.
            for name in (*load_hosts, *with_work):
                self._preparations[name].gather()
            for name in load_hosts:
                self._preparations[name].prepare()
            to_restore = self._load_hosts
            self._run_targets(problems)
        except Interrupted:
            pass
        except WorkError as error:
            problems.append(str(error))
        finally:
            for name in to_restore:
                problems += self._steps[name].restore()
        return problems
