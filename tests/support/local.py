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


def samples(out):
    """(workload, case, metric) → its row of the samples CSV."""
    rows = csv.DictReader(io.StringIO(patchcost("report", out, "--format", "csv").stdout))
    return {(row["workload"], row["case"], row["metric"]): row for row in rows}


def assert_sound(rows):
    """Every run is valid, but that a client on the same cores as its server may be called saturated."""
    assert rows
    assert {row["reason"] for row in rows.values() if "load host" not in row["reason"]} <= {""}
