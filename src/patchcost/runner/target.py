"""One target's state machine: prepare, then boot and measure each trial that is left, then restore."""

import contextlib
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from patchcost import store
from patchcost.campaign import Kernel
from patchcost.errors import WorkError
from patchcost.playbooks import Failure, Interrupted
from patchcost.preflight import Host
from patchcost.runner import folder, preparation, schedule
from patchcost.runner.context import Context
from patchcost.runner.journal import CannotSave
from patchcost.runner.progress import duration
from patchcost.runner.schedule import Trial
from patchcost.workloads import Workload


class HostGone(WorkError):
    """It was waited for, and did not come back."""


class Target:
    def __init__(self, context: Context, host: Host, kernels: Mapping[str, Kernel]) -> None:
        self.context, self.host, self.name, self.kernels = context, host, host.name, kernels
        self.campaign = context.loaded.campaign
        self.problems: list[str] = []

    def run(self) -> None:
        context, reachable = self.context, True
        try:
            self._close_open_attempt()
            self._measure_what_is_left()
        except Interrupted:
            pass
        except CannotSave as error:
            self.problems.append(str(error))
            context.stop.set()
        except WorkError as error:
            reachable = not isinstance(error, HostGone)
            self.problems.append(str(error))
            context.try_to_record("host-failed", host=self.name, reason=str(error))
        finally:
            self._close_open_attempt()
            if problem := preparation.restore(context, self.host, reachable=reachable):
                self.problems.append(problem)

    def _close_open_attempt(self) -> None:
        if attempt := self.context.history(self.name).open_attempt():
            self.context.try_to_record("trial-interrupted", **attempt)

    def _measure_what_is_left(self) -> None:
        context = self.context
        trials = schedule.trials(context.schedule, self.name)
        for trial in (trial for trial in trials if not context.history(self.name).is_over(trial)):
            preparation.prepare(context, self.host, self.kernels)
            context.progress.begin_trial(self.name)
            finished = False
            try:
                while not context.history(self.name).is_over(trial):
                    finished = self._attempt(trial)
            finally:
                context.progress.end_trial(self.name, typical=finished)

    def _abandoned(self, variant: str) -> str | None:
        history, planned = self.context.history(self.name), self.context.schedule[self.name][0]
        if reason := history.hopeless(variant):
            return f"not tried again, since {reason}"
        if len(planned) > 1 and all(history.hopeless(other) for other in planned if other != variant):
            return "not tried, since every other variant failed on this host"
        return None

    def _attempt(self, trial: Trial) -> bool:
        context, history = self.context, self.context.history(self.name)
        keys = {**asdict(trial), "attempt": history.next_attempt(trial)}
        left = history.workloads_left(trial, [workload.name for workload in context.loaded.workloads])
        if reason := left and self._abandoned(trial.variant):
            context.journal.write("trial-failed", **keys, kind="abandoned", reason=reason)
            return False
        if left:
            if gap := history.gap(trial.block, datetime.now(UTC)):
                text = f"Block {trial.block} pairs trials across a pause of {duration(gap.total_seconds())}."
                context.note(self.name, text, block=trial.block)
            boot_id = self._boot(trial, keys)
            workloads = (workload for workload in context.loaded.workloads if workload.name in left)
            if not boot_id or not all(
                self._measure(trial, keys, boot_id, workload) for workload in workloads
            ):
                return False
            self._profile(trial, keys, boot_id)
        context.journal.write("trial-finished", **keys)
        return bool(left)

    def _fail(self, keys: Mapping[str, Any], kind: str, reason: str) -> None:
        self.context.journal.write("trial-failed", **keys, kind=kind, reason=reason)
        self.context.progress.say(f"{self.name}: {keys['variant']} failed in block {keys['block']}: {reason}")

    def _wait(self) -> None:
        if failure := self.context.play(
            "wait", self.name, {"boot_in_flight": self.campaign.boot != "none"}
        ).failure(self.name):
            raise HostGone(str(failure))

    def _boot(self, trial: Trial, keys: Mapping[str, Any]) -> str | None:
        """The new boot's id, if it came up in the variant's state."""
        context, token = self.context, secrets.token_hex(8)
        release = context.history(self.name).releases().get(trial.variant)
        variant = self.campaign.variants[trial.variant].model_dump(exclude={"kernel"})
        context.journal.write("trial-started", **keys, token=token)
        action = "reading the state for" if self.campaign.boot == "none" else "booting"
        context.progress.doing(self.name, f"{action} {trial.variant}")
        variables = {
            "boot_variant": {**variant, "kernel": release and {"release": release}},
            "boot_token": token,
            "boot_sysctls": self.campaign.sysctls,
        }
        outcome = context.play("boot", self.name, variables)
        proof, failure = outcome.reports.get(self.name, {}).get("proof"), outcome.failure(self.name)
        if proof is None:
            self._boot_went_wrong(keys, failure)
            return None
        path = folder.trial_path(context.folder, trial, keys["attempt"]) / "state.json"
        try:
            store.write_json(path, proof["state"])
        except OSError as error:
            raise CannotSave(f"cannot write {path}: {error.strerror}") from None
        if proof["kind"]:
            self._fail(keys, proof["kind"], proof["reason"])
            return None
        for word in proof["unrecognised"]:
            context.note(
                self.name,
                f"In {trial.variant}, the kernel logged `{word}` as unknown; it may have done nothing.",
            )
        context.journal.write("trial-booted", **keys, boot_id=proof["state"]["boot_id"])
        return str(proof["state"]["boot_id"])

    def _boot_went_wrong(self, keys: Mapping[str, Any], failure: Failure | None) -> None:
        if failure is None or not failure.unreachable:
            raise WorkError(str(failure))
        if failure.waited:
            self._fail(keys, "boot", failure.cause)
            raise HostGone(str(failure))
        self._fail(keys, "lost", f"the host went away while booting: {failure.cause}")
        self._wait()

    @contextlib.contextmanager
    def _load_host(self, workload: Workload) -> Iterator[None]:
        if not workload.needs_load_host:
            yield
            return
        lease, renew_after = self.context.leases[self.host.load_host], self.host.safety_seconds // 3
        waited = 0
        while not lease.acquire(timeout=1):
            if self.context.stop.is_set():
                raise Interrupted
            if not waited:
                self.context.progress.doing(self.name, f"waiting for {self.host.load_host}")
            waited += 1
            if waited % renew_after == 0:
                self._wait()
        try:
            yield
        finally:
            lease.release()

    def _drive(
        self, trial: Trial, keys: Mapping[str, Any], boot_id: str, workload: Workload, profile: bool = False
    ) -> list[Failure]:
        context = self.context
        plan = self.host.site.plan(workload, context.secret, context.client_state_dir(self.host), self.name)
        variables = {
            "workload_use": workload.use,
            # The role would work this out again for every task.
            "workload_plan": plan,
            "workload_profile": profile,
            "workload_runs": 1 if profile else self.campaign.runs,
            "workload_output": str(folder.trial_path(context.folder, trial, keys["attempt"])),
            "workload_labels": keys,
            "workload_boot_id": boot_id,
        }
        with self._load_host(workload):
            verb = "profiling" if profile else "measuring"
            context.progress.doing(self.name, f"{verb} {workload.name} on {trial.variant}")
            failures = context.play("measure", self.name, variables).failures.get(self.name, [])
        if failures and failures[0].cannot_save:
            raise CannotSave(failures[0].cause)
        if failures and failures[0].unreachable and failures[0].host != self.name:
            raise WorkError(f"its load host went away. {failures[0]}")
        return failures

    def _profile(self, trial: Trial, keys: Mapping[str, Any], boot_id: str) -> None:
        """Once for each variant, and after the trial's own runs, so that perf cannot have touched them."""
        context, history = self.context, self.context.history(self.name)
        wanted = history.measured(trial) - history.profiled(trial.variant) if self.campaign.profile else set()
        for workload in (workload for workload in context.loaded.workloads if workload.name in wanted):
            failures = self._drive(trial, keys, boot_id, workload, profile=True)
            context.journal.write("workload-profiled", **keys, workload=workload.name)
            if failures:
                context.note(self.name, f"{workload.name} could not be profiled: {failures[0].cause}")
            if any(failure.unreachable or failure.rebooted for failure in failures):
                self._wait()
                return

    def _measure(self, trial: Trial, keys: Mapping[str, Any], boot_id: str, workload: Workload) -> bool:
        """Whether the host is still in the trial's boot afterwards."""
        context, failures = self.context, self._drive(trial, keys, boot_id, workload)
        if not failures:
            context.journal.write("workload-finished", **keys, workload=workload.name)
            return True
        if lost := next((failure for failure in failures if failure.unreachable or failure.rebooted), None):
            self._fail(keys, "lost", f"the host went away during {workload.name}: {lost.cause}")
            self._wait()
            return False
        reason = "; ".join(failure.cause for failure in failures)
        context.journal.write("workload-failed", **keys, workload=workload.name, reason=reason)
        context.progress.say(f"{workload.name} failed on {trial.variant}. {failures[0]}")
        return True
