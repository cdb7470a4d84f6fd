"""Every command and file of a workload, rendered for one target, as the workload role takes them."""

import json
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from patchcost.workloads import catalogue
from patchcost.workloads.model import Side
from patchcost.workloads.workload import Workload

Variables = Mapping[str, object]
_MEETING_SECONDS = 1.5  # to reach one host


def meeting_seconds(clients: int) -> float:
    """Before several clients start together: the time to reach each, and then the target again."""
    return (clients > 1) * (clients + 1) * _MEETING_SECONDS


def _calls(workload: Workload, function: str, rows: list[list[str]]) -> str:
    """Shell that calls one of the role's functions for each row. PowerShell takes the rows themselves."""
    if workload.definition.shell == "powershell":
        # Its versions differ in how they read a list of lists.
        return json.dumps([{"words": row} for row in rows])
    return "\n".join(shlex.join([function, *row]) for row in rows)


def _files(workload: Workload, names: list[str], site: Variables) -> str:
    rows = []
    for name in names:
        source = catalogue.source_of(workload.folder, name)
        text = source.read_text(encoding="utf-8")
        rows.append([name, workload.render(text, **site) if source.name != name else text])
    return _calls(workload, "write_file", rows)


def _checks(workload: Workload, site: Variables) -> str:
    rows = [
        [
            workload.render(text, **site)
            for text in (check.command, check.hint, check.answer)
            if text is not None
        ]
        for check in workload.definition.checks
    ]
    return _calls(workload, "check", [row for row in rows if row[0].strip()])


def _case(workload: Workload, name: str, site: Variables) -> dict[str, Any]:
    definition, case = workload.definition, workload.definition.case(name)
    seconds, warmup_seconds = workload.params["seconds"], workload.params["warmup_seconds"]

    def text(key: str, **more: object) -> str | None:
        template = getattr(definition, key, None) if getattr(case, key) is None else getattr(case, key)
        return None if template is None else workload.for_case(name, template, **site, **more).strip()

    load, results, background = text("load"), text("results"), text("background")
    warmup = text("warmup", seconds=warmup_seconds)
    given_limit = int(text("limit_seconds") or 0)
    limit = given_limit or max(seconds, warmup_seconds) * 5 + 60
    extract = workload.extract(name)
    optional = {
        "extract": extract,
        "select": text("select"),
        "rate": workload.rate(name),
        "background": bool(background),
    }
    return {
        "name": name,
        "background": background,
        "server": text("server") if any(one.server for one in definition.cases.values()) else "",
        "limit": limit,
        "warm": {
            "COMMAND": text("load", seconds=warmup_seconds) if warmup is None else warmup,
            "RESULTS": results if definition.pilot_operations else "",
            "LIMIT": limit,
            "OPERATIONS": definition.pilot_operations,
            "LENGTH": warmup_seconds,
        },
        "run": {"COMMAND": load, "RESULTS": results, "LIMIT": limit},
        "saved": {
            "case": name,
            "reader": "extract" if extract else workload.render(definition.reader),
            "command": load,
            "seconds": None if given_limit else seconds,
            **{key: value for key, value in optional.items() if value},
        },
    }


def _versions(workload: Workload, side: Side) -> str:
    return "\n".join(f"{name} {tool.version}" for name, tool in workload.tools(side).items() if tool.version)


def plan(workload: Workload, site: Variables, path: Sequence[str] = ()) -> dict[str, Any]:
    """`site` gives catalogue.SITE_VARIABLES, but for `case`. Keys in capitals are for the role's sh."""
    definition, remote = workload.definition, workload.needs_load_host
    setup, client_setup, server, start, stop, service = (
        workload.render(getattr(definition, key), **site).strip()
        for key in ("setup", "client_setup", "server", "start", "stop", "service")
    )
    files = _files(workload, definition.files + ([] if remote else definition.client_files), site)
    client_files = _files(workload, definition.client_files if remote else [], site)
    cases = [_case(workload, name, site) for name in workload.cases]
    starts, start_timeout = bool(server or start or service), int(workload.render(definition.start_seconds))
    everywhere = {
        "MORE_PATH": " ".join([*path, *definition.path]),
        "SECRET": site["secret"],
        "OPEN_FILES": workload.open_files,
        "IDLE_SECONDS": workload.idle_seconds,
    }
    checks = {"CHECKS": _checks(workload, site), "CHECK_TIMEOUT": start_timeout if starts or remote else 0}
    return {
        "name": workload.name,
        "remote_client": remote,
        "counted": bool(definition.pilot_operations),
        "stops": starts or any(case["background"] for case in cases),
        "warmup_seconds": workload.params["warmup_seconds"],
        "seconds": workload.params["seconds"],
        "limit": start_timeout + sum(case["limit"] for case in cases),
        "cases": cases,
        "on_target": {**everywhere, "WORK": site["work"], "REMOTE": False},
        "on_client": {**everywhere, "WORK": site["client_work"], "REMOTE": remote},
        "folder": {
            "target": {
                "FILES": files,
                "SERVER": server or start,
                "SETUP": setup,
                "CLIENT_SETUP": "" if remote else client_setup,
            },
            "client": {
                "WORK": site["client_work"],
                "FILES": client_files,
                "SERVER": "",
                "SETUP": "",
                "CLIENT_SETUP": client_setup,
            },
        },
        "start": {
            "FILES": files,
            "SERVER": server,
            "START": start,
            "STOP": stop,
            "SERVICE": service,
            # A server may have a port of its own instead.
            "PORT": site["port"] if remote and str(site["port"]) in server + files else "",
            "START_TIMEOUT": start_timeout,
            "VERSIONS": _versions(workload, "target"),
            **checks,
        },
        "check": {"FILES": client_files, "VERSIONS": _versions(workload, "client"), **checks},
    }


def steps(
    planned: Mapping[str, Any], profile: bool, safety_seconds: int, case: Mapping[str, Any] | None = None
) -> dict[str, bool]:
    """Say which of the workload role's optional steps one case needs, or else any case. Each is a tag too."""
    cases = [case] if case else planned["cases"]
    open_ended = any(one["saved"]["seconds"] is None for one in cases)
    return {
        "measure": not profile,
        "profile": bool(profile),
        "background": any(one["background"] for one in cases),
        "own_server": any(one["server"] for one in cases),
        # A short warm-up fits in the time that the last step has left on the safety timer.
        "renew_timer": open_ended or planned["warmup_seconds"] * 10 > int(safety_seconds),
        "remote_client": planned["remote_client"],
        "one_client": not planned["more_clients"],
        "more_clients": bool(planned["more_clients"]),
        "stop": planned["stops"],
    }


def idle_tags(planned: Mapping[str, Any], profile: bool, safety_seconds: int) -> list[str]:
    """Even a skipped task costs a fork, so the runner leaves out the steps that no case needs."""
    return [tag for tag, needed in steps(planned, profile, safety_seconds).items() if not needed]
