"""What a report says differs between variants, and where their time went."""

import json

import pytest

from patchcost_analysis.comparison import analyse, compare
from patchcost_analysis.results.redaction import masked_line
from support.fake_hosts import FakeHosts, rack
from support.fleet import holding
from support.in_process import command, flowed
from support.results import Campaign, proc, state

pytestmark = pytest.mark.usefixtures("scratch_controller")

HTTP = {"use": "http", "params": {"cases": "json"}}
UPDATE = {"old": {}, "new": {"kernel": "linux-image-6.12.0-1-amd64"}}
CLOCK = "/sys/devices/system/clocksource/clocksource0/current_clocksource"


def is_new(machine):
    return machine.facts.state.kernel.startswith("6.12")


def speed(machine, workload):
    return Campaign.run((0.8 if is_new(machine) else 1) + machine.boots / 1e4)


def two_kernels(machine):
    new = is_new(machine)
    files = {
        CLOCK: "hpet" if new else "tsc",
        "/sys/kernel/mm/transparent_hugepage/enabled": "always [madvise] never"
        if new
        else "[always] madvise never",
        "/sys/kernel/debug/sched/features": "PLACE_LAG NO_HRTICK"
        if new
        else "GENTLE_FAIR_SLEEPERS NO_HRTICK",
        "/proc/sys/vm/swappiness": 60,
        "/proc/sys/net/ipv4/tcp_rmem": f"4096\t131072\t{33554432 if new else 6291456}",
        "/proc/sys/kernel/threads-max": 63000 + 40 * new,
        "/proc/sys/fs/file-nr": f"{900 + 300 * new} 0 9000",
        "/proc/sys/vm/page-cluster": machine.boots if new else 99,
        "/proc/sys/vm/laptop_mode": int(new and machine.name == "web1"),
        "/proc/sys/kernel/modprobe": f"/sbin/modprobe --token=hunter2-{new}",
    }
    return {
        "settings": "\n".join(f"{path}:{value}" for path, value in files.items()),
        "modules": "ext4\nzram" if new else "ext4",
        "kernel_config": f"CONFIG_HZ={1000 if new else 250}\nCONFIG_EXT4_FS=y"
        + "\nCONFIG_NEW_DRIVER=m" * new,
    }


def names(explanation, suspect):
    return [one.name for one in explanation.settings if one.suspect == suspect]


def test_what_differs_in_every_boot_of_every_host_is_listed_with_the_known_causes_first(tmp_path, capsys):
    FakeHosts(rack(2), speed, settings=two_kernels).start(tmp_path, UPDATE, [HTTP], blocks=3, each_host=True)
    (found,) = analyse(tmp_path / "out").differences
    assert names(found, suspect=True) == [
        CLOCK,
        "/sys/kernel/mm/transparent_hugepage/enabled",
        "scheduler feature PLACE_LAG",
        "CONFIG_HZ",
        "sysctl net.ipv4.tcp_rmem",
        "kernel",
    ]
    assert names(found, suspect=False) == [
        "CONFIG_NEW_DRIVER",
        "module zram",
        "scheduler feature GENTLE_FAIR_SLEEPERS",
    ]
    assert (found.settings[1].baseline, found.settings[1].variant) == ("always", "madvise")
    assert len(list((tmp_path / "out/configs").iterdir())) == 2
    assert not holding(tmp_path / "out", "hunter2")
    text = flowed(command(capsys, "report", "out"))
    assert "First of 6 suspects: clock source, from tsc to hpet." in text
    assert "These are suspects, until a measurement confirms one." in text
    (listed,) = json.loads(command(capsys, "report", "out", "--format", "json"))["differences"]
    assert listed["settings"][0].items() >= {"name": CLOCK, "baseline": "tsc", "variant": "hpet"}.items()


def test_a_control_shows_no_difference(tmp_path, capsys):
    variants = {"new": UPDATE["new"], "again": {"control": True}}
    FakeHosts(rack(1), speed, settings=two_kernels).start(tmp_path, variants, [HTTP], blocks=3)
    assert [one.settings for one in analyse(tmp_path / "out").differences] == [()]
    assert "No recorded setting differs." in command(capsys, "report", "out")


def test_what_one_kernel_could_not_show_is_no_difference(tmp_path):
    def old_without_config(machine):
        return two_kernels(machine) | ({} if is_new(machine) else {"kernel_config": ""})

    FakeHosts(rack(1), speed, settings=old_without_config).start(tmp_path, UPDATE, [HTTP], blocks=2)
    (found,) = analyse(tmp_path / "out").differences
    assert found.suspects
    assert not [one for one in found.settings if one.name.startswith("CONFIG_")]


def test_two_results_folders_are_compared_on_their_settings_too(tmp_path):
    for name, variant in UPDATE.items():
        hosts = FakeHosts(rack(1), speed, settings=two_kernels)
        hosts.start(tmp_path / name, {name: variant, "again": {"control": True}}, [HTTP], blocks=2)
    found = compare(tmp_path / "old/out", tmp_path / "new/out").differences
    assert [one.suspects[0].name for one in found] == [CLOCK]


def test_the_extra_time_is_split_and_adds_up_to_the_loss_in_throughput(tmp_path):
    """100,000 operations keep a CPU busy. The variant makes half as many, in four fifths of its time."""

    def counters(block, variant):
        ticks = (400, 500, 1000, 100) if variant == "nopti" else (200, 350, 1200, 250)
        counts = "/proc/page_faults:{}\n/proc/io_calls:{}\n".format
        return {
            "target_after": proc(110, *ticks, switches=50_000),
            "target_devices_before": counts(7, 7),
            "target_devices_after": counts(100_007, 7 + (200_000 if variant == "nopti" else 100_000)),
        }

    folder = Campaign(tmp_path, {"nopti": 1, "pti": 0.5}, noise=0).play(counters)
    (found,) = analyse(folder).differences
    parts = {part.name: (part.baseline, part.variant) for part in found.time[0].parts}
    assert parts == {
        name: pytest.approx(values)
        for name, values in {
            "user": (40, 40),
            "kernel": (50, 70),
            "interrupts": (10, 50),
            "waiting": (0, 40),
            "context switches": (0.5, 1),
            "page faults": (1, 2),
            "read and write calls": (2, 2),
        }.items()
    }


SECRETS = [
    "rd.luks.key=/keys/hunter2",
    "netroot=iscsi:alice:hunter2@192.0.2.1::3260::iqn",
    "ds=nocloud;s=https://example.org/?t=hunter2",
    'systemd.set_credential="db:a hunter2"',
    "rootpw=hunter2",
    "rd.iscsi.password=hunter2",
    "k3s_token=hunter2",
]


@pytest.mark.parametrize("word", SECRETS)
def test_a_secret_on_the_command_line_is_hidden(word):
    assert masked_line(f"ro {word} quiet") == f"ro {word.partition('=')[0]}=(hidden) quiet"


def test_ordinary_arguments_are_not_hidden():
    line = "root=UUID=1 iommu.passthrough=1 vconsole.keymap=de spec_store_bypass_disable=prctl"
    assert masked_line(f"{line} crashkernel=1G-:192M@16M") == f"{line} crashkernel=1G-:192M@16M"


def test_no_report_of_an_older_folder_shows_a_secret(tmp_path, capsys):
    def booted(block, variant):
        args = [*state(variant)["args"], *SECRETS, f"api_key=hunter2{variant}"]
        sysctl = {"net.ipv4.tcp_fastopen_key": f"hunter2-{variant}"}
        return {"booted": state(variant, args=args, cmdline=" ".join(args), sysctl=sysctl)}

    (folder := tmp_path / "old").mkdir()
    Campaign(folder).play(booted)
    for form in ("text", "markdown", "json", "html", "csv"):
        assert "hunter2" not in command(capsys, "report", folder, "--format", form)
