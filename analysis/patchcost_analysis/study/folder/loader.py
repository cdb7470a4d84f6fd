"""A results folder as a table of samples. Everything that was planned gets a row, measured or not."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import product, takewhile
from pathlib import Path

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.readers import Metric
from patchcost_analysis.results import events
from patchcost_analysis.results.events import Attempt, FailureKind, Trial
from patchcost_analysis.results.folder import PROFILE, ResultsFolder, read_state, run_files
from patchcost_analysis.results.models import HostRecord, State
from patchcost_analysis.results.replay import Replay
from patchcost_analysis.results.runs import JudgedRun, judge_file
from patchcost_analysis.results.turns import Drops, completion_order
from patchcost_analysis.stats.grouping import grouped
from patchcost_analysis.stats.metrics import SET_BY_RATE, usual_direction
from patchcost_analysis.study import model
from patchcost_analysis.study.folder import history, rows
from patchcost_analysis.study.folder.history import Fate
from patchcost_analysis.study.folder.state import fingerprint, state_table
from patchcost_analysis.study.model import Design, RunOutcome, StateTable, Study, case_label
from patchcost_analysis.study.samples.table import Sample, frame_of

# A bundled workload that drives another one's server at a fixed rate.
SAME_SERVER = {"latency": "http"}
OWN_SERVER = "service_port"  # with this parameter, it drives a server of the user's instead


def blocks_reached(folder: Path, host_class: str) -> int:
    """The last planned look that the class has reached: 0 before the first."""
    outline = _Outline(folder)
    points = outline.manifest.looks.points if outline.manifest.looks else []
    complete = sum(outline.classes[host] == host_class for host, _ in outline.turns)
    return max((blocks for blocks in points if blocks <= complete), default=0)


def load_folder(folder: Path, host_class: str | None = None, *, at_look: bool = False) -> Study:
    """With `host_class`, only that class's runs are read. `at_look` gives intervals a look's level."""
    loader = _Loader(folder, host_class)
    manifest = loader.manifest
    samples = list(loader.samples(at_look))
    if not samples:
        raise InputError(f"{loader.folder.schedule_file}: no trial was scheduled")
    design = Design.ATTRIBUTION if manifest.attribution else Design.BLOCKS
    steps = tuple(sorted(history.step_times(loader.replay), key=lambda step: -step.seconds))
    return Study(
        name=manifest.name,
        samples=frame_of(samples),
        baselines=dict.fromkeys(manifest.variants, manifest.baseline),
        margin_pct=manifest.margin_pct,
        controls=frozenset(name for name, variant in manifest.variants.items() if variant.control),
        design=Design.AS_IT_STOOD if manifest.boot == "none" else design,
        warnings=tuple(history.warnings(loader.replay)),
        notes=tuple(dict.fromkeys(loader.notes())),
        states=tuple(loader.state_tables()),
        exposes={name: tuple(variant.exposes) for name, variant in manifest.variants.items()},
        record=loader.record(),
        smoke=manifest.smoke,
        unfinished=not loader.replay.is_finished,
        rebooted=manifest.boot != "none",
        servers={
            name: SAME_SERVER.get(plan.use or name, plan.use or name)
            for name, plan in manifest.workloads.items()
            if not plan.params.get(OWN_SERVER)
        },
        rates=loader.rates,
        profiles=tuple(loader.profile_plans()) if manifest.profile else (),
        steps=steps,
        elapsed_seconds=history.elapsed_seconds(loader.replay) if steps else None,
        baseline_only=manifest.baseline_only,
        proofs=grouped((boot.host, state) for boot, state in loader.states.items()),
        boots=tuple(loader.proven_boots()),
        bisect=loader.bisect_record() if manifest.bisect else None,
        remedies_for=manifest.remedies_for,
        only_screened=loader.only_screened,
    )


class _Outline:
    """What was planned and what happened, without the runs."""

    def __init__(self, folder: Path) -> None:
        self.folder = ResultsFolder(folder)
        self.manifest = self.folder.manifest
        if self.manifest.rehearse:
            raise InputError(
                f"{folder}: this was a rehearsal, which measures nothing. "
                "Run the campaign without --rehearse for figures"
            )
        # The journal first: while a campaign runs, the schedule gains a block before the journal names it.
        self.replay = self.folder.replay()
        self.schedule, self.hosts = self.folder.schedule, self.folder.hosts
        self.failed_hosts = history.failed_hosts(self.replay).keys()
        self._refuse_contradictions()
        self.classes = {name: host.host_class for name, host in self.hosts.items()}
        self.turns = completion_order(self.replay, self.schedule.hosts, self.classes)
        self.drops = Drops(self.replay if self.manifest.looks else Replay(), self.classes)

    @cached_property
    def only_screened(self) -> frozenset[str]:
        variants = self.manifest.variants
        if not self.manifest.screened:
            return frozenset()
        pairs = {name for name, variant in variants.items() if variant.combines}
        blocks = (block for own in self.schedule.hosts.values() for block in own)
        alone = {name for block in blocks if pairs.isdisjoint(block) for name in block}
        skipped = {name for host in self.hosts.values() for name in host.skipped} - pairs
        return frozenset(variants.keys() - alone - skipped - {self.manifest.baseline})

    def replaced_blocks(self) -> set[tuple[str, int]]:
        """Those that a failed host left half done, in a class that has all its blocks even so."""
        complete = Counter(self.classes[host] for host, _ in self.turns)
        begun = {(host, block) for host, block, _ in self.replay.trials}
        return {
            last
            for host in self.failed_hosts & self.schedule.hosts.keys()
            if (last := (host, len(self.schedule.hosts[host]))) in begun - self.turns.keys()
            and complete[self.classes[host]] == self.manifest.blocks
        }

    def _refuse_contradictions(self) -> None:
        """A trial that the files disagree about would drop out of the report unseen."""
        schedule = self.folder.schedule_file
        planned = {
            (host, block, variant)
            for host, blocks in self.schedule.hosts.items()
            for block, order in enumerate(blocks, 1)
            for variant in order
        }
        if unknown := {variant for _, _, variant in planned} - self.manifest.variants.keys():
            raise InputError(f"{schedule}: the variant {min(unknown)!r} is not in the manifest")
        if unplanned := self.replay.trials.keys() - planned:
            host, block, variant = min(unplanned)
            raise InputError(
                f"{schedule}: lacks {variant!r} in block {block} on {host}, which the journal has"
            )


class _Loader(_Outline):
    def __init__(self, folder: Path, host_class: str | None) -> None:
        super().__init__(folder)
        if host_class is not None:
            self.hosts = {name: host for name, host in self.hosts.items() if host.host_class == host_class}
        self.tools: dict[str, set[str]] = defaultdict(set)
        self.rates = {
            (workload, case): spec.rate
            for workload, plan in self.manifest.workloads.items()
            for case, spec in plan.cases.items()
            if spec.rate
        }
        self.replaced = self.replaced_blocks()
        self.unsettled = history.unsettled(self.replay)
        self.loads = {
            (e.host_class, e.workload): e.params for e in self.replay.of(events.LoadSized) if e.params
        }
        self.too_idle: list[str] = []
        self.states: dict[Attempt, State] = {}
        self.run_files: dict[tuple[Attempt, str, str], dict[int, Path]] = defaultdict(dict)
        self.profile_files: dict[tuple[Attempt, str, str], Path] = {}
        # Each case and variant that was to run on a host, with its profiled runs there.
        self.profiled: dict[Sample, list[model.ProfileFile]] = {}
        for boot, path in self.folder.attempts():
            if boot.host in self.hosts:
                self._index(boot, path)
        self.fingerprints = {boot: fingerprint(state) for boot, state in self.states.items()}

    def _index(self, boot: Attempt, trial: Path) -> None:
        if state := read_state(trial):
            self.states[boot] = state
        for workload, case, path in run_files(trial):
            if path.stem.isdecimal():
                self.run_files[boot, workload, case][int(path.stem)] = path
            elif path.stem == PROFILE:
                self.profile_files[boot, workload, case] = path

    def targets(self) -> list[HostRecord]:
        # A target on which every variant was skipped may be absent from the schedule.
        idle = [name for name, host in self.hosts.items() if host.skipped]
        names = dict.fromkeys([*self.schedule.hosts, *idle])
        return [self.hosts[name] for name in names if name in self.hosts]

    def _confidence(self, variant: str, early: bool) -> float:
        level, plan, remedies = model.DEFAULT_CONFIDENCE, self.manifest.looks, self.manifest.remedies
        if plan:
            level = plan.confidence if early else plan.last_confidence or plan.confidence
        # The best of several remedies is picked afterwards, so their intervals must all hold at once.
        return 1 - (1 - level) / len(remedies) if variant in remedies else level

    def samples(self, at_look: bool) -> Iterator[Sample]:
        for host, (workload, plan) in product(self.targets(), self.manifest.workloads.items()):
            for (case, spec), variant in product(plan.cases.items(), self.manifest.variants):
                primary = "latency_mean" if spec.rate and spec.primary in SET_BY_RATE else spec.primary
                unit, better = usual_direction(primary)
                stopped_after = self.drops.stopped_after(host.host_class, variant, workload)
                blank = Sample(
                    host.host, "1", variant, workload, case, primary, unit=unit, better=better,
                    primary=True, valid=False, host_class=host.host_class, emulated=host.emulated,
                    confidence=self._confidence(variant, at_look or bool(stopped_after)),
                    stopped_after=stopped_after,
                )  # fmt: skip
                if variant in host.skipped:
                    yield blank._replace(outcome=RunOutcome.SKIPPED, reason=host.skipped[variant])
                else:
                    self.profiled[blank] = []
                    runs = list(self._runs(blank))
                    enough_ticks = rows.enough_ticks([run for _, run in runs])
                    if enough_ticks is False and (workload, case) in self.rates:
                        self.too_idle.append(case_label(workload, case))
                    yield from rows.of_runs(runs, bool(enough_ticks))

    def _runs(self, blank: Sample) -> Iterator[tuple[Sample, JudgedRun]]:
        for block, order in enumerate(self.schedule.hosts.get(blank.host, []), 1):
            if blank.variant not in order:
                continue
            trial = Trial(blank.host, block, blank.variant)
            fates = history.fates(self.replay, trial, blank.workload, blank.host in self.failed_hosts)
            for attempt, fate in fates.items():
                boot = Attempt(*trial, attempt)
                if self._was_dropped(blank, boot, fate):
                    continue
                if fate.outcome == RunOutcome.NOT_RUN and boot[:2] in self.replaced:
                    continue
                row = blank._replace(
                    block=str(block),
                    outcome=fate.outcome,
                    state=self.fingerprints.get(boot, ""),
                    cpu_count=(self.states[boot].cpu_count or 0) if boot in self.states else 0,
                    turn=self.turns.get(boot[:2], 0) if self.manifest.looks else 0,
                )
                files = self.run_files.get((boot, blank.workload, blank.case), {})
                planned = self.drops.runs.get(boot) or self.manifest.runs
                if fate.outcome in model.SUPERSEDED:
                    # A failure is on record even when it left no file.
                    planned = int(fate.outcome == RunOutcome.RETRIED)
                numbers = sorted({*range(1, planned + 1), *files})
                runs = {number: self._judge(files.get(number), fate, row, boot) for number in numbers}
                yield from ((row._replace(run=str(number)), run) for number, run in runs.items())
                profile = self.profile_files.get((boot, blank.workload, blank.case))
                if profile and row.state and not fate.reason:
                    valid = [metric for run in runs.values() if not run.faults for metric in run.metrics]
                    ordinary = tuple(m.value for m in valid if m.name == row.metric)
                    self.profiled[blank].append(model.ProfileFile(row.host, profile, ordinary))

    def _was_dropped(self, blank: Sample, boot: Attempt, fate: Fate) -> bool:
        """What a look made needless is neither missing nor failed."""
        if self.drops.left_out(boot, blank.workload) and fate.reason:
            return True
        if fate.outcome != RunOutcome.NOT_RUN:
            return False
        variants = [blank.variant]
        if blank.variant == self.manifest.baseline:
            variants = [variant for variant in self.manifest.variants if variant != blank.variant] or variants
        stops = [self.drops.stopped_after(blank.host_class, variant, blank.workload) for variant in variants]
        return all(stops) and not 0 < self.turns.get(boot[:2], 0) <= max(stops)

    def _judge(self, path: Path | None, fate: Fate, row: Sample, boot: Attempt) -> JudgedRun:
        case = row.workload, row.case
        missing = JudgedRun(faults=("its file is missing",))
        run = judge_file(path, row.metric, self.rates.get(case)) if path else missing
        if run.rate:
            self.rates[case] = run.rate
        for tool, version in run.tools.items():
            self.tools[tool].add(version or "version not given")
        if fate.reason or not row.state:
            fault = fate.reason or "its boot has no proof of state"
            return replace(run, faults=(fault,), only_pace_lost=False)
        if self.unsettled and run.metrics:
            unsettled = Metric("target_unsettled", 100 * (boot in self.unsettled), "%", "lower")
            return replace(run, metrics=(*run.metrics, unsettled))
        return run

    def notes(self) -> Iterator[str]:
        manifest = self.manifest
        if manifest.looks:
            points = ", ".join(map(str, manifest.looks.blocks))
            level, last = manifest.looks.confidence, manifest.looks.last_confidence
            levels = f"{100 * level:g}%" + (f" there and {100 * last:g}% at its end" if last else "")
            yield (
                f"The campaign was free to stop at its looks (after {points} blocks), so its intervals are "
                f"widened to {levels}, which keeps false alarms to 5%."
            )
        if any(
            (one.runs or manifest.runs) * one.length < manifest.runs
            for one in self.replay.of(events.TrialStarted)
        ):
            yield "Later boots had fewer or shorter runs, since more would not have been worth the time."
        if len(manifest.remedies) > 1:
            yield f"Each remedy's intervals allow for picking the best of {len(manifest.remedies)}."
        if tuning := str(manifest.tuning):
            yield f"Every trial was tuned alike: {tuning}. Hosts that are not tuned so may differ."
        for (host_class, workload), params in self.loads.items():
            load = ", ".join(f"{name}: {value}" for name, value in params.items())
            where = f" on {host_class}" * (len({self.classes[h] for h in self.schedule.hosts}) > 1)
            yield f"The load of {workload}{where} was sized from the hosts, and kept in every trial ({load})."
        for name, variant in manifest.variants.items():
            if variant.microcode:
                yield f"{name} was given the microcode {variant.microcode}."
        for name, block in sorted(self.replaced):
            yield f"{name} failed in block {block}. Its class still has {manifest.blocks} complete blocks."
        yield from history.notes(self.replay)
        for host in self.hosts.values():
            yield from (f"Preflight on {host.host}: {warning}" for warning in host.warnings)
        for label in self.too_idle:
            yield (
                f"{label}: at this rate a run used under {rows.MIN_BUSY_TICKS} clock ticks of a target, too "
                "few to give CPU for each operation. Lengthen the run or raise the rate."
            )

    def proven_boots(self) -> Iterator[model.ProvenBoot]:
        for boot in (event.of_attempt for event in self.replay.of(events.TrialBooted)):
            if state := self.states.get(boot):
                settings = partial(self.folder.read_settings, boot)
                yield model.ProvenBoot(self.classes[boot.host], boot.host, boot.variant, state, settings)

    def bisect_record(self) -> model.BisectRecord:
        host, order = next(iter(self.schedule.hosts.items()))
        over = takewhile(
            lambda block: all(self.replay.trial(Trial(host, block[0], name)).ending for name in block[1]),
            enumerate(order, 1),
        )
        story = self.replay.host(host)
        failures = story.of(events.TrialFailed)
        given_up = {
            e.variant for e in failures if e.kind == FailureKind.ABANDONED or not story.has_booted(e.variant)
        }
        blocks = tuple(tuple(names) for _, names in over)
        return model.BisectRecord(self.manifest, blocks, frozenset({*given_up, *self.hosts[host].skipped}))

    def state_tables(self) -> Iterator[StateTable]:
        for host_class, own in grouped((self.classes[boot.host], boot) for boot in self.states).items():
            boots = grouped((boot.variant, self.states[boot]) for boot in own)
            shown = (
                name for name in self.manifest.variants if name in boots and name not in self.only_screened
            )
            if ordered := {variant: boots[variant] for variant in shown}:
                yield state_table(host_class, ordered)

    def profile_plans(self) -> Iterator[model.ProfilePlan]:
        """Which profiled runs the folder holds, and why it lacks the others. Their stacks are read later."""
        cases = grouped(((row.host_class, row.workload, row.case, row.variant), row) for row in self.profiled)
        for key, own in cases.items():
            others = self.manifest.workloads.keys() - {own[0].workload}
            absence = history.why_no_profile(self.replay, {row.host for row in own}, others)
            files = tuple(file for row in own for file in self.profiled[row])
            yield model.ProfilePlan(*key, own[0].metric, own[0].better, files, absence)

    def record(self) -> model.CampaignRecord:
        idle = {host for host, blocks in self.schedule.hosts.items() if not blocks} - self.failed_hosts
        campaign = self.folder.campaign_file
        return model.CampaignRecord(
            manifest=self.manifest,
            seed=self.schedule.seed,
            campaign=campaign.read_text("utf-8-sig", errors="replace") if campaign.is_file() else "",
            targets=tuple(host.host for host in self.targets() if host.skipped or host.host not in idle),
            load_hosts=tuple(name for name, host in self.hosts.items() if host.role == "loadgen"),
            tools={tool: tuple(sorted(versions)) for tool, versions in sorted(self.tools.items())},
            workloads={
                name: (
                    [plan.params | load for (_, of), load in sorted(self.loads.items()) if of == name]
                    or [plan.params],
                    plan.digest,
                )
                for name, plan in self.manifest.workloads.items()
            },
        )
