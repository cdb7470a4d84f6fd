"""What only the stand-in can be made to do."""

import json
import time

import pytest
import yaml

from patchcost.lab import guests
from patchcost.support import paths
from support.cli import BRIEF, Background, events, patchcost, primaries, write_campaign, write_yaml
from support.local import sound_samples
from support.outputs import diskspd_xml
from support.rig import play
from support.windows import OFF, counting, pwsh

pytestmark = pytest.mark.slow
OWN_VALUES = {"FeatureSettingsOverride": 72, "FeatureSettingsOverrideMask": 3}


def words(folder, windows, variants, workloads=None, **keys):
    campaign = write_campaign(folder, variants, workloads or counting(folder), **keys)
    return "run", campaign, "-i", windows.inventory, "--yes", "--out", folder / "out"


def test_an_override_that_is_ignored_fails_its_variant(tmp_path, start):
    windows = start()
    windows.file("ignores").touch()
    # This campaign also takes the steps that the others leave out: draining, settling and waiting.
    drain = write_yaml(tmp_path / "drain.yml", [{"ansible.builtin.debug": {"msg": "drained"}}])
    windows.set(patchcost_settle_seconds=1, patchcost_drain=str(drain))
    play(windows.inventory, "playbooks/wait.yml")
    patchcost(*words(tmp_path, windows, OFF), status=1)

    [failure] = events(tmp_path / "out", "trial-failed", kind="state")
    assert failure["variant"] == "off"
    assert "Windows ignored the override: `none` turns meltdown off" in failure["reason"]
    assert [row["status"] for row in primaries(tmp_path / "out").values()] == ["failed"]


def test_without_the_start_up_task_the_rehearsal_fails_and_nothing_is_turned_off(tmp_path, start):
    windows = start(**OWN_VALUES)
    before = windows.snapshot()
    windows.file("no-tasks").touch()
    done = patchcost(*words(tmp_path, windows, OFF), status=1)

    assert "the start-up task did not put the registry values back" in done.stderr
    assert (windows.snapshot(), set(windows.boots())) == (before, {72})


def test_with_the_controller_gone_the_timer_brings_the_hosts_own_values_back(tmp_path, start):
    windows, out = start(**OWN_VALUES), tmp_path / "out"
    windows.set(patchcost_safety_seconds=60)
    before = windows.snapshot()
    run = Background(
        out, *words(tmp_path, windows, {"off": OFF["off"]}), "--baseline-only", log=tmp_path / "log"
    )
    run.until_event("trial-booted")
    run.kill()
    assert windows.file("registry/FeatureSettingsOverride").read_text() == "72"
    while len(windows.boots()) < 3:
        time.sleep(1)

    patchcost("restore", "-i", windows.inventory)
    assert (windows.snapshot(), windows.boots()) == (before, [72, 3, 72])


def test_a_script_that_finds_another_boot_reports_the_trial_as_lost(tmp_path, start):
    script = {"src": ["workload/renew.sh"], "with": {"BOOT_ID": "an earlier boot", "LIMIT": 1}}
    tasks = [
        {"patchcost.core.script": script, "register": "ran", "ignore_errors": True},
        {"ansible.builtin.assert": {"that": ["ran.lost", "'has rebooted' in ran.msg"]}},
    ]
    playbook = [{"hosts": "targets", "gather_facts": False, "roles": ["patchcost"], "tasks": tasks}]
    assert "All assertions passed" in play(start().inventory, write_yaml(tmp_path / "lost.yml", playbook))


def test_check_refuses_a_pending_reboot_and_linux_keys_and_finds_a_policy(tmp_path, start):
    windows = start()
    windows.file("pending").touch()
    windows.file("ntuser.pol").write_bytes(
        b"PReg\1\0\0\0" + "[;FeatureSettingsOverride\0;]".encode("utf-16-le")
    )
    campaign = write_campaign(tmp_path, {"a": {}, "b": {"boot_args": ["nopti"]}})
    done = patchcost("check", campaign, "-i", windows.inventory, status=1)

    said = " ".join((done.stdout + done.stderr).split())
    for text in (
        "a reboot pending",
        "b has `boot_args`",
        "syscall is for Linux",
        "A group policy",
        "No real Windows",
    ):
        assert text in said


def test_the_disk_study_gives_diskspd_a_file_of_ours_and_removes_it(tmp_path, start):
    windows, program = start(), tmp_path / "diskspd.exe"
    program.write_text(f"#!/bin/sh\necho $* $(wc -c <data) >&2; sleep 10\ncat <<'END'\n{diskspd_xml()}END\n")
    program.chmod(0o755)
    params = {"program": str(program), "size_mib": 8, "directory": "/var/tmp", "seconds": 10}
    study = {"use": "diskspd", "params": params | {"cases": "randwrite-qd32-loaded"}}
    patchcost(*words(tmp_path, windows, {"now": {}}, [study], boot="none"))

    [saved] = (tmp_path / "out").glob("trials/*/*/diskspd/*/1.json")
    assert json.loads(saved.read_text())["stderr"].strip().endswith("-d10 -r -b4K -o32 -w100 data 8388608")
    rows = sound_samples(tmp_path / "out")
    assert float(rows["diskspd", "randwrite-qd32-loaded", "throughput"]["value"]) == 200
    assert (
        windows.host.run(
            "find /var/tmp -name patchcost-diskspd; grep -ls 'background[.]ps1' /proc/*/cmdline || true"
        )
        == ""
    )


def test_a_linux_guest_and_windows_give_one_campaign_one_survey_and_one_plan(tmp_path, start):
    windows, out = start(), tmp_path / "out"
    with guests.temporary(guests.Shape(), print) as lab:
        port = yaml.safe_load(lab.inventory.read_text())["targets"]["hosts"]["target1"]["patchcost_dial_port"]
        serve = "busybox httpd -p {} -h /etc"
        windows.host.run(f"{serve.format(port)} >/dev/null 2>&1")
        lab.run(f"echo '::once:/bin/{serve.format(18080)}' >>/etc/inittab; sync")
        lab.run(f"{serve.format(18080)} >/dev/null 2>&1")
        variants = {
            "off": {"windows": "none", "boot_args": ["nopti"]},
            "on": {"windows": "meltdown", "boot_args": ["pti=on"]},
        }
        params = {
            **BRIEF,
            "seconds": 5,
            "service_port": port,
            "path": "/passwd",
            "connections": 1,
            "threads": 1,
        }
        patchcost(
            *words(tmp_path, windows, variants, [{"use": "url", "params": params}]), "-i", lab.inventory
        )
        both = "-i", lab.inventory, "-i", windows.inventory, "--limit", "targets"
        survey = json.loads(patchcost("survey", *both, "--seconds", 2, "--format", "json").stdout)

    classes = {host["host"]: host["host_class"] for host in survey["hosts"]}
    assert ("Debian" in classes["target1"], "Windows" in classes["target-1"]) == (True, True)
    lines = [f'{name},10,50,url,"{label}"\n' for name, label in classes.items()]
    (tmp_path / "fleet.csv").write_text("".join(["service,hosts,peak_cpu_pct,workload,host_class\n", *lines]))
    plan = json.loads(
        patchcost("capacity", tmp_path / "fleet.csv", "--results", out, "--format", "json").stdout
    )
    found = {one["service"]: (one["evidence"], one["evidence_host_class"]) for one in plan["services"]}
    assert found == {name: ("measured", label) for name, label in classes.items()}


# Each is in Windows PowerShell 5.1, with the parameters that the scripts give it.
IN_5_1 = """
Add-Type ConvertFrom-Json ForEach-Object Get-BitLockerVolume Get-ChildItem Get-CimInstance Get-Command
Get-Item Get-ItemProperty Get-Process Get-ScheduledTask Group-Object Join-Path Measure-Object
New-ScheduledTaskAction New-ScheduledTaskSettingsSet New-ScheduledTaskTrigger Register-ScheduledTask
Select-Object Start-Sleep Test-Path Unregister-ScheduledTask Where-Object Write-Error icacls.exe shutdown.exe
tar taskkill.exe -Action -AllowStartIfOnBatteries -Argument -AtStartup -Confirm -DontStopIfGoingOnBatteries
-ErrorAction -ErrorId -Execute -ExecutionTimeLimit -Filter -First -Force -Id -Include -LiteralPath -Match
-MemberDefinition -MountPoint -NE -Name -Namespace -PassThru -Recurse -RunLevel -Seconds -Settings -Skip
-Sum -TaskName -TaskPath -Trigger -User -C -xf
"""
PARSE = """
foreach ($file in Get-ChildItem '{}' -Recurse -Include *.ps1) {{
    $tokens = $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseFile($file.FullName, [ref]$tokens, [ref]$errors)
    $errors | ForEach-Object {{ "error:$($file.Name)" }}
    $tokens | Where-Object Kind -Match 'Question|AndAnd|OrOr|^Clean$' | ForEach-Object {{ "newer:$_" }}
    foreach ($node in $tree.FindAll({{ $true }}, $true)) {{
        switch ($node.GetType().Name) {{
            FunctionDefinitionAst {{ "own:$($node.Name)" }}
            CommandAst {{ $node.GetCommandName() }}
            CommandParameterAst {{ "-$($node.ParameterName)" }}
        }}
    }}
}}"""


def test_the_scripts_use_only_the_syntax_and_commands_of_5_1():
    found = set(pwsh(PARSE.format(paths.ROLES)).split())
    own = {word.removeprefix("own:") for word in found if word.startswith("own:")}
    assert {word for word in found if not word.startswith("own:")} - own == set(IN_5_1.split())
