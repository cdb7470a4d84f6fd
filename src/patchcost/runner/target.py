"""One target's state machine: prepare, then boot and measure each trial that is left, then restore."""

import contextlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from patchcost.campaign import screening
from patchcost.host.outcomes import HostError, Interrupted
from patchcost.runner.dispatch import Dispatcher, Planner
from patchcost.runner.preparation import Preparation
from patchcost.runner.shared_boot import RunningBoot
from patchcost.runner.steps import HostGone
from patchcost.workloads import Workload
from patchcost_analysis.inputs.durations import duration
from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results import events
from patchcost_analysis.results.events import Attempt, FailureKind, Trial
from patchcost_analysis.results.folder import CannotSave
from patchcost_analysis.results.replay import HostHistory

# After this, the host may have drifted.
LONG_PAUSE = timedelta(minutes=30)


def reason_to_give_up(history: HostHistory, variant: str) -> str | None:
    """Why not to boot this variant again: it has never come up right, or has failed to twice."""
    reasons = history.failures(variant, FailureKind.BOOT, FailureKind.STATE, FailureKind.KERNEL)
    return reasons[-1] if len(reasons) > history.has_booted(variant) else None


def long_pause(history: HostHistory, block: int, now: datetime) -> timedelta | None:
    """Since the last trial of a block that is partly measured."""
    kinds = events.WorkloadFinished, events.WorkloadFailed, events.TrialFailed
    ended = [event for event in history.of(*kinds) if event.block == block]
    if not any(isinstance(event, events.WorkloadFinished) for event in ended):
        return None
    pause = now - datetime.fromisoformat(ended[-1].time)
    return pause if pause > LONG_PAUSE else None


class Target:
    def __init__(self, prepared: Preparation, dispatcher: Dispatcher, planners: Sequence[Planner]) -> None:
        self._preparation, self._dispatcher, self._planners = prepared, dispatcher, planners
        self._steps, self._run, self.name = prepared.steps, prepared.steps.run, prepared.steps.name
        self._campaign, self._journal = self._run.loaded.campaign, self._run.journal
        # Only while nothing has happened in it that the next trial could feel.
        self._running: RunningBoot | None = None

    def run(self) -> list[str]:
        """Return what went wrong."""
        problems, reachable = [], True
        try:
            self._steps.close_open_attempt()
            self._measure_what_is_left()
        except Interrupted:
            self._dispatcher.retired.add(self.name)
        except CannotSave as error:
            problems.append(str(error))
            self._run.stop.set()
        except WorkError as error:
            reachable = not isinstance(error, HostGone)
            problems.append(str(error))
            self._journal.write_if_possible(events.HostFailed(host=self.name, reason=str(error)))
            with contextlib.suppress(CannotSave):
                self._dispatcher.retire(self.name)
        finally:
            self._steps.close_open_attempt()
            problems += self._steps.restore(reachable=reachable)
        return [one if one.startswith(self.name) else f"{self.name}: {one}" for one in problems]

    def _next_trial(self) -> Trial | None:
        for planner in self._planners:
            planner(self._dispatcher, self.name)
        estimate = self._run.estimate(self.name)
        trial = self._dispatcher.next_trial(self.name, self._run.deadline.fits_block(estimate, prepared=True))
        self._show_what_is_left(estimate.trial)
        return trial

    def _show_what_is_left(self, trial_seconds: float) -> None:
        order, left = self._dispatcher.order, self._dispatcher.left()
        to_add = {host: screening.trials_to_add(self._campaign, order[host]) for host in left if left[host]}
        left = {host: count + to_add.get(host, 0) for host, count in left.items()}
        self._run.progress.plan(self._dispatcher.total() + sum(to_add.values()), left, trial_seconds)

    def _measure_what_is_left(self) -> None:
        if self._run.loaded.mode.rehearse:
            if not self._steps.history.of(events.HostRehearsed):
                self._preparation.prepare()
            return
        if not self._dispatcher.has_work(self.name):
            return
        self._preparation.prepare()
        while trial := self._next_trial():
            self._run.progress.begin_trial(self.name)
            measured = False
            try:
                while not self._journal.trial(trial).ending:
                    measured = self._attempt(Attempt(*trial, self._journal.trial(trial).next_attempt))
            finally:
                self._run.progress.end_trial(self.name, typical=measured)

    def _reason_to_abandon(self, variant: str) -> str | None:
        history, others = self._steps.history, [one for one in self._steps.host.variants if one != variant]
        if reason := reason_to_give_up(history, variant):
            return f"not tried again, since {reason}"
        # Or a kernel that hangs would take the class's hosts down one after another.
        for name in (one for one in self._run.classmates(self.name) if one in self._dispatcher.retired):
            other = self._journal.host(name)
            if (reasons := other.failures(variant, FailureKind.BOOT)) and not other.has_booted(variant):
                return f"not tried, since on {name} {reasons[-1]}"
        if others and all(reason_to_give_up(history, other) for other in others):
            return "not tried, since every other variant failed on this host"
        return None

    def _attempt(self, attempt: Attempt) -> bool:
        """Whether it booted and ran all its workloads."""
        look = self._run.last_look(self.name)
        done = {*self._journal.trial(attempt.trial).ended_workloads, *(look.workloads if look else ())}
        left = [workload for workload in self._run.loaded.workloads if workload.name not in done]
        if left and (reason := self._reason_to_abandon(attempt.variant)):
            self._steps.fail_attempt(attempt, FailureKind.ABANDONED, reason)
            return False
        if left and self._campaign.bisect and (reason := self._preparation.provide_kernel(attempt.variant)):
            self._steps.fail_attempt(attempt, FailureKind.KERNEL, reason)
            return False
        if left:
            if pause := long_pause(self._steps.history, attempt.block, datetime.now(UTC)):
                length = duration(pause.total_seconds())
                text = f"Block {attempt.block} pairs trials across a pause of {length}."
                self._steps.note(text, block=attempt.block)
            boot_id = self._boot(attempt)
            if not boot_id or not all(self._measure(attempt, boot_id, workload) for workload in left):
                return False
            self._profile(attempt, boot_id)
        self._journal.write(events.TrialFinished(**attempt._asdict()))
        return bool(left)

    def _boot(self, attempt: Attempt) -> str | None:
        """The boot's id, if it is in the variant's state."""
        steps, name, running, self._running = self._steps, attempt.variant, self._running, None
        shared = running.token if running and running.hand_over(steps, attempt) else ""
        release, microcode, token = steps.begin_attempt(
            attempt, self._run.effort(self.name, attempt.block), shared
        )
        steps.doing(f"{'booting' if steps.reboots and not shared else 'reading the state for'} {name}")
        try:
            with steps.step("set" if shared else "boot"):
                proof = steps.control.boot(
                    self._campaign.variants[name], release, microcode, token, bool(shared)
                )
        except HostError as error:
            if not error.first.unreachable:
                raise
            if error.first.waited:
                steps.fail_attempt(attempt, FailureKind.BOOT, error.first.cause)
                raise HostGone(str(error)) from None
            self._wait_for_lost_host(attempt, f"while booting: {error.first.cause}")
            return None
        if shared and proof.kind == FailureKind.BOOT:
            steps.fail_attempt(attempt, FailureKind.LOST, "the host rebooted between two trials of one boot")
        elif steps.judge_boot(attempt, proof):
            self._running = RunningBoot(attempt, token, proof)
        return proof.state.boot_id if self._running else None

    def _wait_for_lost_host(self, attempt: Attempt, when: str) -> None:
        self._steps.fail_attempt(attempt, FailureKind.LOST, f"the host went away {when}")
        self._steps.wait()

    def _drive(self, step: str, attempt: Attempt, boot_id: str, workload: Workload) -> HostError | None:
        doing = f"{'profiling' if step == 'profile' else 'measuring'} {workload.name} on {attempt.variant}"
        sized, output = self._run.as_sized(self.name, workload), self._run.results.trial_path(attempt)
        runs, length = (1, 1) if step == "profile" else self._run.effort(self.name, attempt.block)
        return self._steps.measure(step, doing, sized.at_length(length), output, (attempt, boot_id), runs)

    def _measure(self, attempt: Attempt, boot_id: str, workload: Workload) -> bool:
        """Whether the host is still in the trial's boot afterwards."""
        keys = {**attempt._asdict(), "workload": workload.name}
        if not (error := self._drive("measure", attempt, boot_id, workload)):
            self._journal.write(events.WorkloadFinished(**keys))
            return True
        self._running = None
        if lost := error.host_lost:
            self._wait_for_lost_host(attempt, f"during {workload.name}: {lost.cause}")
            return False
        reason = "; ".join(failure.cause for failure in error.failures)
        self._journal.write(events.WorkloadFailed(**keys, reason=reason))
        self._run.progress.say(f"{workload.name} failed on {attempt.variant}. {error}")
        return True

    def _profile(self, attempt: Attempt, boot_id: str) -> None:
        """Once for each variant, and after the trial's own runs, so that perf cannot have touched them."""
        profiled = self._steps.history.of(events.WorkloadProfiled)
        done = {event.workload for event in profiled if event.variant == attempt.variant}
        wanted = self._journal.trial(attempt.trial).measured - done if self._campaign.profile else set()
        for workload in (workload for workload in self._run.loaded.workloads if workload.name in wanted):
            self._running = None
            error = self._drive("profile", attempt, boot_id, workload)
            self._journal.write(events.WorkloadProfiled(**attempt._asdict(), workload=workload.name))
            if error:
                self._steps.note(f"{workload.name} could not be profiled: {error.first.cause}")
            if error and error.host_lost:
                self._steps.wait()
                return
