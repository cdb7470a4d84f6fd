"""Ansible forks for every task, and what is not loaded by then, each task loads again.

This uses Ansible's loader and one of its constants, which are not public. Hence pyproject.toml's upper bound.
"""

import gc
from importlib import import_module

_MODULES = ("ansible.cli.playbook", "ansible.executor.process.worker", "multiprocessing.synchronize", "bs4")
# By kind. No callback of ansible-runner's: that reads each playbook's own folder as it is imported.
_PLUGINS = {
    "action": ("patchcost.core.script", "patchcost.core.save", "patchcost.core.wait", "set_stats", "fail"),
    "cache": ("memory",),
    "callback": ("default", "minimal", "oneline", "junit", "tree"),
    "inventory": ("host_list", "script", "auto", "yaml", "ini", "toml"),
    "lookup": ("file",),
    "strategy": ("linear",),
    # Asking for one of these loads them all.
    "filter": ("combine", "patchcost.core.summary"),
    "test": ("skipped",),
}


def preload() -> None:
    for module in _MODULES:
        import_module(module)
    from ansible import constants
    from ansible.plugins import loader

    # At Ansible's own 1 ms, each playbook that only waits for a host takes a twentieth of a CPU.
    # No environment variable sets this, and ansible.cfg is the user's.
    constants.DEFAULT_INTERNAL_POLL_INTERVAL = 0.01
    loader.init_plugin_loader()
    for kind in ("connection", "shell", "become"):
        list(getattr(loader, f"{kind}_loader").all(class_only=True))
    for kind, names in _PLUGINS.items():
        for name in names:
            getattr(loader, f"{kind}_loader").get(name, class_only=True)
    # The collector would write to every object, and so copy each fork's memory.
    gc.freeze()
