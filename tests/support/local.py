"""This machine as a target and a load host, for campaigns that reboot nothing."""

import csv
import io
import socket

from support.cli import patchcost, write_campaign, write_yaml


def free_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


def local_inventory(folder, state):
    """`state` must be a folder that `nobody` can reach."""
    local = {"ansible_connection": "local", "ansible_become": False}
    target = {**local, "patchcost_state_dir": str(state / "target"), "patchcost_port": free_port()}
    load = {**local, "patchcost_state_dir": str(state / "load")}
    hosts = {"targets": {"hosts": {"here": target}}, "loadgens": {"hosts": {"load": load}}}
    return write_yaml(folder / "inventory.yml", hosts)


def measure(folder, inventory, *workloads, flags=(), status=0, **keys):
    campaign = write_campaign(folder, {"now": {}}, workloads, boot="none", **keys)
    return patchcost("run", campaign, "-i", inventory, "--out", folder / "out", *flags, status=status)


def _rows(out):
    rows = csv.DictReader(io.StringIO(patchcost("report", out, "--format", "csv").stdout))
    return [row for row in rows if row["outcome"] != "skipped"]


def samples(out):
    """(workload, case, metric) → a row of the samples CSV."""
    return {(row["workload"], row["case"], row["metric"]): row for row in _rows(out)}


def sound_samples(out):
    """The same, once every run is seen valid. A client on its server's cores may rightly be saturated."""
    rows = _rows(out)
    reasons = {(row["variant"], row["case"], row["reason"]) for row in rows if row["reason"]}
    assert rows
    assert all(reason.startswith("saturated load host") for *_, reason in reasons), reasons
    return {(row["workload"], row["case"], row["metric"]): row for row in rows}
