"""Workloads: folders of data that say what to install, start, drive and read."""

from patchcost.workloads.choice import ChoiceError, Workload, bundled, choose

__all__ = ["ChoiceError", "Workload", "bundled", "choose"]
