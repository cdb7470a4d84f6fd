---
# Tails move more than means: HTTP latency at one offered rate, and the highest rate that keeps p99 in its limit.
# Set `rate` near your production load. p99.99 is reported from 100,000 requests a run.
name: Latency
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  - {use: latency, params: {rate: 5000, seconds: 60}}
  - {use: latency, name: search, params: {cases: highest-rate, rate: 5000, seconds: 10, limit_ms: 10}}
blocks: 6
runs: 1
