"""The JSON files of a results folder, as they are written and read. Keys that are not known are ignored."""

from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    model_validator,
)

from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.results.files import FORMAT, read_object

# Empty in Python, and null in a file.
Text = Annotated[
    str,
    BeforeValidator(lambda text: "" if text is None else text),
    PlainSerializer(lambda text: text or None, when_used="json"),
]
# Host → its blocks, each the names of its variants in order.
Schedule = dict[str, list[list[str]]]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, data: Any) -> Any:
        if not isinstance(data, dict) or None not in data.values():
            return data
        defaults = {name: one.default for name, one in cls.model_fields.items() if not one.is_required()}
        return {k: defaults[k] if v is None else v for k, v in data.items() if v is not None or k in defaults}

    def to_json(self) -> dict[str, Any]:
        """The keys that it was given, so that an optional key stays out of the file."""
        return self.model_dump(mode="json", exclude_unset=True)


class VariantRecord(Model):
    description: str = ""
    boot_args: list[str] = []
    remove_args: list[str] = []
    sysctl: dict[str, str] = {}
    sysfs: dict[str, str] = {}  # by whole path, with debugfs
    control: bool = False
    kernel: Text = ""
    microcode: Text = ""
    exposes: list[str] = []
    combines: list[str] = []  # in a screening: the variants whose switches it has


class CaseRecord(Model):
    primary: str = "throughput"
    rate: float | None = Field(None, gt=0)


class WorkloadRecord(Model):
    use: str = ""
    params: dict[str, Any] = {}
    cases: dict[str, CaseRecord] = Field(min_length=1)
    digest: str = ""


class LookPlan(Model):
    blocks: list[Annotated[int, Field(ge=1)]] = Field(min_length=1)
    confidence: float = Field(ge=0.5, le=0.999999)
    # For what no look stopped. A plan without it has one level, gives up on nothing, and keeps its runs.
    last_confidence: float | None = Field(None, ge=0.5, le=0.999999)

    @property
    def points(self) -> list[int]:
        """The blocks before the first that can decide are looked at too, but only to choose the runs."""
        return [*range(1, self.blocks[0]), *self.blocks] if self.last_confidence else self.blocks


class BisectPlan(Model):
    """The manifest's variants are the candidates, in order."""

    metric: Text = ""
    max_boots: int = Field(ge=1)


class TuningRecord(Model):
    governor: str = ""
    turbo: bool | None = None
    pin: str = ""

    def __str__(self) -> str:
        parts = [
            self.governor and f"governor {self.governor}",
            "" if self.turbo is None else f"turbo {'on' if self.turbo else 'off'}",
            self.pin and f"pinned to CPUs {self.pin}",
        ]
        return ", ".join(filter(None, parts))


class Manifest(Model):
    format: int = FORMAT
    id: str = ""
    name: str
    created: str = ""
    patchcost: str = ""
    inventory: list[str] = []
    access: dict[str, Any] = {}
    campaign_folder: str = ""
    boot: str = "auto"
    baseline: str
    margin_pct: float = Field(2.0, ge=0, lt=100)
    blocks: int | str = 0
    looks: LookPlan | None = None
    bisect: BisectPlan | None = None
    remedies_for: Text = ""
    tuning: TuningRecord = TuningRecord()
    runs: int = Field(1, ge=1, le=10_000)
    attribution: bool = False
    profile: bool = False
    smoke: bool = False
    as_is: bool = False
    baseline_only: bool = False
    rehearse: bool = False
    variants: dict[str, VariantRecord]
    workloads: dict[str, WorkloadRecord]

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        if self.baseline not in self.variants:
            raise ValueError(f"the baseline {self.baseline!r} is not among the variants")
        if self.remedies_for and self.remedies_for not in self.variants:
            raise ValueError(f"`remedies_for`, {self.remedies_for!r}, is not among the variants")
        if unknown := set(self.screened) - self.variants.keys():
            raise ValueError(f"{min(unknown)!r}, which a variant combines, is not among the variants")
        if not self.workloads and not self.rehearse:
            raise ValueError("it has no workloads")
        return self

    @property
    def screened(self) -> list[str]:
        """The variants that are booted in pairs."""
        return list(dict.fromkeys(name for variant in self.variants.values() for name in variant.combines))

    @property
    def wholes(self) -> list[str]:
        """In a screening, those that switch off all that the screened ones do."""
        others = {self.baseline, *self.screened}
        return [
            name for name, one in self.variants.items() if not (name in others or one.control or one.combines)
        ]

    @property
    def remedies(self) -> list[str]:
        given = (self.baseline, self.remedies_for) if self.remedies_for else self.variants
        return [name for name, variant in self.variants.items() if name not in given and not variant.control]


class ScheduleRecord(Model):
    seed: int | None = None
    hosts: Schedule


class State(Model):
    """The state of a running kernel, which every trial records."""

    boot_id: str = ""
    kernel: str
    arch: str = ""
    cmdline: str = ""
    args: list[str] = []
    pti: bool | None = None
    pcid: bool | None = None
    vulnerabilities: dict[str, Text] = {}
    cpu_model: Text = ""
    cpu_flags: list[str] = []
    cpu_count: int | None = None
    microcode: Text = ""
    hypervisor: Text = ""
    governor: Text = ""
    turbo: bool | None = None
    os: Text = ""
    sysctl: dict[str, Text] = {}
    sysfs: dict[str, str] = {}


class BootSettings(Model):
    """All else about a boot that may explain a cost."""

    files: dict[str, str] = {}  # under /proc/sys and /sys
    modules: list[str] = []
    config: str = Field("", pattern="^[0-9a-f]*$")  # the name of its file in `configs`


class HostRecord(Model):
    """A host as preflight first found it."""

    host: str
    role: str = "target"
    host_class: str = ""
    emulated: bool = False
    boot_method: str | None = None
    state: State = State(kernel="")
    kernels: dict[str, dict[str, Any]] = {}
    skipped: dict[str, str] = {}
    warnings: list[str] = []


class Stacks(Model):
    tool: str = ""
    hertz: float | None = Field(None, gt=0)
    stacks: str = ""
    problem: Text = ""


class ClientRun(Model):
    """One load host's part in a run, or the client's on the target."""

    client: Text = ""
    exit_status: int
    stdout: str = ""
    stderr: str = ""
    client_before: Text = ""
    client_after: Text = ""
    client_threads: Text | list[str] = ""
    client_devices_before: Text = ""
    client_devices_after: Text = ""


class Run(ClientRun):
    host: str = ""
    block: int = 0
    variant: str = ""
    attempt: int = 0
    sizing: bool = False
    workload: str = ""
    case: str = ""
    run: int = 0
    time: str = ""
    reader: str
    command: str = ""
    seconds: float | None = None
    operations: float | None = None
    rate: float | None = Field(None, ge=0)
    extract: dict[str, Any] | None = None
    select: str = ""
    background: bool = False
    tools: dict[str, str | None] = {}
    problems: list[str] = []
    ticks: int = Field(100, gt=0)
    served: int | None = Field(None, ge=0)
    pin: str = ""
    target_idle: Text = ""
    target_before: str = ""
    target_after: str = ""
    target_devices_before: str = ""
    target_devices_after: str = ""
    more_clients: list[ClientRun] = []
    profile: Stacks | None = None


class Profiled(Model):
    """Where there is no profile, its file may lack the run's keys."""

    profile: Stacks


M = TypeVar("M", bound=Model)


def validate(model: type[M], data: dict[str, Any], place: object) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise InputError(f"{place}: {key + ': ' if key else ''}{first['msg']}") from error


def load(model: type[M], path: Path) -> M:
    return validate(model, read_object(path), path)
