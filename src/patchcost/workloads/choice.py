"""A workload with its parameters chosen, and the plan that the roles carry out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from patchcost import paths, yamlfile
from patchcost.workloads.model import Definition, Param, Side, Tool
from patchcost.yamlfile import Place, boolean_message, suggestion

_JINJA = SandboxedEnvironment(undefined=StrictUndefined, keep_trailing_newline=True)
_compiled = cache(_JINJA.from_string)


class ChoiceError(Exception):
    def __init__(self, problems: list[tuple[Place, str]]) -> None:
        super().__init__("; ".join(f"{place[-1]}: {text}" if place else text for place, text in problems))
        self.problems = problems


@dataclass(frozen=True)
class Workload:
    name: str
    folder: Path
    definition: Definition
    params: dict[str, Any]

    def render(self, template: str, **more: object) -> str:
        return _compiled(template).render({**self.params, **more})

    @property
    def use(self) -> dict[str, Any]:
        """As a campaign file or a playbook's variable would name it."""
        return {"use": self.folder.name, "name": self.name, "params": self.params}

    @property
    def needs_load_host(self) -> bool:
        return self.definition.client == "loadgen"

    @property
    def cases(self) -> list[str]:
        return str(self.params["cases"]).split(",")

    @property
    def directory(self) -> str:
        return self.render(self.definition.directory).rstrip("/")

    @property
    def space_mib(self) -> int:
        return int(self.render(self.definition.space_mib))

    @property
    def open_files(self) -> int:
        return int(self.render(self.definition.open_files))

    def seconds(self, runs: int) -> float:
        """The time under load in one trial."""
        return float(len(self.cases) * (self.params["warmup_seconds"] + runs * self.params["seconds"]))

    def tools(self, side: Side) -> dict[str, Tool]:
        """What the target needs, or the load host."""
        return {
            name: tool
            for name, tool in self.definition.tools.items()
            if (tool.host if self.needs_load_host else "target") == side
        }

    def plan(self, **site: object) -> dict[str, Any]:
        """Every command and file, for a site: `work`, `bind`, `port`, `address`, `dial_port`, `secret`."""
        definition = self.definition

        def load(case: str, seconds: int) -> str:
            return self.render(
                definition.load, **site, **definition.cases[case].vars, case=case, seconds=seconds
            )

        return {
            "name": self.name,
            "work": site["work"],
            "reader": definition.reader,
            "remote_client": self.needs_load_host,
            "open_files": self.open_files,
            "seconds": self.params["seconds"],
            "warmup_seconds": self.params["warmup_seconds"],
            "pilot_operations": definition.pilot_operations,
            "files": {
                name: self.render((self.folder / f"{name}.j2").read_text(), **site)
                for name in definition.files
            },
            "setup": self.render(definition.setup, **site),
            "server": self.render(definition.server, **site),
            "checks": [
                {"command": self.render(check.command, **site), "answer": self.render(check.answer, **site)}
                for check in definition.checks
            ],
            "cases": [
                {
                    "name": case,
                    "warmup": load(case, self.params["warmup_seconds"]),
                    "load": load(case, self.params["seconds"]),
                }
                for case in self.cases
            ],
            "versions": {
                side: "\n".join(f"{name} {tool.version}" for name, tool in self.tools(side).items())
                for side in ("target", "client")
            },
        }


@cache
def bundled() -> dict[str, Definition]:
    files = sorted(paths.WORKLOADS.glob("*/workload.yml"))
    return {file.parent.name: yamlfile.read(file).validate(Definition) for file in files}


def params_of(definition: Definition) -> dict[str, Param]:
    """The workload's own parameters, and those that every workload has."""
    return {
        "seconds": Param(default=30, description="The length of a run."),
        "warmup_seconds": Param(default=5, description="Load before each case's runs, not measured."),
        "cases": Param(default=",".join(definition.cases), description="The cases to measure, with commas."),
        **definition.params,
    }


def _value_problem(param: Param, value: object) -> str | None:
    if isinstance(value, bool) and isinstance(param.default, str):
        return boolean_message(value)
    if not isinstance(value, type(param.default)) or isinstance(value, bool) != isinstance(
        param.default, bool
    ):
        kind = {bool: "true or false", int: "a whole number", str: "text"}[type(param.default)]
        return f"should be {kind}, not {value!r:.60}"
    if isinstance(value, int) and not isinstance(value, bool) and value < param.min:
        return f"should be at least {param.min}"
    if isinstance(value, str) and not re.fullmatch(param.pattern, value, re.ASCII):
        return f"{value!r:.60} is not allowed here: it must match {param.pattern}"
    return None


def _param_problems(definition: Definition, given: Mapping[str, object]) -> Iterator[tuple[Place, str]]:
    known = params_of(definition)
    for name, value in given.items():
        if name not in known:
            yield ("params", name), f"unknown parameter. {suggestion(name, known)}"
        elif problem := _value_problem(known[name], value):
            yield ("params", name), problem
        elif name == "cases":
            cases = str(value).split(",")
            for case in cases:
                if case not in definition.cases:
                    yield ("params", name), f"`{case}` is not a case. {suggestion(case, definition.cases)}"
            if len(set(cases)) < len(cases):
                yield ("params", name), "a case is named twice"


def choose(use: str, params: Mapping[str, object] | None = None, name: str | None = None) -> Workload:
    if use not in bundled():
        raise ChoiceError([((), f"`{use}` is not a workload. {suggestion(use, bundled())}")])
    definition = bundled()[use]
    if problems := list(_param_problems(definition, params or {})):
        raise ChoiceError(problems)
    chosen = {**{key: param.default for key, param in params_of(definition).items()}, **(params or {})}
    if broken := [rule for rule in definition.rules if not _JINJA.compile_expression(rule.holds)(chosen)]:
        raise ChoiceError([(("params",), rule.message) for rule in broken])
    return Workload(name or use, paths.WORKLOADS / use, definition, chosen)
