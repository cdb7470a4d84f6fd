---
# What page-table isolation costs, with and without PCID.
name: PTI
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  - syscall
  - http
  - redis
  - fio
blocks: 6
runs: 3
margin: 2%
