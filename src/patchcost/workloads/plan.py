"""Every command and file of a workload, rendered for one target, as the workload role takes them."""

import shlex
from collections.abc import Mapping
from typing import Any

from patchcost.workloads import catalogue
from patchcost.workloads.workload import Workload

Variables = Mapping[str, object]


def _calls(function: str, rows: list[list[str]]) -> str:
    """Shell that calls one of the role's functions for each row."""
    return "\n".join(shlex.join([function, *row]) for row in rows)


def _files(workload: Workload, names: list[str], site: Variables) -> str:
    rows = []
    for name in names:
        source = catalogue.source_of(workload.folder, name)
        text = source.read_text(encoding="utf-8")
        rows.append([name, workload.render(text, **site) if source.name != name else text])
    return _calls("put", rows)


def _checks(workload: Workload, site: Variables) -> str:
    rows = [
        [
            workload.render(text, **site)
            for text in (check.command, check.hint, check.answer)
            if text is not None
        ]
        for check in workload.definition.checks
    ]
    return _calls("check", [row for row in rows if row[0].strip()])


def _case(workload: Workload, name: str, site: Variables) -> dict[str, Any]:
    definition, case = workload.definition, workload.definition.case(name)
    seconds, warmup_seconds = workload.params["seconds"], workload.params["warmup_seconds"]

    def text(key: str, **more: object) -> str | None:
        template = getattr(definition, key, None) if getattr(case, key) is None else getattr(case, key)
        return None if template is None else workload.for_case(name, template, **site, **more).strip()

    warmup, limit = text("warmup", seconds=warmup_seconds), int(text("limit_seconds") or 0)
    extract = workload.extract(name)
    optional = {
        "extract": extract,
        "select": text("select"),
        "rate": workload.rate(name),
        "background": bool(text("background")),
    }
    return {
        "name": name,
        "warmup": text("load", seconds=warmup_seconds) if warmup is None else warmup,
        "load": text("load"),
        "results": text("results"),
        "background": text("background"),
        "limit": limit or max(seconds, warmup_seconds) * 5 + 60,
        "saved": {
            "case": name,
            "reader": "extract" if extract else workload.render(definition.reader),
            "command": text("load"),
            "seconds": None if limit else seconds,
            **{key: value for key, value in optional.items() if value},
        },
    }


def plan(workload: Workload, site: Variables) -> dict[str, Any]:
    """`site` gives catalogue.SITE_VARIABLES, but for `case`."""
    definition, remote = workload.definition, workload.needs_load_host
    commands = {
        key: workload.render(getattr(definition, key), **site).strip()
        for key in ("setup", "client_setup", "server", "start", "stop", "service")
    }
    files, client_files = definition.files, definition.client_files
    written = _files(workload, files if remote else files + client_files, site)
    cases = [_case(workload, name, site) for name in workload.cases]
    return {
        "name": workload.name,
        "work": site["work"],
        "client_work": site["client_work"],
        "remote_client": remote,
        "path": " ".join(definition.path),
        "open_files": workload.open_files,
        "seconds": workload.params["seconds"],
        "warmup_seconds": workload.params["warmup_seconds"],
        "start_seconds": int(workload.render(definition.start_seconds)),
        "pilot_operations": definition.pilot_operations,
        **commands,
        "starts": any(commands[key] for key in ("server", "start", "service")),
        # A server may have a port of its own instead.
        "listens_on": site["port"] if remote and str(site["port"]) in commands["server"] + written else "",
        "files": written,
        "client_files": _files(workload, client_files if remote else [], site),
        "checks": _checks(workload, site),
        "cases": cases,
        "limit": sum(case["limit"] for case in cases),
        "versions": {
            side: "\n".join(f"{name} {t.version}" for name, t in workload.tools(side).items() if t.version)
            for side in ("target", "client")
        },
    }


def idle_tags(made: Mapping[str, Any], profile: bool, safety_seconds: int) -> list[str]:
    """The tags of the role's tasks that would all be skipped for a plan."""
    background = any(case["background"] for case in made["cases"])
    open_ended = any(case["saved"]["seconds"] is None for case in made["cases"])
    needed = {
        "measured": not profile,
        "profiled": profile,
        "background": background,
        "long": open_ended or made["warmup_seconds"] * 10 > safety_seconds,
        "counted": made["pilot_operations"],
        "remote": made["remote_client"],
        "stops": made["starts"] or background,
    }
    return [tag for tag, used in needed.items() if not used]
