---
# What `make campaign` runs on the lab. The runs are few and short so that it ends in minutes under emulation;
# for real hosts, start from pti.yml.
name: PTI demo
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  - {use: syscall, params: {seconds: 1, warmup_seconds: 1}}
  - {use: redis, params: {cases: GET, seconds: 2, warmup_seconds: 1, clients: 16, threads: 1, keys: 1000}}
blocks: 4
runs: 1
