"""On Windows, each sh file of a role stands for the PowerShell file beside it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from patchcost.support import paths
from patchcost_analysis.inputs.errors import WorkError

MODULE = "ansible.windows.win_powershell"
CALLS = paths.role_file("patchcost/windows-calls.ps1")
_LIBRARY = [
    paths.role_file(name) for name in ("patchcost/lib.ps1", "boot/override.ps1", "workload/commands.ps1")
]
# With every `*-lib.sh` that has no twin, these have nothing to find or to do on Windows.
_NOTHING_TO_DO = {
    paths.role_file(f"{role}/{name}.sh")
    for role, names in {
        "facts": "kernels loader watchdog settings",
        "preflight": "platform identity",
        "firewall": "find",
        "managers": "find",
        "boot": "keep-cmdline set",
        "quiet": "tune",
        "survey": "history",
        "workload": "stop",
        "restore": "find-token stop-server",
    }.items()
    for name in names.split()
}
_PROGRAM = """param([hashtable]$In)
. ([scriptblock]::Create($In.LIBRARY))
try {{ $Ansible.Result = @{{ stdout = (& {{
{scripts}
}}) -join "`n" }} }} catch {{
    $Ansible.Result = @{{ error = "$_"; wrong_boot = $_.FullyQualifiedErrorId -like 'WrongBoot*' }}
}}
"""


def _twin(script: Path) -> str:
    if (twin := script.with_suffix(".ps1")).exists():
        return "" if twin in _LIBRARY else twin.read_text()
    if script in _NOTHING_TO_DO or script.stem.endswith("-lib"):
        return ""
    raise WorkError(f"it runs Windows, where patchcost cannot do this ({script.name})")


def arguments(scripts: Iterable[Path], variables: Mapping[str, str], calls: Path) -> dict[str, Any] | None:
    """For the module; None when there is nothing to do."""
    text = "\n".join(map(_twin, scripts))
    library = "\n".join(file.read_text() for file in (calls, *_LIBRARY))
    # Windows logs a module's arguments.
    given = {name: value for name, value in variables.items() if name != "SECRET"} | {"LIBRARY": library}
    return {"script": _PROGRAM.format(scripts=text), "parameters": {"In": given}} if text.strip() else None


def outcome(reply: Mapping[str, Any], wrong_boot_status: int) -> dict[str, Any]:
    """The exit status and the streams that the sh files would have given."""
    result = reply.get("result") or {}
    if "stdout" in result:
        return {"rc": 0, "stdout": result["stdout"].replace("\r\n", "\n") + "\n"}
    errors = [one.get("output") for one in reply.get("error") or ()]
    cause = result.get("error") or next(iter(errors), None) or reply.get("msg") or "PowerShell said nothing"
    return {"rc": wrong_boot_status if result.get("wrong_boot") else 1, "stdout": "", "stderr": str(cause)}
