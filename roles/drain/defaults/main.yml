---
drain_packages: []
