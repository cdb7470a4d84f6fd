"""The campaign file: what to compare, on which workloads, how many times."""

from patchcost.campaign.load import Loaded, Mode, load
from patchcost.campaign.model import Campaign, Kernel, Microcode, Tuning, Variant

__all__ = ["Campaign", "Kernel", "Loaded", "Microcode", "Mode", "Tuning", "Variant", "load"]
