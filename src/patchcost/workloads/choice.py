"""Choose a workload and its parameters, refusing now what would fail on a host."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from pydantic import ValidationError

from patchcost.support.yamlfile import Place, YamlFile
from patchcost.workloads import catalogue, params, sizing, templates
from patchcost.workloads.model import Definition
from patchcost.workloads.plan import plan
from patchcost.workloads.workload import Workload
from patchcost_analysis.inputs.errors import InputError
from patchcost_analysis.inputs.suggestions import suggestion

_SITE = {**dict.fromkeys(catalogue.SITE_VARIABLES[:-1], "x"), "port": 1, "dial_port": 1}
_FAULTS = (TemplateError, ArithmeticError, TypeError, ValueError)
_NUMBERS = ("space_mib", "open_files", "start_seconds", "limit_seconds", "rate")
_EXPRESSIONS = ("when", "holds")
_NOT_TEMPLATES = (
    "description",
    "params",
    "presets",
    "smoke",
    "extract",
    "vars",
    "settings",
    "message",
    "sizing",
)


class ChoiceError(Exception):
    def __init__(self, problems: list[tuple[Place, str]]) -> None:
        super().__init__("; ".join(f"{place[-1]}: {text}" if place else text for place, text in problems))
        self.problems = problems


def _texts(data: object, place: Place = ()) -> Iterator[tuple[Place, str]]:
    if isinstance(data, str):
        yield place, data
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            if key not in _NOT_TEMPLATES:
                yield from _texts(value, (*place, key))


def _template_problems(workload: Workload, document: YamlFile) -> Iterator[tuple[Place, str]]:
    """Each template that cannot be rendered, with its place."""
    for place, text in _texts(document.data):
        case = str(place[1]) if place[0] == "cases" else workload.cases[0]
        try:
            if place[-1] in _EXPRESSIONS:
                templates.holds(text, workload.params)
            elif place[-1] in _NUMBERS:
                int(workload.for_case(case, text))
            else:
                workload.for_case(case, text, **_SITE)
        except _FAULTS as error:
            yield place, str(error).replace("invalid literal for int() with base 10", "not a whole number")


def _render_everything(workload: Workload, document: YamlFile) -> list[str]:
    """Render everything once, and return the messages of the rules that do not hold."""
    definition = workload.definition
    try:
        if broken := workload.broken_rules:
            return broken
        plan(workload, _SITE)
        _ = workload.space_mib, workload.directory, workload.artifacts("target"), workload.artifacts("client")
    except ValidationError as error:
        document.refuse([(("artifacts",), detail["msg"]) for detail in error.errors()])
    except _FAULTS as error:
        document.refuse(list(_template_problems(workload, document)))
        raise InputError(f"{workload.folder}: a template there cannot be used: {error}") from None
    if workload.render(definition.client) not in ("loadgen", "target"):
        document.refuse([(("client",), "should be `loadgen` or `target`")])
    return []


def _with_working_defaults(workload: Workload, document: YamlFile) -> Workload:
    """Until the hosts are known the defaults stand, unless they do not go with what the campaign gave."""
    try:
        sized = sizing.load_for(workload, sizing.SMALL_HOSTS)
    except _FAULTS as error:
        document.refuse([(("sizing",), str(error))])
        raise
    # A rule that cannot be rendered is reported with its place later.
    with contextlib.suppress(*_FAULTS):
        if workload.broken_rules:
            return workload.with_params(sized)
    return workload


def _locate_files(definition: Definition, chosen: dict[str, Any], beside: Path) -> None:
    for name in (name for name, param in definition.params.items() if param.file and chosen[name]):
        chosen[name] = str((beside / Path(chosen[name]).expanduser()).resolve())
        if not Path(chosen[name]).exists():
            raise ChoiceError([(("params", name), f"{chosen[name]} does not exist")])


def choose(
    use: str,
    given: Mapping[str, object] | None = None,
    name: str | None = None,
    beside: Path | None = None,
    smoke: bool = False,
) -> Workload:
    """`beside` is the campaign's folder, where the user's own workloads and files are."""
    folders = catalogue.folders(beside)
    if use not in folders:
        raise ChoiceError([((), f"`{use}` is not a workload. {suggestion(use, folders)}")])
    definition, document = catalogue.read(folders[use])
    if problems := list(params.problems(definition, given or {})):
        raise ChoiceError([(("params", key), text) for key, text in problems])
    stated = params.stated(definition, given or {}, smoke)
    chosen = params.defaults(definition) | stated
    if not chosen["cases"]:
        raise ChoiceError([(("params",), "name the `cases` to measure")])
    _locate_files(definition, chosen, beside or Path.cwd())
    unsized = tuple(key for key in definition.sizing if key not in stated)
    workload = _with_working_defaults(
        Workload(name or use, folders[use], definition, chosen, unsized, "seconds" in stated), document
    )
    if broken := _render_everything(workload, document):
        raise ChoiceError([(("params",), message) for message in broken])
    return workload
