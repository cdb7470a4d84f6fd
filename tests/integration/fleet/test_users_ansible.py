"""The user's own Ansible settings, roles, locale and sudo, and what a killed controller leaves."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from patchcost.lab.namespaces import USER
from support.cli import Background, patchcost, write_yaml
from support.fleet import holding, own, words
from support.local import sound_samples

pytestmark = pytest.mark.lengthy
ROLES = ("firewall", "drain", "kernel", "packages", "boot", "restore")
CONFIG = """\
[defaults]
no_log = true
roles_path = site-roles
private_role_vars = true
task_timeout = 1
strategy = free
retry_files_enabled = true
[inventory]
host_pattern_mismatch = error
[tags]
run = deploy
skip = always, untagged
"""


def throughput(out):
    return float(sound_samples(out)["mine", "default", "throughput"]["value"])


def hooks(folder, drain):
    return ["-e", f"drain={write_yaml(folder / 'drain.yml', drain)}"]


def test_the_users_roles_run_and_their_settings_hide_only_their_own_tasks(tmp_path, start):
    fleet = start(1)
    for role in ROLES:
        (tmp_path / f"site-roles/{role}/tasks").mkdir(parents=True)
        task = {"ansible.builtin.raw": f"echo {role} >>/root/hooks; echo s3cr$(echo et); false"}
        write_yaml(tmp_path / f"site-roles/{role}/tasks/main.yml", [{**task, "ignore_errors": True}])
    (tmp_path / "ansible.cfg").write_text(CONFIG)
    drain = hooks(tmp_path, [{"ansible.builtin.include_role": {"name": role}} for role in ROLES])
    patchcost(
        *words(tmp_path, fleet, {"now": {}}, own(tmp_path, "sleep 2; echo rate 5"), *drain), cwd=tmp_path
    )

    assert tuple(fleet.hosts["target-1"].run("cat /root/hooks").split()) == ROLES
    assert throughput(tmp_path / "out") == 5
    assert not holding(tmp_path / "out", "s3cret")


@pytest.mark.parametrize(
    "settings", [{"LC_ALL": "C"}, {"LANG": "xx_YY.UTF-8"}, {"LC_TIME": "xx_YY"}], ids=str
)
def test_any_locale_will_do(tmp_path, start, settings):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("LC_", "LANG"))}
    _, campaign, *hosts, _, _ = words(tmp_path, start(1), {"now": {}}, own(tmp_path, "true"), name="Zürich")
    assert "found no problem" in patchcost("check", campaign, *hosts, env=env | settings).stdout


@pytest.mark.parametrize("password", ["", "c0rrect-h0rse"], ids=["no password", "password"])
def test_sudo_that_requires_a_terminal(tmp_path, start, password):
    fleet = start(1)
    host, rule = fleet.hosts["target-1"], "ALL" if password else "NOPASSWD: ALL"
    hashed = subprocess.check_output(["openssl", "passwd", "-6", password or "unused"], text=True).strip()
    host.run(f"""sed -i 's|^{USER}:[*]|{USER}:{hashed}|' /etc/shadow
        printf 'Defaults requiretty\\n{USER} ALL=(ALL) {rule}\\n' >/etc/sudoers.d/site""")
    write_yaml(fleet.inventory, fleet.describe(USER))
    # The server must outlive the terminal that started it.
    workloads = own(
        tmp_path, "sleep 1; pgrep -x tail && printf 'rate %s\\r\\n' 5", server="tail -f /dev/null"
    )
    flags = ["-e", f"ansible_become_password={password}"] if password else []
    patchcost(*words(tmp_path, fleet, {"now": {}}, workloads, *flags))

    assert throughput(tmp_path / "out") == 5
    assert holding(tmp_path / "out", "rate 5\\r\\n")
    assert host.run("ls /tmp /var/lib | grep -c -e '^tmp\\.' -e patchcost || true").strip() == "0"


@pytest.mark.parametrize("name", ["campaign.yml", "out/manifest.json"])
def test_a_campaign_that_could_run_does_not_write_its_report_over_its_own_files(tmp_path, start, name):
    command = words(tmp_path, start(1), {"now": {}}, own(tmp_path, "echo rate 5"))
    before = (tmp_path / "campaign.yml").read_text()
    assert name in patchcost(*command, "--report", tmp_path / name, status=2).stderr
    assert (tmp_path / "campaign.yml").read_text() == before
    assert not (tmp_path / "out").exists()


def started_with(mark):
    """The command lines of the processes that have the mark in their environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if mark.encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_bytes())
        except OSError:
            continue
    return found


@pytest.mark.parametrize("during", ["drain", "run"])
def test_nothing_outlives_a_killed_controller(tmp_path, start, during):
    fleet, mark = start(1), f"started-by-{tmp_path}"
    waiting = {"ansible.builtin.raw": "sleep 300", "delegate_to": "localhost", "become": False}
    flags = hooks(tmp_path, [waiting]) if during == "drain" else []
    run = Background(
        tmp_path / "out",
        *words(tmp_path, fleet, {"now": {}}, own(tmp_path, "sleep 50; echo rate 5"), *flags),
        log=tmp_path / "log",
        env={**os.environ, "MARK": mark},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),  # as under nohup
    )
    if during == "drain":
        run.until(lambda: b"sleep\x00300\x00" in started_with(mark))
    else:
        run.until(lambda: fleet.hosts["target-1"].run("pgrep -fx 'sleep 50' || true"))
    run.kill()

    deadline = time.monotonic() + 20
    while started_with(mark) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert started_with(mark) == []
