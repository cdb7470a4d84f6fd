---
# What each way into the kernel costs, and what PCID saves as the working set grows.
# Its results are what `patchcost predict` is calibrated with.
name: Kernel entry
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  - kernel-entry
  - {use: controls, params: {preset: cpu}}
blocks: 6
runs: 3
