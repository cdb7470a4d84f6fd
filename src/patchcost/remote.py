"""The base of our Ansible actions: run short POSIX sh on a host, in one round trip and without Python."""

import shlex
import signal
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase

from patchcost import paths
from patchcost.host import sections
from patchcost.host.facts import controller_boot_id
from patchcost.process import die_with_parent

LIBRARY = paths.ROLES / "patchcost" / "files" / "lib.sh"
WRONG_BOOT = 75  # lib.sh exits with this on a host that has rebooted under us
# Without these, a session to a host that lost power would hang for hours. ssh takes the first value that
# it is given, so the user's own win.
_KEEPALIVE = "-o ServerAliveInterval=10 -o ServerAliveCountMax=6"
_SETTINGS = {
    "STATE": "patchcost_state_dir",
    "CAMPAIGN": "patchcost_campaign_id",
    "SAFETY_SECONDS": "patchcost_safety_seconds",
}

Result = dict[str, Any]


def shell_value(value: object) -> str:
    """A list becomes lines, and a boolean `yes` or nothing."""
    if isinstance(value, list | tuple):
        return shlex.quote("\n".join(map(str, value)))
    if value is None or isinstance(value, bool):
        return "yes" if value else "''"
    return shlex.quote(str(value))


def program(scripts: list[str], variables: Mapping[str, object]) -> str:
    """sh reads the whole group before it runs any of it, so a connection cut halfway changes nothing."""
    assignments = [f"{name}={shell_value(value)}" for name, value in variables.items()]
    return "\n".join(["{", *assignments, LIBRARY.read_text(), *scripts, "} </dev/null", ""])


class HostAction(ActionBase):  # type: ignore[misc]
    def act(self, task_vars: dict[str, Any]) -> Result:
        raise NotImplementedError

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        task_vars = task_vars or {}
        # Workers have a session of their own. One that outlived a killed controller could go on to
        # power-cycle a host that `resume` is using.
        die_with_parent(signal.SIGTERM)
        if self._connection.transport == "ssh":
            given = self._connection.get_option("ssh_extra_args") or ""
            self._connection.set_option("ssh_extra_args", f"{given} {_KEEPALIVE}")
        try:
            result = self.act(task_vars)
        except AnsibleConnectionFailure as error:
            result = {"unreachable": True, "msg": error.message}
        except AnsibleError as error:
            result = {"failed": True, "msg": error.message}
        return {**result, "ran_on": self._task.delegate_to or task_vars["inventory_hostname"]}

    def settings(self, task_vars: Mapping[str, Any]) -> dict[str, Any]:
        """The variables that lib.sh needs."""
        given = {name: self._templar.template(task_vars[variable]) for name, variable in _SETTINGS.items()}
        return {**given, "CONTROLLER": controller_boot_id()}

    def sh(self, scripts: list[str], variables: Mapping[str, object], *, privileged: bool) -> Result:
        # As `raw` does: with an executable, Ansible adds a second shell and a `sleep 0`.
        done = self._low_level_execute_command(
            "/bin/sh", sudoable=privileged, in_data=program(scripts, variables).encode(), executable=False
        )
        result = {"rc": done["rc"], "sections": sections.split(done["stdout"])}
        if done["rc"]:
            said = (done["stderr"].strip() or done["stdout"].strip()).splitlines()[-12:]
            result |= {"failed": True, "msg": "\n".join(said) or f"exit status {done['rc']}"}
            result["lost"] = done["rc"] == WRONG_BOOT
        return result
