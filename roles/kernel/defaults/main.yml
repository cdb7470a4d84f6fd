---
kernel_spec: {}
