---
argument_specs:
  main:
    short_description: Boot a variant once, through an entry of our own, and prove its state.
    description: Run it after `patchcost_facts` and `patchcost_prepare`. It REBOOTS the host without asking, and `patchcost_restore` brings it back.
    options:
      boot_variant:
        type: dict
        default: {}
        description: A variant, as in a campaign file. Its kernel must be an installed release.
      boot_microcode:
        type: dict
        default: {}
        description: The `initrd` that microcode.yml placed, if any, and the `revisions` that the CPU may show.
      boot_tuning:
        type: dict
        default: {}
        description: The `governor` and `turbo` of a campaign's `tuning`.
      boot_token:
        type: str
        description: Put on the trial's command line, to show that this entry was the one that booted.
      boot_sysctls:
        type: list
        elements: str
        description: Sysctls to record. By default, the variant's.
      boot_sysfs:
        type: list
        elements: str
        description: Files under /sys to record, as whole paths. By default, the variant's.
      boot_is_shared:
        type: bool
        default: false
        description: Only apply the variant's settings, in the running trial boot, whose token is `boot_token`.
      boot_must_succeed:
        type: bool
        default: true
        description: False only reports a trial that did not come up in the variant's state, instead of failing.
  put_back:
    short_description: Undo a variant's settings in a trial's boot, and report all settings as they then are.
    options:
      boot_id:
        type: str
        required: true
        description: The boot that the host must still be in.
      boot_writes:
        type: list
        elements: str
        required: true
        description: Each is a file and the value that it had, with a space between them.
  setup:
    short_description: Install the safety timer, and keep the normal boot on the running kernel.
    options:
      boot_installs:
        type: bool
        default: false
        description: Whether kernels will be installed.
  wait:
    short_description: Wait for a host that may be rebooting, and renew its safety timer.
    options:
      boot_in_flight:
        type: bool
        default: false
        description: Whether we know the host to be in a trial. Only then is it waited for when silent, and power-cycled.
