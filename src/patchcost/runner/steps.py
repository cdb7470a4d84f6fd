"""Operations on one host as steps of a campaign: timed in the journal, and cut short when it must stop."""

import contextlib
import math
import threading
import time
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from patchcost.host.outcomes import HostError, Interrupted, Restored
from patchcost.preflight import Host
from patchcost.runner.campaign_run import CampaignRun
from patchcost.runner.host_journal import HostJournal
from patchcost.runner.hosts import Hosts
from patchcost.workloads import Workload
from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results import events
from patchcost_analysis.results.events import Attempt
from patchcost_analysis.results.folder import CannotSave


class HostGone(WorkError):
    """It was waited for, and did not come back."""


class HostSteps(HostJournal):
    def __init__(
        self, run: CampaignRun, hosts: Hosts, host: Host, leases: Mapping[str, threading.Semaphore]
    ) -> None:
        """`leases` are the load hosts', each of which drives only so many targets at once."""
        super().__init__(run.results, run.journal, host.name)
        self.run, self.host, self._leases, self._step_ends = run, host, leases, math.inf
        on_task = partial(run.progress.task, host.name)
        self.control = hosts.control(host, run.loaded, run.findings, run.results, on_task, self._must_stop)

    def _must_stop(self) -> bool:
        return self.run.stop.is_set() or time.monotonic() > self._step_ends

    def _spare_seconds(self) -> float:
        is_scheduled = self.name in self.results.schedule.hosts
        return self.run.deadline.spare(self.run.estimate(self.name)) if is_scheduled else math.inf

    def say(self, text: str) -> None:
        self.run.progress.say(f"{self.name}: {text}")

    def doing(self, text: str | None) -> None:
        self.run.progress.doing(self.name, text)

    def _record_step(self, name: str, started: float, ok: bool, **about: str) -> None:
        seconds = round(time.monotonic() - started, 1)
        step = events.Step(host=self.name, step=name, seconds=seconds, ok=ok, **about)
        self.journal.write_if_possible(step)

    @contextlib.contextmanager
    def step(self, name: str, **about: str) -> Iterator[None]:
        started = time.monotonic()
        self._step_ends = started + self._spare_seconds()
        try:
            yield
        except HostError:
            self._record_step(name, started, False, **about)
            raise
        finally:
            self._step_ends = math.inf
        self._record_step(name, started, True, **about)

    def wait(self) -> None:
        try:
            with self.step("wait"):
                self.control.wait(self.history.may_be_rebooting)
        except HostError as error:
            raise HostGone(str(error)) from None

    @contextlib.contextmanager
    def _leased(self, load_host: str) -> Iterator[None]:
        lease, waited, since = self._leases[load_host], 0, time.monotonic()
        while not lease.acquire(timeout=1):
            if self.run.stop.is_set() or self._spare_seconds() < 0:
                raise Interrupted
            if not waited:
                self.doing(f"waiting for {load_host}")
            waited += 1
            # Or its safety timer would reboot it in the queue.
            if waited % (self.host.safety_seconds // 3) == 0:
                self.wait()
        try:
            if waited:
                self._record_step("queue", since, True)
            yield
        finally:
            lease.release()

    def measure(
        self,
        step: str,
        doing: str,
        workload: Workload,
        output: Path,
        boot: tuple[Attempt, str] | None = None,
        runs: int = 1,
    ) -> HostError | None:
        """`step` is `measure`, `profile` or `size`. Returns what failed on the target or in the client."""
        try:
            with contextlib.ExitStack() as leases:
                # In one order, or two targets could each hold what the other waits for.
                for load_host in sorted(self.host.driving(workload)):
                    leases.enter_context(self._leased(load_host))
                self.doing(doing)
                with self.step(step, workload=workload.name):
                    self.control.measure(workload, runs, output, boot, profile=step == "profile")
        except HostError as error:
            if error.first.cannot_save:
                raise CannotSave(error.first.cause) from None
            if error.first.unreachable and error.first.host != self.name:
                raise WorkError(f"its load host went away. {error}") from None
            return error
        return None

    def _restore(self, may_be_rebooting: bool, may_retry: bool) -> Restored:
        try:
            with self.step("restore"):
                return self.control.restore(may_be_rebooting)
        except HostError as error:
            # It went away halfway, as when a reboot that was under way caught up with us.
            if may_retry and may_be_rebooting and error.first.unreachable and not error.first.waited:
                return self._restore(may_be_rebooting, may_retry=False)
            raise

    def restore(self, *, reachable: bool = True) -> list[str]:
        """Return why the host could not be restored, if it could not."""
        if not self.history.needs_restore:
            return []
        self.doing("restoring")
        try:
            found = self._restore(reachable and self.history.may_be_rebooting, may_retry=True)
        except WorkError as error:
            return [f"not restored: {error}"]
        finally:
            self.doing(None)
        self.journal.write_if_possible(events.HostRestored(host=self.name, left=list(found.left)))
        if found.restored:
            self.say(" ".join(["restored.", *found.left]))
        return []
