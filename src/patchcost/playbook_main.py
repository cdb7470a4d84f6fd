"""`ansible-playbook`, as patchcost starts it."""

import signal
from importlib import import_module

from ansible.cli.playbook import main

from patchcost.process import die_with_parent

if __name__ == "__main__":
    # ansible-runner has its child ignore SIGHUP, so the playbook would outlive a killed controller.
    die_with_parent(signal.SIGKILL)
    # Ansible forks for every task. What is not loaded by then, each task loads again.
    for module in ("patchcost.needs", "patchcost.proof", "patchcost.runs", "patchcost_analysis.readers"):
        import_module(module)
    main()
