"""Workloads: folders of data that say what to install, start, drive and read."""

from patchcost.workloads.catalogue import bundled
from patchcost.workloads.choice import ChoiceError, choose
from patchcost.workloads.workload import Workload

__all__ = ["ChoiceError", "Workload", "bundled", "choose"]
