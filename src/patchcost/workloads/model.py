"""The keys of workload.yml. Commands and files are Jinja templates over the parameters."""

from typing import Literal

from pydantic import Field

from patchcost.yamlfile import Strict

Side = Literal["target", "client"]


class Param(Strict):
    """Its type is its default's."""

    default: bool | int | str
    description: str
    min: int = 1
    # Values reach a shell, so text has to match this.
    pattern: str = r"[\w./:@+=,-]*"


class Tool(Strict):
    """A command that must be there, and the package that brings it in each family of distributions."""

    host: Side
    version: str
    packages: dict[str, str] = Field(default_factory=dict)


class Rule(Strict):
    """A Jinja expression over the parameters that must hold."""

    holds: str
    message: str


class Check(Strict):
    """A command for the client, and what it must print."""

    command: str
    answer: str


class Case(Strict):
    primary: str = "throughput"
    vars: dict[str, str] = Field(default_factory=dict)


class Definition(Strict):
    description: str
    reader: str
    client: Literal["loadgen", "target"]
    params: dict[str, Param]
    rules: list[Rule] = Field(default_factory=list)
    tools: dict[str, Tool]
    # Where its folder on the target goes; empty for patchcost's state folder.
    directory: str = ""
    space_mib: str = "0"
    open_files: str = "0"
    files: list[str] = Field(default_factory=list)
    setup: str = ""
    server: str = ""
    checks: list[Check]
    cases: dict[str, Case]
    load: str
    # For a client that takes a count, $OPERATIONS, instead of a time: the count of a first, short run.
    pilot_operations: int | None = None
