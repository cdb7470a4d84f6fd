"""site.yml's order of steps and its way out of failures.

A host here cannot be rebooted, so for campaigns that reboot, the hosts' facts are made up and the roles that
would change a host are replaced by ones that only note their call. tests/lab/test_site.py has real reboots.
"""

import json
import re
import shlex
import sys

import pytest

from patchcost_analysis.results import read_journal
from patchcost_analysis.results.journal import PLAYBOOK_FILE
from support.cli import events, patchcost, write_campaign, write_yaml
from support.fleet import own
from support.local import local_inventory
from support.probes import facts, probe
from support.rig import PTI, play

pytestmark = pytest.mark.lengthy
SITE = "playbooks/site.yml"


def reporting(role, **data):
    return {"ansible.builtin.set_stats": {"data": data}, "register": f"{role}_report"}


@pytest.fixture
def made_up(tmp_path, monkeypatch):
    """Runs site.yml on two made-up targets. A variant with the argument `hang` never comes back."""
    args = "(boot_variant.boot_args | default([]))"
    hang = {"patchcost.core.wait": {"timeout": 0}, "when": f"'hang' in {args}"}
    proof = {
        "state": facts().state.model_dump(),
        "kind": f"{{{{ 'state' if 'wrong' in {args} else '' }}}}",
        "reason": f"{{{{ 'not as asked' if 'wrong' in {args} else '' }}}}",
    }
    stand_ins = {
        "prepare/tasks/main.yml": [],
        "boot/tasks/main.yml": [hang, reporting("boot", proof=proof)],
        "boot/tasks/wait.yml": [],
        "kernel/tasks/main.yml": [reporting("kernel", release="6.12.1-amd64")],
        "workload/tasks/main.yml": [],
        "restore/tasks/main.yml": [reporting("restore", left=[])],
    }
    for name, tasks in stand_ins.items():
        file = tmp_path / f"roles/patchcost_{name}"
        file.parent.mkdir(parents=True, exist_ok=True)
        write_yaml(file, tasks)
    monkeypatch.setenv("ANSIBLE_ROLES_PATH", f"{tmp_path}/roles:roles")
    local = {"ansible_connection": "local", "ansible_become": False, "patchcost_allow_busy": True}
    inventory = write_yaml(tmp_path / "hosts.yml", {"targets": {"hosts": {"a": local, "b": dict(local)}}})
    known = {name: probe(boot_id=name, ticks="100") for name in "ab"}

    def run(variants, *words, status=0, confirmed=True, **keys):
        campaign = write_campaign(tmp_path, variants, blocks=2, **keys)
        given = {"campaign_file": str(campaign), "campaign_results": str(tmp_path / "out")}
        return play(
            inventory,
            SITE,
            *words,
            status=status,
            patchcost_known=known,
            campaign_confirmed=confirmed,
            **given,
        )

    return run


def steps(out, host):
    return [event["event"] for event in read_journal(out) if event.get("host") == host]


def test_nothing_is_rebooted_without_consent(made_up, tmp_path):
    said = made_up(PTI, status=2, confirmed=False)
    assert "This REBOOTS a (4 times), b (4 times)" in said
    assert "campaign_confirmed=true" in said
    assert "This REBOOTS a" in made_up(PTI, "--check")
    assert not (tmp_path / "out").exists()


def test_a_host_is_asked_for_the_files_that_a_variant_sets(tmp_path):
    variants = {"now": {}, "tuned": {"sysfs": {"module/printk/parameters/time": "N"}}}
    campaign = write_campaign(tmp_path, variants, ["syscall"])
    said = play(
        local_inventory(tmp_path, tmp_path), SITE, "--check", "-v", status=2, campaign_file=str(campaign)
    )
    assert re.search(r"/sys/module/printk/parameters/time:[YN]", said)
    assert "which patchcost never reboots" in said


def test_nothing_is_begun_that_the_preflight_or_site_yml_refuses(made_up, tmp_path):
    assert "kernel 9.9 is not in /boot" in made_up(
        {"now": {}, "new": {"kernel": {"release": "9.9"}}}, status=2
    )
    assert "site.yml cannot do `profile`" in made_up(PTI, status=2, profile=True)
    assert not (tmp_path / "out").exists()


def test_targets_take_turns_and_a_variant_without_proof_gets_no_run(made_up, tmp_path):
    (tmp_path / "new.deb").touch()
    made_up({"now": {}, "new": {"kernel": {"files": ["new.deb"]}}, "bad": {"boot_args": ["wrong"]}})

    out = tmp_path / "out"
    hosts = [event["host"] for event in read_journal(out) if "host" in event]
    assert hosts == sorted(hosts)
    for host in "ab":
        preparing = [
            "host-preparing",
            "host-rehearsing",
            "host-rehearsed",
            "kernel-installed",
            "host-prepared",
        ]
        assert (steps(out, host)[:5], steps(out, host)[-1]) == (preparing, "host-restored")
    assert {event["release"] for event in events(out, "kernel-installed")} == {"6.12.1-amd64"}
    assert {event["variant"] for event in events(out, "workload-finished")} == {"now", "new"}
    assert len(events(out, "trial-failed", variant="bad", kind="state", reason="not as asked")) == 2
    assert events(out, "campaign-finished")


def test_a_kernel_that_hangs_takes_down_one_host_which_is_then_restored(made_up, tmp_path):
    said = made_up({"now": {}, "bad": {"boot_args": ["hang"]}}, status=2)

    out = tmp_path / "out"
    assert steps(out, "a")[-4:] == ["trial-started", "trial-failed", "host-failed", "host-restored"]
    assert events(out, "trial-failed", variant="bad", kind="boot")
    assert steps(out, "b") == []
    assert "did not come back" in said
    assert "patchcost resume" in said


def test_a_failed_workload_is_recorded_and_the_load_host_is_restored_too(tmp_path):
    inventory, out = local_inventory(tmp_path, tmp_path), tmp_path / "out"
    [good] = own(tmp_path, "echo rate 5", client="loadgen")
    (tmp_path / "broken").mkdir()
    broken = {
        "client": "target",
        "load": "true",
        "reader": "dd",
        "checks": [{"command": "test ! -e ran && touch ran"}],
    }
    write_yaml(tmp_path / "broken/workload.yml", broken)
    campaign = write_campaign(tmp_path, {"now": {}}, ["broken", good], boot="none")
    play(inventory, SITE, campaign_file=str(campaign), campaign_results=str(out))

    [failed] = events(out, "workload-failed")
    assert (failed["workload"], "a check failed" in failed["reason"]) == ("broken", True)
    assert [event["workload"] for event in events(out, "workload-finished")] == ["mine"]
    assert json.loads(patchcost("status", out, "--format", "json").stdout)["state"] == "finished"
    assert not (tmp_path / "target").exists()
    assert not (tmp_path / "load").exists()


def test_a_target_that_the_users_drain_tasks_lose_is_restored(tmp_path):
    inventory, out = local_inventory(tmp_path, tmp_path), tmp_path / "out"
    # With no time to wait, this reports the host as unreachable.
    lose = {"patchcost.core.wait": {"timeout": 0}, "vars": {"patchcost_rescue_unreachable": False}}
    drain = write_yaml(tmp_path / "drain.yml", [lose])
    given = {"campaign_file": str(write_campaign(tmp_path, {"now": {}}, boot="none")), "drain": str(drain)}
    play(inventory, SITE, status=2, campaign_results=str(out), **given)

    assert steps(out, "here") == ["host-preparing", "host-restored"]
    assert not (tmp_path / "target").exists()


def test_status_resume_and_restore_see_that_it_is_running(tmp_path):
    inventory, out, said = local_inventory(tmp_path, tmp_path), tmp_path / "out", tmp_path / "said"
    commands = [f"status {out}", f"resume {out}", f"restore -i {inventory}"]
    python = shlex.quote(sys.executable)
    tasks = [{"ansible.builtin.raw": f"{python} -m patchcost {one} >>{said} 2>&1; true"} for one in commands]
    drain = write_yaml(tmp_path / "drain.yml", tasks)
    given = {"campaign_file": str(write_campaign(tmp_path, {"now": {}}, boot="none")), "drain": str(drain)}
    play(inventory, SITE, campaign_results=str(out), **given)

    for words in (": running. Last event", "this campaign is running already", "which is still running"):
        assert words in said.read_text()
    assert json.loads(patchcost("status", out, "--format", "json").stdout)["state"] == "finished"
    assert not (out / PLAYBOOK_FILE).exists()
