"""Run our playbooks through ansible-runner."""

from patchcost.playbooks.outcome import Failure, Outcome
from patchcost.playbooks.running import Interrupted, Playbooks
from patchcost.playbooks.settings import configured_prompts

__all__ = ["Failure", "Interrupted", "Outcome", "Playbooks", "configured_prompts"]
