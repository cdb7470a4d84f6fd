name: test
baseline: nopti
variants:
  nopti:
    boot_args:
    - nopti
  pti:
    boot_args:
    - pti=on
  nopcid:
    boot_args: pti=on nopcid
  misspelt:
    boot_args:
    - nopit
  unmet:
    remove_args:
    - quiet
    sysctl:
      vm.swappiness: 7
    expect:
      cpu_count: 4
workloads:
- use: syscall
  params:
    seconds: 1
    warmup_seconds: 1
blocks: 4
runs: 1
seed: 1
