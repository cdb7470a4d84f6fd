---
# What a new kernel costs, and how much of that is its mitigations. Name your own package, once.
#
#   next against current             the whole upgrade
#   next-off against current-off     the kernel itself       patchcost report DIR --baseline current-off
#   next against next-off            its mitigations         patchcost report DIR --baseline next-off
name: Kernel upgrade
baseline: current
variants:
  current: {}
  current-off: {boot_args: [mitigations=off]}
  next:
    kernel: &next {package: linux-image-6.12-cloud-amd64}
  next-off:
    kernel: *next
    boot_args: [mitigations=off]
workloads:
  - syscall
  - http
  - redis
  - fio
blocks: 6
runs: 3
margin: 2%
