"""Readers, the results format, statistics and reports. Knows nothing of Ansible or SSH."""
