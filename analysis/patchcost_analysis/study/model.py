"""A study: samples, and what is needed to judge them. Every kind of input is loaded into one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

import pandas as pd

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.inputs.suggestions import same_names
from patchcost_analysis.results.models import BootSettings, Manifest, State

DEFAULT_MARGIN_PCT = 2.0
DEFAULT_CONFIDENCE = 0.95
# Bundled workloads that loop over one operation. They show a mechanism, and no service works like them.
MICROBENCHMARKS = ("syscall", "kernel-entry")
# What `compare` calls its sides.
SIDES = ("before", "after")
CONTROL_SIDES = ("control before", "control after")
# Tool outputs name no host. Their blocks are named after their files.
UNNAMED_HOSTS = ("the host", "the control host")


class RunOutcome(StrEnum):
    """What became of a planned run."""

    RUN = "run"  # valid or not
    BAD_BOOT = "bad-boot"  # no boot, or the wrong state
    SKIPPED = "skipped"
    NOT_RUN = "not-run"
    INTERRUPTED = "interrupted"  # from an attempt that the controller did not finish
    RETRIED = "retried"  # from an attempt that failed, and was made again


# Rows of attempts that another attempt replaces. They stand beside the planned runs, not among them.
SUPERSEDED = (RunOutcome.INTERRUPTED, RunOutcome.RETRIED)


class Design(StrEnum):
    BLOCKS = "blocks"
    ATTRIBUTION = "attribution"
    AS_IT_STOOD = "as-it-stood"
    UNPAIRED = "unpaired"
    ONE_WAY = "one-way"

    @property
    def before_and_after(self) -> bool:
        """The sides were measured one after the other, and not in blocks."""
        return self in (Design.UNPAIRED, Design.ONE_WAY)


@dataclass(frozen=True, eq=False)
class OfCase:
    """The base of everything that is about one case of a workload, on one host class."""

    host_class: str
    workload: str
    case: str

    @property
    def key(self) -> tuple[str, str, str]:
        return self.host_class, self.workload, self.case

    @property
    def label(self) -> str:
        return case_label(self.workload, self.case)


def case_label(workload: str, case: str) -> str:
    return workload if case in ("", workload) else f"{workload} {case}"


@dataclass(frozen=True)
class StateRow:
    name: str
    values: tuple[str, ...]

    @property
    def differs(self) -> bool:
        return len(set(self.values)) > 1


@dataclass(frozen=True)
class StateTable:
    host_class: str
    variants: tuple[str, ...]
    boots: tuple[int, ...]
    rows: tuple[StateRow, ...]


@dataclass(frozen=True)
class ProvenBoot:
    host_class: str
    host: str
    variant: str
    state: State
    read_settings: Callable[[], tuple[BootSettings, str]]  # late, since a gate or a plan has no use for them


@dataclass(frozen=True)
class HostChange:
    """A fact of one host's state that differs across a one-way change."""

    host: str
    control: bool
    fact: str
    before: str
    after: str


@dataclass(frozen=True)
class StepTime:
    step: str
    workload: str
    seconds: float  # summed over the hosts
    times: int
    failed: int


@dataclass(frozen=True)
class CampaignRecord:
    """What it takes to repeat a campaign."""

    manifest: Manifest
    seed: int | None
    campaign: str
    targets: tuple[str, ...]
    load_hosts: tuple[str, ...]
    tools: Mapping[str, tuple[str, ...]]
    workloads: Mapping[str, object]  # equal in two campaigns when the workload was the same


@dataclass(frozen=True)
class BisectRecord:
    manifest: Manifest
    blocks: tuple[tuple[str, ...], ...]  # the variants of each block that is over
    given_up: frozenset[str]  # those that are not worth another try


@dataclass(frozen=True)
class ProfileFile:
    host: str
    path: Path
    ordinary: tuple[float, ...]  # the primary metric, in the valid runs of the same boot


@dataclass(frozen=True)
class ProfilePlan(OfCase):
    """A profile that the campaign set out to take."""

    variant: str
    metric: str
    better: str
    files: tuple[ProfileFile, ...]
    absence: str  # why, should there be no file


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    samples: pd.DataFrame  # with the columns of samples.table.Sample
    baselines: Mapping[str, str]  # each variant, in order, to its baseline; a baseline to itself
    margin_pct: float = DEFAULT_MARGIN_PCT
    tail_margin_pct: float | None = None  # as the user gave it
    precision_pct: float = DEFAULT_MARGIN_PCT  # the half-width for which a report counts the blocks needed
    controls: frozenset[str] = frozenset()
    design: Design = Design.BLOCKS
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    states: tuple[StateTable, ...] = ()
    exposes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    record: CampaignRecord | None = None
    smoke: bool = False  # shrunk to prove the set-up, so that its figures mean nothing
    unfinished: bool = False  # it stopped before its planned end
    rebooted: bool = True  # false where a host's samples of one side may all be from one boot
    # Each workload to the server that it drives, where that is a bundled one.
    servers: Mapping[str, str] = field(default_factory=dict)
    # Operations a second, for each workload and case whose client fixed the rate.
    rates: Mapping[tuple[str, str], float] = field(default_factory=dict)
    profiles: tuple[ProfilePlan, ...] = ()
    steps: tuple[StepTime, ...] = ()  # the longest first
    elapsed_seconds: float | None = None
    baseline_only: bool = False  # one side of a one-way change
    proofs: Mapping[str, Sequence[State]] = field(default_factory=dict)  # of each host's boots
    boots: tuple[ProvenBoot, ...] = ()
    changes: tuple[HostChange, ...] = ()
    bisect: BisectRecord | None = None
    remedies_for: str = ""  # the variant whose cost the others try to win back
    only_screened: frozenset[str] = frozenset()  # variants without blocks of their own to be compared in

    @property
    def pairs(self) -> list[tuple[str, str]]:
        pairs = ((baseline, variant) for variant, baseline in self.baselines.items() if variant != baseline)
        return [pair for pair in pairs if pair[1] not in self.only_screened]

    @property
    def repeatable(self) -> bool:
        """Whether more such samples would help: not from before a one-way change, nor from the same boot."""
        return self.design != Design.ONE_WAY and (self.rebooted or self.design != Design.UNPAIRED)

    def is_microbenchmark(self, workload: str) -> bool:
        """Also where the campaign gave a bundled one another name."""
        return self.servers.get(workload, workload) in MICROBENCHMARKS

    def with_baseline(self, name: str, source: object) -> "Study":
        matches = same_names(name, self.baselines)
        if len(matches) != 1:
            known = ", ".join(self.baselines)
            raise InputError(f"{source}: no variant is named {name!r}; the baseline can be one of: {known}")
        if self.bisect:
            raise InputError(
                f"{source}: a bisection compares each kernel with the one before it, not with a baseline"
            )
        if self.only_screened and matches[0] != self.baselines[matches[0]]:
            raise InputError(f"{source}: a screening compares its variants with its own baseline alone")
        if self.design == Design.ONE_WAY:
            if matches[0] != SIDES[0]:
                raise InputError(f"{source}: the baseline of a one-way change is always {SIDES[0]!r}")
            return self
        baselines = dict.fromkeys(self.baselines, matches[0])
        # Costs can be ranked only against the variant that has every mitigation on.
        ranked_wrongly = self.design == Design.ATTRIBUTION and baselines != self.baselines
        design = Design.BLOCKS if ranked_wrongly else self.design
        remedies_for = self.remedies_for if baselines == self.baselines else ""
        return replace(self, baselines=baselines, design=design, remedies_for=remedies_for)
