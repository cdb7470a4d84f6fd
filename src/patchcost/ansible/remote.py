"""The base of the actions that reach a host: run a script there, in one round trip and without Python."""

import base64
import re
import shlex
import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure

from patchcost.ansible import powershell
from patchcost.ansible.actions.base import Action, Result
from patchcost.host import sections
from patchcost.host.facts import controller_boot_id
from patchcost.support import paths
from patchcost.support.process import die_with_parent
from patchcost_analysis.inputs.errors import WorkError
from patchcost_analysis.results import store

LIBRARY = paths.role_file("patchcost/lib.sh")
WRONG_BOOT = 75  # lib.sh exits with this on a host that has rebooted under us
# Without these, a session to a host that lost power would hang for hours. ssh takes the first value that
# it is given, so the user's own win.
_KEEPALIVE = "-o ServerAliveInterval=10 -o ServerAliveCountMax=6"
_SETTINGS = {
    "STATE": "patchcost_state_dir",
    "CAMPAIGN": "patchcost_campaign_id",
    "SAFETY_SECONDS": "patchcost_safety_seconds",
}
_STARTED = "patchcost: started\n"
_NEEDS_TERMINAL = re.compile(r"^sudo\b.*\btty\b", re.IGNORECASE | re.MULTILINE)


def as_text(value: object) -> str:
    """A list becomes lines, and a boolean `yes` or nothing."""
    if isinstance(value, list | tuple):
        return "\n".join(map(str, value))
    if value is None or isinstance(value, bool):
        return "yes" if value else ""
    return str(value)


def program(scripts: list[str], variables: Mapping[str, object]) -> str:
    """sh reads the whole group before it runs any of it, so a connection cut halfway changes nothing."""
    assignments = [f"{name}={shlex.quote(as_text(value))}" for name, value in variables.items()]
    return "\n".join(
        ["{", f"printf '{_STARTED}'", *assignments, LIBRARY.read_text(), *scripts, "} </dev/null", ""]
    )


class HostAction(Action):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        self._host = str(self._task.delegate_to or (task_vars or {})["inventory_hostname"])
        # A worker that outlived a killed `ansible-playbook` could go on to power-cycle a host.
        die_with_parent(signal.SIGTERM)
        if self._connection.transport == "ssh":
            given = self._connection.get_option("ssh_extra_args") or ""
            self._connection.set_option("ssh_extra_args", f"{given} {_KEEPALIVE}")
        result = super().run(tmp, task_vars)
        # Ansible runs neither `rescue` nor `always` for a host that is unreachable.
        if self.task_vars.get("patchcost_rescue_unreachable") and result.pop("unreachable", False):
            result |= {"failed": True, "was_unreachable": True}
        return {**result, "ran_on": self._host}

    def variables(self, given: Mapping[str, object]) -> dict[str, Any]:
        """With those that lib.sh needs."""
        settings = {name: self.variable(setting) for name, setting in _SETTINGS.items() if name not in given}
        return {**settings, "CONTROLLER": controller_boot_id(), **given}

    def _execute(self, command: str, *, privileged: bool, text: str | None = None) -> Result:
        # As `raw` does: with an executable, Ansible adds a second shell and a `sleep 0`.
        return dict(
            self._low_level_execute_command(
                command, sudoable=privileged, in_data=text and text.encode(), executable=False
            )
        )

    def _execute_on_terminal(self, text: str) -> Result:
        """For sudo's `requiretty`. A terminal cannot carry the program, so it goes ahead in a file."""
        upload = 'folder=$(mktemp -d) && cat >"$folder/program" && echo && echo "$folder"'
        sent = self._execute(shlex.join(["/bin/sh", "-c", upload]), privileged=False, text=text)
        if sent["rc"]:
            return sent
        wrapper = LIBRARY.with_name("on-terminal.sh").read_text()
        folder = sent["stdout"].splitlines()[-1]
        done = self._execute(shlex.join(["/bin/sh", "-c", wrapper, "sh", folder]), privileged=True)
        streams = sections.split(done["stdout"].replace("\r", ""))
        return done | {
            name: base64.b64decode(data).decode(errors="replace") for name, data in streams.items()
        }

    def _run_program(self, text: str, *, privileged: bool) -> Result:
        # Tasks share no memory. This file spares the host's log a refusal from sudo for each of them.
        needs_terminal = Path(constants.DEFAULT_LOCAL_TMP, f"requiretty-{store.file_name(self._host)}")
        if not (privileged and needs_terminal.exists()):
            done = self._execute("/bin/sh", privileged=privileged, text=text)
            if _STARTED in done["stdout"] or not _NEEDS_TERMINAL.search(done["stderr"]):
                return done
            needs_terminal.touch()
        return self._execute_on_terminal(text)

    @property
    def on_windows(self) -> bool:
        return bool(getattr(self._connection._shell, "_IS_WINDOWS", False))

    def _run_powershell(self, scripts: list[Path], variables: Mapping[str, object]) -> Result:
        # The tests give a stand-in for the calls into Windows.
        calls = Path(self.task_vars.get("patchcost_windows_calls", powershell.CALLS))
        texts = {name: as_text(value) for name, value in variables.items()}
        if not (arguments := powershell.arguments(scripts, texts, calls)):
            return {"rc": 0, "stdout": ""}
        if not self._shared_loader_obj.module_loader.has_plugin(powershell.MODULE):
            raise WorkError(
                "it runs Windows, which takes `ansible-galaxy collection install ansible.windows`"
            )
        # The plays' `become` is for sudo. An administrator's remote session has its rights already.
        if self._connection.become and self._connection.become.name != "runas":
            self._connection.set_become_plugin(None)
        try:
            reply = self._execute_module(powershell.MODULE, arguments, task_vars=self.task_vars)
        except Exception as error:  # WinRM and PSRP let their libraries' many errors through.
            raise AnsibleConnectionFailure(str(error)) from None
        return powershell.outcome(reply, WRONG_BOOT)

    def run_scripts(
        self, scripts: list[Path], variables: Mapping[str, object], *, privileged: bool
    ) -> Result:
        if self.on_windows:
            done = self._run_powershell(scripts, variables)
        else:
            text = program([script.read_text() for script in scripts], variables)
            done = self._run_program(text, privileged=privileged)
        done["stdout"] = done["stdout"].replace(_STARTED, "", 1)
        result = {"rc": done["rc"], "sections": sections.split(done["stdout"])}
        if done["rc"]:
            said = (done["stderr"].strip() or done["stdout"].strip()).splitlines()[-12:]
            result |= {"failed": True, "msg": "\n".join(said) or f"exit status {done['rc']}"}
            result["lost"] = done["rc"] == WRONG_BOOT
        return result
