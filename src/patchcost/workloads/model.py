"""The keys of workload.yml. Commands and files are Jinja templates over the parameters and the site.

The JSON Schema and the reference table in docs/reference/keys.md are generated from these.
"""

from typing import Any, Literal

from pydantic import Field

from patchcost.support.yamlfile import Strict
from patchcost.workloads.artifacts import Source

Side = Literal["target", "client"]
Value = bool | int | float | str
ANY_CASE = "*"


class Param(Strict):
    """A parameter. Its type is its default's."""

    default: Value = Field(description="Its value when the campaign gives none. This also sets its type.")
    description: str = Field("", description="For whoever reads the file.")
    min: float = Field(1, description="The least that a number may be.")
    pattern: str = Field(
        r"[\w./:@+=,-]*",
        description="What text must match, since it reaches a shell. If you widen it, use `quote`.",
    )
    file: bool = Field(False, description="It names a file or folder on the controller, from the campaign.")


class Tool(Strict):
    """A command that must be there, and the package that brings it in each family of distributions."""

    host: Literal["target", "client", "both"] = Field(description="Where it is needed.")
    version: str = Field("", description="A command that prints its version, which is saved with each run.")
    packages: dict[str, str | list[str]] = Field(
        {}, description="`Debian`, `RedHat` or `Suse` → a package, or several to take the first offered of."
    )
    aliases: list[str] = Field([], description="Other names that a distribution may give the command.")
    settings: dict[str, dict[str, str]] = Field(
        {}, description="Family → path → text: files that tame the installation, removed on restoring."
    )
    when: str = Field("true", description="A Jinja expression over the parameters.")


class Artifact(Source):
    """Fetched on the controller, and unpacked in a folder of its name inside the workload's."""

    host: Side = Field(description="Where it is needed.")
    when: str = Field("true", description="A Jinja expression over the parameters.")


class Rule(Strict):
    """A Jinja expression over the parameters that must hold."""

    holds: str
    message: str


class Check(Strict):
    """A command for the client, which must succeed before any load."""

    command: str = Field(description="Tried again for `start_seconds`.")
    answer: str | None = Field(None, description="What it must print.")
    hint: str = Field("", description="What to tell the user when it fails.")


class Case(Strict):
    """One thing that a workload measures."""

    primary: str = Field("", description="The metric that is judged. Default: `throughput`, or the first.")
    vars: dict[str, Value] = Field({}, description="Further variables for the templates.")
    load: str | None = Field(None, description="Replaces the workload's.")
    warmup: str | None = Field(None, description="Replaces the workload's.")
    results: str | None = Field(None, description="Replaces the workload's.")
    extract: dict[str, Any] | None = Field(None, description="Replaces the workload's, or its `reader`.")
    limit_seconds: str | int | None = Field(None, description="Replaces the workload's.")
    server: str | None = Field(None, description="Replaces the workload's, while this case is measured.")
    select: str = Field("", description="The case to take from an output that holds several.")
    rate: str | int = Field(0, description="The operations a second that are offered, if that is fixed.")
    background: str = Field("", description="A command that loads the target all through the case.")


class Definition(Strict):
    """A patchcost workload."""

    description: str = Field("", description="For whoever reads the file.")
    client: str = Field("loadgen", description="Where the load runs: `loadgen` or `target`.")
    shell: Literal["sh", "powershell"] = Field("sh", description="`powershell` is for Windows targets.")
    params: dict[str, Param] = Field({}, description="What a campaign may set.")
    presets: dict[str, dict[str, Value]] = Field(
        {}, description="Name → parameters, for the parameter `preset`. A campaign's own values win."
    )
    smoke: dict[str, Value] = Field({}, description="Parameters under `--smoke`, besides short runs.")
    sizing: dict[str, str] = Field(
        {},
        description="Parameter → a template that sizes it from the hosts, unless the campaign gives it.",
    )
    rules: list[Rule] = Field([], description="What must hold between parameters: `holds` and `message`.")
    tools: dict[str, Tool] = Field({}, description="Command → where it is needed, and its packages.")
    path: list[str] = Field([], description="More folders to find commands in; patterns are expanded.")
    artifacts: dict[str, Artifact] = Field({}, description="Name → what to fetch and push.")
    directory: str = Field("", description="Where its folder on the target goes. Default: the state folder.")
    space_mib: str | int = Field(0, description="The room that it needs there.")
    measures_disk: bool = Field(False, description="Warn when that folder is not on a real disk.")
    open_files: str | int = Field(0, description="The descriptors that its server and client need.")
    files: list[str] = Field([], description="For the target: NAME, from NAME or the template NAME.j2.")
    client_files: list[str] = Field([], description="The same, for the client.")
    setup: str = Field(
        "", description="Run once on the target, as root. `$UNPRIVILEGED CMD` runs as `nobody`."
    )
    client_setup: str = Field("", description="Run once where the client runs.")
    server: str = Field("", description="A server that stays in the foreground. It runs as `nobody`.")
    start: str = Field("", description="Or: a command, run as root, that starts a server and returns.")
    stop: str = Field("", description="What stops that server. Restoring runs it too.")
    service: str = Field(
        "", description="Or: a service of the host's, started and stopped only if it is down."
    )
    self_contained: bool = Field(
        False, description="All its work on the target is done by `server`, `load` and their child processes."
    )
    parallel_clients: bool = Field(
        False,
        description="Several load hosts may each run `load` at once, for `seconds`, and their rates add up.",
    )
    start_seconds: str | int = Field(20, description="How long the server may take to answer.")
    checks: list[Check] = Field([], description="Run in every trial, before any load.")
    cases: dict[str, Case] = Field(
        {"default": Case()}, min_length=1, description='Name → case. `"*"` stands for any other name.'
    )
    load: str = Field("", description="The client. It runs for `seconds`, and prints its results.")
    warmup: str | None = Field(None, description="Before each case's runs. Default: `load`. Empty: none.")
    results: str = Field("", description="A command that prints the results, after the counters are read.")
    limit_seconds: str | int = Field(0, description="For a `load` with no set length: when to give up on it.")
    pilot_operations: int | None = Field(
        None,
        ge=1,
        description="For a client that takes a count, `$OPERATIONS`: the one that the warm-up starts from.",
    )
    reader: str = Field("", description="A built-in reader for the output.")
    extract: dict[str, Any] | None = Field(None, description="Or: regular expressions or JSON paths.")

    def case(self, name: str) -> Case:
        return self.cases[name if name in self.cases else ANY_CASE]

    @property
    def all_params(self) -> dict[str, Param]:
        """Its own parameters, and those that every workload has."""
        named = ",".join(name for name in self.cases if name != ANY_CASE)
        common = {
            "seconds": Param(default=30, description="The length of a run."),
            "warmup_seconds": Param(default=5, description="Load before each case's runs, not measured."),
            "cases": Param(default=named, description="The cases to measure, with commas."),
        }
        if self.presets:
            names = ", ".join(f"`{name}`" for name in self.presets)
            common["preset"] = Param(default="", description=f"A set of parameters: {names}.")
        return {**common, **self.params}
