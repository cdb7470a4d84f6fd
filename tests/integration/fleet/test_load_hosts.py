"""Several load hosts: side by side for two host classes, and together for one target."""

import json

import pytest
import yaml

from patchcost_analysis import readers
from support.cli import events, patchcost, saved_runs
from support.fleet import install_servers, own, words
from support.local import sound_samples

pytestmark = pytest.mark.slow
HTTP = {
    "use": "http",
    "params": {"cases": "json", "seconds": 3, "warmup_seconds": 1, "threads": 1, "connections": 2},
}


def set_on(fleet, host, **variables):
    inventory = fleet.describe()
    inventory["targets"]["hosts"][host] |= variables
    fleet.inventory.write_text(yaml.safe_dump(inventory))


def window(client):
    """Test hosts share their kernel, and so its uptime."""
    return [float(client[key].split()[0]) for key in ("client_before", "client_after")]


def test_two_classes_are_measured_at_once_each_from_its_own_load_host(tmp_path, start):
    fleet, out = start(2, 2), tmp_path / "out"
    fleet.hosts["target-2"].run(
        "sed -i --follow-symlinks 's/^PRETTY_NAME=.*/PRETTY_NAME=Other/' /etc/os-release"
    )
    load = own(tmp_path, "sleep 8; echo rate $(hostname | tr -cd 0-9)00", client="loadgen", limit_seconds=0)
    load[0]["params"] = {"seconds": 8}
    patchcost(*words(tmp_path, fleet, {"now": {}}, load, blocks=2))

    levels = json.loads(patchcost("report", out, "--format", "json").stdout)["levels"]
    found = {
        ("Other" in one["host_class"], one["n"], round(one["value"]))
        for one in levels
        if one["metric"] == "throughput"
    }
    assert found == {(False, 2, 100), (True, 2, 200)}
    runs = [json.loads(text) for text in saved_runs(out).values()]
    first, second = ([window(run) for run in runs if run["client"] == f"loadgen-{n}"] for n in (1, 2))
    assert any(max(a[0], b[0]) < min(a[1], b[1]) for a in first for b in second)
    assert not events(out, "step", step="queue")


def test_two_load_hosts_drive_one_target_together(tmp_path, start):
    fleet, out = start(1, 2), tmp_path / "out"
    install_servers(fleet.hosts["target-1"], tmp_path)
    set_on(fleet, "target-1", patchcost_more_loadgens=["loadgen-2"])
    # A test host may not change its rules, so this only notes them.
    iptables = fleet.hosts["target-1"].path("/usr/local/bin/iptables")
    iptables.write_text('#!/bin/sh\necho "$2 $5" >>/tmp/rules; echo -P INPUT DROP\n')
    iptables.chmod(0o755)
    patchcost(*words(tmp_path, fleet, {"now": {}}, [HTTP], "--open-firewall"))

    rules = set(fleet.hosts["target-1"].run("grep '^-[ID]' /tmp/rules").splitlines())
    assert rules == {f"{verb} {fleet.hosts[f'loadgen-{n}'].address}" for verb in ("-I", "-D") for n in (1, 2)}
    [run] = map(json.loads, saved_runs(out).values())
    clients = [run, *run["more_clients"]]
    assert [one["client"] for one in clients] == ["loadgen-1", "loadgen-2"]
    starts, ends = zip(*map(window, clients), strict=True)
    assert max(starts) - min(starts) < 0.3
    assert (
        float(run["target_before"].split()[0])
        <= min(starts)
        < max(ends)
        <= float(run["target_after"].split()[0])
    )
    rates = [readers.parse(one["stdout"], "wrk")[0].figures["throughput"].value for one in clients]
    assert float(sound_samples(out)["http", "json", "throughput"]["value"]) == pytest.approx(sum(rates))
    for host in fleet.hosts.values():
        assert host.run("ls /var/lib | grep -c patchcost || true") == "0\n"


@pytest.mark.parametrize("name", ["loadgen-1", "target-1", "nowhere.invalid"])
def test_a_further_load_host_must_be_another_of_the_group(tmp_path, start, name):
    fleet = start(1, 1)
    set_on(fleet, "target-1", patchcost_more_loadgens=[name])
    said = patchcost(*words(tmp_path, fleet, {"now": {}}, [HTTP]), status=1).stderr
    assert f"has {name}, which is not another host" in " ".join(said.split())
