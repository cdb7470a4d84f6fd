---
argument_specs:
  main:
    short_description: The settings and the shell library that the other roles share.
    description: Each role that can come first in a play depends on it. Its defaults are the settings for your inventory.
    options:
      patchcost_state_dir:
        type: str
        default: /var/lib/patchcost
        description: The folder on each host for the undo record and for workloads' files.
      patchcost_port:
        type: int
        default: 18080
        description: The port that a workload's private server listens on.
      patchcost_bind_address:
        type: str
        default: ""
        description: The target's address to listen on. Empty means the one that SSH reached.
      patchcost_dial_address:
        type: str
        default: ""
        description: The address that the load host dials, where NAT makes it another one.
      patchcost_dial_port:
        type: int
        default: 0
        description: The port that the load host dials, where NAT makes it another one.
      patchcost_load_address:
        type: str
        default: ""
        description: The load host's address as the target sees it, where NAT makes it another one.
      patchcost_drives:
        type: int
        default: 1
        description: On a load host, how many targets it may drive at once.
      patchcost_settle_seconds:
        type: int
        default: 120
        description: The longest wait, after a boot, for the target to go quiet.
      patchcost_quiet_ports:
        type: list
        elements: int
        default: [22, 5666, 9100, 10050]
        description: Ports whose connections do not make a target busy. By default SSH, NRPE, node_exporter and Zabbix.
      patchcost_hold_managers:
        type: bool
        default: false
        description: As `--hold-managers`.
      patchcost_open_firewall:
        type: bool
        default: false
        description: As `--open-firewall`.
      patchcost_allow_busy:
        type: bool
        default: false
        description: As `--allow-busy`.
      patchcost_install_python:
        type: bool
        default: false
        description: As `--install-python`.
      patchcost_keep_packages:
        type: bool
        default: false
        description: As `--keep-packages`.
      patchcost_loadgen:
        type: str
        default: ""
        description: The load host for a target. Empty means that targets take the load hosts in turn.
      patchcost_more_loadgens:
        type: list
        elements: str
        default: []
        description: Further load hosts that drive a target at the same time, in workloads with `parallel_clients`.
      patchcost_reboot_timeout:
        type: int
        default: 900
        description: Seconds to wait for one boot.
      patchcost_safety_seconds:
        type: int
        default: 600
        description: Seconds of silence from the controller after which a trial boot reboots to the normal entry.
      patchcost_power_cycle:
        type: raw
        description: >-
          How to cut a hung host's power. A command for the controller, or the `ipmi` or `redfish` address of its BMC
          with `user` and `password`. `power_cycle` sets it too.
      patchcost_drain:
        type: str
        description: A task file, from the inventory's folder, that takes a target out of service. `drain` sets it too.
      patchcost_undrain:
        type: str
        description: A task file that puts a restored target back in service. `undrain` sets it too.
      patchcost_boot:
        type: str
        default: auto
        choices: [auto, grub, systemd-boot, kexec, none]
        description: The boot method. The runner sets it from the campaign.
      patchcost_workloads:
        type: list
        default: []
        description: Workloads, as in a campaign file. The runner sets it.
      patchcost_kernels:
        type: list
        elements: dict
        default: []
        description: Kernels, each with `release`, `package` or `files`. The runner sets it.
      patchcost_profile:
        type: bool
        default: false
        description: Install perf, for profiled runs.
      patchcost_campaign_id:
        type: str
        default: by-hand
        description: Who holds the hosts' locks. The runner sets it.
      patchcost_known:
        type: dict
        default: {}
        description: Each host's facts from preflight, to save probing again. The runner sets it.
      patchcost_protected:
        type: raw
        description: Boot ids never to reboot, beside the controller's. By default, the load hosts'.
