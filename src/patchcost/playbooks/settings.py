"""The user's own Ansible configuration, and what we add to it."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from patchcost import paths
from patchcost_analysis.errors import InputError

_ASKS = {
    "DEFAULT_ASK_PASS": "ask_pass",
    "DEFAULT_BECOME_ASK_PASS": "ask_become_pass",
    "DEFAULT_ASK_VAULT_PASS": "ask_vault_pass",
}


def _their_config() -> str | None:
    """In a checkout, our own ansible.cfg would hide the user's."""
    if "ANSIBLE_CONFIG" in os.environ or Path.cwd() != paths.ROOT:
        return None
    usual = (Path.home() / ".ansible.cfg", Path("/etc/ansible/ansible.cfg"))
    return next((str(path) for path in usual if path.exists()), None)


def _setting(name: str) -> Any:
    """From the user's ansible.cfg or environment."""
    return _settings().get_config_value(name)


@cache
def _settings() -> Any:
    from ansible.config.manager import ConfigManager
    from ansible.errors import AnsibleError

    try:
        return ConfigManager(_their_config())
    except AnsibleError as error:
        raise InputError(f"Ansible cannot use its configuration: {error.message}") from None


def configured_prompts() -> dict[str, Any]:
    """The options that the user's ansible.cfg turns on, of those that ask for a password."""
    return {option: True for name, option in _ASKS.items() if _setting(name)}


def environment(scratch: Path) -> dict[str, str]:
    env = {
        name: ":".join([str(paths.ROOT / folder), *_setting(setting)])
        for name, setting, folder in (
            ("ANSIBLE_ROLES_PATH", "DEFAULT_ROLES_PATH", "roles"),
            ("ANSIBLE_ACTION_PLUGINS", "DEFAULT_ACTION_PLUGIN_PATH", "plugins/action"),
            ("ANSIBLE_FILTER_PLUGINS", "DEFAULT_FILTER_PLUGIN_PATH", "plugins/filter"),
        )
    }
    env |= {
        "ANSIBLE_SSH_CONTROL_PATH_DIR": str(scratch),
        "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
        "ANSIBLE_NOCOLOR": "true",
    }
    # What is to be asked for has been, and is on the command line.
    env |= dict.fromkeys((f"ANSIBLE_{name.removeprefix('DEFAULT_')}" for name in _ASKS), "false")
    return env | ({"ANSIBLE_CONFIG": theirs} if (theirs := _their_config()) else {})
