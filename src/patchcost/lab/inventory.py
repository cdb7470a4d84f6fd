"""The ordinary Ansible inventory that describes a lab."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from patchcost.lab.qemu import GATEWAY_ADDRESS, GUEST_ADDRESS, SERVICE_PORT, Guest


def ssh_options(folder: Path) -> list[str]:
    # The user's own SSH configuration could send the connection through a proxy.
    return [
        *("-F", "/dev/null", "-o", "IdentitiesOnly=yes", "-o", "StrictHostKeyChecking=yes"),
        *("-o", f'UserKnownHostsFile="{folder / "known_hosts"}"'),
    ]


def _host(guest: Guest, folder: Path) -> dict[str, object]:
    power_cycle = [sys.executable, "-m", "patchcost", "lab", "power-cycle", guest.name, "--dir", str(folder)]
    variables: dict[str, object] = {
        "ansible_host": "127.0.0.1",
        "ansible_port": guest.ssh_port,
        "ansible_user": "root",
        "ansible_ssh_private_key_file": str(folder / "key"),
        "ansible_ssh_common_args": shlex.join(ssh_options(folder)),
    }
    if guest.role == "targets":
        variables["patchcost_power_cycle"] = shlex.join(power_cycle)
        variables["patchcost_reboot_timeout"] = 300
        variables["patchcost_port"] = SERVICE_PORT
        variables["patchcost_bind_address"] = guest.link_address if guest.links else GUEST_ADDRESS
        if not guest.links:
            variables |= {"patchcost_dial_address": "127.0.0.1", "patchcost_dial_port": guest.service_port}
            variables["patchcost_load_address"] = GATEWAY_ADDRESS
    return variables


def describe(guests: Sequence[Guest], folder: Path) -> dict[str, object]:
    groups: dict[str, dict[str, object]] = {"targets": {}, "loadgens": {}}
    for guest in guests:
        groups[guest.role][guest.name] = _host(guest, folder)
    if not groups["loadgens"]:
        groups["loadgens"]["controller"] = {
            "ansible_connection": "local",
            "ansible_become": False,
            "patchcost_state_dir": str(folder / "controller"),
        }
    return {group: {"hosts": hosts} for group, hosts in groups.items()}
