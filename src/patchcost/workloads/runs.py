"""One run: what is saved of it, and how long a client that counts operations should go on."""

from collections.abc import Mapping
from typing import Any

from patchcost.host.sections import Sections
from patchcost.workloads.site import Site
from patchcost_analysis import readers
from patchcost_analysis.inputs.errors import InputError, WorkError
from patchcost_analysis.results import store
from patchcost_analysis.results.models import Run, Stacks

Probe = Mapping[str, str]
_READINGS = ("before", "after", "devices_before", "devices_after")


def _problems(target: Sections, site: Site) -> list[str]:
    """What was seen on the target after the run."""
    found = [f"the server died under load: {line}" for line in target.lines("server_died")[-1:]]
    then, now = target.pairs("state_then", ":"), target.pairs("state_now", ":")
    changes = [
        "packages were installed or removed"
        if name == "packages"
        else f"{name} was `{then.get(name, '')}` and is `{now.get(name, '')}`"
        for name in {**then, **now}
        if then.get(name) != now.get(name)
    ]
    if changes:
        found.append(f"something else changed the host after it booted: {', '.join(changes[:3])}")
    if evidence := site.serving(target):
        found.append(f"the target was serving others: {evidence}")
    return found


def _of_client(client: Probe, remote: bool) -> dict[str, Any]:
    return {
        "exit_status": int(client["status"]),
        "stdout": client["stdout"],
        "stderr": client["stderr"],
        **{f"client_{name}": client[name] if remote else None for name in (*_READINGS, "threads")},
    }


def record(
    run: Mapping[str, Any],
    client: Probe,
    target: Probe,
    versions: list[Probe],
    folded: Probe | None,
    site: Site,
    more_clients: Mapping[str, Probe],
) -> Run:
    """RUN.json. A client on the target takes the target's counters itself."""
    remote = run["client"] is not None
    counted = target if remote else client
    keys = {
        **run,
        "time": store.now(),
        **_of_client(client, remote),
        "problems": _problems(Sections(counted), site),
        "tools": {
            name: text.partition("\n")[0]
            for probe in versions
            for name, text in Sections(probe).under("version").items()
        },
        "served": Sections(client).number("served"),
        "target_idle": counted.get("idle"),
        **{f"target_{name}": counted[name] for name in _READINGS},
    }
    if more_clients:
        keys["more_clients"] = [
            {"client": name, **_of_client(one, remote)} for name, one in more_clients.items()
        ]
    return Run(**keys, **({"profile": _stacks(folded)} if folded else {}))


def _stacks(folded: Probe) -> Stacks:
    found = Sections(folded)
    if not found.text("stacks"):
        return Stacks(problem=f"perf recorded no samples. {found.text('complaints')}".strip())
    return Stacks(tool="perf", hertz=found.number("hertz"), stacks=found.text("stacks"), problem="")


def operations_for(client: Probe, run: Mapping[str, Any], seconds: int) -> int:
    """Give the count of operations that would last `seconds`, at the rate of the warm-up."""
    try:
        measured = readers.parse(client["stdout"], run["reader"], spec=run.get("extract"))
    except InputError:
        measured = []
    rates = [metric.value for one in measured for metric in one.metrics if metric.name == "throughput"]
    if not rates:
        raise WorkError(f"the warm-up gave no rate: {(client['stderr'] or client['stdout']).strip()[-300:]}")
    return max(100, round(rates[0] * seconds))
