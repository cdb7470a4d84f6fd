---
# What `make campaign` runs on the lab. The runs are short so that it ends in minutes under emulation;
# for real hosts, start from pti.yml.
name: PTI demo
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  - {use: syscall, params: {seconds: 2, warmup_seconds: 1}}
  - {use: http, params: {seconds: 2, warmup_seconds: 1, connections: 16, threads: 1}}
  - {use: redis, params: {seconds: 2, warmup_seconds: 1, clients: 16, threads: 1, keys: 5000}}
  - {use: fio, params: {seconds: 1, warmup_seconds: 1, size_mib: 32}}
blocks: 5
runs: 1
